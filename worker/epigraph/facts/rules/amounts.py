"""Finds amounts in text, such as "20 mg", "$2,400" and "three cats", and compares them."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from epigraph.facts.rules.words import before_preposition, is_plural, stem, tokens

DOSE, MONEY, AGE = "dose", "money", "age"
# The unit of a number that has none, and of a value that is no number.
BARE = ""

# For each dimension its units, each with its spellings.
_UNITS = {
    DOSE: "mg milligrams?, mcg µg μg micrograms?, g grams?, ml millilit(?:er|re)s?, iu",
    MONEY: "usd eur gbp chf cad aud inr jpy dollars? euros? francs? rupees? yen quid bucks [$€£¥₹]",
    "weight": "kg kilos? kilograms?, lb lbs pounds?, stone",
    "length": "km kilomet(?:er|re)s?, mi miles?, cm, m met(?:er|re)s?, ft feet, inch inches",
    "percent": "% percent",
    AGE: "years?[ -]old".replace(" ", r"\s"),
    "hours": "h hours? hrs?",
    "time": "minutes? mins?, days?, weeks?, months?, years?",
}
_SPELLINGS = [
    (dimension, unit.split()) for dimension, units in _UNITS.items() for unit in units.split(",")
]
_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_ONES.split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"k": 10**3, "thousand": 10**3, "hundred": 100, "million": 10**6, "billion": 10**9}
_SPELLED = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_AMOUNT = re.compile(
    r"(?<![\w.,:/#-])(?P<currency>(?:[$€£¥₹]|(?:usd|eur|gbp|chf)\b) ?)?"
    rf"(?P<number>\d{{1,15}}(?:[.,]\d{{1,6}}){{0,4}}|(?:{_SPELLED})(?:[ -](?:{_SPELLED}))?\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?:[ -]?(?:"
    + "|".join(f"(?P<unit{n}>{'|'.join(each)})" for n, (_, each) in enumerate(_SPELLINGS))
    + r")(?!\w)|(?![\w:/-]|[.,]\d))",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    # A dimension, the stem of the noun that is counted, or BARE.
    unit: str
    # The number in one spelling, and the unit's symbol if the dimension has several.
    size: str
    is_count: bool
    # Where its number and unit are in the text, and where the noun that it counts ends.
    start: int
    end: int
    written: str


def amounts_in(text: str) -> list[Amount]:
    return [_amount(match, text) for match in _AMOUNT.finditer(text)]


def _amount(match: re.Match[str], text: str) -> Amount:
    number = _number(match["number"].lower()) * _SCALES.get((match["scale"] or "").lower(), 1)
    size, unit, written = f"{number.normalize():f}", BARE, match[0]
    if (group := match.lastgroup or "").startswith("unit"):
        unit, spellings = _SPELLINGS[int(group[4:])]
        size += f" {spellings[0]}" if "," in _UNITS[unit] or match["currency"] else ""
    if match["currency"]:
        unit = MONEY
    if unit != BARE:
        return Amount(unit, size, False, *match.span(), written)
    phrase = re.match(r"(?: [^\W\d_]+){1,3}", text[match.end() :])
    following = before_preposition(tokens(phrase[0])) if phrase else []
    nouns = [w for w in following if is_plural(w)] or following[: number == 1]
    if nouns and nouns[0].islower():
        written = " ".join([written, *following[: following.index(nouns[0]) + 1]])
        unit = stem(nouns[0])
    return Amount(unit, size, unit != BARE, *match.span(), written)


def _number(written: str) -> Decimal:
    if written[0].isalpha():
        return Decimal(sum(_NUMBERS.get(word, 0) for word in re.split("[ -]", written)))
    *groups, last = re.split("[.,]", written)
    # Three digits after a comma are thousands. After a lone point they may be either.
    is_thousands = len(last) == 3 and groups != ["0"] and (len(groups) > 1 or written[-4:-3] == ",")
    return Decimal("".join(groups) + ("." if groups and not is_thousands else "") + last)


def differ(a: Mapping[str, str], b: Mapping[str, str]) -> bool:
    """Of two sets of sizes by unit. "10 mg" and "2 tablets" can both be true, and do not differ."""
    if shared := a.keys() & b.keys() - {BARE}:
        return any(a[unit] != b[unit] for unit in shared)
    if not (a and b and (BARE in a or BARE in b)):
        return False
    return set(a.values()).isdisjoint(b.values())
