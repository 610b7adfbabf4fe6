"""Sentences and words of a text, and where a query's terms occur in it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

from epigraph.model.text import UNSPACED

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*")
_ACCENT = re.compile("[\u0300-\u036f]")
_STEMMER = SnowballStemmer("english")
# Forms that stemming does not join. A question asks what someone did "buy", and they "bought" it.
_IRREGULAR = """become/became begin/began/begun break/broke/broken bring/brought build/built
    buy/bought catch/caught child/children choose/chose/chosen come/came draw/drew/drawn
    drink/drank drive/drove/driven eat/ate/eaten fall/fell feel/felt find/found fly/flew/flown
    forget/forgot/forgotten get/got give/gave/given go/went/gone grow/grew/grown hear/heard
    hold/held keep/kept know/knew/known lead/led leave/left lend/lent lose/lost make/made meet/met
    pay/paid ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent sing/sang/sung
    sleep/slept speak/spoke/spoken spend/spent steal/stole/stolen swim/swam take/took/taken
    teach/taught tell/told think/thought throw/threw/thrown wake/woke wear/wore/worn win/won
    write/wrote/written"""
_OTHER_FORMS = {
    _STEMMER.stem_word(form): re.compile(rf"\b(?:{'|'.join(set(forms) - {form})})\b(?!['’]t)")
    for forms in (each.split("/") for each in _IRREGULAR.split())
    for form in forms
}


def sentences(text: str) -> list[str]:
    return [sentence for each in _SENTENCE_END.split(text) if (sentence := each.strip())]


def plain(text: str) -> str:
    """In lower case and without accents, as the index has it."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).lower()


def name_words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,}", plain(text)))


def stems_in(text: str) -> set[str]:
    """Each character of an unspaced script counts as a word."""
    words = re.findall(r"[^\W_]+", UNSPACED.sub(r" \g<0> ", plain(text)))
    return set(_STEMMER.stem_words(words))


class TermFinder:
    """Counts terms in a text. The index knows only which chunk holds them, not which message."""

    def __init__(self, terms: Sequence[tuple[str, ...]], query_text: str) -> None:
        self._terms = [(term, _start(term[0]), _pattern(term)) for term in terms]
        self._irregular = {
            term: forms for term in terms if (forms := _OTHER_FORMS.get(" ".join(term)))
        }
        # Postgres may stem a few words otherwise, so the query's own words are stemmed here too.
        self._stems = stems_in(query_text) | {stem for term in terms for stem in term}

    def count(self, text: str) -> dict[tuple[str, ...], int]:
        words = plain(text)
        found = {}
        for term, start, pattern in self._terms:
            if start in words and (times := self._times(term, pattern.findall(words))):
                found[term] = times
        for term, forms in self._irregular.items():
            if term not in found and forms.search(words):
                found[term] = 1
        return found

    def _times(self, term: tuple[str, ...], found: Iterable[str]) -> int:
        if len(term) > 1:
            return sum(1 for _ in found)
        return sum(word == term[0] or _STEMMER.stem_word(word) in self._stems for word in found)


def _start(stem: str) -> str:
    """A stem is the start of its word, but for a last letter that stemming may have changed."""
    return stem[:-1] if len(stem) > 2 and stem[-1] in "ie" else stem


@lru_cache(maxsize=1024)
def _pattern(stems: tuple[str, ...]) -> re.Pattern[str]:
    words = [re.escape(_start(stem)) + ("[a-z]*" if stem.isascii() else "") for stem in stems]
    if len(stems) == 1 and not stems[0].isascii():
        return re.compile(re.escape(stems[0]))
    boundary = r"(?<![a-z0-9])" if stems[0].isascii() else ""
    ending = r"(?![0-9])" if stems[-1][-1].isdigit() else ""
    return re.compile(boundary + r"[\W_]{0,8}".join(words) + ending)
