"""A fact that was found, and the wording and types of the relations that patterns state."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.reference import Party
from epigraph.extraction.local.tense import Timing
from epigraph.model.vocabulary import Vocabulary, takes_literal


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
    "COMES_FROM": _Shape("Person", "Location", "comes from", "comes from"),
    "BORN_ON": _Shape("Person", "", "has the birth date", "has the birth date"),
    "HAS_ADDRESS": _Shape("Person", "", "lives at", "lived at"),
    "HAS_EMAIL": _Shape("", "", "has the email address", "had the email address"),
    "HAS_PHONE": _Shape("", "", "has the phone number", "had the phone number"),
    "HAS_HANDLE": _Shape("", "", "has the handle", "had the handle"),
    "HAS_USERNAME": _Shape("", "", "has the username", "had the username"),
    "ALSO_KNOWN_AS": _Shape("", "", "is also known as", "was known as"),
}
_ALWAYS = Timing()
# LEFT would end a home or a job, which the patterns have found that this leaving does not.
_RESERVED = _SHAPES.keys() - {"OWNS", "HAS_ADDRESS"} | {"LEFT"}


class Claim(NamedTuple):
    source: Party
    relation: str
    target: Party | str
    timing: Timing
    wording: str
    # A pattern gives none: its relation decides.
    kind: str | None = None
    value: str | None = None
    denied: bool = False
    withdrawn: bool = False

    @property
    def target_text(self) -> str:
        return self.target if isinstance(self.target, str) else self.target.name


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
            if isinstance(target, Party) and target.is_unnamed and relation == "HAS_PET":
                continue
            if timing and source is not target and all(_fits(*each) for each in typed):
                for party, wanted in typed:
                    party.settle(wanted)
                verb = shape.over if timing.ended or timing.invalid_at else shape.holding
                shown = target.label if isinstance(target, Party) else target
                if relation == "HAS_ROLE" and shown.islower() and " of " not in shown:
                    shown = f"{'an' if shown[0] in 'aeiou' else 'a'} {shown}"
                wording = f"{source.label} {verb} {shown.removesuffix('.')}."
                yield Claim(source, relation, target, timing, wording)


def is_reserved(relation: str, vocabulary: Vocabulary) -> bool:
    """Whether only a pattern may state it: "I work at night" must not end the real job."""
    name, is_inverse, _ = vocabulary.spelling(relation)
    return is_inverse or name in _RESERVED or takes_literal(name) or not name


def _fits(party: Party, wanted: str) -> bool:
    if wanted == "Person" and not party.is_sure and party.name.casefold() in lexicon.TOOLS:
        return False
    # Pets have people's names.
    return party.can_be(wanted) or (
        wanted == "Pet" and party.type == "Person" and not party.is_speaker
    )
