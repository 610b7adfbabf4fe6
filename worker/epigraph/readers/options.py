"""The flags that settle what a file leaves open."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo, available_timezones

from epigraph.errors import InvalidInput
from epigraph.model.fields import MAX_NAME_LENGTH
from epigraph.readers.columns import FIELDS

FORMAT_NAMES = (
    *("slack", "jsonl", "json", "mbox", "eml", "whatsapp", "csv", "text", "tsv", "markdown"),
    *("chatgpt", "claude", "vcard", "epigraph", "memory-graph"),
)
DATE_ORDERS = ("dmy", "mdy", "ymd")

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class ReadOptions:
    """Raises InvalidInput, naming the flag."""

    format: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    channel: str | None = None

    def __post_init__(self) -> None:
        _check_choice(self.format, FORMAT_NAMES, "--format")
        _check_choice(self.date_order, DATE_ORDERS, "--date-order")
        for name in self.columns:
            _check_choice(name, tuple(FIELDS), "--column")
        if self.timezone is not None:
            _zone_named(self.timezone)
        if self.encoding is not None:
            try:
                b"text".decode(self.encoding, "replace")
            except (LookupError, ValueError):
                raise InvalidInput(
                    f"{self.encoding!r} is not an encoding, such as utf-8 or cp1251", "--encoding"
                ) from None
        if self.channel is not None and not 0 < len(self.channel.strip()) <= MAX_NAME_LENGTH:
            raise InvalidInput(f"needs 1 to {MAX_NAME_LENGTH} characters", "--channel")

    @cached_property
    def zone(self) -> tzinfo:
        return UTC if self.timezone is None else _zone_named(self.timezone)


def _check_choice(value: str | None, choices: tuple[str, ...], flag: str) -> None:
    if value is not None and value not in choices:
        raise InvalidInput(f"{value!r} is not one of {', '.join(choices)}", flag)


def _zone_named(name: str) -> tzinfo:
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    for known in available_timezones():
        if known.lower() == name.lower():
            return ZoneInfo(known)
    raise InvalidInput(f"{name!r} is not a zone, such as Europe/Berlin or +02:00", "--timezone")
