"""A reference is one distinct way in which someone is named; clustering works on these."""

from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass
from functools import cached_property

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.given_names import formal_names
from epigraph.identity.rules.names import Name, parse_name
from epigraph.model.dates import parse_period
from epigraph.model.text import digest
from epigraph.model.vocabulary import UNKNOWN_TYPE

_LONG_WORD = 6


@dataclass(frozen=True)
class Reference:
    type: str
    name: str
    identifiers: tuple[str, ...] = ()
    births: tuple[str, ...] = ()
    channel: str | None = None
    # Equal for one speaker: a name and the identifiers that the producer gave, in a channel.
    speaker: str | None = None
    # Set where it stands for one mention alone: a namesake, or one that a reviewer placed.
    single: str | None = None
    # Set for someone or something with no name: a digest of its owner and noun. It has no block.
    unnamed: str | None = None
    # Set where no episode gave it, but someone who corrected an entity's name or type: when.
    correction: str | None = None

    @cached_property
    def fingerprint(self) -> str:
        # Stored fingerprints leave out the fields that came later, where those are not set.
        return digest(astuple(self)[: 9 if self.correction else 8 if self.unnamed else 7])

    @property
    def parsed(self) -> Name:
        return parse_name(self.name, "Document" if self.unnamed else self.type)

    @property
    def content(self) -> tuple[object, ...]:
        """Equal for references that differ only in spelling, and in where they occur."""
        return self.type, self.parsed.key, self.identifiers, self.births

    @property
    def label(self) -> str:
        return self.name or ids.value_of(self.identifiers[0])

    @property
    def nicknames(self) -> list[Name]:
        values = (ids.value_of(i) for i in self.identifiers if ids.kind_of(i) == "nickname")
        return [parse_name(value, self.type) for value in values]

    @property
    def name_keys(self) -> set[str]:
        """A name of unknown type may turn out to be a person's or a thing's."""
        if not self.name:
            return {f"n:{self.label}"}
        kinds = (self.type, "Person", "Project") if self.type == UNKNOWN_TYPE else (self.type,)
        return {f"n:{parse_name(self.name, kind).key}" for kind in kinds}

    @property
    def full_births(self) -> list[str]:
        return [birth for birth in self.births if parse_period(birth).is_day]

    @property
    def birth_keys(self) -> set[str]:
        """With the start of a name in them, so that a birthday alone makes no huge block."""
        words = self.parsed.words
        return {f"b:{day}:{w[:2]}" for day in self.full_births for w in (*words[:1], *words[-1:])}

    @property
    def block_keys(self) -> set[str]:
        """References can only be joined through a chain of these."""
        if self.unnamed:
            return set()
        return self.name_keys | self.birth_keys | {f"i:{i}" for i in ids.hard(self.identifiers)}

    @property
    def offered_keys(self) -> set[str]:
        """What a second-tier mention looks this up by. See `sought_keys`."""
        return {f"g:{word}" for word in self.words} | self.name_keys

    @property
    def sought_keys(self) -> set[str]:
        name = self.parsed
        if name.is_lone:
            return {f"g:{word}" for word in (name.given, *formal_names(name.given))}
        return self.name_keys

    @property
    def collision_keys(self) -> set[str]:
        """Entities that share one of these are compared for review."""
        if self.unnamed:
            return set()
        exact = {f"i:{i}" for i in self.identifiers if not ids.is_role_address(i)}
        exact -= {f"i:{i}" for i in self.identifiers if ids.kind_of(i) == "nickname"}
        days = {f"d:{day}" for day in self.full_births}
        names = set() if self.parsed.is_lone else self.name_keys | _fuzzy_keys(self.parsed)
        return exact | days | names | {f"l:{word}" for word in self.lone_words}

    @property
    def lone_words(self) -> set[str]:
        """If it has an identifier or a birth date and but one name, what that name may stand for.

        It is compared with all who go by one of these, which the second tier does for the rest.
        So is a given name with an initial.
        """
        name = self.parsed
        is_known = name.is_lone and (self.births or ids.hard(self.identifiers))
        is_cut = name.is_personal and len(name.words) > 1 and len(name.surname) == 1
        return {name.given, *formal_names(name.given)} if is_known or is_cut else set()

    @property
    def words(self) -> set[str]:
        """The given names and surnames that it goes by."""
        names = [name for name in (self.parsed, *self.nicknames) if name.is_personal and name.words]
        return {word for name in names for word in (name.given, name.surname)}


def _fuzzy_keys(name: Name) -> set[str]:
    """Two names with a typo, a nickname, an initial or swapped parts still share one of these."""
    if not name.words:
        return set()
    if not name.is_personal or len(name.words) == 1:
        number = "".join(filter(str.isdigit, name.key))
        starts = {f"f:{name.key[:5]}<{number}", f"f:{name.words[0]}|{number}"}
        return starts | {f"f:>{name.key[-5:]}{number}"}
    keys = {f"f:{name.surname} {each[0]}" for each in (name.given, *formal_names(name.given))}
    for whole, other in ((name.given, name.surname), (name.surname, name.given)):
        # A slip leaves one end of a word whole. The longer the ends, the fewer strangers meet.
        if len(whole) > 1 and len(other) <= _LONG_WORD:
            keys |= {f"f:{whole} {other[0]}", f"f:{whole}>{other[-2:]}"}
        if len(whole) > 1 and len(other) >= _LONG_WORD:
            keys |= {f"f:{whole} {other[:3]}", f"f:{whole}>{other[-3:]}"}
    return keys


def conflicting_kinds(
    a_identifiers: Collection[str],
    a_births: Collection[str],
    b_identifiers: Collection[str],
    b_births: Collection[str],
) -> list[str]:
    """The kinds of value that both sides have, and in which none agree. Takes hard identifiers."""
    kinds = []
    for kind in ("email", "phone"):
        a, b = _of_kind(a_identifiers, kind), _of_kind(b_identifiers, kind)
        if a and b and a.isdisjoint(b):
            kinds.append(kind)
    agreements = (parse_period(x).overlaps(parse_period(y)) for x in a_births for y in b_births)
    if a_births and b_births and not any(agreements):
        kinds.append("birth date")
    return kinds


def _of_kind(identifiers: Iterable[str], kind: str) -> set[str]:
    return {each for each in identifiers if each.startswith(kind)}
