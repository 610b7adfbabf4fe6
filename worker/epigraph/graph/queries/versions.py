"""Moves episodes' versions, mentions and assertions between staged, live and retired."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.storage.database import Transaction

# One more mention of a known reference cannot change the first tier, unless its episode tells it
# from another, or may give a home to go with its birth date.
_MENTION = """reference_id, entity_id, told_apart OR (
    SELECT births <> '{}' FROM epigraph.entity_references WHERE id = m.reference_id
) AS may_recluster, (
    SELECT merged_into IS NOT NULL FROM epigraph.entities WHERE id = m.entity_id
) AS is_absorbed"""


class ChangedMention(NamedTuple):
    reference_id: int
    entity_id: int | None
    may_recluster: bool
    is_absorbed: bool | None


class ReferenceState(NamedTuple):
    id: int
    entity_id: int | None
    # Its mentions are placed by their context.
    is_doubtful: bool
    is_mentioned: bool | None


def published_before(tx: Transaction, episode_ids: set[int]) -> list[int]:
    return tx.column(
        """SELECT DISTINCT episode_id FROM epigraph.episode_versions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND published_at IS NOT NULL""",
        ids=episode_ids,
    )


def make_live(
    tx: Transaction, episode_ids: set[int], version_ids: set[int]
) -> list[ChangedMention]:
    return tx.rows(
        ChangedMention,
        f"""WITH versions AS (
            UPDATE epigraph.episode_versions
            SET is_live = true, published_at = coalesce(published_at, clock_timestamp())
            WHERE id = ANY(%(versions)s::bigint[])
        ), assertions AS (
            UPDATE epigraph.episode_relationship_mentions SET state = 'live'
            WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged')
        UPDATE epigraph.episode_entity_mentions m SET state = 'live', entity_id = (
            SELECT entity_id FROM epigraph.entity_references WHERE id = m.reference_id)
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged' RETURNING {_MENTION}""",
        ids=episode_ids,
        versions=version_ids,
    )


def retire_versions(tx: Transaction, episode_ids: set[int]) -> int:
    return tx.run(
        """UPDATE epigraph.episode_versions SET is_live = false
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND is_live""",
        ids=episode_ids,
    )


def retire_mentions(tx: Transaction, episode_ids: set[int]) -> list[ChangedMention]:
    return tx.rows(
        ChangedMention,
        f"""UPDATE epigraph.episode_entity_mentions m SET state = 'retired', placed_by = NULL
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'live' RETURNING {_MENTION}""",
        ids=episode_ids,
    )


def reference_states(tx: Transaction, reference_ids: set[int]) -> list[ReferenceState]:
    return tx.rows(
        ReferenceState,
        """SELECT id, entity_id, sought_keys IS NOT NULL AS is_doubtful, (
            SELECT true FROM epigraph.episode_entity_mentions
            WHERE reference_id = r.id AND state = 'live' LIMIT 1) AS is_mentioned
        FROM epigraph.entity_references r WHERE id = ANY(%(ids)s::bigint[])""",
        ids=reference_ids,
    )


def delete_mentions(
    tx: Transaction, episode_ids: Collection[int], retired_from: set[int] | None = None
) -> list[int]:
    """All of them, or the retired ones of these versions, with their assertions.

    Returns their references.
    """
    deleted = tx.column(
        """DELETE FROM epigraph.episode_entity_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND (%(versions)s::bigint[] IS NULL
            OR state = 'retired' AND version_id = ANY(%(versions)s::bigint[]))
        RETURNING reference_id""",
        ids=set(episode_ids),
        versions=retired_from,
    )
    return [reference_id for reference_id in deleted if reference_id is not None]
