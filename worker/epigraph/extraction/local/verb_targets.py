"""Whether a name can be what a verb points at: one joins Acme, but also Maria, and Zoom."""

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.phrases import is_someone, reach
from epigraph.extraction.local.places import known_places
from epigraph.extraction.local.reference import Party
from epigraph.extraction.local.times import has_year
from epigraph.extraction.local.verb_table import MOVE, Pattern
from epigraph.extraction.local.words import Word

# One moves to a town, switches to a product and launches a program.
_NOT_ONLY_OF_FIRMS = lexicon.words(f"{MOVE} switch transfer")
_CREATING = lexicon.words("start launch form")
_OF_AN_OUTING = lexicon.words(
    "noon midnight hour hours minutes mins lunch dinner drinks coffee breakfast stage"
)


def has_type(party: Party, pattern: Pattern, verb: Word) -> bool:
    if pattern.types == "School":
        return _is_school(party.name)
    if pattern.types == "Company" and not party.is_sure:
        if verb.lemma in _NOT_ONLY_OF_FIRMS:
            return False
        if pattern.relation == "FOUNDED" and verb.lemma in _CREATING:
            is_history = any(word.kind == "date" and has_year(word.text) for word in reach(verb))
            return party.type == "Company" and is_history
        if pattern.prepositions == "at" and not party.is_someone:
            return verb.next.text.lower() in lexicon.FIELDS or (
                party.type == "Company" and verb.next.lower != "at"
            )
    return party.type == pattern.types


def can_be_target(name: Word, pattern: Pattern, verb: Word) -> bool:
    if pattern.relation in ("MEMBER_OF", "OWNS"):
        is_tool = name.text.lower() in lexicon.TOOLS and pattern.relation == "MEMBER_OF"
        return not (is_someone(name) or is_tool or name.type in ("Location", "Event"))
    if pattern.relation == "WORKS_AT" and not pattern.is_inverse:
        return _can_employ(name, verb)
    if pattern.relation == "LIVES_IN":
        return _can_be_home(name)
    return True


def _is_school(name: str) -> bool:
    is_named_so = name.lower().endswith((" elementary", " high", " primary"))
    return is_named_so or lexicon.has_word(name, lexicon.SCHOOLS | lexicon.SCHOOL_NAMES)


def _can_employ(name: Word, verb: Word) -> bool:
    rest = {word.lower for word in reach(verb)}
    if "as" in rest and not is_someone(name):
        return True
    if name.previous.lower == "at":
        # Most who start at a school go there to learn.
        return not (verb.lemma in ("start", "begin") and _is_school(name.text))
    if verb.lemma == "work":
        return not is_someone(name)
    is_at_a_time = name.next.lower in ("at", "around") and name.next.next.lower[:1].isdigit()
    is_left_so = verb.lemma == "leave" and name.next.lower in ("running", "open", "alone")
    return not (
        is_someone(name)
        or is_at_a_time
        or rest & _OF_AN_OUTING
        or (name.next.lower in ("early", "late") and name.next.next.kind != "date")
        or name.text.lower() in lexicon.TOOLS
        or lexicon.has_word(name.text, lexicon.VENUES)
        or is_left_so
        or (name.type == "Location" and verb.lemma == "leave")
    )


def _can_be_home(name: Word) -> bool:
    written = name.text.lower()
    first, *_, last = written.split() * 2
    if last in lexicon.STREETS or first in lexicon.ADDRESS_WORDS or written in lexicon.FIELDS:
        return False
    if written in known_places() or (name.next.form == "," and name.next.next.type == "Location"):
        return True
    is_firm = name.type == "Company" and name.previous.lower != "in" and not name.is_unknown
    return not (is_someone(name) or is_firm or written in lexicon.TOOLS)
