"""Reads episodes: a page of them in time order, a whole thread, or one with all it produced."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from epigraph.errors import InvalidInput, NotFound
from epigraph.identity.lookup import EntityView, entity_views
from epigraph.model.chunks import parts_of
from epigraph.model.dates import TICK
from epigraph.model.episode import Episode
from epigraph.model.records import record_hash
from epigraph.model.text import clean
from epigraph.search.facts import FACT_SELECT, FactView, fact_views
from epigraph.search.filters import IS_VISIBLE, NO_FILTERS, Filters, Scope, check_range
from epigraph.search.retrieval.hits import MAX_SOURCES, SUPPLIED_TEXT
from epigraph.storage import domains, ledger
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.store import Store

MAX_PAGE = 1000
PREVIEW_LENGTH = 1000

_FIRST_INSTANT = datetime.min.replace(tzinfo=UTC)
# Its direction, and the time and number of the last episode that was listed.
_CURSOR = re.compile(r"([no])([0-9a-f]{1,15})-([0-9a-f]{1,15})")
_SELECT = f"""SELECT v.episode_id, v.version, v.occurred_at, v.title, v.thread, v.channel, v.path,
    v.tags, (SELECT key FROM epigraph.episodes WHERE id = v.episode_id),
    (SELECT state FROM epigraph.ledger WHERE episode_id = v.episode_id),
    CASE WHEN %(whole)s THEN v.payload END AS payload,
    coalesce((SELECT string_agg(left(text, {PREVIEW_LENGTH + 1}), E'\\n' ORDER BY position)
              FROM epigraph.chunks WHERE version_id = v.id AND position < 2),
             {SUPPLIED_TEXT}) AS preview
    FROM epigraph.episode_versions v"""


@dataclass(frozen=True, slots=True)
class EpisodeView:
    """The version that reads see: a later one takes its place once its facts are ready."""

    id: str
    number: int
    version: int
    state: str
    occurred_at: datetime
    title: str | None
    thread: str | None
    channel: str | None
    path: str | None
    tags: list[str]
    # One line a message. With no text of its own, what its producer supplied.
    text: str


@dataclass(frozen=True, slots=True)
class Page:
    episodes: list[EpisodeView]
    # None on the last page.
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class Version:
    version: int
    accepted_at: datetime
    published_at: datetime | None
    is_live: bool
    # As they came.
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class EpisodeDetail(EpisodeView):
    # Why it failed, or is waiting.
    error: str | None
    # Of a record's canonical form.
    hash: str | None
    # Oldest first.
    versions: list[Version]
    entities: list[EntityView]
    facts: list[FactView]


def list_episodes(
    store: Store,
    domain: str,
    *,
    filters: Filters = NO_FILTERS,
    limit: int = 20,
    cursor: str | None = None,
    oldest_first: bool = False,
    whole: bool = False,
) -> Page:
    """Newest first; a cursor keeps the order of its page. Unless `whole`, long texts are cut."""
    check_range(limit, "limit", 1, MAX_PAGE)
    after = None
    if cursor:
        oldest_first, after = _read_cursor(cursor)
    with store.transaction(snapshot=True) as tx:
        scope = Scope(domains.find_or_empty(tx, domain), filters)
        rows = _rows(tx, scope, limit + 1, oldest_first, after, whole)
    next_cursor = _cursor(rows[limit - 1], oldest_first) if len(rows) > limit else None
    return Page([EpisodeView(**_fields(row)) for row in rows[:limit]], next_cursor)


def read_thread(store: Store, domain: str, thread: str) -> list[EpisodeView]:
    """All of its episodes, whole, oldest first."""
    with store.transaction(snapshot=True) as tx:
        scope = Scope(domains.find_or_empty(tx, domain), Filters(thread=thread))
        rows = _rows(tx, scope, None, True, None, True) if scope.of_source else []
    if not rows:
        raise NotFound(f"there is no thread {clean(thread)!r} in the domain {domain!r}")
    return [EpisodeView(**_fields(row)) for row in rows]


def show_episode(store: Store, domain: str, episode_id: str) -> EpisodeDetail:
    with store.transaction(snapshot=True) as tx:
        row = tx.first(
            f"""{_SELECT} WHERE v.episode_id = (
                SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s AND key = %(key)s
            ) AND {IS_VISIBLE}""",
            domain=domains.find_or_empty(tx, domain).id,
            key=clean(episode_id),
            whole=True,
        )
        if row is None:
            raise NotFound(f"there is no episode {clean(episode_id)!r} in the domain {domain!r}")
        own = {"id": row.episode_id}
        versions = tx.all(
            """SELECT version, accepted_at, published_at, is_live, payload
            FROM epigraph.episode_versions WHERE episode_id = %(id)s ORDER BY version""",
            **own,
        )
        mentioned = tx.column(
            """SELECT entity_id FROM epigraph.episode_entity_mentions
            WHERE episode_id = %(id)s AND state = 'live'""",
            **own,
        )
        stated = tx.all(
            f"""{FACT_SELECT} WHERE f.id = ANY(ARRAY(SELECT fact_id
            FROM epigraph.episode_relationship_mentions WHERE episode_id = %(id)s))
            ORDER BY f.id""",
            **own,
        )
        return EpisodeDetail(
            **_fields(row),
            error=tx.value("SELECT error FROM epigraph.ledger WHERE episode_id = %(id)s", **own),
            hash=record_hash(row.payload),
            versions=[Version(*version) for version in versions],
            entities=list(entity_views(tx, set(mentioned) - {None}).values()),
            facts=fact_views(tx, stated, MAX_SOURCES),
        )


def _rows(
    tx: Transaction,
    scope: Scope,
    limit: int | None,
    oldest_first: bool,
    after: tuple[datetime, int] | None,
    whole: bool,
) -> list[AnyRow]:
    order, side = ("ASC", ">") if oldest_first else ("DESC", "<")
    conditions = [scope.among_versions, scope.of_episode]
    if after:
        conditions.append(f"(v.occurred_at, v.episode_id) {side} (%(at)s, %(number)s)")
    rows = tx.all(
        f"""{_SELECT} WHERE {" AND ".join(conditions)}
        ORDER BY v.occurred_at {order}, v.episode_id {order} LIMIT %(limit)s""",
        **scope.parameters,
        at=after and after[0],
        number=after and after[1],
        limit=limit,
        whole=whole,
    )
    return list(rows)


def _fields(row: AnyRow) -> dict[str, Any]:
    text = row.preview
    if row.payload is not None:
        parts = parts_of(Episode.model_validate(row.payload), row.occurred_at)
        text = "\n".join(part.line for part in parts if part.text.strip()) or text
    elif len(text) > PREVIEW_LENGTH:
        text = f"{text[: PREVIEW_LENGTH - 1]}…"
    same = ("version", "occurred_at", "title", "thread", "channel", "path", "tags")
    return {
        "id": row.key,
        "number": row.episode_id,
        "state": ledger.public_state(row.state),
        "text": text,
        **{name: getattr(row, name) for name in same},
    }


def _cursor(row: AnyRow, oldest_first: bool) -> str:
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
