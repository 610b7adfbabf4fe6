"""Loads Epigraph's own export. The graph is not copied: it is computed from the same evidence."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

from epigraph.corrections import log as corrections
from epigraph.curation.links import load_links
from epigraph.domains.catalog import create_domain
from epigraph.errors import InvalidInput
from epigraph.interchange import queries
from epigraph.interchange.decisions import ExportedDecision, drop_erased, load_decisions
from epigraph.interchange.episodes import arrival_of
from epigraph.interchange.export import FORMAT
from epigraph.interchange.loaded import Arrival, Loaded
from epigraph.model.domain_settings import FORMER_DEFAULTS, DomainSettings
from epigraph.model.links import NewLink, NewReference
from epigraph.model.redaction import Redaction
from epigraph.model.text import clean
from epigraph.model.validation import Model, validate
from epigraph.profile.queries import Pin, store_pins
from epigraph.readers.archives import sections
from epigraph.readers.json_values import Value
from epigraph.readers.source import Source
from epigraph.storage import domains, redactions, versions
from epigraph.storage.store import Store


class _Heading(BaseModel):
    domain: str
    description: str = ""
    extra: dict[str, Any] = {}
    settings: DomainSettings = DomainSettings()


class _Pin(BaseModel):
    episode: str
    mark: UUID


class _Redaction(BaseModel):
    salt: str = Field(pattern="^[0-9a-f]{1,64}$")
    hash: UUID
    words: int = Field(ge=0, le=10_000)
    bucket: int = Field(ge=0, le=255)
    until: AwareDatetime | None
    episodes: list[UUID]

    def stored(self) -> Redaction:
        marks = [str(each) for each in self.episodes]
        return Redaction(self.salt, str(self.hash), self.words, self.bucket, self.until, marks)


def load_export(store: Store, domain: str | None, source: Source, loaded: Loaded) -> None:
    """The file is read through once first, so that one which is cut short changes nothing."""
    held: dict[str, list[Value]] = defaultdict(list)
    for name, item in sections(source):
        if name not in ("episodes", "entities", "facts", "merge_candidates"):
            held[name].append(item)
    given = {name: items[0].value for name, items in held.items()}
    if given.get("format") != FORMAT:
        raise InvalidInput(f"this release reads format {FORMAT} only; upgrade Epigraph", "format")
    if "defaults" not in given and isinstance(settings := given.get("settings", {}), dict):
        given["settings"] = FORMER_DEFAULTS | settings
    heading = validate(_Heading, given)
    domain = domain or heading.domain

    def valid(model: type[Model], section: str) -> Iterator[Model]:
        for item in held[section]:
            with loaded.reporting(section, item.line):
                yield validate(model, item.value)

    _prepare(store, domain, heading)
    with store.transaction() as tx:
        given_redactions = [each.stored() for each in valid(_Redaction, "redactions")]
        redactions.add(tx, domains.require(tx, domain).id, given_redactions)
    # Decisions go first, so that those whom a reviewer told apart are never merged meanwhile.
    decisions = list(valid(ExportedDecision, "decisions"))
    load_decisions(store, domain, decisions)
    loaded.accept(store, domain, _arrivals(source, loaded))
    with store.transaction() as tx:
        domain_id = domains.require(tx, domain).id
        versions.release_held(tx, domain_id)
        store_pins(tx, domain_id, [Pin(clean(p.episode), str(p.mark)) for p in valid(_Pin, "pins")])
    corrections.load(store, domain, valid(corrections.ExportedCorrection, "corrections"))
    store.broker.wake("extract", "resolve")
    forgotten = loaded.forgotten(domain)
    drop_erased(store, domain, decisions, forgotten)
    links = [x for x in valid(NewLink, "links") if forgotten.isdisjoint((x.source, x.target))]
    references = [x for x in valid(NewReference, "references") if x.source not in forgotten]
    load_links(store, domain, [x.model_dump() for x in links], [x.model_dump() for x in references])


def _prepare(store: Store, domain: str, heading: _Heading) -> None:
    """A domain that has episodes or settings keeps its own: its graph rests on them."""
    with store.transaction() as tx:
        found = domains.lock(tx, domains.ensure(tx, domain).id)
        is_unused = queries.adopt_settings(tx, found, heading.settings)
    if is_unused:
        create_domain(
            store, domain, heading.description, exist_ok=True, extra=heading.extra or None
        )


def _arrivals(source: Source, loaded: Loaded) -> Iterator[Arrival]:
    for name, item in sections(source):
        if name == "episodes":
            with loaded.reporting("episodes", item.line):
                yield arrival_of(item.value)
