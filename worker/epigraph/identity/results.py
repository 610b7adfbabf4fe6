"""What callers get from looking up an entity."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Alias:
    type: str
    value: str
    shared: bool
    # Said to be no longer theirs. It still identifies their earlier messages.
    former: bool = False


@dataclass(frozen=True, slots=True)
class EntityView:
    id: str
    name: str
    type: str
    aliases: list[Alias]
