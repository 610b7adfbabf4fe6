"""What the name of a relation says: its verb, its kind, and what it denies, ends or opposes."""

from functools import lru_cache
from typing import Literal, NamedTuple

from epigraph.facts.rules.words import PREPOSITIONS, content, is_past, stem, stem_set, word_set

Stance = Literal["holds", "denies", "ends"]

HAVE, TAKE, PLAN, LIKE, DISLIKE, CHANGE = map(
    stem, ("have", "take", "plan", "like", "dislike", "change")
)
# In `ends`: whatever one does, as opposed to what one has, feels or is.
ANY_HABIT = "*"
NO_HABITS = stem_set("have like dislike allergic know friend sibling parent spouse born locate")
POSSESSION = tuple(sorted(stem_set("have drive ride use")))

_FAMILIES = {
    HAVE: "has had own owner possess hold keep",
    TAKE: "dose prescribe prescription medication",
    LIKE: "love enjoy adore prefer fan fond favorite favourite",
    DISLIKE: "hate detest loathe despise",
    PLAN: "will intend want hope aim goal wish upcoming appointment reservation",
    CHANGE: "raise increase lower reduce decrease update adjust",
    "work": "job employ",
    "live": "reside",
}
_VERB_OF = {stem(word): verb for verb, words in _FAMILIES.items() for word in words.split()}
_OPPOSITE = {DISLIKE: LIKE, "distrust": "trust", stem("oppose"): "support", "disagre": "agre"}

_JOBS = "work member study attend"
# By their first words. No verb after them means any habit.
_ENDING_VERBS = {
    POSSESSION: """sold, gave away, given away, got rid, donated, scrapped, traded in, rehomed,
        threw away, threw out, disposed, totaled, totalled, wrote off, divested""",
    (HAVE, "work"): "lost",
    (HAVE, "owe"): "paid off, repaid",
    (HAVE, "suffer", stem("allergic")): "recovered from, outgrew, cured of",
    tuple(sorted(stem_set(_JOBS))): """left, resigned, retired from, fired from, fired by,
        laid off, dropped out, withdrew from, stepped down""",
    ("live", "rent"): "moved out, moved away",
    tuple(sorted(stem_set("plan subscribe member have use pay"))): """cancelled, canceled,
        cancels, cancel, called off, unsubscribed, abandoned""",
    (ANY_HABIT,): """quit, quits, stopped, gave up, given up, ceased, discontinued, came off,
        went off, taken off, switched from, no longer, used to, formerly""",
}
_ENDS = {
    tuple(phrase.split()): ends
    for ends, phrases in _ENDING_VERBS.items()
    for phrase in phrases.split(",")
}
_AUXILIARIES = word_set("is are am was were does do did can currently now still a an")
_NEGATIONS = word_set("not no never non cannot cant doesnt dont didnt isnt hasnt wont")
# Participles that tell how things stand, and not what happened.
_STATIVE = word_set(
    """aged assigned based committed concerned diagnosed employed engaged enrolled excited insured
    interested invested involved licensed located named obsessed prescribed priced qualified
    registered related retired scared scheduled skilled subscribed supposed valued worried"""
)
# Nouns that add nothing to the thing that they go with: "lisinopril tablets".
FILLERS = stem_set("dose medication medicine prescription tablet pill current amount value daily")


class Sense(NamedTuple):
    verb: str
    # The name's other words: "share" in HOLDS_SHARES_IN.
    nouns: tuple[str, ...] = ()
    kind: str = "state"
    stance: Stance = "holds"
    # Verbs, or in a domain's own declarations relations.
    ends: tuple[str, ...] = ()
    opposes: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def sense_of(relation: str) -> Sense:
    words = relation.lower().replace("n_t_", "nt_").split("_")
    is_passive = words[0] in ("is", "are")
    while len(words) > 1 and words[0] in _AUXILIARIES:
        words = words[1:]
    is_perfect = words[0] in ("has", "have") and len(words) > 1 and is_past(words[1])
    if ending := _ending(words[1:] if is_perfect else words):
        return ending
    if negation := next((n for n, word in enumerate(words[:2]) if word in _NEGATIONS), None):
        return _denial([*words[:negation], *words[negation + 1 :]])
    if words[0] in _NEGATIONS and len(words) > 1:
        return _denial(words[1:])
    return _plain(words[1:] if is_perfect and len(words) == 2 else words, is_passive)


def _denial(words: list[str]) -> Sense:
    return sense_of("_".join(words))._replace(stance="denies", ends=(), opposes=())


def _ending(words: list[str]) -> Sense | None:
    size = next((n for n in (2, 1) if tuple(words[:n]) in _ENDS), 0)
    rest = words[size:]
    # STOPPED_AT a shop, LEFT_FOR Paris and SOLD_TO a buyer do not end their targets.
    if not size or (rest and rest[0] in PREPOSITIONS - {"of", "from"}):
        return None
    ends, nouns = _ENDS[tuple(words[:size])], _nouns(rest)
    if ends == (ANY_HABIT,) and content(rest):
        stopped = sense_of("_".join(rest))
        ends, nouns = POSSESSION if stopped.verb == HAVE else (stopped.verb,), stopped.nouns
    is_state = words[0] in ("no", "used", "formerly")
    nouns = tuple(noun for noun in nouns if _VERB_OF.get(noun, noun) != PLAN)
    return Sense(stem(words[0]), nouns, "state" if is_state else "event", "ends", ends)


def _plain(words: list[str], is_passive: bool) -> Sense:
    stems = [stem(word) for word in words]
    verb, rest = _VERB_OF.get(stems[0], stems[0]), words[1:]
    # In HAS_ALLERGY_TO and ON_MEDICATION it is the noun that tells.
    if verb in (HAVE, "on"):
        told = (_VERB_OF.get(each, each) for each in stems[1:])
        telling = (TAKE, PLAN, LIKE, "work", *stem_set("allergic member subscribe"))
        verb = next((each for each in told if each in telling), HAVE if verb == HAVE else TAKE)
    # RENT_RAISED_TO gives a rent, and RENT_RAISED_BY only a difference.
    if verb != CHANGE and any(_VERB_OF.get(stem(w), stem(w)) == CHANGE for w in rest if is_past(w)):
        return Sense(CHANGE, _nouns([w for w in words if not is_past(w)]), "event")
    if words[:2] in (["going", "to"], ["saving", "for"], ["saves", "for"]):
        verb = PLAN
    if verb in (LIKE, DISLIKE):
        kind = "preference"
    elif verb == PLAN:
        kind = "plan"
    elif is_past(words[0]) and not (is_passive or words[0] in _STATIVE):
        kind = "event"
    else:
        kind = "state"
    nouns = tuple(noun for noun in _nouns(rest) if _VERB_OF.get(noun, noun) != verb)
    return Sense(verb, nouns, kind, opposes=(_OPPOSITE[verb],) if verb in _OPPOSITE else ())


def _nouns(words: list[str]) -> tuple[str, ...]:
    return tuple(each for each in content(words) if each not in FILLERS)
