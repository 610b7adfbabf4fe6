"""Gives stored mentions their references, by the rules of promotion."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from epigraph.identity import references
from epigraph.identity.rules.promotion import Claim, promote, single_mark
from epigraph.model.dates import parse_period
from epigraph.model.mention import Mention
from epigraph.storage.change import Change
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.domains import Domain

_MENTIONS = """SELECT m.id, m.episode_id, m.slot, m.name, m.type, m.origin, m.key, m.given,
        m.reference_id, m.told_apart,
        (SELECT key FROM epigraph.episodes WHERE id = m.episode_id) AS episode_key,
        (SELECT channel FROM epigraph.episode_versions WHERE id = m.version_id) AS channel
    FROM epigraph.episode_entity_mentions m"""


class Repointed(NamedTuple):
    """A mention whose reference changed, or whether its episode tells it apart."""

    episode_id: int
    old: int | None
    new: int


def promote_staged(tx: Transaction, domain: Domain, episode_ids: Collection[int]) -> None:
    """The caller holds the domain's lock, shared or not."""
    _promote(tx, domain, episode_ids, "staged")


def promote_again(
    change: Change, episode_ids: Collection[int], marks: Collection[str] = ()
) -> list[Repointed]:
    """For published episodes. `marks` names mentions that a decision is about to single out."""
    tx = change.tx
    # A version on its way has been promoted without knowing of this.
    waiting = tx.column(
        """SELECT DISTINCT episode_id FROM epigraph.episode_entity_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'
            AND reference_id IS NOT NULL""",
        ids=set(episode_ids),
    )
    _promote(tx, change.domain, waiting, "staged", marks)
    repointed = _promote(tx, change.domain, episode_ids, "live", marks)
    episodes = {each.episode_id for each in repointed}
    change.references.update(filter(None, (r for each in repointed for r in (each.old, each.new))))
    change.episodes |= episodes
    change.repointed |= episodes
    if repointed:
        for was, now in tx.all(
            """UPDATE epigraph.episode_entity_mentions m
            SET entity_id = r.entity_id, placed_by = NULL FROM epigraph.entity_references r
            WHERE r.id = m.reference_id AND m.episode_id = ANY(%(episodes)s::bigint[])
                AND m.state = 'live' AND r.id = ANY(%(ids)s::bigint[])
            RETURNING (SELECT entity_id FROM epigraph.episode_entity_mentions WHERE id = m.id),
                r.entity_id""",
            episodes=episodes,
            ids={each.new for each in repointed},
        ):
            change.entities.update(filter(None, (was, now)))
        left = references.by_ids(tx, {each.old for each in repointed if each.old})
        change.entities.update(stored.entity_id for stored in left if stored.entity_id)
    return repointed


def marks_of(tx: Transaction, mention_ids: Collection[int]) -> dict[int, set[str]]:
    """By episode, the marks that single these mentions out."""
    marks = defaultdict(set)
    for row in tx.all(f"{_MENTIONS} WHERE m.id = ANY(%(ids)s::bigint[])", ids=set(mention_ids)):
        marks[row.episode_id].add(single_mark(row.episode_key, _mention(row)))
    return marks


def _mention(row: AnyRow) -> Mention:
    return Mention(row.slot, row.name, row.type, row.origin, row.key, row.given)


def _promote(
    tx: Transaction,
    domain: Domain,
    episode_ids: Collection[int],
    state: Literal["staged", "live"],
    marks: Collection[str] = (),
) -> list[Repointed]:
    if not episode_ids:
        return []
    rows = tx.all(
        f"""{_MENTIONS} WHERE m.episode_id = ANY(%(ids)s::bigint[]) AND m.state = %(state)s
        ORDER BY m.episode_id, m.slot""",
        ids=set(episode_ids),
        state=state,
    )
    of_episode = defaultdict(list)
    for row in rows:
        of_episode[row.episode_id].append(row)
    claims = _claims(tx, list(of_episode), state, {row.id: row.slot for row in rows})
    singled_out = {*marks, *_decided_marks(tx, domain, rows)}
    promoted = [
        result
        for episode_id, own in of_episode.items()
        for result in promote(
            own[0].episode_key,
            own[0].channel,
            [_mention(row) for row in own],
            claims[episode_id],
            domain.settings.region,
            singled_out,
        )
    ]
    known = references.ensure(tx, domain.id, (result.reference for result in promoted))
    updates, repointed = [], []
    for row, (reference, told_apart) in zip(rows, promoted, strict=True):
        reference_id = known[reference.fingerprint]
        if (reference_id, told_apart) != (row.reference_id, row.told_apart):
            updates.append({"id": row.id, "reference_id": reference_id, "told_apart": told_apart})
            repointed.append(Repointed(row.episode_id, row.reference_id, reference_id))
    tx.update("episode_entity_mentions", updates)
    return repointed


def _claims(
    tx: Transaction, episode_ids: list[int], state: str, slots: Mapping[int, int]
) -> dict[int, list[Claim]]:
    claims = defaultdict(list)
    for row in tx.all(
        """SELECT episode_id, source_mention_id, relation, target_mention_id, literal, source_type,
            wording, ended, invalid_at, said_at
        FROM epigraph.episode_relationship_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = %(state)s""",
        ids=episode_ids,
        state=state,
    ):
        is_over = parse_period(row.invalid_at).start <= row.said_at if row.invalid_at else row.ended
        source, target = slots[row.source_mention_id], slots.get(row.target_mention_id)
        claims[row.episode_id].append(
            Claim(source, row.relation, target, row.literal, row.source_type, row.wording, is_over)
        )
    return claims


def _decided_marks(tx: Transaction, domain: Domain, rows: Sequence[AnyRow]) -> list[str]:
    if not tx.value(
        "SELECT true FROM epigraph.decisions WHERE domain_id = %(id)s LIMIT 1", id=domain.id
    ):
        return []
    return tx.column(
        """SELECT single::text FROM epigraph.entity_references r
        WHERE single = ANY(%(marks)s::uuid[]) AND domain_id = %(domain)s AND (
            SELECT true FROM epigraph.decision_references WHERE reference_id = r.id LIMIT 1)""",
        marks={single_mark(row.episode_key, _mention(row)) for row in rows},
        domain=domain.id,
    )
