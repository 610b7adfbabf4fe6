"""A domain as one JSON document: its graph, and the evidence from which to make it again."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from epigraph.curation.links import links_in, references_in
from epigraph.model.dates import format_instant
from epigraph.model.plain_data import as_data
from epigraph.storage import domains, ledger
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

FORMAT = 1
# What the export writes on an episode. A producer's fields of these names move under `stored`.
OWN_FIELDS = ("id", "state", "version", "occurred_at", "stored")

Item = dict[str, Any]

# JSON leaves these as they are, and a terminal may obey them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_KEY_OF = "(SELECT key FROM epigraph.episodes WHERE id = m.episode_id)"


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
    row = tx.first(
        "SELECT description, extra FROM epigraph.domains WHERE id = %(id)s", id=domain.id
    )
    yield "format", FORMAT
    yield "domain", domain.name
    yield "description", row.description if row else ""
    yield "extra", row.extra if row else {}
    yield "settings", domain.settings.model_dump(mode="json", exclude_defaults=True)
    yield "episodes", _episodes(tx, domain)
    yield "entities", _entities(tx, domain)
    yield "facts", _facts(tx, domain)
    yield "merge_candidates", _candidates(tx, domain)
    yield "decisions", _decisions(tx, domain)
    yield "links", map(as_data, links_in(tx, domain))
    yield "references", map(as_data, references_in(tx, domain))


def _episodes(tx: Transaction, domain: Domain) -> Iterator[Item]:
    for row in tx.stream(
        """SELECT e.key, e.version, v.payload, v.occurred_at,
            (SELECT state FROM epigraph.ledger WHERE episode_id = e.id),
            (SELECT json_agg(json_build_object(
                    'turns', c.turns, 'input_hash', c.input_hash, 'extraction', x.extraction,
                    'dropped', x.dropped, 'extractor', x.extractor,
                    'prompt_version', x.prompt_version,
                    'saw', ARRAY(SELECT key FROM epigraph.episodes
                                 WHERE id = ANY(x.saw) AND forgotten_at IS NULL ORDER BY id))
                ORDER BY c.position)
             FROM epigraph.chunks c LEFT JOIN epigraph.extractions x
                ON x.episode_id = e.id AND x.input_hash = c.input_hash AND NOT x.is_outdated
             WHERE c.version_id = v.id) AS chunks
        FROM epigraph.episodes e, LATERAL (
            SELECT id, payload, occurred_at FROM epigraph.episode_versions
            WHERE episode_id = e.id AND version = e.version OFFSET 0) v
        WHERE e.domain_id = %(domain)s AND e.forgotten_at IS NULL ORDER BY e.id""",
        domain=domain.id,
    ):
        yield _episode(row)


def _episode(row: AnyRow) -> Item:
    payload: Item = row.payload
    stored: Item = {}
    if absent := [name for name in ("id", "occurred_at") if name not in payload]:
        stored["added"] = absent
    if own := {name: payload[name] for name in ("state", "version", "stored") if name in payload}:
        stored["fields"] = own
    if any(chunk["extraction"] for chunk in row.chunks or ()):
        stored["chunks"] = [
            {**chunk, "turns": [[part, length] for part, _, _, length in chunk["turns"]]}
            for chunk in row.chunks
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
    for row in tx.stream(
        f"""SELECT e.id, e.name, e.type,
            ARRAY(SELECT DISTINCT {_KEY_OF} FROM epigraph.episode_entity_mentions m
                  WHERE m.entity_id = e.id AND m.state = 'live') AS episodes,
            ARRAY(SELECT json_build_object('type', type, 'value', value, 'shared', is_shared)
                  FROM epigraph.entity_aliases WHERE entity_id = e.id
                  ORDER BY type, value) AS aliases
        FROM epigraph.entities e
        WHERE e.domain_id = %(domain)s AND e.merged_into IS NULL ORDER BY e.id""",
        domain=domain.id,
    ):
        yield {**row._asdict(), "id": str(row.id), "episodes": sorted(row.episodes)}


def _facts(tx: Transaction, domain: Domain) -> Iterator[Item]:
    for row in tx.stream(
        f"""SELECT f.id::text, f.source_id::text AS source, f.relation, f.target_id::text AS target,
            f.literal, f.wording AS fact, f.valid_at, f.invalid_at, f.confidence,
            ARRAY(SELECT DISTINCT {_KEY_OF} FROM epigraph.episode_relationship_mentions m
                  WHERE m.fact_id = f.id) AS episodes
        FROM epigraph.relationships f WHERE f.domain_id = %(domain)s ORDER BY f.id""",
        domain=domain.id,
    ):
        yield {**row._asdict(), "episodes": sorted(row.episodes)}


def _candidates(tx: Transaction, domain: Domain) -> Iterator[Item]:
    for row in tx.stream(
        """SELECT c.id::text, c.a::text, c.b::text, c.confidence, c.reason, c.status
        FROM epigraph.entity_merge_candidates c
        WHERE c.domain_id = %(domain)s AND c.status <> 'merged' AND NOT EXISTS (
            SELECT FROM epigraph.entities WHERE id IN (c.a, c.b) AND merged_into IS NOT NULL)
        ORDER BY c.id""",
        domain=domain.id,
    ):
        yield row._asdict()


def _decisions(tx: Transaction, domain: Domain) -> Iterator[Item]:
    """Each side has the references that live episodes still hold. With none, it has lapsed."""
    side = """ARRAY(
        SELECT json_build_object('type', r.type, 'name', r.name, 'identifiers', r.identifiers,
            'births', r.births, 'channel', r.channel, 'speaker', r.speaker, 'single', r.single,
            'episode', (SELECT {key} FROM epigraph.episode_entity_mentions m
                        WHERE reference_id = r.id AND state = 'live' ORDER BY episode_id LIMIT 1))
        FROM epigraph.decision_references s
        JOIN epigraph.entity_references r ON r.id = s.reference_id
        WHERE s.decision_id = d.id AND s.side = '{0}' AND r.entity_id IS NOT NULL
        ORDER BY r.fingerprint) AS {0}"""
    a, b = (side.format(name, key=_KEY_OF) for name in "ab")
    for row in tx.stream(
        f"""SELECT d.verdict, d.reviewer, d.decided_at, {a}, {b}
        FROM epigraph.decisions d WHERE d.domain_id = %(domain)s ORDER BY d.id""",
        domain=domain.id,
    ):
        if row.a and row.b:
            yield {**row._asdict(), "decided_at": format_instant(row.decided_at)}
