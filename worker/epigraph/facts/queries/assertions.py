"""Reads and changes assertions."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from epigraph.model.vocabulary import IDENTITY_RELATIONS
from epigraph.storage.database import Transaction

# These statements join nothing, and look each row up in a subquery. Statistics lag behind an
# episode's new rows, and a join planned for one row takes quadratic time with thousands.
_OLD_PAIR = "(SELECT pair FROM epigraph.episode_relationship_mentions WHERE id = a.id)"
_ENDS = """(SELECT
    (SELECT entity_id FROM epigraph.episode_entity_mentions WHERE id = a.source_mention_id),
    (SELECT entity_id FROM epigraph.episode_entity_mentions WHERE id = a.target_mention_id)
    -- Without the fence, each use of an end would look it up again.
    OFFSET 0) ends (source, target)"""
# See `Pair.of`. An identifier becomes an alias and no fact, so it has no pair.
_PAIR = """CASE WHEN a.relation = ANY(%(identity)s) THEN NULL
    WHEN a.target_mention_id IS NULL THEN source || '|' || a.relation || '|=' || a.literal_hash
    WHEN a.relation = ANY(%(symmetric)s)
        THEN least(source, target) || '|' || a.relation || '|' || greatest(source, target)
    ELSE source || '|' || a.relation || '|' || target END"""
_NAME_OF = "(SELECT lower(name) FROM epigraph.episode_entity_mentions WHERE id = a.{}_mention_id)"
_TRIPLE = f"""{_NAME_OF.format("source")}, a.relation,
    coalesce(lower(a.literal), {_NAME_OF.format("target")})"""
# These name the assertion `a` within its episode by what it says, so they outlive its id.
MARK = f"md5(concat_ws(chr(10), {_TRIPLE}))::uuid"
EXACT_MARK = f"""md5(concat_ws(chr(10), {_TRIPLE},
    json_build_array(a.value, a.valid_at, a.invalid_at, a.ended, a.part)))::uuid"""
# Few episodes have marks, and only for those are the hashes worked out.
_WITHDRAWN_BY = f"""CASE WHEN (
        SELECT true FROM epigraph.correction_marks WHERE episode_id = a.episode_id LIMIT 1
    ) THEN (SELECT min(correction_id + 0) FROM epigraph.correction_marks
        WHERE episode_id = a.episode_id AND mark = ANY(ARRAY[{MARK}, {EXACT_MARK}])) END"""
_COLUMNS = """a.id, a.episode_id, a.said_at, a.valid_at, a.invalid_at, a.ended, a.withdrawn,
    a.source_type, a.tiebreak::text, a.wording, a.literal, a.kind, a.value, a.part,
    a.meaning::text, a.withdrawn_by, a.fact_id"""


class AssertionRow(NamedTuple):
    id: int
    episode_id: int
    said_at: datetime
    valid_at: str | None
    invalid_at: str | None
    ended: bool
    withdrawn: bool
    source_type: str
    tiebreak: str
    wording: str
    literal: str | None
    kind: str
    value: str | None
    part: int | None
    meaning: str | None
    withdrawn_by: int | None
    fact_id: int | None
    pair: str
    source_id: int
    is_folded: bool
    folds_until: datetime | None


class PastRow(NamedTuple):
    """An assertion of a version that may no longer be live. Its entities may be gone."""

    id: int
    episode_id: int
    said_at: datetime
    valid_at: str | None
    invalid_at: str | None
    ended: bool
    withdrawn: bool
    source_type: str
    tiebreak: str
    wording: str
    literal: str | None
    kind: str
    value: str | None
    part: int | None
    meaning: str | None
    withdrawn_by: int | None
    fact_id: int | None
    relation: str
    literal_hash: str | None
    quote: str | None
    speaker: str | None
    version_id: int
    episode: str
    source_id: int | None
    source_name: str
    target_id: int | None
    target_name: str | None


class Moved(NamedTuple):
    old: str | None
    was_folded: bool
    new: str | None


class Retired(NamedTuple):
    pair: str | None
    was_folded: bool
    said_at: datetime


class IdentifierRow(NamedTuple):
    entity_id: int
    relation: str
    literal: str
    wording: str
    valid_at: str | None
    invalid_at: str | None
    ended: bool
    said_at: datetime
    part: int | None
    channel: str | None
    region: str

    @property
    def kind(self) -> str:
        return IDENTITY_RELATIONS[self.relation]


def of_pairs(tx: Transaction, pairs: Collection[str], *, with_folded: bool) -> list[AssertionRow]:
    if not pairs:
        return []
    return tx.rows(
        AssertionRow,
        f"""SELECT {_COLUMNS}, pair, source_id, is_folded, folds_until
        FROM epigraph.episode_relationship_mentions a
        WHERE pair = ANY(%(pairs)s) AND is_folded = ANY(%(folded)s)""",
        pairs=list(pairs),
        folded=[False, True] if with_folded else [False],
    )


def folded_around(
    tx: Transaction, moments: Mapping[str, Collection[datetime]]
) -> list[AssertionRow]:
    """Of each pair's folded assertions, those of each sort that are nearest to these moments."""
    if not moments:
        return []
    return tx.rows(
        AssertionRow,
        f"""SELECT {_COLUMNS}, pair, source_id, is_folded, folds_until
        FROM epigraph.episode_relationship_mentions a WHERE id = ANY(ARRAY(
            SELECT id FROM unnest(%(pairs)s::text[], %(moments)s::timestamptz[]) gap (pair, at),
            LATERAL (
                SELECT id, said_at, rank() OVER (
                    PARTITION BY sign(date_part('epoch', said_at - gap.at)), source_type,
                        jsonb_hash_extended(meaning, 0), valid_at, invalid_at, ended, withdrawn,
                        withdrawn_by
                    ORDER BY greatest(said_at - gap.at, gap.at - said_at))
                FROM epigraph.episode_relationship_mentions WHERE pair = gap.pair AND is_folded
            ) ranked WHERE rank = 1))""",
        pairs=[pair for pair, own in moments.items() for _ in own],
        moments=[moment for own in moments.values() for moment in own],
    )


def repoint(tx: Transaction, episode_ids: set[int], symmetric: list[str]) -> list[Moved]:
    """Gives each live assertion the pair of its mentions' present entities, and its correction."""
    return tx.rows(
        Moved,
        f"""UPDATE epigraph.episode_relationship_mentions a
        SET (pair, source_id) = (SELECT {_PAIR}, source FROM {_ENDS}),
            withdrawn_by = {_WITHDRAWN_BY}, fact_id = NULL, is_folded = false, folds_until = NULL
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'live'
            AND ((SELECT (a.pair, a.source_id) IS DISTINCT FROM ({_PAIR}, source) FROM {_ENDS})
                OR withdrawn_by IS DISTINCT FROM {_WITHDRAWN_BY})
        RETURNING {_OLD_PAIR} AS old, (
            SELECT is_folded FROM epigraph.episode_relationship_mentions WHERE id = a.id
        ) AS was_folded, pair AS new""",
        ids=episode_ids,
        identity=list(IDENTITY_RELATIONS),
        symmetric=symmetric,
    )


def retire(tx: Transaction, episode_ids: set[int]) -> list[Retired]:
    return tx.rows(
        Retired,
        f"""UPDATE epigraph.episode_relationship_mentions a
        SET state = 'retired', pair = NULL, source_id = NULL, fact_id = NULL
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'live'
        RETURNING {_OLD_PAIR} AS pair, is_folded AS was_folded, said_at""",
        ids=episode_ids,
    )


def delete_repeats(tx: Transaction, episode_ids: list[int]) -> None:
    """Of staged assertions. A value may be repeated to correct another, so it stays."""
    tx.run(
        """DELETE FROM epigraph.episode_relationship_mentions WHERE id = ANY(ARRAY(
            SELECT id FROM (
                SELECT id, row_number() OVER (
                    PARTITION BY source_mention_id, relation, target_mention_id, literal_hash,
                        valid_at, invalid_at, ended, withdrawn, kind, value, source_type, said_at,
                        CASE WHEN value IS NOT NULL THEN part END
                    ORDER BY part, tiebreak)
                FROM epigraph.episode_relationship_mentions
                WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'
            ) ranked WHERE row_number > 1))""",
        ids=episode_ids,
    )


def corrections_resting_on(tx: Transaction, episode_ids: Collection[int]) -> set[int]:
    """The episodes that restate a corrected fact which has no source but these, at any remove."""
    query = """SELECT episode_id FROM epigraph.corrections c
        WHERE episode_id <> ALL(%(ids)s::bigint[]) AND id = ANY(ARRAY(
            SELECT correction_id FROM epigraph.correction_marks
            WHERE episode_id = ANY(%(ids)s::bigint[]))
        ) AND NOT EXISTS (SELECT FROM epigraph.correction_marks
            WHERE correction_id = c.id AND episode_id <> ALL(%(ids)s::bigint[]))"""
    found: set[int] = set()
    while more := tx.column(query, ids=found.union(episode_ids)):
        found.update(more)
    return found


def known_at(tx: Transaction, entity_ids: Collection[int], moment: datetime) -> list[PastRow]:
    """The assertions about these, in each remembered episode's version of that moment."""
    # The fence keeps this a lookup for each assertion, whatever the statistics say.
    side = """SELECT e.id, coalesce(e.name, m.name) FROM epigraph.episode_entity_mentions m
        LEFT JOIN epigraph.entities was ON was.id = m.entity_id
        LEFT JOIN epigraph.entities e ON e.id = coalesce(was.merged_into, was.id)
        WHERE m.id = a.{}_mention_id OFFSET 0"""
    return tx.rows(
        PastRow,
        f"""WITH mentions AS MATERIALIZED (SELECT ARRAY(
            SELECT id FROM epigraph.episode_entity_mentions WHERE entity_id = ANY(
                %(ids)s::bigint[] || ARRAY(
                    SELECT id FROM epigraph.entities WHERE merged_into = ANY(%(ids)s::bigint[])))
        ) AS ids)
        SELECT {_COLUMNS}, a.relation, a.literal_hash::text, a.quote, a.speaker, a.version_id,
            v.key AS episode, s.*, t.*
        FROM epigraph.episode_relationship_mentions a, LATERAL (
            SELECT v.id, v.is_live, e.key FROM epigraph.episodes e
            JOIN epigraph.episode_versions v ON v.episode_id = e.id
            WHERE e.id = a.episode_id AND e.forgotten_at IS NULL AND v.published_at <= %(moment)s
            ORDER BY v.version DESC LIMIT 1) v,
        LATERAL ({side.format("source")}) s (source_id, source_name)
        LEFT JOIN LATERAL ({side.format("target")}) t (target_id, target_name) ON true
        WHERE a.id = ANY(ARRAY(
                SELECT id FROM epigraph.episode_relationship_mentions
                WHERE source_mention_id = ANY((SELECT ids FROM mentions)::bigint[])
                UNION SELECT id FROM epigraph.episode_relationship_mentions
                WHERE target_mention_id = ANY((SELECT ids FROM mentions)::bigint[])))
            AND a.version_id = v.id AND a.relation <> ALL(%(identity)s)
            AND a.state = CASE WHEN v.is_live THEN 'live' ELSE 'retired' END""",
        ids=set(entity_ids),
        moment=moment,
        identity=list(IDENTITY_RELATIONS),
    )


def of_identifiers(tx: Transaction, entity_ids: Collection[int]) -> list[IdentifierRow]:
    """What is said of the identifiers of those entities for which any is said to have ended."""
    return tx.rows(
        IdentifierRow,
        """SELECT source_id AS entity_id, relation, literal, wording, valid_at, invalid_at, ended,
            said_at, part,
            (SELECT channel FROM epigraph.episode_versions WHERE id = a.version_id) AS channel,
            (SELECT coalesce(settings ->> 'region', 'US') FROM epigraph.domains WHERE id = (
                SELECT domain_id FROM epigraph.entities WHERE id = a.source_id)) AS region
        FROM epigraph.episode_relationship_mentions a
        WHERE pair IS NULL AND source_type <> 'inferred' AND source_id = ANY(ARRAY(
            SELECT DISTINCT source_id FROM epigraph.episode_relationship_mentions
            WHERE pair IS NULL AND source_id = ANY(%(ids)s::bigint[])
                AND (ended OR invalid_at IS NOT NULL)))""",
        ids=set(entity_ids),
    )
