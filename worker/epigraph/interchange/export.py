"""A domain as one JSON document: its graph, and the evidence from which to make it again."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from epigraph.corrections import log as corrections
from epigraph.curation.queries.links import links_in, references_in
from epigraph.domains.queries import page_of_domains
from epigraph.identity.lookup import entity_views
from epigraph.interchange import queries
from epigraph.interchange.queries import Item
from epigraph.model.dates import format_instant
from epigraph.model.plain_data import as_data
from epigraph.profile.queries import pins
from epigraph.search.facts import fact_views_by_id
from epigraph.storage import domains, ledger, redactions
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

FORMAT = 1
# Which defaults the settings that are left out have. An export with no number has the former ones.
DEFAULTS = 2
# What the export writes on an episode. A producer's fields of these names move under `stored`.
OWN_FIELDS = ("id", "state", "version", "occurred_at", "stored")

_FACT_FIELDS = (
    *("id", "source", "relation", "target", "literal", "fact", "valid_at", "invalid_at"),
    *("confidence", "kind", "value", "denied", "withdrawn", "source_type", "speaker", "episode"),
    *("message", "quote", "times_said", "first_said_at", "last_said_at"),
)

# JSON leaves these as they are, and a terminal may obey them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def export(store: Store, domain: str) -> dict[str, Any]:
    with store.transaction(snapshot=True) as tx:
        return {
            name: list(value) if isinstance(value, Iterator) else value
            for name, value in _sections(tx, domains.find_or_empty(tx, domain))
        }


def write_export(store: Store, domain: str, write: Callable[[str], object]) -> None:
    """The same document as `export`, an item a line, without holding it in memory."""
    with store.transaction(snapshot=True) as tx:
        opening = "{"
        for name, value in _sections(tx, domains.find_or_empty(tx, domain)):
            write(f'{opening}"{name}": ')
            opening = ",\n"
            if isinstance(value, Iterator):
                write("[")
                for index, item in enumerate(value):
                    write((",\n" if index else "\n") + _encode(item))
                write("]")
            else:
                write(_encode(value))
        write("}\n")


def _encode(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _sections(tx: Transaction, domain: Domain) -> Iterator[tuple[str, object]]:
    row = next(iter(page_of_domains(tx, [domain.name])), None)
    yield "format", FORMAT
    yield "domain", domain.name
    yield "description", row.description if row else ""
    yield "extra", row.extra if row else {}
    yield "settings", domain.settings.model_dump(mode="json", exclude_defaults=True)
    yield "episodes", map(_episode, queries.episodes(tx, domain.id))
    yield "entities", _entities(tx, domain)
    yield "facts", _facts(tx, domain)
    yield "merge_candidates", map(as_data, queries.candidates(tx, domain.id))
    yield "decisions", (as_data(d) for d in queries.decisions(tx, domain.id) if d.a and d.b)
    yield "links", map(as_data, links_in(tx, domain))
    yield "references", map(as_data, references_in(tx, domain))
    yield "pins", map(as_data, pins(tx, domain.id))
    yield "corrections", map(as_data, corrections.export_rows(tx, domain))
    yield "redactions", map(as_data, redactions.of_domain(tx, domain.id))
    yield "defaults", DEFAULTS


def _episode(row: queries.EpisodeRow) -> Item:
    payload: Item = row.payload
    stored: Item = {}
    if absent := [name for name in ("id", "occurred_at") if name not in payload]:
        stored["added"] = absent
    if own := {name: payload[name] for name in ("state", "version", "stored") if name in payload}:
        stored["fields"] = own
    if any(chunk["extraction"] for chunk in row.chunks or ()):
        stored["chunks"] = [
            {**chunk, "turns": [[part, length] for part, _, _, length, *_ in chunk["turns"]]}
            for chunk in row.chunks or ()
        ]
    return {
        "id": row.key,
        "state": ledger.public_state(row.state),
        "version": row.version,
        "occurred_at": payload.get("occurred_at", format_instant(row.occurred_at)),
        **{name: value for name, value in payload.items() if name not in OWN_FIELDS},
        **({"stored": stored} if stored else {}),
    }


def _entities(tx: Transaction, domain: Domain) -> Iterator[Item]:
    after = 0
    while rows := queries.entities(tx, domain.id, after):
        views, after = entity_views(tx, [row.id for row in rows]), rows[-1].id
        for row in rows:
            item = as_data(views[row.id]) | {"episodes": sorted(row.episodes)}
            for alias in item["aliases"]:
                if not alias["former"]:
                    del alias["former"]
            yield item


def _facts(tx: Transaction, domain: Domain) -> Iterator[Item]:
    ids = [0]
    while ids := queries.fact_ids(tx, domain.id, after=ids[-1]):
        for view in fact_views_by_id(tx, ids):
            yield {name: as_data(getattr(view, name)) for name in _FACT_FIELDS} | {
                "episodes": sorted(view.episodes)
            }
