"""What reading gives: episodes, and reports of what could not be read or was left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from epigraph.errors import InvalidInput

# Each reason for leaving something out: its key in JSON, and its words for one and for many.
OMISSIONS = {
    "spam": ("mail marked as spam", "mails marked as spam"),
    "deleted": ("deleted message", "deleted messages"),
    "forgotten_messages": ("message that was forgotten", "messages that were forgotten"),
    "quotes": ("quote of an earlier mail", "quotes of earlier mails"),
    "attachments": ("attachment or picture", "attachments or pictures"),
    "notices": ("notice from the app", "notices from the app"),
    "empty": ("message with no text", "messages with no text"),
    "lines_above_chat": ("line above the first message", "lines above the first message"),
    "other_branches": ("message on an abandoned branch", "messages on abandoned branches"),
    "tool_steps": ("step of reasoning or tool use", "steps of reasoning or tool use"),
    "instructions": ("system or custom instruction", "system or custom instructions"),
    "other_cells": ("cell in an unmatched column", "cells in unmatched columns"),
    "birthdays": ("unclear birthday (see --date-order)", "unclear birthdays (see --date-order)"),
    "contact_groups": ("group of contacts", "groups of contacts"),
    "files": ("skipped file", "skipped files"),
}


@dataclass(slots=True)
class Record:
    """An episode that is yet to be checked, and where it starts.

    `former` is the payload as the first release read it, where that differs. What was erased
    then is known only by that payload's hash.
    """

    source: str
    line: int | None
    payload: object
    former: dict[str, Any] | None = None


@dataclass(slots=True)
class Problem:
    source: str
    line: int | None
    field: str | None
    reason: str

    @classmethod
    def of(cls, error: InvalidInput, source: str, line: int | None) -> "Problem":
        return cls(source, line, error.field, error.reason)

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        text = ": ".join(part for part in (place, self.field, self.reason) if part)
        # Names and fields come from the file, and must not steer a terminal.
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


@dataclass(frozen=True, slots=True)
class Omission:
    """Something left out on purpose, for one of the OMISSIONS. Only a file has a `name`."""

    reason: str
    count: int = 1
    name: str = ""


Results = Iterator[Record | Problem | Omission]


def without_blanks(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
