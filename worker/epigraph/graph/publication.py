"""The one way in which the graph changes: change the evidence, then recompute what it touched.

Every function here needs the domain's lock, and does all of its work in the caller's transaction.
"""

from collections.abc import Collection, Mapping

from epigraph.facts import projection as facts
from epigraph.identity import candidates, entities, placement, references
from epigraph.identity import resolution as identity
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

# One more mention of a known reference cannot change the first tier, unless its episode tells it
# from another, or may give a home to go with its birth date.
_IS_TELLING = """told_apart OR (
    SELECT births <> '{}' FROM epigraph.entity_references WHERE id = m.reference_id
) AS is_telling"""


def publish(tx: Transaction, domain: Domain, version_of: Mapping[int, int]) -> None:
    """Makes each episode's staged mentions and assertions live, in place of those it had."""
    change = Change(tx, domain)
    episode_ids, version_ids = set(version_of), set(version_of.values())
    was_published = tx.column(
        """SELECT DISTINCT episode_id FROM epigraph.episode_versions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND published_at IS NOT NULL""",
        ids=episode_ids,
    )
    if was_published:
        _retire(change, was_published)
    # A version that is read again replaces its earlier reading; other versions' are history.
    orphans = _delete_mentions(tx, episode_ids, retired_from=version_ids)
    tx.run(
        """WITH versions AS (
            UPDATE epigraph.episode_versions
            SET is_live = true, published_at = coalesce(published_at, clock_timestamp())
            WHERE id = ANY(%(versions)s::bigint[]))
        UPDATE epigraph.episode_relationship_mentions SET state = 'live'
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'""",
        ids=episode_ids,
        versions=version_ids,
    )
    for reference_id, entity_id, is_telling, is_absorbed in tx.all(
        f"""UPDATE epigraph.episode_entity_mentions m SET state = 'live', entity_id = (
            SELECT entity_id FROM epigraph.entity_references WHERE id = m.reference_id)
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'
        RETURNING reference_id, entity_id, {_IS_TELLING},
            (SELECT merged_into IS NOT NULL FROM epigraph.entities WHERE id = m.entity_id)""",
        ids=episode_ids,
    ):
        if entity_id is None or is_telling:
            change.references.add(reference_id)
        # Context placed all its earlier mentions elsewhere. If this one stays, it is back in view.
        if is_absorbed:
            change.entities.add(entity_id)
    change.episodes |= episode_ids
    change.repointed |= episode_ids
    recompute(change)
    references.delete_unmentioned(tx, orphans)


def withdraw(tx: Transaction, domain: Domain, episode_ids: Collection[int], *, erase: bool) -> None:
    """Leaves the graph as it would be without these episodes. Halt them in the ledger first.

    With `erase`, their mentions and assertions are deleted, as are references that only they had.
    """
    change = Change(tx, domain)
    _retire(change, episode_ids)
    orphans = _delete_mentions(tx, episode_ids) if erase else []
    recompute(change)
    references.delete_unmentioned(tx, orphans)


def recompute(change: Change) -> None:
    identity.recluster(change)
    # Placement asks who is related to whom, so the first tier's facts are written before it.
    facts.repoint(change)
    facts.rewrite(change)
    placement.revise_touched(change)
    finish(change)


def finish(change: Change) -> None:
    """What follows once mentions are with their entities."""
    facts.repoint(change)
    facts.rewrite(change)
    entities.refresh(change)
    entities.delete_emptied(change)
    candidates.note_touched(change)


def _retire(change: Change, episode_ids: Collection[int]) -> None:
    tx, ids = change.tx, set(episode_ids)
    retired = tx.column(
        """UPDATE epigraph.episode_versions SET is_live = false
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND is_live RETURNING id""",
        ids=ids,
    )
    if retired:
        facts.retire(change, ids)
    mentions = tx.all(
        f"""UPDATE epigraph.episode_entity_mentions m SET state = 'retired', placed_by = NULL
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'live'
        RETURNING reference_id, entity_id, {_IS_TELLING}""",
        ids=ids,
    )
    change.mentioned.update(mention.entity_id for mention in mentions)
    change.references.update(mention.reference_id for mention in mentions if mention.is_telling)
    for reference_id, entity_id, is_doubtful, is_mentioned in tx.all(
        """SELECT id, entity_id, seeks IS NOT NULL, (
            SELECT true FROM epigraph.episode_entity_mentions
            WHERE reference_id = r.id AND state = 'live' LIMIT 1)
        FROM epigraph.entity_references r WHERE id = ANY(%(ids)s::bigint[])""",
        ids={mention.reference_id for mention in mentions},
    ):
        if not is_mentioned:
            change.references.add(reference_id)
        if is_doubtful:
            change.entities.add(entity_id)


def _delete_mentions(
    tx: Transaction, episode_ids: Collection[int], retired_from: set[int] | None = None
) -> list[int]:
    """Their assertions go with them. Returns their references."""
    only = "AND state = 'retired' AND version_id = ANY(%(versions)s::bigint[])"
    deleted = tx.column(
        f"""DELETE FROM epigraph.episode_entity_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) {only if retired_from else ""}
        RETURNING reference_id""",
        ids=set(episode_ids),
        versions=retired_from,
    )
    return [reference_id for reference_id in deleted if reference_id is not None]
