"""Changes a domain's settings, and brings its graph in line with them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from epigraph.domains import queries
from epigraph.errors import InvalidInput
from epigraph.graph import reconstruction
from epigraph.graph.queries.trials import forbid_other_writes
from epigraph.graph.trials import trial
from epigraph.graph.verification import OnProgress, finish_rebuild
from epigraph.model.domain_settings import FORMER_DEFAULTS, DomainSettings
from epigraph.model.validation import validate
from epigraph.review.preview import preview
from epigraph.review.results import Preview
from epigraph.storage import audit, domains, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

# What a domain takes in and keeps. These have no bearing on the graph.
POLICY = ("curated", "soft_delete", "retention_days", "retention_episodes", "retention_erases")
# A file that leaves these out leaves them alone: they have flags, or only change when asked to.
_KEPT = (*POLICY, "token_budget", "owner", *FORMER_DEFAULTS)
# Stored extractions are read by these.
_VOCABULARY = {"types", "entity_types", "relations"}
# Who is who depends on these.
_IDENTITY = {"region", "owner", "matching", "expected_people", "merge_confidence"}
# What an extractor is shown depends on these.
_PROMPT = {*_VOCABULARY, "instructions", "trusted_roles", "context_episodes", "owner"}


@dataclass(frozen=True, slots=True)
class Configured:
    settings: DomainSettings
    # How many are read again, from their stored extractions.
    episodes: int = 0
    # Stored extractions were made under other types, relations or instructions.
    needs_reextract: bool = False


def settings_of(store: Store, domain: str) -> Configured:
    with store.transaction(snapshot=True) as tx:
        return Configured(domains.find_or_empty(tx, domain).settings)


def configure(
    store: Store,
    domain: str,
    given: Mapping[str, Any],
    *,
    whole: bool,
    on_progress: OnProgress | None = None,
) -> Configured:
    """With `whole`, what `given` leaves out goes back to its default.

    The graph follows in short transactions. If that is cut off, the next sweep finishes it.
    """
    with store.transaction() as tx:
        found = domains.lock(tx, domains.ensure(tx, domain).id)
        configured = apply(tx, found, given, whole=whole)
        if configured.settings.curated != found.settings.curated:
            raise InvalidInput("is changed with `epigraph domains`", "curated")
        is_rebuilding = reconstruction.is_under_way(tx, found.id)
    store.broker.wake("extract", "resolve")
    if is_rebuilding:
        finish_rebuild(store, found.id, on_progress)
    return configured


def try_out(store: Store, domain: str, given: Mapping[str, Any], *, whole: bool) -> Preview:
    """What `configure` would merge and split. Nothing changes."""
    with trial(store, domain) as (tx, found):
        forbid_other_writes(tx)
        return preview(tx, replace(found, settings=_merged(found.settings, given, whole)))


def _merged(old: DomainSettings, given: Mapping[str, Any], whole: bool) -> DomainSettings:
    kept = old.model_dump(include=set(_KEPT) if whole else None)
    return validate(DomainSettings, kept | dict(given))


def apply(
    tx: Transaction, domain: Domain, given: Mapping[str, Any], *, whole: bool = False
) -> Configured:
    """Needs the domain's lock. Afterwards, wake `extract` and `resolve`, and finish any rebuild."""
    old = domain.settings
    new = _merged(old, given, whole)
    changed = {name for name, value in new if value != getattr(old, name)}
    if not changed:
        return Configured(new)
    tx.update(
        "domains",
        [{"id": domain.id, "settings": new.model_dump(mode="json", exclude_defaults=True)}],
    )
    count = 0
    if changed & (_VOCABULARY | _IDENTITY):
        reconstruction.begin(tx, domain.id)
        count = _restage(tx, domain, with_done=bool(changed & _VOCABULARY))
    # Other settings can hold names, which the audit log must not.
    audit.record(tx, domain, "configure", **new.model_dump(include=changed & set(POLICY)))
    return Configured(new, count, bool(changed & _PROMPT) and domain.extractor is not None)


def _restage(tx: Transaction, domain: Domain, *, with_done: bool) -> int:
    """An episode that is under way was staged under the old settings, so it is resolved again."""
    rows = queries.ledger_of(tx, domain.id)
    states = ("queued", "running", "done") if with_done else ("queued", "running")
    chosen = [row.episode_id for row in rows if row.state in states and row.stage != "extract"]
    count = ledger.rewind(tx, chosen, "resolve", is_bulk=True)
    ledger.step_back(tx, [row.episode_id for row in rows if row.state != "done"], "resolve")
    return count
