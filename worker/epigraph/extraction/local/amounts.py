"""Finds the amount that a clause gives to a thing: a dose, a budget, an age, a count."""

import re
from typing import NamedTuple

from epigraph.extraction.local.clauses import Clause
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.words import Word

DOSE = re.compile(r"[\d.,]+\s?(?:mg|mcg|µg|ml|iu|units?|milligrams?)", re.IGNORECASE)
_UNITS = words(
    """mg mcg µg ml iu unit milligram g gram kg kilo lb lbs pound stone cm inch foot km mile dollar
    euro buck quid usd eur gbp percent k grand million thousand hour minute tablet pill share cup"""
)
_CHANGING = words(
    """raise increase lower reduce cut drop bump up double halve change rise fall go come jump grow
    decrease adjust set switch move put"""
)


class Amount(NamedTuple):
    value: str
    # The value's own words.
    words: list[Word]
    # The noun that it measures or counts, if the clause has one after it.
    thing: Word | None
    # It follows "raised to" or the like.
    is_change: bool


def amount_in(clause: Clause, verb: Word) -> Amount | None:
    """The amount after the verb. Of "from 10 to 20 mg", it is the second."""
    rest = clause.words[clause.words.index(verb) + 1 :]
    numbers = [word for word in rest if is_number(word) and _verb_of(word) is verb]
    new = [word for word in numbers if word.previous.lower == "to" and verb.lemma in _CHANGING]
    if not numbers or (not new and numbers[0].previous.lower in ("at", "by", "in", "to", "on")):
        is_dose = numbers and DOSE.match(numbers[0].sentence.source, numbers[0].start)
        if not is_dose:
            return None
    own = [word for word in with_unit((new or numbers)[0]) if word in rest]
    after = own[-1].next
    if after.lemma == "year" and after.next.lower == "old":
        return None
    if after.lower in ("of", "in", "for", "on") and (len(own) > 1 or not own[0].text.isdigit()):
        thing = next(iter(clause.of(after, "pobj")), None)
    else:
        thing = next((w.head for w in own if w.head and w.head.index > own[-1].index), None)
    if thing and (thing.kind == "date" or thing.lemma in ("year", "old", "month", "week", "day")):
        thing = None
    # "I went to 3 museums" changes nothing.
    is_measure = len(own) > 1 or not own[0].text.isalnum() or DOSE.fullmatch(own[0].text)
    is_change = bool(new and (is_measure or thing is None))
    return Amount(" ".join(word.text for word in own), own, thing, is_change)


def with_unit(number: Word) -> list[Word]:
    own = [number]
    while own[-1].next.lower.removesuffix("s") in _UNITS:
        own.append(own[-1].next)
    return own


def age_in(clause: Clause, verb: Word) -> str | None:
    """The number in "Leo is 7", "I just turned 40" and "She is seven years old"."""
    rest = clause.words[clause.words.index(verb) + 1 :]
    rest = [word for word in rest if word.tag != "RB" and word.kind != "date"]
    said = [word.lemma for word in rest]
    if (
        verb.lemma not in ("be", "turn")
        or verb.lower in ("was", "were")
        or not rest
        or not is_number(rest[0])
    ):
        return None
    is_plain = rest[0].text.isalpha() or (rest[0].text.isdigit() and int(rest[0].text) < 120)
    if said[1:3] == ["month", "old"]:
        return f"{rest[0].text} months"
    is_age = said[1:] in ([], ["on"], ["in"]) or said[1:3] == ["year", "old"]
    is_age |= said[1:2] == ["and"] and not any(map(is_number, rest[1:]))
    return rest[0].text if is_plain and is_age else None


def is_number(word: Word) -> bool:
    if word.previous.lower in ("type", "stage", "grade", "level", "size", "version", "number"):
        return False
    if word.kind == "date":  # "I walk 2000 steps" holds no year, and "a 2019 Corolla" no amount.
        is_year = word.previous.lower in ("in", "since", "from", "until", "a", "my", "our")
        return word.text.isdigit() and not is_year
    is_written = re.match(r"[$€£¥]?\d[\d.,]*(?:%|k|m|mg|mcg|ml|kg|lbs?|cm)?$", word.text.lower())
    return bool(is_written) or (
        word.tag == "CD" and word.lower.isalpha() and word.next.lower != "of"
    )


def _verb_of(word: Word) -> Word | None:
    return next((each for each in word.ancestors() if each.is_verb), None)
