"""The phrases by which people speak of the unnamed: an owner and a noun, as in "my daughter"."""

import re
from functools import lru_cache
from typing import NamedTuple

from epigraph.model.text import fold

_KIN = (
    *("daughter", "son", "child", "baby", "mother", "father", "parent", "sister", "brother"),
    *("sibling", "twin", "grandmother", "grandfather", "granddaughter", "grandson", "grandchild"),
    *("grandparent", "aunt", "uncle", "niece", "nephew", "wife", "husband", "spouse", "partner"),
    *("girlfriend", "boyfriend", "fiance", "ex", "godmother", "godfather", "goddaughter", "godson"),
)
_BY_MARRIAGE = ("mother", "father", "sister", "brother", "daughter", "son")
# Whoever is spoken of as one of these is the same person the next time.
_LASTING_PEOPLE = {
    *_KIN,
    *(f"{noun}-in-law" for noun in _BY_MARRIAGE),
    *(f"step{noun}" for noun in _BY_MARRIAGE),
    *("boss", "doctor", "dentist", "therapist", "vet", "lawyer", "accountant", "landlord"),
    *("roommate", "mentor", "coach", "nanny", "teacher", "best friend"),
}
_PASSING_PEOPLE = {
    *("friend", "colleague", "neighbour", "cousin", "client", "customer", "student", "classmate"),
    *("teammate", "patient", "guest", "employee", "relative", "date"),
}
PETS = {
    *("pet", "dog", "cat", "horse", "rabbit", "hamster", "guinea pig", "parrot", "bird", "fish"),
    *("turtle", "tortoise", "snake", "lizard", "ferret"),
}
POSSESSIONS = {
    *("car", "truck", "van", "motorcycle", "bike", "boat", "house", "apartment", "laptop"),
    *("computer", "phone"),
}
# Things that are another one each time.
_OCCASIONS = {
    *("trip", "vacation", "holiday", "flight", "meeting", "appointment", "interview", "exam"),
    *("test", "party", "order", "class", "game", "match", "race", "presentation", "talk", "visit"),
    *("project", "idea", "question", "problem", "photo", "picture", "painting", "email", "ticket"),
}
_SYNONYMS = {
    **dict.fromkeys(("mom", "mum", "mommy", "mummy", "mama"), "mother"),
    **dict.fromkeys(("dad", "daddy", "papa"), "father"),
    **dict.fromkeys(("grandma", "granny", "gran", "nana"), "grandmother"),
    **dict.fromkeys(("grandpa", "granddad", "grandad"), "grandfather"),
    **dict.fromkeys(("coworker", "co-worker", "workmate"), "colleague"),
    **dict.fromkeys(("fiancé", "fiancée", "fiancee"), "fiance"),
    **dict.fromkeys(("buddy", "pal", "mate"), "friend"),
    **dict.fromkeys(("manager", "supervisor"), "boss"),
    **dict.fromkeys(("flatmate", "housemate"), "roommate"),
    **dict.fromkeys(("puppy", "pup", "doggo"), "dog"),
    **dict.fromkeys(("kitten", "kitty"), "cat"),
    "kid": "child",
    "hubby": "husband",
    "sis": "sister",
    "auntie": "aunt",
    "gp": "doctor",
    "neighbor": "neighbour",
    "landlady": "landlord",
    "flat": "apartment",
    "bicycle": "bike",
}
_PLURALS = {"children": "child", "grandchildren": "grandchild", "wives": "wife"}
# A family calls these by the noun, as if it were a name.
FAMILY_NAMES = {"mother", "father", "grandmother", "grandfather"}
# A named daughter is also a named child.
BROADER = {
    **dict.fromkeys(("daughter", "son"), ("child",)),
    **dict.fromkeys(("mother", "father"), ("parent",)),
    **dict.fromkeys(("sister", "brother"), ("sibling",)),
    **dict.fromkeys(("wife", "husband"), ("spouse", "partner")),
    **dict.fromkeys(("girlfriend", "boyfriend", "fiance"), ("partner",)),
    **dict.fromkeys(PETS - {"pet"}, ("pet",)),
}
_KNOWN = _LASTING_PEOPLE | _PASSING_PEOPLE | PETS | POSSESSIONS

# These say nothing of which one is meant.
_IDLE = re.compile(
    r"\b(?:\w+[- ](?:year|month|week)s?[- ]old|dear|lovely|sweet|beloved|amazing|wonderful|own"
    r"|current|teenage|unnamed)\s+"
)
_FORMER = re.compile(r"(?:ex[- ]|(?:former|previous|late) )")
_ONE_OF_SEVERAL = re.compile(r"\b(?:other|second|third|middle|[eo]ldest|youngest)\b")

PRONOUNS = ("my", "our", "your", "his", "her", "their")
_POSSESSIVE = re.compile(
    rf"(?i:(?P<pronoun>{'|'.join(PRONOUNS)}))\s+(?P<mine>.+)"
    r"|(?:[Tt]he (?=[Uu]ser))?(?P<owner>.+?)(?:['’]s|(?<=s)['’])\s+(?P<owned>.+)"
    r"|(?:[Tt]he )?(?P<noun>[\w-]+) of (?P<of>.+)"
)


class Noun(NamedTuple):
    # In one spelling, with the words that say which is meant: "eldest daughter".
    text: str
    # The singular of its last word.
    head: str
    is_plural: bool

    @property
    def is_known(self) -> bool:
        return self.head in _KNOWN

    @property
    def type(self) -> str | None:
        if self.head in _LASTING_PEOPLE or self.head in _PASSING_PEOPLE:
            return "Person"
        return "Pet" if self.head in PETS else None

    @property
    def is_former(self) -> bool:
        return bool(_FORMER.match(self.text))

    @property
    def is_one_of_several(self) -> bool:
        return self.is_plural or bool(_ONE_OF_SEVERAL.search(self.text))

    def lasts(self, entity_type: str) -> bool:
        """Whether it means the same one in every conversation."""
        if self.type == "Person" or (entity_type == "Person" and not self.is_known):
            return self.head in _LASTING_PEOPLE
        return self.head not in _OCCASIONS and entity_type not in ("Event", "Document")


class Phrase(NamedTuple):
    # A name or one of PRONOUNS. Empty for a bare noun.
    possessor: str
    # As it is written.
    noun: str
    # The name that follows the noun, in "my daughter Mia".
    name: str = ""


@lru_cache(maxsize=20_000)
def parse_noun(written: str) -> Noun:
    text = _IDLE.sub("", fold(written).replace("’", "'")) or fold(written)
    found = re.search(r"(?:best friend|guinea pig)s?$|(?<=ex-)\S+$|\S*$", text)
    assert found
    last = found[0]
    forms = (last, _PLURALS.get(last, ""), last.removesuffix("s"), re.sub("ies$", "y", last))
    singular = next((form for form in forms if _SYNONYMS.get(form, form) in _KNOWN), last)
    head = _SYNONYMS.get(singular, singular)
    is_plural = singular != last
    return Noun(text[: found.start()] + head + "s" * is_plural, head, is_plural)


def parse_phrase(written: str) -> Phrase | None:
    """None for a proper name, such as "St John's College" or "My Fair Lady"."""
    written = " ".join(written.split())
    found = _POSSESSIVE.fullmatch(written)
    if found is None:
        noun = re.sub(r"(?i)^(?:the|an?) ", "", written)
        is_common = " " not in noun or noun.islower()
        return Phrase("", noun) if is_common and parse_noun(noun).is_known else None
    if found["of"]:
        return Phrase(found["of"], found["noun"]) if parse_noun(found["noun"]).type else None
    possessor = (found["pronoun"] or "").lower() or found["owner"]
    noun = found["mine"] or found["owned"]
    words = noun.split()
    common = next((n for n, word in enumerate(words) if word[0].isupper()), len(words))
    if 0 < common < len(words) and parse_noun(before := " ".join(words[:common]).rstrip(",")).type:
        return Phrase(possessor, before, " ".join(words[common:]))
    # Some models write every name in title case.
    is_common = common > 0 or (len(words) == 1 and parse_noun(noun).is_known)
    return Phrase(possessor, noun) if is_common else None


def nouns_in(text: str) -> list[tuple[Noun, re.Match[str]]]:
    """Each known noun, and where it is."""
    found = ((parse_noun(word[0]), word) for word in re.finditer(r"[^\W\d]+(?:-\w+)*", text))
    return [(noun, word) for noun, word in found if noun.is_known]


def possessors_in(text: str, noun: Noun) -> list[str]:
    """The pronouns and names that the text puts before the noun, in order."""
    found = []
    for word in re.finditer(r"[^\W\d]+(?:-\w+)*", text):
        if parse_noun(word[0]).head == noun.head.split()[-1]:
            before = text[max(word.start() - 100, 0) : word.start()]
            found += [*_possessor_at_end(before)]
    return list(dict.fromkeys(found))


def _possessor_at_end(text: str) -> list[str]:
    words = text.split()
    for distance in range(1, min(len(words), 3) + 1):
        word = words[-distance].lstrip("\"“‘'(")
        if word.lower() in PRONOUNS:
            return [word.lower()]
        if owner := re.fullmatch(r"(.+?)(?:['’]s|(?<=s)['’])", word):
            is_name = owner[1][0].isupper() and owner[1] not in ("It", "That", "He", "She", "There")
            return [owner[1]] if is_name or owner[1] == "user" else []
        if not re.fullmatch(r"[\w-]+", word) or word in ("a", "an", "the", "and", "of", "to"):
            break
    return []
