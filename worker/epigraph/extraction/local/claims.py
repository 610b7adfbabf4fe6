"""A fact that a pattern found, and its wording."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.reference import Party
from epigraph.extraction.local.tense import Timing


class _Shape(NamedTuple):
    source_type: str
    # Empty where the target is a literal, or may be of any type.
    target_type: str
    holding: str
    over: str


_SHAPES = {
    "WORKS_AT": _Shape("Person", "Company", "works at", "worked at"),
    "MEMBER_OF": _Shape("Person", "Company", "is a member of", "was a member of"),
    "FOUNDED": _Shape("Person", "Company", "founded", "founded"),
    "OWNS": _Shape("", "Company", "owns", "owned"),
    "STUDIED_AT": _Shape("Person", "Company", "studies at", "studied at"),
    "WORKS_ON": _Shape("Person", "Project", "works on", "worked on"),
    "LIVES_IN": _Shape("Person", "Location", "lives in", "lived in"),
    "BORN_IN": _Shape("Person", "Location", "was born in", "was born in"),
    "VISITED": _Shape("Person", "Location", "visited", "visited"),
    "ATTENDED": _Shape("Person", "Event", "attended", "attended"),
    "LOCATED_IN": _Shape("", "Location", "is in", "was in"),
    "SPOUSE_OF": _Shape("Person", "Person", "is married to", "was married to"),
    "DATING": _Shape("Person", "Person", "is dating", "was dating"),
    "FRIEND_OF": _Shape("Person", "Person", "is a friend of", "was a friend of"),
    "SIBLING_OF": _Shape("Person", "Person", "is a sibling of", "was a sibling of"),
    "PARENT_OF": _Shape("Person", "Person", "is a parent of", "was a parent of"),
    "REPORTS_TO": _Shape("Person", "Person", "reports to", "reported to"),
    "KNOWS": _Shape("Person", "Person", "knows", "knew"),
    "HAS_PET": _Shape("Person", "Pet", "has a pet named", "had a pet named"),
    "HAS_ROLE": _Shape("Person", "", "works as", "worked as"),
    "LIKES": _Shape("Person", "", "likes", "used to like"),
    "DISLIKES": _Shape("Person", "", "dislikes", "used to dislike"),
    "ALLERGIC_TO": _Shape("Person", "", "is allergic to", "was allergic to"),
    "COMES_FROM": _Shape("Person", "Location", "comes from", "comes from"),
    "BORN_ON": _Shape("Person", "", "has the birth date", "has the birth date"),
    "HAS_EMAIL": _Shape("", "", "has the email address", "had the email address"),
    "HAS_PHONE": _Shape("", "", "has the phone number", "had the phone number"),
    "HAS_HANDLE": _Shape("", "", "has the handle", "had the handle"),
    "HAS_USERNAME": _Shape("", "", "has the username", "had the username"),
    "ALSO_KNOWN_AS": _Shape("", "", "is also known as", "was known as"),
}
_ALWAYS = Timing()


class Claim(NamedTuple):
    source: Party
    relation: str
    target: Party | str
    timing: Timing
    # Ends the wording: "on Instagram".
    detail: str = ""

    @property
    def target_text(self) -> str:
        return self.target if isinstance(self.target, str) else self.target.name

    @property
    def wording(self) -> str:
        shape = _SHAPES[self.relation]
        verb = shape.over if self.timing.ended or self.timing.invalid_at else shape.holding
        said = f"{self.source.name} {verb} {self.target_text} {self.detail}"
        return said.rstrip().removesuffix(".") + "."


def claims(
    sources: Sequence[Party],
    relation: str,
    targets: Sequence[Party | str],
    timing: Timing | None = _ALWAYS,
) -> Iterator[Claim]:
    """One for each pair whose types fit. The relation then settles those types for the chunk."""
    shape = _SHAPES[relation]
    for source in sources if timing else ():
        for target in targets:
            typed = [(source, shape.source_type)]
            if isinstance(target, Party):
                typed.append((target, shape.target_type))
            typed = [(party, wanted) for party, wanted in typed if wanted]
            if timing and source is not target and all(_fits(*each) for each in typed):
                for party, wanted in typed:
                    party.type, party.is_sure = wanted, True
                yield Claim(source, relation, target, timing)


def _fits(party: Party, wanted: str) -> bool:
    if wanted == "Person" and not party.is_sure and party.name.casefold() in lexicon.TOOLS:
        return False
    # Pets have people's names.
    return party.can_be(wanted) or (
        wanted == "Pet" and party.type == "Person" and not party.is_speaker
    )
