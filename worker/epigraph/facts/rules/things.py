"""The words by which a later statement can refer to a fact's target: "my car" for a Subaru."""

from typing import NamedTuple

from epigraph.facts.rules.verbs import FILLERS
from epigraph.facts.rules.words import (
    before_preposition,
    content,
    is_past,
    is_plural,
    stem,
    stem_set,
    tokens,
    word_set,
)
from epigraph.model.text import digest

_MEMBERS = {
    "car": """sedan wagon suv hatchback convertible coupe minivan van truck pickup
        acura alfa audi bmw buick byd cadillac chevrolet chevy chrysler citroen citroën dacia dodge
        ferrari fiat ford honda hyundai jaguar jeep kia lexus mazda mercedes mini mitsubishi
        nissan opel peugeot polestar porsche renault rivian rover saab skoda škoda subaru suzuki
        tesla toyota vauxhall volkswagen volvo vw camry civic corolla mustang outback prius""",
    "motorbike bike": "ducati harley kawasaki triumph",
    "scooter motorbike": "vespa lambretta moped",
    "home place": "house flat condo cottage bungalow",
    "phone": "iphone smartphone",
    "laptop computer": "macbook thinkpad chromebook",
    "dog pet": "dog puppy beagle collie dachshund labrador poodle retriever spaniel terrier",
    "cat pet": "cat kitten",
    "pet": "rabbit hamster parrot turtle tortoise goldfish",
}
_CATEGORIES = {
    member: stem_set(names) for names, members in _MEMBERS.items() for member in stem_set(members)
}
_POSSESSIVES = word_set("my our your his her their its")
_INDEFINITE = word_set("a an another some several many")
# After a name, these are no noun for it.
_ADVERBS = stem_set(
    "yesterday today last since every again anymore recently too which who because but when worth"
)
_MAX_WORDS = 12


class Thing(NamedTuple):
    words: tuple[str, ...] = ()
    # What sort of thing it is: its head noun, and the categories above that.
    sorts: frozenset[str] = frozenset()
    # Those of `words` that are proper names.
    names: frozenset[str] = frozenset()
    # False for "a car" and for someone else's, which mean none that the subject has.
    is_definite: bool = True
    is_plural: bool = False
    # "new" or "old", if it is called so.
    age: str = ""


def thing_of(target: str, subject: str, wording: str) -> Thing:
    owner = set(content(tokens(subject)))
    words = tokens(target)
    # "Ana Holt's car" is Ana's "car".
    mark = next((n for n, word in enumerate(words) if word.endswith("'s")), -1)
    if mark < len(words) - 1 and owner.issuperset(content(words[: mark + 1])):
        words = words[mark + 1 :]
    stems = [each for each in content(words) if each not in FILLERS] or content(words)
    if not stems or len(stems) > _MAX_WORDS:
        # A long clause is only ever referred to whole.
        return Thing((digest(stems),) if stems else ())
    phrase = [w for w in before_preposition(words) if stem(w) in stems] or words
    said = tokens(wording)
    found = [n for n, word in enumerate(said) if stem(word) in stems]
    # A capital that the wording does not keep is no sign of a name.
    common = {stem(said[n]) for n in found if said[n].islower()}
    names = frozenset(stem(w) for w in words if not w.islower() and stem(w) in stems) - common
    head = stem(phrase[-1])
    before = said[max(found[0] - 3, 0) : found[0]] if found else []
    nouns = {head}
    if head in names or not head.isalpha():
        nouns = _nouns_beside(before, said[found[-1] + 1 :] if found else []) - owner
        nouns = nouns or {each for each in map(stem, phrase) if each in _CATEGORIES}
    sorts = frozenset(nouns).union(*(_CATEGORIES.get(noun, ()) for noun in nouns))
    age = next((word for word in (*before[-1:], *words) if word in ("new", "old")), "")
    return Thing(
        tuple(stems),
        sorts,
        names,
        _is_definite([*before, *words[:1]], owner),
        is_plural(phrase[-1]),
        age,
    )


def _nouns_beside(before: list[str], after: list[str]) -> set[str]:
    """The noun in "a Fender guitar", "her dog Rex" and "a boat named Marigold"."""
    nouns = [word for word in after[:1] if not (is_past(word) or word.endswith(("ly", "ing")))]
    if len(before) > 1 and before[-1] in ("named", "called"):
        nouns.append(before[-2])
    elif len(before) > 1 and (before[-2] in _POSSESSIVES or before[-2].endswith("'s")):
        nouns.append(before[-1])
    return set(content(word for word in nouns if word.islower())) - _ADVERBS


def _is_definite(before: list[str], owner: set[str]) -> bool:
    if before[:2] == ["one", "of"]:
        return False
    for word in reversed(before):
        if word.endswith("'s"):
            return stem(word) in owner
        if word in _INDEFINITE or word in _POSSESSIVES or word == "the":
            return word not in _INDEFINITE
    return True
