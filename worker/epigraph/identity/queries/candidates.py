"""Finding the pairs of entities to compare, and storing the candidates among them."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.identity.rules.collisions import MAX_HOLDERS
from epigraph.storage import backlog
from epigraph.storage.database import Transaction

_HOLDERS = """SELECT (SELECT entity_id FROM epigraph.entity_references WHERE id = reference_id)
    FROM epigraph.reference_keys WHERE key"""


class StoredCandidate(NamedTuple):
    id: int
    a: int
    b: int
    status: str
    confidence: float
    reason: str
    matches: list[str]
    conflicts: list[str]
    is_merged: bool


class Holders(NamedTuple):
    domain_id: int
    key: int
    guard: int
    entity_ids: list[int]


class Pair(NamedTuple):
    a: int
    b: int


class Ambiguity(NamedTuple):
    a: int
    b: int
    score: float


class Decided(NamedTuple):
    a: int
    b: int
    verdict: str


class Circumstances(NamedTuple):
    id: int
    type: str
    # The `pair` of each current fact.
    pairs: list[str]


class ToldApart(NamedTuple):
    reference_id: int
    episode_id: int


def update_crowded_keys(tx: Transaction, keys: Collection[tuple[int, int]]) -> list[int]:
    """Returns the entities that hold a key which became crowded, or ceased to be.

    Each key is given with its domain's id.
    """
    flipped = tx.column(
        f"""WITH counted AS MATERIALIZED (
            SELECT touched.*, (SELECT count(*) FROM (
                SELECT DISTINCT * FROM ({_HOLDERS} = touched.key) held
            ) holders) > {MAX_HOLDERS} AS is_crowded,
            (SELECT ctid FROM epigraph.crowded_keys
                WHERE domain_id = touched.domain_id AND key = touched.key) AS stored
            FROM unnest(%(domains)s::integer[], %(keys)s::bigint[]) touched (domain_id, key)
        ), emptied AS (
            DELETE FROM epigraph.crowded_keys WHERE ctid = ANY(ARRAY(
                SELECT stored FROM counted WHERE NOT is_crowded AND stored IS NOT NULL))
            RETURNING key
        ), filled AS (
            INSERT INTO epigraph.crowded_keys SELECT domain_id, key FROM counted
            WHERE is_crowded ON CONFLICT DO NOTHING RETURNING key
        ) SELECT key FROM emptied UNION ALL SELECT key FROM filled""",
        domains=[domain_id for domain_id, _ in keys],
        keys=[key for _, key in keys],
    )
    return tx.column(f"{_HOLDERS} = ANY(%(keys)s::bigint[])", keys=flipped) if flipped else []


def holders(tx: Transaction, lookups: Collection[tuple[int, int, int]]) -> list[Holders]:
    """For each domain's id, key and guard, if the guard is not crowded."""
    return tx.rows(
        Holders,
        f"""SELECT own.*, ARRAY({_HOLDERS} = own.key) AS entity_ids
        FROM unnest(%(domains)s::integer[], %(keys)s::bigint[], %(guards)s::bigint[])
            own (domain_id, key, guard)
        WHERE (SELECT true FROM epigraph.crowded_keys
               WHERE domain_id = own.domain_id AND key = own.guard) IS NULL""",
        domains=[domain_id for domain_id, _, _ in lookups],
        keys=[key for _, key, _ in lookups],
        guards=[guard for _, _, guard in lookups],
    )


def ambiguities(tx: Transaction, entity_ids: set[int]) -> list[Ambiguity]:
    """Pairs in which a mention of `a` could mean `b`, the highest score last."""
    return tx.rows(
        Ambiguity,
        """SELECT (SELECT entity_id FROM epigraph.entity_references WHERE id = reference_id) AS a,
            entity_id AS b, score
        FROM epigraph.ambiguities
        WHERE entity_id = ANY(%(ids)s::bigint[]) OR reference_id = ANY(ARRAY(
            SELECT id FROM epigraph.entity_references WHERE entity_id = ANY(%(ids)s::bigint[])))
        ORDER BY score""",
        ids=entity_ids,
    )


def lookalikes(tx: Transaction, entity_ids: set[int]) -> list[Pair]:
    return tx.rows(
        Pair,
        """SELECT a, b FROM epigraph.lookalikes
        WHERE a = ANY(%(ids)s::bigint[]) OR b = ANY(%(ids)s::bigint[])""",
        ids=entity_ids,
    )


def decided(tx: Transaction, entity_ids: set[int]) -> list[Decided]:
    """Pairs that a reviewer deferred, and then those that one rejected."""
    return tx.rows(
        Decided,
        """WITH named AS MATERIALIZED (
            SELECT DISTINCT decision_id, side,
                (SELECT verdict FROM epigraph.decisions WHERE id = decision_id),
                (SELECT entity_id FROM epigraph.entity_references WHERE id = reference_id)
            FROM epigraph.decision_references WHERE decision_id = ANY(ARRAY(
                SELECT decision_id FROM epigraph.decision_references WHERE reference_id = ANY(ARRAY(
                    SELECT id FROM epigraph.entity_references
                    WHERE entity_id = ANY(%(ids)s::bigint[]))))))
        SELECT own.entity_id AS a, other.entity_id AS b, own.verdict
        FROM named own JOIN named other USING (decision_id)
        WHERE own.entity_id = ANY(%(ids)s::bigint[]) AND own.verdict <> 'same'
            AND own.side <> other.side AND own.entity_id <> other.entity_id
        ORDER BY own.verdict = 'apart'""",
        ids=entity_ids,
    )


def circumstances(
    tx: Transaction, entity_ids: Collection[int], relations: Collection[str]
) -> list[Circumstances]:
    """Leaves out entities that were merged away."""
    return tx.rows(
        Circumstances,
        """SELECT id, type, ARRAY(
            SELECT pair FROM epigraph.relationships
            WHERE source_id = e.id AND relation = ANY(%(relations)s) AND holds_until IS NULL
        ) AS pairs
        FROM epigraph.entities e WHERE id = ANY(%(ids)s::bigint[]) AND merged_into IS NULL""",
        ids=set(entity_ids),
        relations=list(relations),
    )


def told_apart(tx: Transaction, reference_ids: Collection[int]) -> list[ToldApart]:
    return tx.rows(
        ToldApart,
        """SELECT reference_id, episode_id FROM epigraph.episode_entity_mentions
        WHERE told_apart AND state = 'live' AND reference_id = ANY(%(ids)s::bigint[])""",
        ids=set(reference_ids),
    )


def of_entities(tx: Transaction, entity_ids: set[int]) -> list[StoredCandidate]:
    return tx.rows(
        StoredCandidate,
        """SELECT id, a, b, status, confidence, reason, matches, conflicts,
            (SELECT count(DISTINCT coalesce(merged_into, id)) = 1 FROM epigraph.entities e
             WHERE e.id IN (c.a, c.b)) AS is_merged
        FROM epigraph.entity_merge_candidates c
        WHERE a = ANY(%(ids)s::bigint[]) OR b = ANY(%(ids)s::bigint[])""",
        ids=entity_ids,
    )


def delete(tx: Transaction, candidate_ids: list[int]) -> None:
    if candidate_ids:
        query = "DELETE FROM epigraph.entity_merge_candidates WHERE id = ANY(%(ids)s::bigint[])"
        tx.run(query, ids=candidate_ids)


def queue_everything(tx: Transaction, domain_id: int) -> None:
    """Every second-tier reference is to be placed again, and every entity compared."""
    second_tier = """SELECT id FROM epigraph.entity_references
        WHERE domain_id = %(domain)s AND sought_keys IS NOT NULL"""
    backlog.add_selected(tx, domain_id, "placement", second_tier)
    everyone = "SELECT id FROM epigraph.entities WHERE domain_id = %(domain)s"
    backlog.add_selected(tx, domain_id, "collision", everyone)


def queued(tx: Transaction, entity_ids: set[int]) -> set[int]:
    """The entities that are still waiting to be compared."""
    query = """SELECT id FROM epigraph.entities e WHERE id = ANY(%(ids)s::bigint[]) AND (
        SELECT true FROM epigraph.backlog
        WHERE domain_id = e.domain_id AND kind = 'collision' AND target_id = e.id)"""
    return set(tx.column(query, ids=entity_ids)) if entity_ids else set()
