"""Works out a fact's value, and what it is the value of.

Where none is given, it is read from the literal or the wording, and only where a later amount is
sure to replace it: a rent is replaced, and a run, a model number or "for three years" is not.
"""

import re
from typing import NamedTuple

from epigraph.facts.rules.amounts import AGE, BARE, DOSE, MONEY, Amount, amounts_in
from epigraph.facts.rules.verbs import CHANGE, FILLERS, HAVE, TAKE, Sense
from epigraph.facts.rules.words import (
    PREPOSITIONS,
    before_preposition,
    content,
    is_past,
    is_plural,
    stem,
    stem_set,
    tokens,
)
from epigraph.model.text import fold

# One has one of each of these, however it is described, and may have several of the others.
_SINGLE = stem_set("age weight height salary rent")
_QUANTITIES = _SINGLE | stem_set(
    """budget price balance mortgage debt savings allowance fee limit rate revenue valuation worth
    headcount count total size level capacity population quota premium pension"""
)
_MEASURING_VERBS = stem_set("pay owe charge work") | {TAKE, CHANGE}
# Each of these is one happening among many, as a verb or as a noun.
HAPPENINGS = stem_set(
    """run walk swim cycle ride hike jog lift climb row sleep eat drink read buy sell spend score
    donate receive send give order win lose lend borrow deposit withdraw transfer expense purchase
    payment invoice transaction refund tip fine ticket workout distance race trip gift bid"""
)
_NO_QUALIFIERS = FILLERS | stem_set(
    """day week month year hour morning evening night today yesterday monthly weekly yearly annual
    each every last next since once twice time moment present around roughly approximately about
    only up down go went gone rise rose risen fell drop grew become became set turn change raise
    increase lower reduce decrease update adjust cut take pay instead start january february march
    april may june july august september october november december birthday"""
)
_UPDATE = re.compile(r"\b(?:now|new|raised|increased|lowered|reduced|changed|cut|up|down)\b", re.I)
# Around an amount that is a former value or a difference.
_NOT_AFTER = re.compile(r"\b(?:from|by|not|instead of|than|previously|another|extra) $", re.I)
_NOT_BEFORE = re.compile(r" (?:more|less|fewer|extra|additional)\b", re.I)
_RESULT = re.compile(r"\b(?:now|to|total|prescribed|started|began|turned|set)\b", re.I)
_ATTRIBUTIVE = re.compile(r" (?!(?:of|in|for|on|per|an?|each|every)\b)\w")


class Value(NamedTuple):
    written: str
    # Sizes by unit.
    sizes: dict[str, str]
    # What it measures, and words that narrow that: "budget", and "trip" in "budget for the trip".
    quantity: frozenset[str]
    qualifiers: frozenset[str]
    # It may replace a value that has fewer qualifiers.
    is_update: bool
    # The target without its amounts.
    target: str


class Said(NamedTuple):
    subject: str
    relation: str
    target: str
    is_literal: bool
    wording: str

    @property
    def predicate(self) -> list[str]:
        """The wording's words after its subject."""
        own, words = set(content(tokens(self.subject))), tokens(self.wording)
        skipped = (n for n, word in enumerate(words) if stem(word) not in own and word.islower())
        return words[next(skipped, len(words)) :]

    @property
    def is_past(self) -> bool:
        return any(map(is_past, self.predicate[:1]))


def given_value(written: str, said: Said, sense: Sense) -> Value:
    amounts = [each for each in amounts_in(written) if each.unit != "time"]
    sizes = {a.unit: " ".join(b.size for b in amounts if b.unit == a.unit) for a in amounts}
    is_whole = said.is_literal and fold(said.target) == fold(written)
    # A given value replaces any other, even one in another unit.
    is_numeric = amounts and (not is_whole or not content(tokens(_without(written, amounts))))
    sizes = {BARE: amounts[0].size} | sizes if is_numeric else {BARE: fold(written)}
    own = amounts_in(said.target) if said.is_literal else []
    rest = _without(said.target, [each for each in own if each.size in sizes.values()])
    if not is_numeric:
        said = said._replace(wording=said.wording.replace(written, ""))
    return _value(written, sizes, "" if is_whole else rest, said, sense)


def found_value(said: Said, sense: Sense, kind: str) -> Value | None:
    """For a state, an amount that a later one replaces. For an event, one that tells it apart."""
    if kind != "event" and (sense.verb in HAPPENINGS or not HAPPENINGS.isdisjoint(sense.nouns)):
        return None
    amounts = _stated(said.target) if said.is_literal else []
    if amounts:
        rest = _without(said.target, amounts)
        amounts = [each for each in amounts if _is_measure(each, rest, said, sense)]
    else:
        rest, amounts = said.target, _in_wording(said, sense, kind)
    sizes = {each.unit: each.size for each in amounts}
    if not amounts or len(sizes) < len({each[:2] for each in amounts}):
        return None
    return _value(", ".join(dict.fromkeys(a.written for a in amounts)), sizes, rest, said, sense)


def _stated(text: str) -> list[Amount]:
    return [
        each
        for each in amounts_in(text)
        if each.unit != "time"
        and not _NOT_AFTER.search(text[max(each.start - 12, 0) : each.start])
        and not _NOT_BEFORE.match(text, each.end)
    ]


def _without(text: str, amounts: list[Amount]) -> str:
    for each in reversed(amounts):
        text = text[: each.start] + text[each.end :]
    return re.sub(r"(?:\b(?:an?|per|each|every) |/)(?:day|week|month|year|hour|mo)\b", "", text)


def _is_measure(amount: Amount, rest: str, said: Said, sense: Sense) -> bool:
    """Of an amount in a literal. Those in "iPhone 15" and "55 inch TV" are none."""
    words = set(content(tokens(rest))) - _NO_QUALIFIERS
    is_named = not _QUANTITIES.isdisjoint({sense.verb, *sense.nouns, *words})
    if amount.unit == BARE:
        counts = any(map(is_plural, said.relation.lower().split("_")[1:]))
        is_age = said.relation == "IS" and len(amount.size) < 3
        return words <= _QUANTITIES and (is_named or counts or is_age)
    if amount.is_count or amount.unit in (DOSE, AGE) or is_named:
        return amount.unit != DOSE or sense.verb != HAVE or bool(sense.nouns) or not words
    if words:
        return not _ATTRIBUTIVE.match(said.target, amount.end) and amount.unit != "length"
    is_said = not _QUANTITIES.isdisjoint(content(said.predicate))
    return is_said or bool(sense.nouns) or sense.verb in _MEASURING_VERBS


def _in_wording(said: Said, sense: Sense, kind: str) -> list[Amount]:
    text = said.wording
    for name in () if not said.target else (said.subject, said.target):
        text = text.replace(name, re.sub(r"\S", "x", name)) if amounts_in(name) else text
    amounts = _stated(text)
    if kind != "event" and said.is_past:
        # "Bought 50 shares" tells a change, and "raised it to 350" its result.
        result = _RESULT.search(text)
        amounts = [each for each in amounts if result and result.start() < each.start]
    own = {*content(tokens(said.target)), *sense.nouns, *stem_set("share unit")}
    amounts = [
        each._replace(unit=AGE) if each.unit == BARE and AGE in own else each for each in amounts
    ]
    amounts = [
        each
        for each in amounts
        if (each.unit in own if each.is_count else each.unit != BARE)
        and (each.unit != AGE or AGE in own)
    ]
    # Of "10 mg of lisinopril and 500 mg of metformin", the one before this fact's target.
    beside = [a for a in amounts if own.intersection(content(tokens(text[a.end :])[:2])[:1])]
    return beside if len({each.unit for each in amounts}) < len(amounts) else amounts


def _value(written: str, sizes: dict[str, str], target: str, said: Said, sense: Sense) -> Value:
    words = tokens(target)
    own = set(content(words)) - _NO_QUALIFIERS
    named = {*sense.nouns, *({sense.verb} & _QUANTITIES), *({AGE} & sizes.keys())}
    if said.relation == "IS" and not own and sizes.keys() == {BARE} and written.isdecimal():
        named.add(AGE)
    leading = own.intersection(content(before_preposition(words))) if said.is_literal else set()
    qualifiers: set[str] = set()
    if not own or not _QUANTITIES.isdisjoint(named | leading):
        qualifiers = (own | _qualifiers(said)) - named - leading
        quantity = (named | leading) or (qualifiers & _QUANTITIES) or qualifiers or {sense.verb}
    else:
        counted = {each.unit for each in amounts_in(written) if each.is_count}
        quantity = named | own | (counted - FILLERS)
    is_update = bool(quantity & _SINGLE or _UPDATE.search(said.wording))
    narrowing = frozenset(qualifiers - quantity)
    return Value(written, sizes, frozenset(quantity), narrowing, is_update, target)


def _qualifiers(said: Said) -> set[str]:
    """The words in "Ana's grocery budget" and in "for the trip", which say what is measured."""
    text = _without(said.wording, amounts_in(said.wording))
    found, is_inside = [], False
    for word in tokens(text):
        if word in PREPOSITIONS or word.endswith("'s") or word in ("a", "her", "his", "their"):
            is_inside = True
        elif word in ("is", "are", "was", "were", "has", "and", "but") or is_past(word):
            is_inside = False
        elif is_inside and word.isalpha():
            found.append(word)
    return set(content(found)) - _NO_QUALIFIERS - set(content(tokens(said.subject)))


def is_interchangeable(verb: str, sizes: dict[str, str]) -> bool:
    """Whether the verb says only that this is the value: "my rent is", "it was raised to"."""
    return verb == CHANGE or (verb == HAVE and not sizes.keys().isdisjoint((DOSE, MONEY)))
