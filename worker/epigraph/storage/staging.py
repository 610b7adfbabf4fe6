"""What `resolve` reads and replaces."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.storage.database import Transaction


class Version(NamedTuple):
    id: int
    domain_id: int
    episode_id: int
    key: str
    payload: dict[str, Any]
    occurred_at: datetime


def versions(tx: Transaction, version_ids: Collection[int]) -> list[Version]:
    return tx.rows(
        Version,
        """SELECT id, domain_id, episode_id,
            (SELECT key FROM epigraph.episodes WHERE id = v.episode_id), payload, occurred_at
        FROM epigraph.episode_versions v WHERE id = ANY(%(ids)s::bigint[]) ORDER BY episode_id""",
        ids=set(version_ids),
    )


def retire_staged(tx: Transaction, episode_ids: Collection[int]) -> None:
    """Retires the rows of a run that was overtaken. Deleting them would strand their references."""
    where = "SET state = 'retired' WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'"
    tx.run(
        f"""WITH mentions AS (UPDATE epigraph.episode_entity_mentions {where})
        UPDATE epigraph.episode_relationship_mentions {where}""",
        ids=set(episode_ids),
    )
