"""Whether a text holds a name, a phrase or an identifier: as written, inflected or translated."""

import re
from collections.abc import Collection
from functools import cached_property

from anyascii import anyascii
from rapidfuzz.distance import Indel, Prefix

from epigraph.extraction.rules import language
from epigraph.identity.rules.names import words_of
from epigraph.model.text import UNSPACED, fold

_HANGUL = re.compile("[\uac00-\ud7af]")
# Hebrew and Arabic join prepositions to the front of a name, and leave out most vowels.
_ABJAD = re.compile("[\u0590-\u06ff]")
_NUMBER = re.compile(r"\d+(?:[.,'’\u00a0\u202f]\d+)*")
_SOUNDS_ALIKE = str.maketrans("cqwyjz", "kkviis")
# How alike two spellings of a name are at least: Munich and München, or Yuri and Юрий.
_PLACE_LIKENESS, _NAME_LIKENESS = 0.6, 0.8


def is_inflection(base: str, written: str) -> bool:
    """Whether two folded words differ only in an ending, as Москва and Москве do."""
    if not (base.isalpha() and written.isalpha()) and base.isascii():
        return base == written
    stem = Prefix.similarity(base, written)
    least = max(len(base) - (3 if len(base) >= 8 else 2), 2 if len(base) <= 4 else 3)
    # Two letters are enough only if little follows them: Аня, Аню.
    return base == written or (stem >= least and len(written) - stem <= (5 if stem > 2 else 3))


def _sound(words: Collection[str]) -> str:
    letters = re.sub("[^a-z]", "", anyascii("".join(words)).lower())
    return re.sub(r"(.)\1+", r"\1", letters.translate(_SOUNDS_ALIKE))


def sounds_alike(name: list[str], written: list[str], least: float = _NAME_LIKENESS) -> bool:
    a, b = _sound(name), _sound(written)
    if _ABJAD.search("".join(written)):
        a, b = (re.sub("[aeiouv]", "", each) for each in (a, b))
        return len(a) > 1 and a in (b, b[1:], b[2:])
    # The written name may have an ending too.
    spellings = (b, b[: len(a)]) if len(b) <= len(a) + 3 else (b,)
    return len(a) > 2 and any(Indel.normalized_similarity(a, each) >= least for each in spellings)


def _digits(number: str) -> str:
    """What "2,400", "2.4k" and "2400" share."""
    return "".join(str(int(each)) for each in number if each.isdecimal()).strip("0")


class Words:
    """A text, ready to be asked what it holds."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)
        self._spaced = f" {' '.join(words_of(text))} "
        self._is_unspaced = UNSPACED.search(self._spaced) is not None

    @cached_property
    def words(self) -> list[str]:
        """Made on demand: as a list, a text takes ten times the memory."""
        return self._spaced.split()

    @cached_property
    def is_foreign(self) -> bool:
        return language.is_foreign(self.text, self.words)

    def has_any(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    def count(self, name: str) -> int:
        """How often the name is here as it is written."""
        words = words_of(name)
        if not words:
            return self.folded.count(fold(name)) if name.strip() else 0
        if self._is_unspaced or UNSPACED.search(name) or _HANGUL.search(name):
            # Words run together here, so only a Latin letter beside a Latin name is no boundary.
            edge = "[a-z0-9]" if name.isascii() else "(?!)"
            pattern = rf"(?<!{edge}){re.escape(' '.join(words))}(?!{edge})"
            return len(re.findall(pattern, self._spaced))
        surname_first = " ".join([words[-1], *words[:-1]])
        return self._spaced.count(f" {' '.join(words)} ") or self._spaced.count(
            f" {surname_first} "
        )

    def echoes(self, phrase: str) -> int:
        """How many of its words begin a word here, whatever their endings."""
        return sum(f" {stem}" in self._spaced for stem in _stems(phrase)) or self.count(phrase)

    def has_phrase(self, phrase: str) -> bool:
        """Whether all of its longer words are here, whatever their endings: "hiking", "I hike"."""
        stems = _stems(phrase)
        return bool(self.count(phrase) or (stems and all(f" {s}" in self._spaced for s in stems)))

    def has_name(self, name: str, kind: str, taken: Collection[str] = ()) -> bool:
        """Whether the name is here in any form. `taken` is the words that name someone else."""
        if self.count(name):
            return True
        words = words_of(name)
        initials = "".join(word[0] for word in name.split() if word[0].isupper())
        if kind != "Person" and len(initials) > 1 and initials in re.findall(r"\w+", self.text):
            return True
        if not words or not self.is_foreign or re.search(r"\d", name):
            return False
        if self._is_unspaced and name.isascii():
            # Nothing in 東京 shows that it is Tokyo, but a person's name can be read aloud.
            return kind != "Person" or _sound(words) in _sound(self.words)
        for start in range(len(self.words)):
            written = self.words[start : start + len(words)]
            if written[0] in self._ordinary or all(word in taken for word in written):
                continue
            if len(written) == len(words) and all(map(is_inflection, words, written)):
                return True
            # A place may have quite another name in English: "nach Deutschland".
            is_a_place = start and self.words[start - 1] in language.BEFORE_A_PLACE
            if kind == "Location" and is_a_place and name.isascii() and not self.text.islower():
                return True
            if kind == "Location" or name.isascii() != written[0].isascii():
                least = _PLACE_LIKENESS if kind == "Location" else _NAME_LIKENESS
                if sounds_alike(words, written, least) or sounds_alike(words, written[:1], least):
                    return True
        return bool(_ABJAD.search(name)) and " ".join(words) in self._spaced

    @cached_property
    def _ordinary(self) -> set[str]:
        """Words that are no names: they never have a capital, in a text that uses capitals."""
        if self.text.islower():
            return set()
        tokens = re.findall(r"\w+", self.text)
        small = words_of(" ".join(each for each in tokens if each.islower()))
        return set(small) - set(words_of(" ".join(each for each in tokens if not each.islower())))

    def may_give(self, amount: str) -> bool:
        """False if the amount has numbers, and none of them can have come from here."""
        wanted = {_digits(number) for number in _NUMBER.findall(amount)}
        if not wanted or re.search(r"\d{4}-\d\d|\d:\d\d", amount):  # A time may be worked out.
            return True
        written = {
            _digits(n) for n in (*_NUMBER.findall(self.text), *re.findall(r"\d+", self.text))
        }
        is_spelled_out = self.has_any(language.NUMBER_WORDS) or (self.is_foreign and not written)
        return is_spelled_out or not wanted.isdisjoint(written)

    def has_identifier(self, kind: str, written: str) -> bool:
        if kind == "phone":
            digits = re.sub(r"\D", "", fold(written))
            runs = (re.sub(r"\D", "", run) for run in re.findall(r"\d[\d ().\-/]*", self.folded))
            # The model may add a country code, and drop the national prefix.
            return len(digits) >= 5 and any(
                digits in run or (len(run) >= 7 and digits.endswith(run.lstrip("0") or run))
                for run in runs
            )
        value = fold(written).rpartition(":")[2].removeprefix("@")
        # Part of an address is someone else's address.
        inside = "[a-z0-9_.+-]" if kind == "email" else "[a-z0-9_.]"
        pattern = rf"(?<!{inside}){re.escape(value)}(?![a-z0-9_]|\.[a-z0-9])"
        return bool(value) and re.search(pattern, self.folded) is not None


def _stems(phrase: str) -> list[str]:
    words = words_of(phrase)
    return [word[: max(3, len(word) - 4)] for word in words if len(word) > 3] or words
