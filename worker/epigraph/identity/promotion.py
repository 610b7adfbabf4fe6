"""Gives stored mentions their references, by the rules of promotion."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from epigraph.identity.queries import promotion as queries
from epigraph.identity.queries import references
from epigraph.identity.queries.promotion import MentionRow, State
from epigraph.identity.queries.promotion_votes import Tally, tallies
from epigraph.identity.rules.clusters import grouped
from epigraph.identity.rules.promotion import Claim, promote, single_mark
from epigraph.identity.rules.promotion_votes import outcome_of
from epigraph.model.dates import parse_period
from epigraph.model.mention import Description, Mention, stored_vote
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


class Repointed(NamedTuple):
    """A mention whose reference changed, or whether its episode tells it apart."""

    episode_id: int
    old: int | None
    new: int


def promote_staged(
    tx: Transaction, domains: Mapping[int, Domain], episode_ids: Collection[int]
) -> None:
    """The caller holds the domains' locks, shared or not."""
    _promote(tx, domains, episode_ids, "staged")


def promote_again(
    change: Change, episode_ids: Collection[int], marks: Collection[str] = ()
) -> list[Repointed]:
    """For published episodes. `marks` names mentions that a decision is about to single out."""
    tx = change.tx
    # A newer version that is not yet published was promoted before this change, too.
    waiting = queries.promoted_but_unpublished(tx, episode_ids)
    _promote(tx, change.domains, waiting, "staged", marks)
    repointed = _promote(tx, change.domains, episode_ids, "live", marks)
    episodes = {each.episode_id for each in repointed}
    change.references.update(filter(None, (r for each in repointed for r in (each.old, each.new))))
    change.episodes |= episodes
    change.repointed |= episodes
    if repointed:
        for move in queries.follow_references(tx, episodes, {each.new for each in repointed}):
            change.entities.update(filter(None, move))
        left = references.by_ids(tx, {each.old for each in repointed if each.old})
        change.entities.update(stored.entity_id for stored in left if stored.entity_id)
    return repointed


def marks_of(tx: Transaction, mention_ids: Collection[int]) -> dict[int, set[str]]:
    """By episode, the marks that single these mentions out."""
    marks = defaultdict(set)
    for row in queries.mentions_by_id(tx, mention_ids):
        marks[row.episode_id].add(single_mark(row.episode_key, _mention(row)))
    return marks


def _mention(row: MentionRow) -> Mention:
    mention = Mention(row.slot, row.name, row.type, row.origin, row.key, row.given)
    mention.descriptions = [Description(*each) for each in row.descriptions or ()]
    mention.vote = stored_vote(row.vote_key, row.vote or "") if row.vote_key else None
    return mention


def live_votes(found: Collection[Tally]) -> dict[str, set[str]]:
    """By key."""
    votes = defaultdict(set)
    for each in found:
        if each.state == "live":
            votes[each.vote_key].add(each.vote)
    return votes


def _outcomes(tx: Transaction, rows: Sequence[MentionRow]) -> dict[int, str]:
    """By mention, for those that vote."""
    keys = {row.vote_key for row in rows if row.vote_key}
    votes = live_votes(tallies(tx, keys) if keys else ())
    return {
        row.id: outcome_of(stored_vote(row.vote_key, row.vote or ""), votes[row.vote_key])
        for row in rows
        if row.vote_key
    }


def _promote(
    tx: Transaction,
    domains: Mapping[int, Domain],
    episode_ids: Collection[int],
    state: State,
    marks: Collection[str] = (),
) -> list[Repointed]:
    if not episode_ids:
        return []
    rows = queries.mentions_in(tx, episode_ids, state)
    of_episode = grouped(rows, lambda row: [row.episode_id])
    claims = _claims(tx, list(of_episode), state, {row.id: row.slot for row in rows})
    decided = _decided_marks(tx, rows)
    outcomes = _outcomes(tx, rows)
    promoted = [
        result
        for episode_id, own in of_episode.items()
        for settings in [domains[own[0].domain_id].settings]
        for result in promote(
            own[0].episode_key,
            own[0].channel,
            [_mention(row) for row in own],
            claims[episode_id],
            settings.region,
            {*marks, *decided.get(own[0].domain_id, ())},
            {row.slot: outcomes[row.id] for row in own if row.vote_key},
            settings.owner,
        )
    ]
    paired = list(zip(rows, promoted, strict=True))
    known = references.ensure_each(tx, ((row.domain_id, each.reference) for row, each in paired))
    updates, repointed = [], []
    for row, (reference, told_apart) in paired:
        reference_id, outcome = known[row.domain_id, reference.fingerprint], outcomes.get(row.id)
        is_repointed = (reference_id, told_apart) != (row.reference_id, row.told_apart)
        if is_repointed or outcome != row.outcome:
            new = {"reference_id": reference_id, "told_apart": told_apart, "outcome": outcome}
            updates.append({"id": row.id, **new})
        if is_repointed:
            repointed.append(Repointed(row.episode_id, row.reference_id, reference_id))
    tx.update("episode_entity_mentions", updates)
    return repointed


def _claims(
    tx: Transaction, episode_ids: list[int], state: State, slots: Mapping[int, int]
) -> dict[int, list[Claim]]:
    claims = defaultdict(list)
    for row in queries.assertions_in(tx, episode_ids, state):
        is_over = parse_period(row.invalid_at).start <= row.said_at if row.invalid_at else row.ended
        source, target = slots[row.source_mention_id], slots.get(row.target_mention_id or 0)
        claims[row.episode_id].append(
            Claim(source, row.relation, target, row.literal, row.source_type, row.wording, is_over)
        )
    return claims


def _decided_marks(tx: Transaction, rows: Sequence[MentionRow]) -> dict[int, list[str]]:
    """By domain."""
    of_domain = grouped(rows, lambda row: [row.domain_id])
    decided = {}
    for domain_id in queries.with_decisions(tx, of_domain):
        marks = {single_mark(row.episode_key, _mention(row)) for row in of_domain[domain_id]}
        decided[domain_id] = queries.decided_marks(tx, domain_id, marks)
    return decided
