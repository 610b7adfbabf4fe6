"""A domain's redactions, which every way in applies before it stores anything."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import NamedTuple

from epigraph.model.redaction import Redaction
from epigraph.storage.database import Transaction

_LOCK_CLASS = 0x65706972
_COLUMNS = "salt, hash::text, words, bucket, until, episodes::text[]"


class _Episode(NamedTuple):
    id: int
    domain_id: int
    key: str
    occurred_at: datetime


def of_domain(tx: Transaction, domain_id: int) -> list[Redaction]:
    """Oldest first, which is the order in which they are applied."""
    query = f"SELECT {_COLUMNS} FROM epigraph.redactions WHERE domain_id = %(id)s ORDER BY id"
    return tx.rows(Redaction, query, id=domain_id)


def lock(tx: Transaction, domain_id: int, *, shared: bool) -> None:
    """Producers share it, so an episode either meets a new redaction or is stored before it."""
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    tx.run(f"SELECT {function}({_LOCK_CLASS}, %(id)s::integer)", id=domain_id)


def add(tx: Transaction, domain_id: int, redactions: Sequence[Redaction]) -> None:
    """One that is there already comes to apply to the episodes of both."""
    lock(tx, domain_id, shared=False)
    distinct = {each.hash: each for each in redactions}.values()
    tx.insert(
        "redactions",
        [{"domain_id": domain_id, **asdict(each)} for each in distinct],
        """ON CONFLICT (domain_id, hash) DO UPDATE
        SET until = greatest(redactions.until, excluded.until),
            episodes = ARRAY(SELECT DISTINCT unnest(redactions.episodes || excluded.episodes))""",
    )


def of_episodes(tx: Transaction, episode_ids: Collection[int]) -> dict[int, list[Redaction]]:
    """The redactions of phrases that apply to each stored episode."""
    episodes = tx.rows(
        _Episode,
        """SELECT id, domain_id, key, (SELECT occurred_at FROM epigraph.episode_versions
            WHERE episode_id = e.id AND version = e.version)
        FROM epigraph.episodes e WHERE id = ANY(%(ids)s::bigint[])
            AND (SELECT true FROM epigraph.redactions WHERE domain_id = e.domain_id LIMIT 1)""",
        ids=set(episode_ids),
    )
    by_domain = {key: of_domain(tx, key) for key in {each.domain_id for each in episodes}}
    found = defaultdict(list)
    for episode in episodes:
        for each in by_domain[episode.domain_id]:
            if each.words and each.applies(episode.key, episode.occurred_at):
                found[episode.id].append(each)
    return found
