"""The HTTP route behind each of the client's methods."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Route:
    """A method's arguments fill in `path`. The rest are the body, or else the query."""

    verb: str
    path: str
    # Arguments that the route knows by another name.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # The key of the answer that holds the result, if it is not the whole answer.
    within: str | None = None
    # Arguments that go in the query, though the route may have a body.
    in_query: tuple[str, ...] = ()
    # Sending it twice has the effect of sending it once. A GET always has.
    is_idempotent: bool = False

    @property
    def has_body(self) -> bool:
        return self.verb in ("POST", "PUT", "PATCH")


_DOMAIN = "/v1/domains/{domain}"
_FILTERS = {"tags": "tag"}

ROUTES = {
    "add_record": Route("POST", f"{_DOMAIN}/records", is_idempotent=True),
    "episode": Route("GET", f"{_DOMAIN}/episodes/{{episode_id}}"),
    "status": Route("GET", f"{_DOMAIN}/status"),
    "failures": Route("GET", f"{_DOMAIN}/failures"),
    "retry": Route("POST", f"{_DOMAIN}/retry", {"episode_ids": "ids"}, "ids"),
    "imports": Route("GET", f"{_DOMAIN}/imports", within="imports"),
    "steer_import": Route("POST", f"{_DOMAIN}/imports/{{id}}/{{action}}", is_idempotent=True),
    "export": Route("GET", f"{_DOMAIN}/export"),
    # Reading
    "facts": Route("GET", f"{_DOMAIN}/facts", {"name": "entity"}),
    "list_facts": Route("GET", f"{_DOMAIN}/facts"),
    "list_entities": Route("GET", f"{_DOMAIN}/entities"),
    "search": Route("GET", f"{_DOMAIN}/search", {"query": "q", **_FILTERS}),
    "context": Route("GET", f"{_DOMAIN}/context", {"question": "q", **_FILTERS}),
    "profile": Route("GET", f"{_DOMAIN}/profile"),
    "pin": Route("PUT", f"{_DOMAIN}/pins/{{fact_id}}", is_idempotent=True),
    "unpin": Route("DELETE", f"{_DOMAIN}/pins/{{fact_id}}", is_idempotent=True),
    "summarize": Route("GET", f"{_DOMAIN}/summary"),
    "list_episodes": Route("GET", f"{_DOMAIN}/episodes", _FILTERS),
    "show": Route("GET", f"{_DOMAIN}/episode-details/{{id}}"),
    "thread": Route("GET", f"{_DOMAIN}/threads/{{name}}", within="episodes"),
    "entity": Route("GET", f"{_DOMAIN}/entities/{{name}}"),
    "changes": Route("GET", f"{_DOMAIN}/changes"),
    "all_changes": Route("GET", "/v1/changes"),
    # Curation
    "update": Route("PATCH", f"{_DOMAIN}/episodes/{{id}}", in_query=("if_version",)),
    "forget": Route("POST", f"{_DOMAIN}/forget"),
    "restore": Route("POST", f"{_DOMAIN}/restore"),
    "apply_retention": Route("POST", f"{_DOMAIN}/retention", within="forgotten"),
    "capacity": Route("GET", f"{_DOMAIN}/capacity"),
    "audit_log": Route(
        "GET", f"{_DOMAIN}/audit", {"actions": "action", "id": "episode"}, "entries"
    ),
    "link": Route("POST", f"{_DOMAIN}/links", is_idempotent=True),
    "refer": Route("POST", f"{_DOMAIN}/references", is_idempotent=True),
    "unlink": Route("DELETE", f"{_DOMAIN}/links", within="removed"),
    "traverse": Route("GET", f"{_DOMAIN}/links", {"id": "episode", "types": "type"}),
    # Corrections
    "add_fact": Route("POST", f"{_DOMAIN}/facts"),
    "correct_fact": Route("PATCH", f"{_DOMAIN}/facts/{{fact_id}}"),
    "correct_entity": Route("PATCH", f"{_DOMAIN}/entities/{{entity}}"),
    "corrections": Route("GET", f"{_DOMAIN}/corrections", within="corrections"),
    "undo_correction": Route("POST", f"{_DOMAIN}/corrections/{{correction_id}}/undo"),
    "redact": Route("POST", f"{_DOMAIN}/redact"),
    "forget_about": Route("POST", f"{_DOMAIN}/forget-about"),
    # Review
    "candidates": Route("GET", f"{_DOMAIN}/merges"),
    "compare": Route("GET", f"{_DOMAIN}/merges/{{candidate_id}}"),
    "decide": Route("POST", f"{_DOMAIN}/merges/{{candidate_id}}/{{choice}}", in_query=("version",)),
    "merge": Route("POST", f"{_DOMAIN}/merges"),
    "split": Route("POST", f"{_DOMAIN}/splits"),
    "undo": Route("POST", f"{_DOMAIN}/merges/{{event_id}}/undo", in_query=("requeue",)),
    "merge_history": Route("GET", f"{_DOMAIN}/merges/history", within="events"),
    "explain": Route("GET", f"{_DOMAIN}/explanations/{{entity}}"),
    "sweep": Route("POST", f"{_DOMAIN}/sweep"),
    "verify": Route("POST", f"{_DOMAIN}/verify", is_idempotent=True),
    "rebuild": Route("POST", f"{_DOMAIN}/rebuild"),
    # Administration
    "create_domain": Route("POST", "/v1/domains"),
    "change_domain": Route("PATCH", _DOMAIN, {"name": "domain"}, is_idempotent=True),
    "preview_settings": Route("POST", f"{_DOMAIN}/preview", {"name": "domain"}, is_idempotent=True),
    "retry_all": Route("POST", "/v1/retry", within="ids"),
    "list_domains": Route("GET", "/v1/domains", within="domains"),
    "describe_domain": Route("GET", _DOMAIN, {"name": "domain"}),
    "delete_domain": Route("DELETE", _DOMAIN, {"name": "domain"}),
    "reextract": Route("POST", f"{_DOMAIN}/reextract"),
    "reembed": Route("POST", f"{_DOMAIN}/reembed"),
    "create_key": Route("POST", "/v1/keys"),
    "list_keys": Route("GET", "/v1/keys", {"reaching": "domain"}, "keys"),
    "revoke_key": Route("DELETE", "/v1/keys/{id}", is_idempotent=True),
    "templates": Route("GET", "/v1/templates", within="templates"),
    "set_template": Route("PUT", "/v1/templates", is_idempotent=True),
}

# An episode is known by its id or its hash, so one that is sent twice is stored once.
ADD = Route("POST", f"{_DOMAIN}/episodes", is_idempotent=True)
WAIT = Route("POST", f"{_DOMAIN}/wait", is_idempotent=True)
