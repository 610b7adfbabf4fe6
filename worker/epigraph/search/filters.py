"""Which episodes and facts a read may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.dates import TICK, Period, parse_period
from epigraph.model.text import clean
from epigraph.search.queries.conditions import Shape
from epigraph.storage.domains import Domain

Time = str | date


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


class Criteria:
    """Filters that were checked, as the parameters of the conditions in `queries.conditions`."""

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
        self.since = since.start if since else None
        self.until = until.end if until else None
        # The time that is asked about.
        self.moment = as_of.end - TICK if as_of else datetime.now(UTC)
        values = {
            "since": self.since,
            "until": self.until,
            "thread": _text(filters.thread),
            "channel": _text(filters.channel),
            "tags": tags or None,
            "path": path and f"{path}/",
            "labels": " ".join([*tags, path or ""])[:2000].strip() or None,
            "type": _text(filters.type),
            "as_of": self.moment if as_of else None,
        }
        given = {name: value for name, value in values.items() if value is not None}
        self.shape = Shape(frozenset(given), filters.history)
        # Every row's words include its domain's mark, so that one index scan finds both.
        self.mark = f"'@{domain.id}'"
        self.parameters: dict[str, Any] = given | {
            "domain": domain.id,
            "mark": self.mark,
            "moment": self.moment,
        }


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
