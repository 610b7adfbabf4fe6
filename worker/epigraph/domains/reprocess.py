"""Changes of embedder, extractor or settings. The old graph stays in view until the new is in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from epigraph.domains import queries
from epigraph.domains.catalog import POLICY
from epigraph.errors import InvalidInput
from epigraph.extraction.choice import extractor_for
from epigraph.graph.verification import rebuild_in
from epigraph.model.domain_settings import FORMER_DEFAULTS, DomainSettings
from epigraph.model.validation import validate
from epigraph.providers.choice import embedder_for
from epigraph.storage import audit, backlog, domains, ledger, vectors
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

# A file that leaves these out leaves them alone: they have flags, or only change when asked to.
_KEPT = (*POLICY, "token_budget", "owner", *FORMER_DEFAULTS)
# Who is who depends on these.
_IDENTITY = ("region", "owner", "matching", "expected_people", "merge_confidence")
# What an extractor is shown depends on these.
_PROMPT = ("instructions", "trusted_roles")
_UNDER_WAY = ("queued", "running")


@dataclass(frozen=True, slots=True)
class Reembedding:
    embedder: str | None
    vectors_to_make: int


@dataclass(frozen=True, slots=True)
class Reextraction:
    extractor: str
    episodes: int


@dataclass(frozen=True, slots=True)
class Configured:
    settings: DomainSettings
    # How many are read again, from their stored extractions.
    episodes: int = 0
    # Stored extractions were made under other types, relations or instructions.
    needs_reextract: bool = False


def reembed(store: Store, domain: str) -> Reembedding:
    """Changes over to this process's embedder. Search uses the old vectors until that is done."""
    embedder = embedder_for(store.settings)
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        vectors.replace_space(tx, found.id, embedder.name if embedder else None)
        rows = queries.ledger_of(tx, found.id)
        ledger.revive(tx, [r.episode_id for r in rows if (r.state, r.stage) == ("failed", "embed")])
        audit.record(tx, found, "reembed")
        to_make = backlog.count(tx, found.id, vectors.KINDS)
    store.broker.wake("embed")
    return Reembedding(embedder.name if embedder else None, to_make)


def reextract(store: Store, domain: str) -> Reextraction:
    """Changes over to this process's extractor, and has it read every episode again."""
    extractor = extractor_for(store.settings).name
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        tx.update("domains", [{"id": found.id, "extractor": extractor}])
        extracted = queries.outdate_extractions(tx, found.id)
        chosen = [
            row.episode_id
            for row in queries.ledger_of(tx, found.id)
            if row.state in (*_UNDER_WAY, "done", "failed")
            and (row.stage == "extract" or row.episode_id in extracted)
        ]
        count = ledger.rewind(tx, chosen, "extract", is_bulk=True)
        audit.record(tx, found, "reextract")
    store.broker.wake("extract")
    return Reextraction(extractor, count)


def settings_of(store: Store, domain: str) -> Configured:
    with store.transaction(snapshot=True) as tx:
        return Configured(domains.find_or_empty(tx, domain).settings)


def configure(store: Store, domain: str, given: Mapping[str, Any], *, whole: bool) -> Configured:
    """With `whole`, what `given` leaves out goes back to its default."""
    with store.transaction() as tx:
        found = domains.lock(tx, domains.ensure(tx, domain).id)
        old = found.settings
        kept = old.model_dump(include=set(_KEPT) if whole else None)
        new = validate(DomainSettings, kept | dict(given))
        if new.curated != old.curated:
            raise InvalidInput("is changed with `epigraph domains`", "curated")
        settings = new.model_dump(mode="json", exclude_defaults=True)
        tx.update("domains", [{"id": found.id, "settings": settings}])
        reads_anew = (new.types, new.relations) != (old.types, old.relations)
        count = 0
        if reads_anew or any(getattr(new, name) != getattr(old, name) for name in _IDENTITY):
            rebuild_in(tx, domains.by_id(tx, found.id))
            count = _restage(tx, found, with_done=reads_anew)
        audit.record(tx, found, "configure")
    store.broker.wake("extract", "resolve")
    prompts_anew = reads_anew or any(getattr(new, name) != getattr(old, name) for name in _PROMPT)
    return Configured(new, count, prompts_anew and found.extractor is not None)


def _restage(tx: Transaction, domain: Domain, *, with_done: bool) -> int:
    """An episode that is under way was staged under the old settings, so it is resolved again."""
    rows = queries.ledger_of(tx, domain.id)
    states = (*_UNDER_WAY, "done") if with_done else _UNDER_WAY
    chosen = [row.episode_id for row in rows if row.state in states and row.stage != "extract"]
    count = ledger.rewind(tx, chosen, "resolve", is_bulk=True)
    ledger.step_back(tx, [row.episode_id for row in rows if row.state != "done"], "resolve")
    return count
