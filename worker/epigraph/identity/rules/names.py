"""When two names are the same, could be, or plainly are not."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import OSA

from epigraph.identity.rules.given_names import formal_names, is_given_name
from epigraph.model.text import fold

# These go by a given name, which alone does not identify them.
PERSONAL_TYPES = frozenset({"Person", "Pet"})

_GENDERED_TITLES = {"mr": "m", "herr": "m", "mrs": "f", "ms": "f", "miss": "f", "frau": "f"}
_TITLES = {*_GENDERED_TITLES, "mx", "dr", "prof", "professor", "sir", "dame", "rev", "mme"}
_DEGREES = {"phd", "md", "esq", "mba", "dds", "cpa"}
_GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr"} | {
    numeral: numeral for numeral in ("ii", "iii", "iv")
}
_LEGAL_SUFFIXES = {
    *("inc", "incorporated", "corp", "corporation", "co", "llc", "llp", "lp", "ltd", "limited"),
    *("plc", "gmbh", "ag", "kg", "sa", "sas", "sarl", "srl", "spa", "bv", "nv", "ab", "oy", "pty"),
}
# Common family names that are written first. Siblings' given names are then often a letter apart.
_WRITTEN_FIRST = {
    *("wang", "li", "zhang", "liu", "chen", "yang", "huang", "zhao", "wu", "zhou", "xu", "sun"),
    *("ma", "zhu", "hu", "guo", "he", "lin", "gao", "luo", "wong", "chan", "tan", "lim", "ng"),
    *("kim", "lee", "park", "choi", "jung", "kang", "cho", "nguyen", "tran", "le", "pham"),
}
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
# In these scripts a whole name is written as one word.
_ONE_WORD_NAME = re.compile("[\u3400-\u9fff\uac00-\ud7af][\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LONG_SURNAME = 6
_DOUBLED = re.compile(r"(.)\1")
_NUMBERS = re.compile(r"\d+")


class Likeness(IntEnum):
    DIFFERENT = 0
    # Alike in one part only, such as a given name with another surname.
    PARTLY = 1
    # Nothing disagrees, but one says little: a given name only, or no name.
    VAGUE = 2
    # Every part fits: equal, a nickname, an initial or a typo.
    FITS = 3
    SAME = 4

    @property
    def is_compatible(self) -> bool:
        return self >= Likeness.VAGUE


@dataclass(frozen=True, slots=True)
class Name:
    words: tuple[str, ...]
    generation: str
    is_personal: bool
    # Equal for two spellings of one name.
    key: str

    @property
    def is_lone(self) -> bool:
        return self.is_personal and len(self.words) == 1 and not _ONE_WORD_NAME.match(self.key)

    @property
    def given(self) -> str:
        return self.words[0]

    @property
    def surname(self) -> str:
        return self.words[-1]


def words_of(text: str) -> list[str]:
    """Folded words. Accents go from Latin letters only: in other scripts marks make the letter."""
    text = fold(text).replace("&", " and ")
    if text.isascii():
        return re.findall(r"[a-z0-9]+[+#]*", text)
    kept: list[str] = []
    for character in unicodedata.normalize("NFD", text.translate(_UNACCENTED)):
        category = unicodedata.category(character)
        if category == "Cf" or (category[0] == "M" and kept and kept[-1].isascii()):
            continue
        kept.append(character if category[0] in "LMN" or character in "+#" else " ")
    return unicodedata.normalize("NFC", "".join(kept)).split()


@lru_cache(maxsize=50_000)
def parse_name(written: str, entity_type: str) -> Name:
    if entity_type in PERSONAL_TYPES:
        return _personal_name(written)
    words = words_of(re.sub(r"['’]|(?<=\b[^\W\d])\.(?=[^\W\d]\b)", "", written))
    if entity_type in ("Company", "Entity"):
        while len(words) > 1 and words[-1] in (*_LEGAL_SUFFIXES, "and"):
            words.pop()
    if len(words) > 1 and words[0] == "the":
        del words[0]
    return Name(tuple(words), "", False, _key(words) or fold(written))


def _personal_name(written: str) -> Name:
    joined = re.sub(r"(?<=[^\W\d])['’\-‐](?=[^\W\d])|(?<=[Pp]h)\.(?=[Dd]\b)", "", written)
    pieces = [words for piece in joined.split(",") if (words := words_of(piece))]
    generation = ""
    for piece in reversed(pieces):
        while piece and sum(map(len, pieces)) > 1 and piece[-1] in (*_DEGREES, *_GENERATIONS):
            generation = _GENERATIONS.get(piece.pop(), generation)
    pieces = [piece for piece in pieces if piece]
    words = [word for piece in (pieces[::-1] if len(pieces) == 2 else pieces) for word in piece]
    gender = ""
    while len(words) > 1 and words[0] in _TITLES:
        gender = _GENDERED_TITLES.get(words.pop(0), gender)
    # The title is all that tells Mr Hale from Mrs Hale.
    marks = [generation, gender if len(words) == 1 else ""]
    key = "/".join([_key(words) or fold(written), *filter(None, marks)])
    return Name(tuple(words), generation, True, key)


def _key(words: Iterable[str]) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def is_typo(a: str, b: str, two_from: int = 8) -> bool:
    """One slip apart; or two, in words of at least `two_from` letters."""
    shorter, longer = sorted((len(a), len(b)))
    allowed = 2 if shorter >= two_from else 1 if longer >= 4 else 0
    return OSA.distance(a, b, score_cutoff=allowed) <= allowed


def given_names_fit(a: str, b: str) -> bool:
    if a == b or (min(len(a), len(b)) == 1 and a[0] == b[0]):
        return True
    if a in formal_names(b) or b in formal_names(a):
        return True
    if max(len(a), len(b)) <= 5 and formal_names(a) & formal_names(b):
        return True
    return _is_slip(a, b)


def _is_slip(a: str, b: str) -> bool:
    return a == b or (is_typo(a, b) and not _could_be_siblings(a, b))


def _could_be_siblings(a: str, b: str) -> bool:
    """One letter often parts two real names: Mario and Maria, Jason and Mason, Dana and Dina."""
    is_substitution = len(a) == len(b) and sorted(a) != sorted(b)
    return (is_substitution and (len(a) <= 4 or a[0] != b[0])) or _are_two_names(a, b)


def _are_two_names(a: str, b: str) -> bool:
    if _DOUBLED.sub(r"\1", a) == _DOUBLED.sub(r"\1", b):
        return False
    if a.rstrip("aeo") == b.rstrip("aeo") and "a" in (a[-1], b[-1]):
        return True
    return is_given_name(a) and is_given_name(b)


def _surnames_fit(a: Name, b: Name) -> bool:
    if min(len(a.surname), len(b.surname)) == 1:
        return a.surname[0] == b.surname[0]
    if a.given in _WRITTEN_FIRST and a.given == b.given:
        return is_typo(a.surname, b.surname) and sorted(a.surname) == sorted(b.surname)
    # Relatives share a surname whole, so a near miss is likelier a slip here than in a given name.
    return is_typo(a.surname, b.surname, _LONG_SURNAME) or is_typo(
        "".join(a.words[1:]), "".join(b.words[1:]), _LONG_SURNAME
    )


def _is_jumbled(a: Name, b: Name) -> bool:
    """The parts change places, or a stray space cuts one, with a slip or none besides."""
    if len(a.words) != 2 or len(b.words) > 4:
        return False
    for cut in range(1, len(b.words)):
        first, second = "".join(b.words[:cut]), "".join(b.words[cut:])
        swapped = ((a.given, second), (a.surname, first))
        if all(is_typo(x, y) and not _are_two_names(x, y) for x, y in swapped):
            return True
        if cut > 1 and _is_slip(a.given, first) and is_typo(a.surname, second):
            return True
    return False


def covers(name: Name, a: Name, b: Name) -> bool:
    """True if both are slips or short forms of the name, though they may not fit each other.

    So it is for Dana and Ms Whitfield with Dana Whitfield, but not Rita and Robert with R. Hale.
    """
    if not name.is_personal or name.is_lone:
        return False
    slips = [other for other in (a, b) if not abbreviates(other, name)]
    if any(compare(name, other) < Likeness.FITS or abbreviates(name, other) for other in slips):
        return False
    if len(slips) < 2:
        # Mr and Mrs Hale are two, and so are Junior and Senior.
        return not ("/" in a.key and "/" in b.key)
    return a.generation == b.generation and not _are_two_names(a.given, b.given)


def differ_in_surname_only(a: Name, b: Name) -> bool:
    """As after a marriage. Not for twins whose family name comes first, or whose names are two."""
    if not (a.is_personal and b.is_personal and len(a.words) == len(b.words) > 1):
        return False
    return (
        (a.words[1:-1], a.generation) == (b.words[1:-1], b.generation)
        and not numbers_differ(a, b)
        and _is_slip(a.given, b.given)
        and a.given not in _WRITTEN_FIRST
        and any(is_given_name(name.given) for name in (a, b))
        and not all(is_given_name(name.surname) for name in (a, b))
    )


def numbers_differ(a: Name, b: Name) -> bool:
    return _NUMBERS.findall(a.key) != _NUMBERS.findall(b.key)


def compare(a: Name, b: Name) -> Likeness:
    if not a.key or not b.key:
        return Likeness.VAGUE
    if a.key == b.key:
        return Likeness.SAME
    if not a.words or not b.words or numbers_differ(a, b):
        return Likeness.DIFFERENT
    if not (a.is_personal or b.is_personal):
        return _compare_things(a, b)
    likeness = _compare_people(a, b)
    if a.generation == b.generation:
        return likeness
    if a.generation and b.generation:
        return Likeness.DIFFERENT
    return likeness if likeness is Likeness.VAGUE else min(likeness, Likeness.PARTLY)


def _compare_people(a: Name, b: Name) -> Likeness:
    if len(a.words) > len(b.words):
        a, b = b, a
    if len(a.words) == 1:
        if a.words == b.words and "/" in a.key and "/" in b.key:
            return Likeness.DIFFERENT
        is_long = min(len(a.given), len(b.surname)) >= _LONG_SURNAME
        is_surname = a.given == b.surname or (is_long and _is_slip(a.given, b.surname))
        fits = is_surname or given_names_fit(a.given, b.given)
        return Likeness.VAGUE if fits else Likeness.DIFFERENT
    if sorted(a.words) == sorted(b.words) or _is_jumbled(a, b):
        return Likeness.FITS
    if not given_names_fit(a.given, b.given):
        return Likeness.DIFFERENT
    middle_names_clash = (
        len(a.words) > 2 and a.surname == b.surname and not given_names_fit(a.words[1], b.words[1])
    )
    return Likeness.FITS if _surnames_fit(a, b) and not middle_names_clash else Likeness.PARTLY


def _compare_things(a: Name, b: Name) -> Likeness:
    short, long = sorted((a, b), key=lambda name: (len(name.words), name.key))
    # "Tower A" and "Tower B" are a letter apart, and no typo.
    differing = set(a.words) ^ set(b.words)
    if len(short.key) >= 5 and is_typo(a.key, b.key) and all(len(word) > 3 for word in differing):
        return Likeness.FITS
    is_acronym = len(long.words) > 1 and short.key == "".join(word[0] for word in long.words)
    if is_acronym or long.words[: len(short.words)] == short.words:
        return Likeness.VAGUE
    return Likeness.PARTLY if a.words[0] == b.words[0] else Likeness.DIFFERENT


def abbreviates(short: Name, full: Name) -> bool:
    """True if `short` could be `full`, and says less."""
    if short.key == full.key or not compare(short, full).is_compatible:
        return False
    if len(short.words) != len(full.words) or not short.words:
        return len(short.words) < len(full.words)
    is_initial = any(len(s) == 1 < len(f) for s, f in zip(short.words, full.words, strict=True))
    is_nickname = full.given in formal_names(short.given) and len(short.given) < len(full.given)
    return len(short.key) < len(full.key) and (is_initial or is_nickname)


def best_name(spellings: Iterable[str], entity_type: str) -> str:
    """Fuller over shorter, within reason; then proper case; then as it would be said."""

    def rank(written: str) -> tuple[object, ...]:
        name = parse_name(written, entity_type)
        whole_words = sum(len(word) > 1 for word in name.words)
        return (
            len(written) > 60 or len(name.words) > 6,
            -min(whole_words, 2),
            written.islower() or (written.isupper() and (name.is_personal or len(written) > 5)),
            -len(name.key),
            name.is_personal and "," in written,
            written.islower() or written.isupper(),
            -sum(not letter.isascii() for letter in written if letter.isalpha()),
            -sum(word[0].isupper() for word in written.split()[: len(name.words)]),
            len(written),
            written,
        )

    return min(spellings, key=rank)
