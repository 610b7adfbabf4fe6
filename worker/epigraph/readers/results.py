"""What reading gives: episodes, and reports of what could not be read."""

from dataclasses import dataclass
from typing import Any

from epigraph.errors import InvalidInput


@dataclass(slots=True)
class Record:
    """An episode that is yet to be checked, and where it starts."""

    source: str
    line: int | None
    payload: object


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


def without_blanks(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
