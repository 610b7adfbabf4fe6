"""What a search returns: each hit with its text, its sources and a quote from one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from epigraph.search.retrieval.graph import Found
from epigraph.search.retrieval.passages import Passage
from epigraph.search.retrieval.probe import Probe
from epigraph.search.retrieval.terms import Term
from epigraph.search.rules.excerpts import MAX_QUOTE_LENGTH, best_turn
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.episodes import read_chunk

Kind = Literal["episode", "fact", "entity"]

MAX_SOURCES = 200

# Of a version `v` that has no text: what its producer supplied.
SUPPLIED_TEXT = """coalesce(
    (SELECT string_agg(wording, E'\\n' ORDER BY id) FROM (
        SELECT id, wording FROM epigraph.episode_relationship_mentions
        WHERE episode_id = v.episode_id AND version_id = v.id ORDER BY id + 0 LIMIT 50) stated),
    (SELECT string_agg(entity ->> 'name', ', ') FROM json_array_elements(
        CASE json_typeof(v.payload -> 'entities') WHEN 'array' THEN v.payload -> 'entities' END
    ) entity), '')"""


@dataclass(frozen=True, slots=True)
class Quote:
    """The matching message, or of a long text the matching stretch."""

    episode: str
    text: str
    speaker: str | None
    at: datetime

    @property
    def line(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class Hit:
    kind: Kind
    id: str
    text: str
    # From 0 to 1. It orders the hits of one search, and is no probability.
    score: float
    # Its sources, most recently updated first; at most MAX_SOURCES.
    episodes: list[str]
    # None if the producer supplied it with no text.
    quote: Quote | None
    # An episode's.
    title: str | None = None
    thread: str | None = None
    occurred_at: datetime | None = None
    # An entity's type, or a fact's relation.
    type: str | None = None
    # A fact's: the name of its subject, and its dates.
    subject: str | None = None
    valid_at: str | None = None
    invalid_at: str | None = None


def episode_hits(
    tx: Transaction, passages: Sequence[Passage], weights: Mapping[Term, float]
) -> list[Hit]:
    rows = tx.all(
        f"""SELECT (SELECT key FROM epigraph.episodes WHERE id = v.episode_id),
            v.title, v.thread, v.occurred_at, c.text, c.turns,
            CASE WHEN c.text IS NULL THEN {SUPPLIED_TEXT} END AS supplied
        FROM unnest(%(versions)s::bigint[], %(chunks)s::bigint[])
            WITH ORDINALITY given (version_id, chunk_id, n)
        CROSS JOIN LATERAL (
            SELECT * FROM epigraph.episode_versions WHERE id = given.version_id OFFSET 0) v
        LEFT JOIN LATERAL (
            SELECT text, turns FROM epigraph.chunks WHERE id = given.chunk_id OFFSET 0) c ON true
        ORDER BY n""",
        versions=[passage.match.id for passage in passages],
        chunks=[passage.chunk_id for passage in passages],
    )
    hits = []
    for passage, row in zip(passages, rows, strict=True):
        quote = _quote(row, weights)
        text = quote.line if quote else (row.supplied or row.title or "")[:MAX_QUOTE_LENGTH]
        about = {"title": row.title, "thread": row.thread, "occurred_at": row.occurred_at}
        hits.append(
            Hit("episode", row.key, text, round(passage.score, 4), [row.key], quote, **about)
        )
    return hits


def fact_hits(tx: Transaction, probe: Probe, found: Sequence[Found]) -> list[Hit]:
    columns = """wording AS label, relation AS type, valid_at, invalid_at,
        (SELECT name FROM epigraph.entities WHERE id = source_id) AS subject"""
    mentions = "episode_relationship_mentions WHERE fact_id = t.id"
    return _graph_hits(tx, probe, "fact", found, f"{columns} FROM epigraph.relationships", mentions)


def entity_hits(tx: Transaction, probe: Probe, found: Sequence[Found]) -> list[Hit]:
    columns = "name AS label, type, NULL AS valid_at, NULL AS invalid_at, NULL AS subject"
    mentions = "episode_entity_mentions WHERE entity_id = t.id AND state = 'live'"
    return _graph_hits(tx, probe, "entity", found, f"{columns} FROM epigraph.entities", mentions)


def _graph_hits(
    tx: Transaction, probe: Probe, kind: Kind, found: Sequence[Found], select: str, mentions: str
) -> list[Hit]:
    """The quote is from the latest source that has text and is within the filters."""
    if not found:
        return []
    rows = tx.all(
        f"""SELECT t.id, t.label, t.type, t.subject, t.valid_at, t.invalid_at, own.stems,
            sources.keys AS episodes, c.key, c.text, c.turns
        FROM (SELECT id, words, {select} WHERE id = ANY(%(ids)s::bigint[])) t
        CROSS JOIN LATERAL (SELECT ARRAY(
            SELECT lexeme FROM unnest(t.words) WHERE positions IS NOT NULL LIMIT 50) OFFSET 0
        ) own (stems)
        CROSS JOIN LATERAL (
            SELECT array_agg(version_id ORDER BY version_id DESC) AS versions,
                array_agg((SELECT key FROM epigraph.episodes WHERE id = episode_id)
                          ORDER BY version_id DESC) AS keys
            FROM (SELECT DISTINCT version_id, episode_id FROM epigraph.{mentions}
                  ORDER BY version_id DESC LIMIT {MAX_SOURCES}) latest) sources
        LEFT JOIN LATERAL (
            SELECT source.key, best.text, best.turns
            FROM unnest(sources.versions, sources.keys) source (version_id, key), LATERAL (
                SELECT text, turns FROM epigraph.chunks WHERE version_id = source.version_id
                ORDER BY length(ts_delete(words, own.stems)) - length(words), position LIMIT 1) best
            WHERE (SELECT {" AND ".join(["true", *probe.scope.of_source])}
                   FROM epigraph.episode_versions v WHERE v.id = source.version_id)
            LIMIT 1) c ON true""",
        **probe.scope.parameters,
        ids=[each.match.id for each in found],
    )
    scores = {each.match.id: round(each.score, 4) for each in found}
    return [
        Hit(
            kind,
            str(row.id),
            row.label,
            scores[row.id],
            row.episodes or [],
            _quote(row, {(stem,): len(stem) for stem in row.stems}),
            type=row.type,
            subject=row.subject,
            valid_at=row.valid_at,
            invalid_at=row.invalid_at,
        )
        for row in sorted(rows, key=lambda row: list(scores).index(row.id))
    ]


def _quote(row: AnyRow, weights: Mapping[Term, float]) -> Quote | None:
    if row.text is None:
        return None
    turn = best_turn(read_chunk(row).turns, weights)
    return Quote(row.key, turn.text, turn.speaker_label, turn.at)
