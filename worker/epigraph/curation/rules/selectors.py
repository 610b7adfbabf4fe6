"""Reads the selectors that say which episodes to forget."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_period
from epigraph.model.text import clean

Kind = Literal["episode", "number", "thread", "import", "before", "oldest", "entity", "forgotten"]

FORMS = (
    "episode:ID, memory id:N, thread:T, import:ID, before:TIME, oldest, entity:ID, fact:ID "
    "or forgotten"
)

_KINDS: dict[str, Kind] = {
    "episode": "episode",
    "memory id": "number",
    "id": "number",
    "thread": "thread",
    "import": "import",
    "before": "before",
    "entity": "entity",
}
_NUMBER = re.compile(r"[0-9]{1,18}")


@dataclass(frozen=True, slots=True)
class Selector:
    kind: Kind
    value: str | int | datetime | None = None


def parse_selector(written: str) -> Selector:
    """Raises InvalidInput. It never guesses: a wrong guess would forget the wrong thing."""
    head, colon, rest = clean(written).partition(":")
    word = " ".join(head.lower().split())
    if not colon and word in ("oldest", "forgotten"):
        return Selector("oldest" if word == "oldest" else "forgotten")
    if not colon or word not in _KINDS:
        raise InvalidInput(f"cannot read {written[:60]!r}; use {FORMS}", "selector")
    kind, value = _KINDS[word], rest.strip()
    if not (rest if kind == "episode" else value):
        raise InvalidInput(f"nothing follows '{word}:'", "selector")
    if kind in ("number", "import"):
        if not _NUMBER.fullmatch(value):
            raise InvalidInput(f"'{word}:' takes a whole number, not {value[:60]!r}", "selector")
        return Selector(kind, int(value))
    if kind == "before":
        try:
            return Selector(kind, parse_period(value).start)
        except ValueError as error:
            raise InvalidInput(str(error), "selector") from None
    # An episode's id may begin or end with a space.
    return Selector(kind, rest if kind == "episode" else value)
