"""Reads a search query: its words, "phrases", -exclusions and the time that it names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from epigraph.model.dates import Period, as_period, date_literal
from epigraph.model.text import clean
from epigraph.search.rules.excerpts import plain

MAX_QUERY_LENGTH = 2000

# A minus before a digit is a sign, and two are a dash or a flag.
_PIECE = re.compile(r'(?P<minus>(?<!\S)-(?=["“]|[^\W\d]))?(?:["“](?P<phrase>[^"“”]*)["”]|(\S+))')
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(?:{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY})?),? \d{{4}}"
    r"|(?:19|20)\d\d(?:-\d\d){0,2})\b",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True, slots=True)
class Query:
    words: tuple[str, ...]
    phrases: tuple[str, ...]
    exclusions: tuple[str, ...]
    # All but the exclusions, in the order written.
    text: str

    @property
    def period(self) -> Period | None:
        """The first day, month or year that it names."""
        for written in _DATE.findall(self.text):
            try:
                period = as_period(date_literal(written))
            except ValueError:
                continue
            if period:
                return period
        return None

    @property
    def possible_names(self) -> list[str]:
        """A short query whole, addresses, handles, and runs of words that have capitals."""
        whole = [self.text.strip("?!,")] if len(self.text.split()) <= 4 else []
        marked = "".join(
            f" {word}" if word[0].isupper() else f"|{word}|" if "@" in word else "|"
            for word in self.text.split()
        )
        runs = (run.strip(" .") for run in re.split(r"['’]s\b|[|,;:?!()]", marked))
        return [name for name in dict.fromkeys([*whole, *runs]) if len(name) > 1]

    def without(self, names: Iterable[str]) -> str:
        """Its text less these names, or any word of them."""
        unwanted = {word for name in names for word in name_words(name)}
        kept = (w for w in self.text.split() if not unwanted & name_words(w))
        return " ".join(kept)


def name_words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,}", plain(text)))


def parse_query(written: str) -> Query:
    """Any text is a query: a quotation mark with no partner is punctuation."""
    words, phrases, exclusions, wanted = [], [], [], []
    for minus, phrase, word in _PIECE.findall(clean(written[:MAX_QUERY_LENGTH])):
        if minus:
            exclusions.append(phrase or word)
        elif phrase.strip():
            phrases.append(phrase)
            wanted.append(phrase)
        elif word:
            words.append(word)
            wanted.append(word)
    return Query(tuple(words), tuple(phrases), tuple(exclusions), " ".join(wanted))
