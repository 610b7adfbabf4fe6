"""Queries for the votes of mentions, and the outcomes that their references were made with."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from epigraph.identity.rules.promotion_votes import INFLECTED
from epigraph.storage.database import Transaction, as_json


class Tally(NamedTuple):
    """Stands for all the promoted mentions that are alike in these columns."""

    vote_key: str
    state: str
    vote: str
    outcome: str

    @property
    def borrows(self) -> bool:
        """Its outcome is a name, and another mention's."""
        is_name = self.vote_key.split(":")[1] in ("user", "place")
        return is_name and self.outcome != self.vote.removeprefix(INFLECTED)


def keys_in(tx: Transaction, episode_ids: Collection[int]) -> list[str]:
    return tx.column(
        """SELECT DISTINCT vote_key FROM epigraph.episode_entity_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'live' AND vote_key IS NOT NULL""",
        ids=set(episode_ids),
    )


def tallies(tx: Transaction, keys: set[str]) -> list[Tally]:
    """Skips through the index from one distinct row to the next, however many mentions vote."""
    return tx.rows(
        Tally,
        """WITH RECURSIVE tally AS (
            SELECT key AS vote_key, ''::text AS state, ''::text AS vote, ''::text AS outcome
            FROM unnest(%(keys)s::text[]) key
            UNION ALL SELECT tally.vote_key, following.* FROM tally, LATERAL (
                SELECT state, vote, outcome FROM epigraph.episode_entity_mentions
                WHERE vote_key = tally.vote_key AND outcome IS NOT NULL
                    AND (state, vote, outcome) > (tally.state, tally.vote, tally.outcome)
                ORDER BY state, vote, outcome LIMIT 1) following)
        SELECT * FROM tally WHERE state <> ''""",
        keys=keys,
    )


def episodes_of(tx: Transaction, wanted: Sequence[Tally]) -> list[int]:
    return tx.column(
        """SELECT DISTINCT unnest(ARRAY(
            SELECT episode_id FROM epigraph.episode_entity_mentions
            WHERE vote_key = t.vote_key AND state = t.state AND vote = t.vote
                AND outcome = t.outcome))
        FROM json_to_recordset(%(wanted)s::json)
            t (vote_key text, state text, vote text, outcome text)""",
        wanted=as_json([each._asdict() for each in wanted]),
    )


def release_retired(tx: Transaction, episode_ids: Collection[int]) -> list[int]:
    """Takes their references from retired mentions that vote or are unnamed, and returns them."""
    return tx.column(
        """UPDATE epigraph.episode_entity_mentions m SET reference_id = NULL, outcome = NULL
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'retired'
            AND reference_id IS NOT NULL AND (
outcome IS NOT NULL
                OR (SELECT unnamed IS NOT NULL FROM epigraph.entity_references
                    WHERE id = m.reference_id))
        RETURNING (SELECT reference_id FROM epigraph.episode_entity_mentions WHERE id = m.id)""",
        ids=set(episode_ids),
    )


def users(tx: Transaction, domain_id: int, limit: int) -> list[int]:
    """The entity of the role `user`, for each channel and each name that the role has there."""
    return tx.column(
        """WITH RECURSIVE each AS (
            SELECT %(prefix)s::text COLLATE "C" AS vote_key, ''::text AS state, ''::text AS vote,
                ''::text AS outcome, NULL::bigint AS entity_id
            UNION ALL SELECT following.* FROM each, LATERAL (
                SELECT vote_key, state, vote, outcome, entity_id
                FROM epigraph.episode_entity_mentions
                WHERE outcome IS NOT NULL AND vote_key < %(prefix)s || 'g'
                    AND (vote_key, state, vote, outcome)
                        > (each.vote_key, each.state, each.vote, each.outcome)
                ORDER BY vote_key, state, vote, outcome LIMIT 1) following)
        SELECT entity_id FROM each WHERE state = 'live' LIMIT %(limit)s""",
        prefix=f"{domain_id}:user:",
        limit=limit,
    )
