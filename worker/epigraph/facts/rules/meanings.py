"""What an assertion means for others. It is worked out once, and stored with the assertion."""

from dataclasses import dataclass, fields
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from epigraph.facts.rules.verbs import Stance


class Pair(NamedTuple):
    """The target is an entity's id or a literal's key. The lesser id is first if symmetric."""

    subject: int
    target: int | str
    relation: str

    @classmethod
    def of(cls, key: str) -> "Pair":
        """From its stored form: `12|WORKS_AT|45`, or `12|LIKES|=` and the literal's hash."""
        subject, relation, target = key.split("|")
        return cls(int(subject), target if target[0] == "=" else int(target), relation)


@dataclass(frozen=True, slots=True)
class Meaning:
    """All words are stems. Each field is described where it is worked out."""

    kind: str = "state"
    # From the relation: see `verbs.Sense`.
    verb: str = ""
    nouns: frozenset[str] = frozenset()
    stance: Stance = "holds"
    ends: frozenset[str] = frozenset()
    opposes: frozenset[str] = frozenset()
    is_symmetric: bool = False
    # From the target: see `things.Thing`.
    words: frozenset[str] = frozenset()
    sorts: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    is_definite: bool = True
    is_plural: bool = False
    age: str = ""
    # From the value: see `values.Value`.
    sizes: tuple[tuple[str, str], ...] = ()
    quantity: frozenset[str] = frozenset()
    qualifiers: frozenset[str] = frozenset()
    is_update: bool = False

    def as_json(self) -> dict[str, Any]:
        given = ((f.name, getattr(self, f.name), f.default) for f in fields(self))
        return {
            name: sorted(value) if isinstance(value, frozenset) else value
            for name, value, default in given
            if value != default
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Meaning":
        read = {
            name: frozenset(v) if type(v) is list else v
            for name, v in stored.items()
            if name != "sizes"
        }
        given: dict[str, Any] = read | {"sizes": tuple(map(tuple, stored.get("sizes", ())))}
        return cls(**given)


@lru_cache(maxsize=16384)
def topics_of(pair: Pair, meaning: Meaning, is_ending: bool) -> frozenset[int]:
    """Hashes that bring together the assertions that may bear on one another.

    An assertion offers the words that it can be referred to by, and one that can end others seeks
    the words that it refers by. Those that merely share a word stay apart, which bounds the work.
    """
    if not meaning.verb:
        return frozenset()
    exact = {f"{pair.subject} {' '.join(sorted(meaning.words))}"} if meaning.words else set()
    if isinstance(pair.target, int):
        exact.add(f"{min(pair.subject, pair.target)}#{max(pair.subject, pair.target)}")
    elif not meaning.words:
        exact.add(f"{pair.subject}{pair.target}")
    loose = {f"{pair.subject} {word}" for word in meaning.sorts | meaning.names}
    offered, sought = exact | loose, set()
    if is_ending or meaning.stance != "holds":
        sought = exact | loose | {f"{pair.subject} {noun}" for noun in meaning.nouns}
    elif meaning.opposes:
        sought = exact
    if meaning.sizes and meaning.kind != "event":
        measured = {f"{pair.subject}={' '.join(sorted(meaning.quantity))}"}
        if isinstance(pair.target, int):
            measured.add(f"{pair.subject}=#{pair.target}")
        offered, sought = offered | measured, sought | measured
    return frozenset({*map(_hashed, offered), *(counterpart(_hashed(key)) for key in sought)})


def counterpart(topic: int) -> int:
    """The topic that seeks this one, or that this one seeks."""
    return topic ^ 1


def _hashed(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest(), signed=True) & ~1
