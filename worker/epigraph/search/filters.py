"""Which episodes and facts a read may see, and the SQL that says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.dates import TICK, Period, parse_period
from epigraph.model.text import clean
from epigraph.storage.domains import Domain

Time = str | date

# Of a version `v`: the live one, or while its episode has none, the latest.
IS_VISIBLE = """(SELECT e.forgotten_at IS NULL AND (v.is_live OR v.version = e.version AND (
    SELECT true FROM epigraph.episode_versions WHERE episode_id = e.id AND is_live) IS NULL)
    FROM epigraph.episodes e WHERE e.id = v.episode_id)"""

_HAS_TYPE = """((SELECT true FROM epigraph.episode_entity_mentions m
    WHERE m.episode_id = v.episode_id AND m.state = 'live'
    AND (SELECT lower(type) FROM epigraph.entities WHERE id = m.entity_id) = lower(%(type)s) LIMIT 1
) OR (SELECT true FROM epigraph.episode_relationship_mentions a
    WHERE a.episode_id = v.episode_id AND a.state = 'live'
    AND (SELECT relation FROM epigraph.relationships WHERE id = a.fact_id) = upper(%(type)s) LIMIT 1
))"""
# Says nothing new, but lets the index of labels find a tag or a path.
_HAS_LABELS = """v.words @@ (%(mark)s::tsquery
    && plainto_tsquery('epigraph.words', epigraph.spaced(%(labels)s)))"""


@dataclass(frozen=True, slots=True)
class Filters:
    """All that are given must hold. A fact or an entity passes if one of its episodes does.

    A day, month or year is taken whole: `until="2024-03"` includes all of March.
    """

    since: Time | None = None
    until: Time | None = None
    thread: str | None = None
    channel: str | None = None
    # Every one of these.
    tags: Sequence[str] = ()
    # This path, or one under it.
    path: str | None = None
    # An entity type, such as Person, or a relation, such as WORKS_AT.
    type: str | None = None
    # The facts that held then, and the episodes that had happened.
    as_of: Time | None = None
    # Ended and future facts too.
    history: bool = False


NO_FILTERS = Filters()


class Scope:
    """Checked filters, as conditions that share `parameters`."""

    def __init__(self, domain: Domain, filters: Filters) -> None:
        since = _period(filters.since, "since")
        until = _period(filters.until, "until")
        as_of = _period(filters.as_of, "as_of")
        if since and until and until.end <= since.start:
            raise InvalidInput(f"{until} is before since, {since}", "until")
        written_tags = [filters.tags] if isinstance(filters.tags, str) else filters.tags
        tags = [tag for each in written_tags if (tag := _text(each))]
        path = (_text(filters.path) or "").rstrip("/") or None
        self.domain = domain
        self.parameters: dict[str, Any] = {
            "domain": domain.id,
            "mark": f"'@{domain.id}'",
            "since": since.start if since else None,
            "until": until.end if until else None,
            "thread": _text(filters.thread),
            "channel": _text(filters.channel),
            "tags": tags or None,
            "path": path,
            "labels": " ".join([*tags, path or ""])[:2000].strip() or None,
            "type": _text(filters.type),
            "as_of": as_of.end - TICK if as_of else None,
            "moment": as_of.end - TICK if as_of else datetime.now(UTC),
        }
        self._history = filters.history

    def _given(self, **conditions: str) -> list[str]:
        return [sql for name, sql in conditions.items() if self.parameters[name] is not None]

    @property
    def of_source(self) -> list[str]:
        """On a version `v` that a fact or an entity comes from."""
        return self._given(
            since="v.occurred_at >= %(since)s",
            until="v.occurred_at < %(until)s",
            thread="v.thread = %(thread)s",
            channel="v.channel = %(channel)s",
            tags="v.tags @> %(tags)s::text[]",
            path="starts_with(v.path || '/', %(path)s || '/')",
        )

    @property
    def of_time_or_source(self) -> list[str]:
        """What an episode's own version `v` must meet, and an index can help with."""
        return [*self.of_source, *self._given(as_of="v.occurred_at <= %(as_of)s")]

    @property
    def of_episode(self) -> str:
        """On a version `v` that is in hand."""
        return " AND ".join([*self.of_time_or_source, *self._given(type=_HAS_TYPE), IS_VISIBLE])

    @property
    def among_versions(self) -> str:
        """With any of those, finds the versions `v` through an index."""
        return " AND ".join(["v.domain_id = %(domain)s", *self._given(labels=_HAS_LABELS)])

    @property
    def holds(self) -> str:
        """On a fact `t`: it is of the time asked about."""
        has_begun = "coalesce(t.holds_from <= %(moment)s, true)"
        if self._history:
            return has_begun if self.parameters["as_of"] else "true"
        return f"{has_begun} AND coalesce(t.holds_until > %(moment)s, true)"


def _period(value: Time | None, field: str) -> Period | None:
    if value is None or value == "":
        return None
    try:
        return parse_period(value.isoformat() if isinstance(value, date) else str(value))
    except ValueError as error:
        raise InvalidInput(str(error), field) from None


def _text(value: str | None) -> str | None:
    return None if value is None else clean(str(value)).strip() or None


def check_range(value: int, field: str, lowest: int, highest: int) -> None:
    if not isinstance(value, int) or not lowest <= value <= highest:
        raise InvalidInput(f"give a whole number from {lowest} to {highest:,}", field)
