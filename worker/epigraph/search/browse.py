"""Reads episodes: a page of them in time order, a whole thread, or one with all it produced."""

import re
from datetime import UTC, datetime
from typing import Any

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity.lookup import entity_views, require_entity
from epigraph.model.chunks import parts_of
from epigraph.model.dates import TICK
from epigraph.model.episode import Episode
from epigraph.model.records import record_hash
from epigraph.model.text import clean
from epigraph.search.facts import fact_views_by_id
from epigraph.search.filters import NO_FILTERS, Criteria, Filters, check_range
from epigraph.search.queries import browsing
from epigraph.search.queries.browsing import PREVIEW_LENGTH, EpisodeRow
from epigraph.search.queries.graph import MAX_SOURCES
from epigraph.search.results import (
    DroppedItem,
    EpisodeDetail,
    EpisodeView,
    Page,
    Part,
    Version,
)
from epigraph.storage import domains, dropped, ledger
from epigraph.storage.store import Store

MAX_PAGE = 1000

_FIRST_INSTANT = datetime.min.replace(tzinfo=UTC)
# Its direction, and the time and number of the last episode that was listed.
_CURSOR = re.compile(r"([no])([0-9a-f]{1,15})-([0-9a-f]{1,15})")


def list_episodes(
    store: Store,
    domain: str,
    *,
    filters: Filters = NO_FILTERS,
    limit: int = 20,
    cursor: str | None = None,
    oldest_first: bool = False,
    whole: bool = False,
    forgotten: bool = False,
    entity: str | None = None,
    fact: str | None = None,
) -> Page:
    """Newest first; a cursor keeps the order of its page. Unless `whole`, long texts are cut.

    `forgotten` lists those that can be restored. `entity` and `fact` list the sources of one.
    """
    fact_id = str(fact or "").removeprefix("fact:")
    if fact and not re.fullmatch(r"[1-9][0-9]{0,17}", fact_id):
        raise InvalidInput("give a fact's id, such as 12", "fact")
    check_range(limit, "limit", 1, MAX_PAGE)
    after = None
    if cursor:
        oldest_first, after = _read_cursor(cursor)
    with store.transaction(snapshot=True) as tx:
        criteria = Criteria(domains.find_or_empty(tx, domain), filters)
        entity_id = require_entity(tx, criteria.domain, entity) if entity else None
        among = browsing.Among(forgotten, entity_id, int(fact_id) if fact else None)
        rows = browsing.page(
            tx,
            criteria,
            limit + 1,
            oldest_first=oldest_first,
            whole=whole,
            after=after,
            among=among,
        )
    next_cursor = _cursor(rows[limit - 1], oldest_first) if len(rows) > limit else None
    return Page([EpisodeView(**_fields(row)) for row in rows[:limit]], next_cursor)


def read_thread(store: Store, domain: str, thread: str) -> list[EpisodeView]:
    """All of its episodes, whole, oldest first."""
    with store.transaction(snapshot=True) as tx:
        criteria = Criteria(domains.find_or_empty(tx, domain), Filters(thread=thread))
        rows = []
        if criteria.shape.filters_sources:
            rows = browsing.page(tx, criteria, None, oldest_first=True, whole=True)
    if not rows:
        raise NotFound(f"there is no thread {clean(thread)!r} in the domain {domain!r}")
    return [EpisodeView(**_fields(row)) for row in rows]


def show_episode(store: Store, domain: str, episode_id: str) -> EpisodeDetail:
    with store.transaction(snapshot=True) as tx:
        row = browsing.episode(tx, domains.find_or_empty(tx, domain).id, clean(episode_id))
        if row is None:
            raise NotFound(f"there is no episode {clean(episode_id)!r} in the domain {domain!r}")
        mentioned = browsing.entities_mentioned(tx, row.episode_id)
        return EpisodeDetail(
            **_fields(row),
            error=row.error,
            hash=record_hash(row.payload or {}),
            versions=[Version(*version) for version in browsing.versions(tx, row.episode_id)],
            entities=list(entity_views(tx, mentioned).values()),
            facts=fact_views_by_id(tx, browsing.facts_stated(tx, row.episode_id), MAX_SOURCES),
            dropped=[DroppedItem(*each) for each in dropped.of_episode(tx, row.episode_id)],
            parts=_parts(Episode.model_validate(row.payload), row.occurred_at),
        )


def _parts(episode: Episode, occurred_at: datetime) -> list[Part]:
    first = len(parts_of(episode.model_copy(update={"messages": []}), occurred_at))
    indexes = {first + index: index for index in range(len(episode.messages))}
    return [
        Part(
            each.part + 1, each.speaker_label, each.role, each.at, each.text, indexes.get(each.part)
        )
        for each in parts_of(episode, occurred_at)
    ]


def _fields(row: EpisodeRow) -> dict[str, Any]:
    text = row.preview
    if row.payload is not None:
        parts = parts_of(Episode.model_validate(row.payload), row.occurred_at)
        text = "\n".join(part.line for part in parts if part.text.strip()) or text
    elif len(text) > PREVIEW_LENGTH:
        text = f"{text[: PREVIEW_LENGTH - 1]}…"
    same = ("version", "occurred_at", "title", "thread", "channel", "path", "tags", "forgotten_at")
    return {
        "id": row.key,
        "number": row.episode_id,
        "state": ledger.public_state(row.state),
        "text": text,
        **{name: getattr(row, name) for name in same},
    }


def _cursor(row: EpisodeRow, oldest_first: bool) -> str:
    ticks = (row.occurred_at - _FIRST_INSTANT) // TICK
    return f"{'o' if oldest_first else 'n'}{ticks:x}-{row.episode_id:x}"


def _read_cursor(cursor: str) -> tuple[bool, tuple[datetime, int]]:
    parts = _CURSOR.fullmatch(cursor)
    if (
        parts is None
        or int(parts[2], 16) > (datetime.max.replace(tzinfo=UTC) - _FIRST_INSTANT) // TICK
    ):
        raise InvalidInput("give the next_cursor of the page before, unchanged", "cursor")
    return parts[1] == "o", (_FIRST_INSTANT + int(parts[2], 16) * TICK, int(parts[3], 16))
