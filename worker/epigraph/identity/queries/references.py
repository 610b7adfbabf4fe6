"""Stored references, and the keys by which they find one another."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from epigraph.identity.rules import resolution
from epigraph.identity.rules.clusters import Decision, Verdict
from epigraph.identity.rules.references import Reference
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

COLUMNS = """r.id, r.type, r.name, r.identifiers, r.births, r.channel, r.speaker::text,
    r.single::text, r.unnamed::text, r.correction, r.entity_id, r.resolved_type, r.shared,
    r.sought_keys, r.domain_id"""
_SELECT = f"SELECT {COLUMNS} FROM epigraph.entity_references r"
# The mentions of what the correction `r` corrects. Its decision is the one with it alone on side b.
_CORRECTED = """SELECT true FROM epigraph.episode_entity_mentions WHERE reference_id = ANY(ARRAY(
    SELECT reference_id FROM epigraph.decision_references WHERE side = 'a' AND decision_id IN (
        SELECT decision_id FROM epigraph.decision_references own
        WHERE reference_id = r.id AND side = 'b'
            AND (SELECT verdict FROM epigraph.decisions WHERE id = decision_id) = 'same'
            AND (SELECT count(*) FROM epigraph.decision_references
                 WHERE decision_id = own.decision_id AND side = 'b') = 1)))"""


class ReferenceRow(NamedTuple):
    id: int
    type: str
    name: str
    identifiers: list[str]
    births: list[str]
    channel: str | None
    speaker: str | None
    single: str | None
    unnamed: str | None
    correction: str | None
    entity_id: int | None
    resolved_type: str | None
    shared: list[str] | None
    sought_keys: list[int] | None
    domain_id: int


class _DecisionRow(NamedTuple):
    id: int
    verdict: Verdict
    a: list[int]
    b: list[int]


@dataclass(frozen=True, slots=True)
class Stored:
    id: int
    reference: Reference
    entity_id: int | None
    resolved_type: str | None
    shared: list[str] | None
    # Set in the second tier: the keys by which placement looks for entities that it could mean.
    sought_keys: list[int] | None
    domain_id: int

    @classmethod
    def of(cls, row: Sequence[Any]) -> "Stored":
        """From a row that begins with COLUMNS."""
        number, kind, name, identifiers, births = row[:5]
        return cls(
            number, Reference(kind, name, (*identifiers,), (*births,), *row[5:10]), *row[10:15]
        )

    @property
    def is_second_tier(self) -> bool:
        return self.sought_keys is not None

    @property
    def resolved(self) -> Reference:
        """With the type that its entity turned out to have."""
        kind = self.resolved_type or self.reference.type
        return self.reference if kind == self.reference.type else replace(self.reference, type=kind)


def hashed(domain_id: int, keys: Iterable[str]) -> set[int]:
    return {_hash(domain_id, key) for key in keys}


def _hash(domain_id: int, key: str) -> int:
    digest = hashlib.blake2b(f"{domain_id}:{key}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def collision_keys(domain: Domain, reference: Reference) -> set[int]:
    return hashed(domain.id, resolution.collision_keys(reference, domain.settings))


def collision_lookups(domain: Domain, reference: Reference) -> set[tuple[int, int]]:
    """Keys whose holders it is compared with, each with the key that must not be crowded.

    A lone name and a full one find each other, but two full names with a word in common do not.
    """
    own = collision_keys(domain, reference)
    own |= hashed(domain.id, (f"cl:{word}" for word in reference.words))
    return {(key, key) for key in own} | {
        (_hash(domain.id, f"g:{word}"), _hash(domain.id, f"cl:{word}"))
        for word in reference.lone_words
    }


def lookup_keys(domain: Domain, reference: Reference) -> set[int]:
    """All that it can be found by: in clustering, in placement, and by users."""
    identifiers = {f"i:{identifier}" for identifier in reference.identifiers}
    return hashed(
        domain.id,
        resolution.block_keys(reference, domain.settings) | reference.offered_keys | identifiers,
    )


def by_ids(tx: Transaction, ids: Collection[int]) -> list[Stored]:
    if not ids:
        return []
    query = f"{_SELECT} WHERE id = ANY(%(ids)s::bigint[])"
    return [*map(Stored.of, tx.rows(ReferenceRow, query, ids=set(ids)))]


def of_entities(tx: Transaction, entity_ids: Collection[int]) -> list[Stored]:
    if not entity_ids:
        return []
    query = f"{_SELECT} WHERE entity_id = ANY(%(ids)s::bigint[]) ORDER BY id"
    return [*map(Stored.of, tx.rows(ReferenceRow, query, ids=set(entity_ids)))]


def holding(tx: Transaction, keys: Collection[int]) -> set[int]:
    if not keys:
        return set()
    query = "SELECT reference_id FROM epigraph.reference_keys WHERE key = ANY(%(keys)s::bigint[])"
    return set(tx.column(query, keys=set(keys)))


def mentioned(tx: Transaction, ids: Collection[int]) -> set[int]:
    """The references that have a live mention."""
    return set(
        tx.column(
            """SELECT id FROM unnest(%(ids)s::bigint[]) given (id) WHERE (
                SELECT true FROM epigraph.episode_entity_mentions
                WHERE reference_id = given.id AND state = 'live' LIMIT 1)""",
            ids=set(ids),
        )
    )


def told_apart(tx: Transaction, ids: Collection[int]) -> list[list[int]]:
    """Each list holds references that one episode shows to be distinct."""
    return tx.column(
        """SELECT DISTINCT array_agg(reference_id ORDER BY reference_id)
        FROM epigraph.episode_entity_mentions
        WHERE told_apart AND state = 'live' AND reference_id = ANY(%(ids)s::bigint[])
        GROUP BY episode_id HAVING count(*) > 1""",
        ids=set(ids),
    )


def homes(tx: Transaction, ids: Collection[int]) -> dict[int, list[str]]:
    """As the episodes write them, so that merging two places never merges two people."""
    return tx.mapping(
        """SELECT m.reference_id, array_agg(DISTINCT home.name)
        FROM epigraph.episode_entity_mentions m, unnest(ARRAY(
            SELECT coalesce(literal, (
                SELECT name FROM epigraph.episode_entity_mentions WHERE id = a.target_mention_id))
            FROM epigraph.episode_relationship_mentions a
            WHERE source_mention_id = m.id AND relation = 'LIVES_IN')) home (name)
        WHERE m.reference_id = ANY(%(ids)s::bigint[]) AND m.state = 'live' GROUP BY 1""",
        ids=set(ids),
    )


def ensure(tx: Transaction, domain_id: int, references: Iterable[Reference]) -> dict[str, int]:
    """Ids by fingerprint. The caller holds the domain's lock, shared or not."""
    found = ensure_each(tx, ((domain_id, each) for each in references))
    return {fingerprint: number for (_, fingerprint), number in found.items()}


def ensure_each(
    tx: Transaction, references: Iterable[tuple[int, Reference]]
) -> dict[tuple[int, str], int]:
    """Like `ensure`, for references that are each paired with a domain's id."""
    wanted = {(domain_id, each.fingerprint): each for domain_id, each in references}

    def look_up(keys: Sequence[tuple[int, str]]) -> dict[tuple[int, str], int]:
        found = tx.column(
            """SELECT (SELECT id FROM epigraph.entity_references
                WHERE domain_id = given.domain_id AND fingerprint = given.fingerprint)
            FROM unnest(%(domains)s::integer[], %(fingerprints)s::uuid[])
                WITH ORDINALITY given (domain_id, fingerprint, position) ORDER BY position""",
            domains=[domain_id for domain_id, _ in keys],
            fingerprints=[fingerprint for _, fingerprint in keys],
        )
        return {key: number for key, number in zip(keys, found, strict=True) if number}

    known = look_up(list(wanted))
    if missing := sorted(wanted.keys() - known.keys()):
        rows = [{"domain_id": key[0], **vars(wanted[key])} for key in missing]
        tx.insert("entity_references", rows, "ON CONFLICT DO NOTHING")
        known |= look_up(missing)
    return known


def index(tx: Transaction, domains: Mapping[int, Domain], references: Iterable[Stored]) -> None:
    rows = [
        {"key": key, "reference_id": stored.id}
        for stored in references
        for domain in [domains[stored.domain_id]]
        for key in lookup_keys(domain, stored.reference) | collision_keys(domain, stored.reference)
    ]
    tx.insert("reference_keys", rows, "ON CONFLICT DO NOTHING")


def unindex(tx: Transaction, ids: Collection[int]) -> None:
    if ids:
        query = "DELETE FROM epigraph.reference_keys WHERE reference_id = ANY(%(ids)s::bigint[])"
        tx.run(query, ids=set(ids))


def corrections(tx: Transaction, ids: Collection[int]) -> dict[int, bool]:
    """The corrections among these references or of them, and whether what each corrects is live."""
    return tx.mapping(
        f"""SELECT r.id, coalesce(({_CORRECTED} AND state = 'live' LIMIT 1), false)
        FROM epigraph.entity_references r WHERE correction IS NOT NULL AND id = ANY(
            %(ids)s::bigint[] || ARRAY(
                SELECT reference_id FROM epigraph.decision_references
                WHERE side = 'b' AND decision_id = ANY(ARRAY(
                    SELECT decision_id FROM epigraph.decision_references
                    WHERE reference_id = ANY(%(ids)s::bigint[])))))""",
        ids=set(ids),
    )


def delete_unmentioned(tx: Transaction, ids: Collection[int]) -> None:
    """A decision that names a deleted reference goes on without it.

    A correction goes with the last mention of what it corrects.
    """
    if ids:
        tx.run(
            f"""DELETE FROM epigraph.entity_references r WHERE id = ANY(%(ids)s::bigint[])
            AND CASE WHEN correction IS NULL THEN (
                SELECT true FROM epigraph.episode_entity_mentions WHERE reference_id = r.id LIMIT 1
            ) ELSE ({_CORRECTED} LIMIT 1) END IS NULL""",
            ids={*ids, *corrections(tx, ids)},
        )


def remember_entities(tx: Transaction, ids: Collection[int]) -> None:
    """For references that are about to lose their last live mention."""
    if ids:
        query = """UPDATE epigraph.entity_references SET former_entity_id = entity_id
            WHERE id = ANY(%(ids)s::bigint[]) AND entity_id IS NOT NULL"""
        tx.run(query, ids=set(ids))


def former_entities(tx: Transaction, ids: Collection[int]) -> dict[int, int]:
    """For references that are back, the id of the entity that each had, if it is free."""
    query = """SELECT id, former_entity_id FROM epigraph.entity_references r
        WHERE id = ANY(%(ids)s::bigint[]) AND entity_id IS NULL AND former_entity_id IS NOT NULL
            AND (SELECT true FROM epigraph.entities WHERE id = r.former_entity_id) IS NULL"""
    return tx.mapping(query, ids=set(ids)) if ids else {}


def decisions_on(tx: Transaction, ids: Collection[int]) -> list[Decision]:
    """Every decision that names one of these references, whole."""
    if not ids:
        return []
    side = """ARRAY(SELECT reference_id FROM epigraph.decision_references
        WHERE decision_id = d.id AND side = '{}')"""
    rows = tx.rows(
        _DecisionRow,
        f"""SELECT d.id, d.verdict, {side.format("a")} AS a, {side.format("b")} AS b
        FROM epigraph.decisions d WHERE d.id = ANY(ARRAY(
            SELECT decision_id FROM epigraph.decision_references
            WHERE reference_id = ANY(%(ids)s::bigint[])))""",
        ids=set(ids),
    )
    return [Decision(number, verdict, frozenset(a), frozenset(b)) for number, verdict, a, b in rows]
