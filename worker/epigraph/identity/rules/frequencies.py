"""How rare a name or a login is, in bits: each bit halves the share of people who have it.

The counts are wordfreq's, of words in many languages. A name is about a hundred times as frequent
among people as among words. A name that is also a plain word seems too common, which is the safe
error.
"""

import math
import re
import unicodedata
from functools import cache, lru_cache
from importlib.metadata import version

from epigraph.errors import Misconfigured

# Other counts would give other graphs from the same episodes.
WORDFREQ_VERSION = "3.1.1"

_PEOPLE_PER_WORD = math.log2(100)
# wordfreq ranks words in centibels: 300 is one word in a thousand. English is read furthest,
# since it quotes names from everywhere; the other languages give their own common names.
_ENGLISH_DEPTH, _DEPTH = 750, 530
_LANGUAGES = {
    "LATIN": ("es", "pt", "fr", "de", "it", "nl", "pl", "cs", "sv", "tr", "id", "vi"),
    "CYRILLIC": ("ru", "uk"),
    "ARABIC": ("ar", "fa"),
    "GREEK": ("el",),
    "HEBREW": ("he",),
    "DEVANAGARI": ("hi",),
    "BENGALI": ("bn",),
}
_COMMONEST, _UNLISTED = 5.5, 19.0
_INITIAL = 4.0
_PER_LETTER, _PER_DIGIT = 3.6, 2.3
# A login of one listed word may be anyone's given name; one of two words could have been others.
_ONE_WORD_LOGIN, _JOINT = 14.0, 2.0
_FAVOURITE_NUMBER = re.compile(r"0*(7|1(2(34?)?)?|(19|20)\d\d)")
# Chinese and Korean names have a few dozen common family names, and a syllable or two besides.
_PER_SYLLABLE = 5.0

# The commonest family names of countries that write in another script. Latin text seldom quotes
# their bearers, so both they and the given names that go with them are counted up.
_UNDERCOUNTED = frozenset(
    """kumar kumari singh kaur devi sharma gupta patel shah jain agarwal agrawal aggarwal verma
    yadav mishra pandey reddy rao das joshi mehta nair khan ahmed ahmad ali hussain hossain islam
    rahman wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he lin gao luo zheng
    wong chan kim park choi jung nguyen tran le pham sato suzuki takahashi tanaka watanabe ivanov
    ivanova smirnov smirnova kuznetsov popov petrov""".split()  # noqa: SIM905
)
_SURNAME_UNDERCOUNT, _GIVEN_UNDERCOUNT = 4.0, 8.0

_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i"})


@cache
def _table(language: str) -> dict[str, float]:
    import wordfreq

    if (installed := version("wordfreq")) != WORDFREQ_VERSION:
        raise Misconfigured(
            f"identity's weights need wordfreq {WORDFREQ_VERSION}, and {installed} is installed"
        )
    size, depth = ("large", _ENGLISH_DEPTH) if language == "en" else ("small", _DEPTH)
    # `get_frequency_list` would keep the whole list in memory.
    ranks = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])[:depth]
    table: dict[str, float] = {}
    for centibels, words in reversed(list(enumerate(ranks))):
        bits = max(_COMMONEST, centibels / 100 * math.log2(10) - _PEOPLE_PER_WORD)
        text = unicodedata.normalize("NFD", " ".join(words).translate(_UNACCENTED))
        folded = unicodedata.normalize("NFC", _ACCENTS.sub("", text))
        table.update(dict.fromkeys(folded.split(), bits))
    return table


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


def same_script(a: str, b: str) -> bool:
    return _script(a) == _script(b) or not (a[0].isalpha() and b[0].isalpha())


def is_listed(word: str) -> bool:
    return any(word in _table(language) for language in ("en", *_LANGUAGES.get(_script(word), ())))


def _bits_in(language: str, word: str) -> float:
    if len(word) == 1:
        return _INITIAL
    return min(_table(language).get(word, _UNLISTED), _table("en").get(word, _UNLISTED))


@lru_cache(maxsize=50_000)
def word_bits(*words: str) -> float:
    """For words that make one name, in the language where they are commonest together."""
    script = _script(words[0])
    if script in ("CJK", "HANGUL", "HIRAGANA", "KATAKANA"):
        return _PER_SYLLABLE * sum(map(len, words))
    languages = ("en", *_LANGUAGES.get(script, ()))
    bits = min(sum(_bits_in(language, word) for word in words) for language in languages)
    if _UNDERCOUNTED.isdisjoint(words):
        return bits
    undercounts = (_SURNAME_UNDERCOUNT if w in _UNDERCOUNTED else _GIVEN_UNDERCOUNT for w in words)
    listed = (_bits_in("en", word) for word in words)
    return sum(min(x, max(_COMMONEST, x - y)) for x, y in zip(listed, undercounts, strict=True))


def digit_bits(login: str) -> float:
    digits = re.sub(r"\D", "", login)
    return min(len(digits), 2 if _FAVOURITE_NUMBER.fullmatch(digits) else 5) * _PER_DIGIT


@lru_cache(maxsize=50_000)
def login_bits(login: str) -> float:
    """By its likeliest reading: as a word, as two run together, or as letters picked freely."""
    letters = re.sub(r"\d", "", login)
    readings = [_PER_LETTER * len(letters)]
    if letters and is_listed(letters):
        readings.append(min(word_bits(letters), _ONE_WORD_LOGIN))
    english = _table("en")
    for cut in range(1, min(len(letters), 20)):
        parts = letters[:cut], letters[cut:]
        short, long = sorted(parts, key=len)
        if len(long) <= 3 or long not in english:
            continue
        # Short strings are nearly all words in some language, so they count by their letters.
        if len(short) <= 3:
            readings.append(word_bits(long) + _PER_LETTER * len(short) + _JOINT)
        elif short in english:
            readings.append(word_bits(*parts) + _JOINT)
    return min(readings) + digit_bits(login)
