"""English words as the rules of facts compare them. Other languages' words match when equal."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*[+#]*")
_stemmer = SnowballStemmer("english")
# Each word on the left stands for those on the right.
_SAME = {
    "trip": "travel visit holiday vacation journey",
    "car": "automobile vehicle",
    "bike": "bicycle",
    "motorbike": "motorcycle",
    "flat": "apartment",
    "child": "children kid",
    "allergic": "allergy",
    "salary": "earn earnings wage income",
    "weight": "weigh",
    "price": "cost",
    "dose": "dosage",
    "share": "stock",
    "member": "membership belong",
    "subscribe": "subscription",
}
_CANONICAL: dict[str, str] = {
    _stemmer.stem_word(other): _stemmer.stem_word(word)
    for word, others in _SAME.items()
    for other in others.split()
}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = word_set("of to in at on for with from by about into as per over under towards")
_FUNCTION_WORDS = PREPOSITIONS | word_set(
    """a an the my our your his her their its this that these those and or be is are am was were
    been being has have had do does did will would not no any some all also still now currently
    just own very he she they it i we old new"""
)
_IRREGULAR_PAST = word_set(
    """ate became began bought broke brought built came caught chose did drank drew drove fell
    felt flew forgot found gave got grew had heard held kept left lent lost made met paid ran rode
    said sang sat saw sent slept sold spent spoke stood swam taught thought threw told took was
    went were woke won wore wrote been done eaten given gone seen taken written"""
)


def tokens(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).replace("’", "'"))


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    stemmed: str = _stemmer.stem_word(word.casefold().removesuffix("'s"))
    return _CANONICAL.get(stemmed, stemmed)


def stem_set(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


def content(words: Iterable[str]) -> list[str]:
    """The stems of the words that carry meaning. The A of "vitamin A" is one of them."""
    return [
        stem(word)
        for n, word in enumerate(words)
        if word.casefold() not in _FUNCTION_WORDS or (n > 0 and word[0].isupper())
    ]


def before_preposition(words: list[str]) -> list[str]:
    """Of "trip to Lisbon", "trip"."""
    return words[: next((n for n, w in enumerate(words) if w in PREPOSITIONS), len(words))]


def is_past(word: str) -> bool:
    is_regular = len(word) > 3 and word.endswith("ed") and not word.endswith("eed")
    return is_regular or word in _IRREGULAR_PAST


def is_plural(word: str) -> bool:
    is_regular = word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))
    is_noun = word.islower() and word not in _FUNCTION_WORDS
    return is_noun and (is_regular or word in ("children", "people", "staff"))
