"""What the names and logins of two records weigh, in bits."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import product

from rapidfuzz import fuzz

from epigraph.identity.rules.clusters import Weight, fullest
from epigraph.identity.rules.frequencies import (
    digit_bits,
    is_listed,
    login_bits,
    same_script,
    word_bits,
)
from epigraph.identity.rules.given_names import formal_names, is_given_name
from epigraph.identity.rules.names import (
    Likeness,
    Name,
    compare,
    differ_in_surname_only,
    given_names_fit,
    is_typo,
    numbers_differ,
)
from epigraph.identity.rules.records import Record, run_together

SAME_NAME = "same name"
SAME_LOGIN = "same login"
OTHER_NAME = "different names"

# The least and the most that each can weigh.
_SAME = (12.0, 25.0)
# Robert Thomas need not be Thomas Robert.
_SWAPPED = (10.5, 15.0)
_SIMILAR = (10.0, 12.0)
_ONE_WORD = (5.0, 9.0)
_REARRANGED = -1.5
_UNRELATED = -3.0
_GARBLED = -7.0
_CLASH = -10.0
# For a login that strangers share far more often than its letters suggest, such as a given name.
_WEAK_LOGIN = 13.0
_MAX_LOGIN = 22.0
# Bounds the comparisons for someone with very many spellings.
_MAX_COMPARED = 30


def weigh_names(a: Record, b: Record) -> Weight | None:
    """The best agreement among their names, unless their fullest names contradict each other."""
    if a.full_names and b.full_names:
        # So R. Hale is no bridge from Robert to Rita.
        best = max(_full(x, y) for x, y in product(fullest(a.full_names), fullest(b.full_names)))
        if best.evidence == OTHER_NAME and not _has_nickname(a, b):
            return best
        best = max(_full(x, y) for x, y in product(_some(a.full_names), _some(b.full_names)))
        return Weight(_ONE_WORD[1], "nickname") if best.evidence == OTHER_NAME else best
    found = [*_single(a, b), *_single(b, a)]
    if not found:
        return None
    has_clash = any(each.evidence == OTHER_NAME for each in found)
    return min(found) if has_clash and max(found).bits < 0 else max(found)


def names_clash(a: Record, b: Record) -> bool:
    weight = weigh_names(a, b)
    return weight is not None and weight.evidence == OTHER_NAME


def _some(names: Collection[Name]) -> list[Name]:
    return sorted(names, key=lambda name: (name.key, name.words))[:_MAX_COMPARED]


def _within(bits: float, bounds: tuple[float, float]) -> float:
    return max(bounds[0], min(bits, bounds[1]))


def _has_nickname(a: Record, b: Record) -> bool:
    return any(name.key in y.nicknames for x, y in ((a, b), (b, a)) for name in x.full_names)


def _name_bits(name: Name) -> float:
    """A middle name adds little, since it often goes with the rest."""
    if len(name.words) == 1:
        return word_bits(name.given)
    middle = sum(min(word_bits(word) / 2, 4.0) for word in name.words[1:-1])
    return word_bits(name.given, name.surname) + middle


@lru_cache(maxsize=20_000)
def _full(a: Name, b: Name) -> Weight:
    short, long = sorted((a, b), key=lambda name: (len(name.words), name.words))
    written = " ".join(short.words)
    if a.key == b.key:
        return Weight(_within(min(map(_name_bits, (a, b))), _SAME), SAME_NAME, written)
    both = f"{written}, {' '.join(long.words)}"
    if not same_script(a.key, b.key):
        return Weight(_UNRELATED, "names in two scripts", both)
    if a.generation != b.generation or numbers_differ(a, b):
        return Weight(_CLASH, OTHER_NAME, both)
    bits = min(_name_bits(a), _name_bits(b))
    is_part = short.given == long.given and set(short.words) < set(long.words)
    if is_part and len(short.surname) > 1 and len(short.given) > 1:
        return Weight(_within(bits, _SAME) + _REARRANGED, "same name, with a part left out", both)
    if sorted(a.words) == sorted(b.words):
        return Weight(_within(bits + _REARRANGED, _SWAPPED), "same name, in another order", both)
    if is_part or compare(short, long) >= Likeness.FITS:
        return Weight(_within(bits + _UNRELATED, _SIMILAR), "similar names", both)
    if differ_in_surname_only(short, long):
        return Weight(_UNRELATED, "same given name, another surname", both)
    if _is_garbled(short, long):
        return Weight(_GARBLED, "names that may be garbled", both)
    return Weight(_CLASH, OTHER_NAME, both)


def _is_garbled(a: Name, b: Name) -> bool:
    """Each part is the other's, or has most of its letters and is no word in any language."""

    def is_near(x: str, y: str) -> bool:
        is_alike = max(fuzz.ratio(x, y), fuzz.ratio(sorted(x), sorted(y)) - 10) >= 66
        return x == y or (is_alike and not (is_listed(x) and is_listed(y)))

    return len(a.words) == len(b.words) == 2 and any(
        all(map(is_near, a.words, words)) for words in (b.words, b.words[::-1])
    )


def _single(a: Record, b: Record) -> Iterator[Weight]:
    """Each one-word name of a record that has no fuller one, against the other's names."""
    if a.full_names or not (b.full_names or b.single_names):
        return
    titled = [{key for key in side.given_names if "/" in key} for side in (a, b)]
    if all(titled) and titled[0].isdisjoint(titled[1]):
        yield Weight(_CLASH, OTHER_NAME, min(a.single_names))
        return
    parts = {word for name in fullest(b.full_names) for word in name.words if len(word) > 1}
    for word in sorted(a.single_names)[:_MAX_COMPARED]:
        whole = [name for name in b.full_names if word in run_together(name)]
        if whole:
            bits = _within(min(map(_name_bits, whole)), _SAME)
            yield Weight(bits + _REARRANGED, "same name, run together", word)
        elif word in b.nicknames or any(_fits(word, part) for part in parts or b.single_names):
            yield Weight(_within(word_bits(word) - 1, _ONE_WORD), "one word of the name", word)
        elif word in a.given_names and not _could_go_by(word, b):
            yield Weight(_CLASH, OTHER_NAME, word)
        else:
            yield Weight(_UNRELATED, "a name that says nothing", word)


def _fits(word: str, part: str) -> bool:
    """A slip in a surname fits; a letter that makes another given name does not."""
    is_surname = not (is_given_name(word) or is_given_name(part))
    return given_names_fit(word, part) or (is_surname and is_typo(word, part))


def _could_go_by(word: str, other: Record) -> bool:
    if not other.full_names:
        return not other.given_names
    return any(
        not same_script(word, name.key)
        or name.given == word[0]
        or (word in name.key and not is_given_name(word))
        for name in other.full_names
    )


def weigh_logins(a: Record, b: Record, name_bits: float) -> Weight | None:
    """A login that both use, or that is the other's name, less what their names have said."""
    spelt = [{login for name in x.full_names for login in run_together(name)} for x in (a, b)]
    common = a.logins & (b.logins | spelt[1]) | b.logins & spelt[0]
    names = _some(a.full_names | b.full_names)
    given_names = a.given_names | b.given_names | {name.given for name in names}
    # Addresses with no name beside them may well be two firms' service desks.
    most_for_any = _MAX_LOGIN if names or a.single_names or b.single_names else _WEAK_LOGIN
    weights = []
    for login in common:
        bits = min(login_bits(login), _WEAK_LOGIN if login in given_names else most_for_any)
        rests = [(rest, name) for name in names if (rest := _without(name, login)) != login]
        if sources := [name for rest, name in rests if not rest]:
            # Namesakes would make the same login, but for its number.
            most = _within(min(map(_name_bits, sources)), _SAME) + digit_bits(login)
            bits = min(bits, most) - max(name_bits, 0)
        elif rests and name_bits > 0:
            bits = min(bits, *(login_bits(rest) + digit_bits(login) for rest, _ in rests))
        if bits > 0:
            weights.append(Weight(bits, SAME_LOGIN, login))
    return max(weights, default=None)


def is_named_in(name: Name, login: str) -> bool:
    return any(len(word) > 2 and word in login for word in name.words)


def _without(name: Name, login: str) -> str:
    """The letters of a login that are not the name's words, their starts, or its nickname."""
    rest = letters = "".join(filter(str.isalpha, login))
    for word in sorted(name.words, key=len, reverse=True):
        rest = rest.replace(word, "") if len(word) > 1 else rest
    starts = [[word[:size] for size in range(len(word) + 1)] for word in (name.given, name.surname)]
    is_from_name = (
        len(rest) <= (2 if rest != letters else len(name.words))
        or name.given in formal_names(rest)
        or any(rest in (x + y, y + x) for x, y in product(*starts))
    )
    return "" if is_from_name else rest if rest != letters else login
