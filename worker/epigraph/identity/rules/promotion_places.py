"""The case endings that Slavic languages put on a place's name: "w Warszawie" is Warszawa."""

import re

from epigraph.identity.rules.names import words_of

# After one of these a name is in an oblique case.
PREPOSITIONS = (
    *("w", "we", "v", "ve", "vo", "u", "z", "ze", "zo", "iz", "do", "od", "na", "pod", "koło"),
    *("в", "во", "у", "з", "из", "до", "от", "від", "на", "под", "під", "около", "к"),
)
# Each ending, and after ">" what the base form has in its place. Latin letters have no accents.
_ENDINGS = [
    pair.split(">")
    for pair in re.findall(
        r"\S+",
        "ie>a ie> ie>o e>a e> e>o u> u>a iu> iu>ia a> i> i>a i>ia y>a ce>ka dze>ga ze>ha ze>r "
        "rze>ra cie>t cie>ta dzie>d dzie>da ach>e ach>y ach>i "
        "е> е>а е>ь и>а и>ь и>я ы>а у> у>а а> я>ь ю>я і> і>а ї>я ові>ів єві>їв",
    )
]
_VOWELS = "aeiouyаеёиоуыэюяіїє"
_SHORTEST_BASE = 3


def stem(name: str) -> str:
    """Equal for all the forms of one name, and for few other names."""
    words = words_of(name)
    last = re.sub("(?<=...)ach$", "", words[-1]) if words else name
    # Ukrainian changes the last vowel too: Львів, у Львові.
    last = re.sub("[іїє]", "о", last)
    return f"{len(words)} {re.sub(f'[^{_VOWELS}]+$', '', last.rstrip(_VOWELS))}"


def base_forms(inflected: str) -> set[str]:
    """What the last word of an inflected name may be in its base form."""
    word = words_of(inflected)[-1]
    return {
        word.removesuffix(ending) + base
        for ending, base in _ENDINGS
        if word.endswith(ending) and len(word) - len(ending) + len(base) >= _SHORTEST_BASE
    }


def is_form_of(inflected: str, base: str) -> bool:
    words = words_of(base)
    return bool(words) and words[-1] in base_forms(inflected) and _begin_alike(inflected, base)


def have_one_base(a: str, b: str) -> bool:
    """Of two inflected names."""
    return not base_forms(a).isdisjoint(base_forms(b)) and _begin_alike(a, b)


def _begin_alike(a: str, b: str) -> bool:
    """Adjectives take endings too: "w Nowym Jorku" is Nowy Jork."""
    ours, theirs = words_of(a)[:-1], words_of(b)[:-1]
    return len(ours) == len(theirs) and all(
        x.startswith(y[: max(_SHORTEST_BASE, len(y) - 2)])
        for x, y in zip(ours, theirs, strict=True)
    )
