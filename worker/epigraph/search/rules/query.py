"""Reads a search query: its words, "phrases", -exclusions, and the time and names in it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from epigraph.model.text import clean
from epigraph.search.rules.small_talk import FUNCTION_WORDS
from epigraph.search.rules.times import AskedTime, asked_time
from epigraph.search.rules.words import name_words

MAX_QUERY_LENGTH = 2000

# A minus before a digit is a sign, and two are a dash or a flag.
_PIECE = re.compile(r'(?P<minus>(?<!\S)-(?=["“]|[^\W\d]))?(?:["“](?P<phrase>[^"“”]*)["”]|(\S+))')
_POSSESSIVE = re.compile(r"['’]s\b")


class EntityName(NamedTuple):
    id: int
    name: str
    type: str
    # In the order written.
    stems: list[str]


@dataclass(frozen=True, slots=True)
class Query:
    words: tuple[str, ...]
    phrases: tuple[str, ...]
    exclusions: tuple[str, ...]
    # The words and phrases, in the order written.
    text: str
    time: AskedTime | None

    def possible_aliases(self, known: Iterable[str]) -> list[str]:
        """What may name someone besides the `known` names: a short query whole, addresses,
        handles, and runs of words that have capitals."""
        whole = [self.text.strip("?!,")] if len(self.text.split()) <= 4 else []
        marked = "".join(
            f" {word}" if word[0].isupper() else f"|{word}|" if "@" in word else "|"
            for word in self.text.split()
        )
        runs = (run.strip(" .") for run in re.split(r"['’]s\b|[|,;:?!()\"“”]", marked))
        explained = FUNCTION_WORDS | name_words(" ".join(known))
        return [
            name
            for name in dict.fromkeys([*whole, *runs])
            # A small number would be taken for an entity's id.
            if not name_words(name) <= explained and not (name.isdigit() and len(name) < 7)
        ]

    def without(self, names: Iterable[str]) -> str:
        """Its text less these names, or any word of them."""
        unwanted = {word for name in names for word in name_words(name)}
        kept = (w for w in self.text.split() if not unwanted & name_words(w))
        return " ".join(kept)


def parse_query(written: str, now: datetime, *, operators: bool = True) -> Query:
    """Any text is a query: a quotation mark with no partner is punctuation.

    Without `operators`, every quotation mark and minus is.
    """
    text = " ".join(clean(written[:MAX_QUERY_LENGTH]).split())
    pieces = _PIECE.findall(text) if operators else [("", "", word) for word in text.split()]
    # A phrase is sought as it is, so it stands between the words as a mark that is no word.
    loose = " ".join(word or "|" for minus, _, word in pieces if not minus)
    exclusions = tuple(phrase or word for minus, phrase, word in pieces if minus)
    phrases = tuple(phrase for minus, phrase, _ in pieces if not minus and phrase.strip())
    wanted = " ".join(word or phrase for minus, phrase, word in pieces if not minus)
    time = asked_time(loose, now)
    if time and time.relative_words and name_words(wanted.replace(time.relative_words, "")):
        loose, wanted = (each.replace(time.relative_words, " ", 1) for each in (loose, wanted))
    words = tuple(word for word in loose.split() if word != "|")
    return Query(words, phrases, exclusions, " ".join(wanted.split()), time)


def named_among(alike: Sequence[EntityName], stems: frozenset[str]) -> list[EntityName]:
    """Those that a query of these stems names: in full, or a person by a given name."""
    in_full = [each for each in alike if stems.issuperset(each.stems)]
    free = stems.difference(*(each.stems for each in in_full))
    return in_full + [each for each in alike if is_named_person(each) and each.stems[0] in free]


def is_named_person(entity: EntityName) -> bool:
    """Not someone who is only described, as "Ana's daughter" is."""
    return entity.type == "Person" and not _POSSESSIVE.search(entity.name)
