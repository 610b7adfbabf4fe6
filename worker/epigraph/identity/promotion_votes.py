"""Promotes mentions again when other episodes' votes have changed what they are taken to say."""

from collections.abc import Collection

from epigraph.identity.promotion import live_votes, promote_again
from epigraph.identity.queries import decisions
from epigraph.identity.queries import promotion_votes as queries
from epigraph.identity.queries.promotion import references_in
from epigraph.identity.rules.promotion_votes import outcome_of
from epigraph.model.mention import stored_vote
from epigraph.storage.change import Change


def note_retired(change: Change, episode_ids: Collection[int]) -> None:
    """Call it while their mentions are still live."""
    change.vote_keys.update(queries.keys_in(change.tx, episode_ids))


def recount(change: Change) -> list[int]:
    """Returns the references that mentions may have left, to be deleted if they have no others."""
    tx = change.tx
    keys = change.vote_keys.union(queries.keys_in(tx, change.episodes) if change.episodes else ())
    change.vote_keys = set()
    tallies = queries.tallies(tx, keys) if keys else []
    votes = live_votes(tallies)
    stale = [
        each
        for each in tallies
        if each.outcome != outcome_of(stored_vote(each.vote_key, each.vote), votes[each.vote_key])
    ]
    left = []
    if current := [each for each in stale if each.state != "retired"]:
        episode_ids = queries.episodes_of(tx, current)
        left += references_in(tx, episode_ids)
        repointed = promote_again(change, episode_ids)
        decisions.extend(tx, {(each.old, each.new) for each in repointed if each.old != each.new})
    # An old version must not keep a name that only a forgotten episode gave.
    if retired := [each for each in stale if each.state == "retired" and each.borrows]:
        left += queries.release_retired(tx, queries.episodes_of(tx, retired))
    return left
