"""What callers get from verifying and rebuilding a graph."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class DifferentRow:
    key: str
    # None where there is no such row.
    stored: dict[str, Any] | None
    rebuilt: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class Difference:
    table: str
    rows: int
    examples: list[DifferentRow]


@dataclass(frozen=True, slots=True)
class Rebuilt:
    """How the stored graph compares with the one from the evidence."""

    ok: bool
    entities: int
    facts: int
    # One for each table that differs.
    differences: list[Difference]
