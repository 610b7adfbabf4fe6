"""Tells greetings and courtesies from sentences that say something."""

import re
from itertools import pairwise

from epigraph.model.text import UNSPACED
from epigraph.search.rules.words import plain


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words(
    """a about after again all also am an and any are as at be been before being but by can could d
    did do does doing don for from get going got had has have he her here him his how i if in into
    is it its just know let like ll lot m me more much my no not now of on one or our out over re
    really s see she so some t than that the their them then there these they thing things think
    this to too up us ve very was we well were what when where which who why will with would you
    your"""
)
_PLEASANTRIES = _words(
    """absolutely agree agreed ah aha alright amazing anytime appreciate aw aww awesome bye cheers
    congrats congratulations cool definitely exactly fantastic glad good goodbye goodnight great
    greetings haha hello hey hi hiya hmm incredible indeed lol lovely luck morning nice oh ok okay
    please sorry sounds sure thank thanks thx totally welcome whoa wonderful woah woohoo wow yay
    yeah yep yes yo yup bonjour ciao danke gracias hallo hola merci obrigada obrigado ola salut
    привет спасибо здравствуите 你好 谢谢 こんにちは ありがとう"""
)
# These say nothing either, but only beside a pleasantry: "Good to hear from you".
_FILLERS = _words(
    """afternoon always asking chat day evening fine friend hear hearing help idea kind look looks
    man meet news night sharing soon sound super support talk today words"""
)
_FORMULA = re.compile(
    r"how (?:are|have|re|ve) (?:you|things)|how (?:s|is) (?:it|everything|life)|what s (?:up|new)"
    r"|long time no \w+|take care|see y(?:ou|a)(?: later| soon)?|no (?:problem|worries)"
    r"|talk (?:to you )?(?:soon|later)|hope (?:you re|you are|all is) (?:doing )?(?:well|good)"
    r"|how (?:can|may) i (?:help|assist)|keep it up"
)
_EMPTY = FUNCTION_WORDS | _PLEASANTRIES
_WORD = re.compile(r"[^\W_]+")


def is_small_talk(sentence: str, names: frozenset[str] = frozenset()) -> bool:
    """`names` are the words of the speakers' names, as in "Thanks, Ana!"."""
    text, formulas = _FORMULA.subn(" ", " ".join(_WORD.findall(plain(sentence))))
    words = set(text.split())
    if not formulas and words and words.isdisjoint(_PLEASANTRIES):
        return False
    if words & {"no", "not", "t"}:
        return False
    # A name is often cut short: Mel for Melanie.
    return all(
        len(word) > 1 and any(name.startswith(word) for name in names)
        for word in words - _EMPTY - _FILLERS
    )


def telling_words(text: str) -> list[str]:
    """Those that say something. Sorted, so that sums over them are the same in every process."""
    words = set(re.findall(r"\w{3,}", plain(text) if text.isascii() else _spaced(text))) - _EMPTY
    pairs = () if text.isascii() else pairwise(UNSPACED.findall(text))
    return sorted(words.union(a + b for a, b in pairs))


def _spaced(text: str) -> str:
    return UNSPACED.sub(" ", plain(text))
