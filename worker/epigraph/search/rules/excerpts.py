"""Picks the stretch of a chunk that a hit quotes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

from epigraph.model.chunks import Turn
from epigraph.model.text import UNSPACED

MAX_QUOTE_LENGTH = 600

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*")
_ACCENT = re.compile("[\u0300-\u036f]")


def sentences(text: str) -> list[str]:
    return [sentence for each in _SENTENCE_END.split(text) if (sentence := each.strip())]


def plain(text: str) -> str:
    """In lower case and without accents, as the index has it."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).lower()


def best_turn(turns: Sequence[Turn], weights: Mapping[tuple[str, ...], float]) -> Turn:
    """The turn whose words weigh most, cut down to them if it is long. Keys are runs of stems."""
    patterns = {_pattern(stems): weight for stems, weight in weights.items()}

    def weigh(text: str) -> float:
        words = plain(text)
        return sum(weight for pattern, weight in patterns.items() if pattern.search(words))

    turn = turns[0] if len(turns) == 1 else max(turns, key=lambda each: weigh(each.line))
    text = turn.text.strip()
    if len(text) > MAX_QUOTE_LENGTH:
        text = max(_windows(text), key=weigh)
    return replace(turn, text=text)


def _pattern(stems: tuple[str, ...]) -> re.Pattern[str]:
    # A stem is the start of its word, but for a last letter that stemming may have changed.
    starts = [stem[:-1] if len(stem) > 3 and stem[-1] in "ie" else stem for stem in stems]
    boundary = "" if UNSPACED.match(starts[0]) else r"(?<![a-z0-9])"
    return re.compile(boundary + r"[a-z]{0,8}[\W_]{0,8}".join(map(re.escape, starts)))


def _windows(text: str) -> list[str]:
    """Overlapping stretches that start at a sentence where they can, and else at a word."""
    windows: list[str] = []
    start = 0
    while True:
        end = start + MAX_QUOTE_LENGTH
        before = "…" if start else ""
        if end >= len(text):
            return [*windows, before + text[start:]]
        space = text.rfind(" ", end - 60, end)
        windows.append(f"{before}{text[start : space if space > 0 else end]}…")
        middle = start + MAX_QUOTE_LENGTH // 3
        sentence = _SENTENCE_END.search(text, middle, middle + MAX_QUOTE_LENGTH // 3)
        start = sentence.end() if sentence else max(middle, text.find(" ", middle, middle + 60) + 1)
