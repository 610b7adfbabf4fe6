"""Spells out a short correction, by putting its value into the sentence that it corrects.

"My budget is $2,000" and "Make that $2,400" give "My budget is $2,400".
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from epigraph.extraction.local.amounts import is_number, with_unit
from epigraph.extraction.local.words import Sentence, Word

_CUE = r"(?:sorry|oops|no|wait|actually|correction|instead|now)"
_FILLER = rf"(?:{_CUE}|oh|ok|okay|hmm|please|then|let 's|about|around)"
_CORRECTION = re.compile(
    rf"(?:{_FILLER} )*(?:(?P<explicit>i meant?(?: to say)?|make (?:that|it)|that should be"
    r"|(?:change|bump|raise|lower) (?:that|it) to) |(?:it is )?(?:up|down) to |it is )?"
    rf"(?:{_FILLER} )*(?P<value>.+?)(?: not .+)?(?: {_FILLER})*"
)


class Correction(NamedTuple):
    corrected: Sentence
    text: str
    # A wrong name never held. A number may have, and the new one replaces it.
    withdraws: bool


def correction_in(sentence: Sentence, earlier: Sequence[Sentence]) -> Correction | None:
    """`earlier` are the speaker's own last sentences."""
    said = [word for word in sentence.words if any(map(str.isalnum, word.form))]
    text = " ".join(word.lower or "_" for word in said)
    match = _CORRECTION.fullmatch(text) if len(said) <= 10 else None
    if not match or not (match["explicit"] or re.search(rf"\b{_CUE}\b", text)):
        return None
    first = text[: match.start("value")].count(" ")
    new = said[first : first + len(match["value"].split())]
    is_amount = is_number(new[0]) and with_unit(new[0]) == new
    if not (is_amount or (match["explicit"] and len(new) == 1)):
        return None
    for old in reversed(earlier):
        if is_amount:
            places = [with_unit(word) for word in old.words if is_number(word)]
            # Without "make that" or the like, only the unit shows what is meant.
            if len(places) > 1 or not match["explicit"]:
                places = [each for each in places if _unit(each) == _unit(new)]
        else:
            places = [[word] for word in old.words if _is_alike(word, new[0], match["explicit"])]
        if len(places) == 1:
            return Correction(old, _replaced(old, places[0], new, is_amount), not is_amount)
        if places:
            break
    return None


def _unit(amount: list[Word]) -> str:
    return re.sub(r"[\d.,]+k?\b|[\d.,]+", "", "".join(word.text for word in amount).lower())


def _is_alike(old: Word, new: Word, verb: str) -> bool:
    if new.kind == "date":
        return old.kind == "date"
    if not verb.startswith("i mean"):
        return False  # "Make it shorter" corrects nothing.
    is_object = old.is_name or (old.is_noun and old.dep in ("dobj", "pobj", "attr"))
    return is_object and (new.is_name or new.is_noun) and (old.is_name or new.text.islower())


def _replaced(sentence: Sentence, old: list[Word], new: list[Word], is_amount: bool) -> str:
    value, source = new[0].sentence.written(new[0], new[-1]), sentence.source
    if is_amount and not _unit(new):
        # "Make it 20" keeps the "mg" or the "$".
        value = re.sub(r"\d[\d.,]*k?\b|\d[\d.,]*|^[a-z]+", value, old[0].text, count=1)
        old = old[:1]
    start, end = sentence.words[0].start, sentence.words[-1].end
    return source[start : old[0].start] + value + source[old[-1].end : end]
