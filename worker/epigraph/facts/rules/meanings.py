"""What an assertion means for others. It is worked out once, and stored with the assertion."""

from dataclasses import dataclass, fields
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from epigraph.facts.rules.verbs import ANY_HABIT, HAVE, PLAN, POSSESSION, Stance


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
    ends = sorted(end for end in pair[:2] if isinstance(end, int))
    entity = [f"#{ends}"] if len(ends) == 2 else []
    whole = f"is {' '.join(sorted(meaning.words)) or pair.target}"
    offered, sought = {whole, *entity}, set()
    if is_ending or meaning.stance != "holds" or meaning.opposes:
        sought = {whole, *entity}
    if meaning.stance == "holds" and (meaning.sorts or meaning.names):
        scope = PLAN if meaning.kind == "plan" else _scope(meaning.verb)
        offered.update(f"{scope} {word}" for word in {*meaning.words, *meaning.sorts, meaning.verb})
    if words := meaning.words - {PLAN}:
        # What it describes has all of its words, so one that is likely to be rare will do.
        rarest = max(meaning.names or words, key=lambda word: (len(word), word))
        for scope in _scopes_ended(meaning, is_ending):
            sought.update(
                f"{scope} {w}" for w in (rarest, *(meaning.names if scope == PLAN else ()))
            )
            sought.update(f"is {sort}" for sort in meaning.sorts if meaning.names)
    if meaning.sizes and meaning.kind != "event":
        measured = {f"of {' '.join(sorted(meaning.quantity))}", *(f"of {each}" for each in entity)}
        offered, sought = offered | measured, sought | measured

    def hashed(key: str) -> int:
        # Either end of a symmetric relation may be the one to deny it.
        text = key if key in entity else f"{pair.subject} {key}"
        return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True) & ~1

    return frozenset({*map(hashed, offered), *(counterpart(hashed(key)) for key in sought)})


def _scope(verb: str) -> str:
    return HAVE if verb in POSSESSION else PLAN if verb == PLAN else ANY_HABIT


def _scopes_ended(meaning: Meaning, is_ending: bool) -> set[str]:
    """Among which facts a description such as "my car" is looked for."""
    if meaning.stance == "ends":
        # A domain declares relations by name, and those may be of any sort.
        is_any = any(each.isupper() for each in meaning.ends)
        return {HAVE, PLAN, ANY_HABIT} if is_any else set(map(_scope, meaning.ends))
    if is_ending:
        return {_scope(meaning.verb), PLAN}
    return {HAVE} if meaning.stance == "denies" and meaning.verb in POSSESSION else set()


def counterpart(topic: int) -> int:
    """The topic that seeks this one, or that this one seeks."""
    return topic ^ 1
