"""Tools that store, correct and forget memories. Their docstrings are what an agent reads."""

import time
from collections.abc import Mapping
from typing import Annotated, Any
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field

from epigraph.curation import forget, links, traversal
from epigraph.curation.update import update
from epigraph.errors import Conflict, InvalidInput, NotFound
from epigraph.intake.accept import accept, get_episode
from epigraph.mcp_server.session import ACTOR, Domain, MemoryId, Result, Time, Tools
from epigraph.model.plain_data import as_data
from epigraph.model.text import clean

# An edit shows once its facts are ready, and an agent will look for it straight away.
_EDIT_WAIT_SECONDS = 10
_POLL_SECONDS = 0.05


class Target(BaseModel):
    model_config = ConfigDict(extra="forbid")

    targetId: MemoryId
    strength: float = Field(default=1.0, ge=0, le=1)


class DomainRef(BaseModel):
    model_config = ConfigDict(extra="forbid")

    domain: str
    nodeId: MemoryId
    description: str | None = Field(default=None, max_length=10_000)
    bidirectional: bool = False


_Relationships = dict[Annotated[str, Field(pattern=r"\S", max_length=100)], list[Target]]
Relationships = Annotated[
    _Relationships | None,
    Field(description="Links to other memories, by type: relates_to, follows, supports, ..."),
]
DomainRefs = Annotated[
    list[DomainRef] | None, Field(description="References to memories in other domains.")
]
Path = Annotated[str | None, Field(description="Where it is filed, such as /projects/atlas.")]


def _said(content: str, speaker: object) -> dict[str, Any]:
    return (
        {"messages": [{"speaker": speaker, "text": content}]} if speaker else {"content": content}
    )


def _words_of(episode: Mapping[str, Any]) -> tuple[str | None, object]:
    """The content and the speaker that `_said` was given."""
    messages = episode.get("messages") or []
    if len(messages) == 1 and not episode.get("content"):
        return messages[0].get("text"), messages[0].get("speaker")
    return episode.get("content"), None


class Writing(Tools):
    def store_memory(
        self,
        content: Annotated[
            str, Field(description="Name people and things in full. 'I' is the speaker.")
        ],
        title: str | None = None,
        path: Path = None,
        tags: list[str] | None = None,
        thread: Annotated[str | None, Field(description="The conversation it is from.")] = None,
        occurredAt: Time = None,
        id: Annotated[str | None, Field(description="Your own id; makes a retry safe.")] = None,
        relationships: Relationships = None,
        domainRefs: DomainRefs = None,
        domain: Domain = None,
        speaker: Annotated[str | None, Field(description="Who said it, if not the user.")] = None,
    ) -> Result:
        """Store a memory. Its words can be searched at once; its facts follow in a moment."""
        if not content.strip():
            raise InvalidInput("is empty", "content")
        # Said again, the same words are new evidence: someone may have moved back.
        key, name = id or uuid4().hex[:16], self._domain(domain)
        self._check_ends(name, key, relationships, domainRefs)
        fields = {
            **_said(content, speaker),
            "title": title,
            "path": path,
            "tags": tags,
            "thread": thread,
        }
        if id and self._holds_other_words(name, id, content):
            raise Conflict(f"there is a memory {id!r} already: to change it, call edit_memory")
        [receipt] = accept(self._store, name, [{"id": key, "occurred_at": occurredAt, **fields}])
        if receipt.outcome == "forgotten":
            raise Conflict(f"{key!r} was forgotten: call restore_memory, or store it without an id")
        self._link(name, receipt.id, relationships, domainRefs)
        return {**as_data(receipt), "domain": name}

    def edit_memory(
        self,
        id: MemoryId,
        content: str | None = None,
        title: str | None = None,
        path: Path = None,
        tags: list[str] | None = None,
        relationships: Relationships = None,
        domainRefs: DomainRefs = None,
        domain: Domain = None,
    ) -> Result:
        """Correct a memory. Each field that is given is replaced whole, and its facts follow.

        For something that was true and has changed since, store a new memory instead.
        """
        name = self._domain(domain)
        given = {"content": content, "title": title, "path": path, "tags": tags}
        changes = {field: value for field, value in given.items() if value is not None}
        if content and content.strip():
            speaker = _words_of(get_episode(self._store, name, id))[1]
            del changes["content"]
            changes |= _said(content, speaker)
        if relationships is None and domainRefs is None:
            return self._update(name, id, changes)
        self._check_ends(name, id, relationships, domainRefs)
        result = self._update(name, id, changes) if changes else None
        self._unlink_others(name, id, relationships, domainRefs)
        self._link(name, id, relationships, domainRefs)
        return result or {"success": True, "id": id, "message": f"Updated the links of {id!r}."}

    def update_knowledge(
        self,
        id: MemoryId,
        title: str | None = None,
        content: str | None = None,
        tags: list[str] | None = None,
        scope: Path = None,
        domain: Domain = None,
    ) -> Result:
        """Update a memory's title, content, tags or scope. Give at least one; the rest stay."""
        return self.edit_memory(id, content, title, scope, tags, domain=domain)

    def forget_memory(
        self,
        id: MemoryId,
        hard: Annotated[bool, Field(description="Erase every trace. It cannot be undone.")] = False,
        domain: Domain = None,
    ) -> Result:
        """Forget a memory, as if it had never been stored: facts that it ended hold again."""
        name, selector = self._domain(domain), f"episode:{id}"
        gone = forget.forget(self._store, name, selector, hard=hard, confirm=True, actor=ACTOR)
        return {"success": True, "id": id, "hard": gone.hard, "remaining": gone.remaining}

    def restore_memory(self, id: MemoryId, domain: Domain = None) -> Result:
        """Bring back a memory that was forgotten, but not erased."""
        name = self._domain(domain)
        forget.restore(self._store, name, id, actor=ACTOR)
        state = self._published(name, id, _EDIT_WAIT_SECONDS)["state"]
        return {"success": True, "id": id, "state": state}

    def get_episode_status(
        self,
        id: MemoryId,
        waitSeconds: Annotated[
            float, Field(ge=0, le=60, description="How long to wait for it to be done.")
        ] = 0,
        domain: Domain = None,
    ) -> Result:
        """Whether a memory is queued, running, done or failed, and why it failed or waits."""
        episode = self._awaited(self._domain(domain), id, waitSeconds, ())
        return {key: episode[key] for key in ("id", "version", "state", "stage", "error", "usage")}

    def _holds_other_words(self, domain: str, key: str, content: str) -> bool:
        """Hosts are told that storing destroys nothing, so it must not replace a memory."""
        try:
            return _words_of(get_episode(self._store, domain, key))[0] != clean(content)
        except NotFound:
            return False

    def _update(self, domain: str, key: str, changes: dict[str, Any]) -> Result:
        updated = update(self._store, domain, key, changes)
        episode = self._published(domain, key, _EDIT_WAIT_SECONDS if updated.changed else 0)
        if episode["state"] == "failed":
            raise Conflict(
                f"version {updated.version} is stored, but the one before stays in view, as "
                f"reading it failed: {episode['error']}. `epigraph retry` tries again"
            )
        return {"success": True, "id": key, "message": updated.message, "state": episode["state"]}

    def _published(self, domain: str, key: str, seconds: float) -> Result:
        return self._awaited(domain, key, seconds, ("embed", "collide"))

    def _awaited(self, domain: str, key: str, seconds: float, stages: tuple[str, ...]) -> Result:
        """The episode, once it has stopped or reached one of `stages`, or time is up."""
        deadline = time.monotonic() + seconds
        while True:
            episode = get_episode(self._store, domain, key)
            is_over = episode["state"] not in ("queued", "running") or episode["stage"] in stages
            if is_over or time.monotonic() >= deadline:
                return episode
            time.sleep(_POLL_SECONDS)

    def _check_ends(
        self, domain: str, key: str, typed: Relationships, references: DomainRefs
    ) -> None:
        """Before anything is written, so that a refused call changes nothing."""
        for target in (each.targetId for targets in (typed or {}).values() for each in targets):
            if target == key:
                raise InvalidInput("a memory cannot be linked to itself", "relationships")
            get_episode(self._store, domain, target)
        for each in references or ():
            if each.domain == domain:
                raise InvalidInput("within one domain, use relationships", "domainRefs")
            get_episode(self._store, self._domain(each.domain), each.nodeId)

    def _link(self, domain: str, key: str, typed: Relationships, references: DomainRefs) -> None:
        for kind, targets in (typed or {}).items():
            for target in targets:
                links.link(self._store, domain, key, target.targetId, kind, target.strength)
        for each in references or ():
            ends = (domain, key, each.domain, each.nodeId)
            links.refer(self._store, *ends, each.description, bidirectional=each.bidirectional)

    def _unlink_others(
        self, domain: str, key: str, typed: Relationships, references: DomainRefs
    ) -> None:
        """Of the memory's own links, those that a given list leaves out."""
        kept: set[tuple[str | None, str, str]] = {
            *((kind, domain, x.targetId) for kind, some in (typed or {}).items() for x in some),
            *((None, each.domain, each.nodeId) for each in references or ()),
        }
        around = traversal.traverse(
            self._store, domain, key, depth=1, limit=traversal.MAX_LIMIT, within=self._session.reach
        )
        for step in around.links:
            is_own = (step.source_domain, step.source) == (domain, key)
            is_given = (typed if step.type else references) is not None
            if is_own and is_given and (step.type, step.target_domain, step.target) not in kept:
                links.unlink(
                    self._store,
                    domain,
                    key,
                    step.target,
                    type=step.type,
                    target_domain=step.target_domain,
                )
