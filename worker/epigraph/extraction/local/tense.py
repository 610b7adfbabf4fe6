"""When a fact holds, from its verb's tense and the dates in its clause."""

from datetime import date
from typing import Literal, NamedTuple

from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import has_stopped, helpers_of
from epigraph.extraction.local.phrases import reach
from epigraph.extraction.local.times import is_duration, read_date
from epigraph.extraction.local.words import Word

# What a clause tells of a fact: that it holds, starts, ends, or held once.
Change = Literal["state", "start", "end", "past"]


_SINCE = words("since from of starting")
_UNTIL = words("until till")
_RESCHEDULING = words("move push postpone reschedule shift delay")
_THROUGH = words("to and through - –")


class Timing(NamedTuple):
    valid_at: str | None = None
    invalid_at: str | None = None
    ended: bool = False


def timing(verb: Word, change: Change, said: date, near: Word | None = None) -> Timing | None:
    """None for what is only foreseen, with no date. `near` is the name that the fact points at."""
    return timing_from(_dates(verb, near), verb, change, said)


def timing_from(dates: list[Word], verb: Word, change: Change, said: date) -> Timing | None:
    tense = _tense(verb)
    is_begun = verb.dep == "xcomp" and verb.previous.lemma in ("start", "begin")
    if has_stopped(verb):
        change = "end"
    elif change == "state" and (is_begun or tense == "future"):
        change = "start"
    is_future = tense == "future" or (tense == "present" and change in ("start", "end"))
    is_dated_by_end = change == "end" or verb.lemma == "graduate"
    start = end = None
    is_ongoing = False
    for word in dates:
        preposition = _preposition(word)
        if is_duration(word.text) and preposition != "in":
            if tense in ("perfect", "present") and change == "state":
                start, is_ongoing = read_date(word.text, said, is_future=False), True
            continue
        is_ahead = is_future or (tense == "present" and preposition in _UNTIL)
        when = read_date(word.text, said, is_ahead and preposition != "since")
        is_ongoing |= preposition == "since"
        if is_dated_by_end or preposition in _UNTIL or (start and preposition in _THROUGH):
            end = end or when
        elif change != "state" or tense == "past" or preposition in _SINCE:
            start = start or when
    if tense == "future" and not (start or end):
        return None
    is_over = tense == "past" or (tense == "perfect" and _is_experience(verb))
    ended = change in ("end", "past") or (change == "state" and is_over and not is_ongoing)
    return Timing(start, end, ended and not end)


def is_new_date(word: Word) -> bool:
    """As in "The wedding was moved to 3 May", which lies ahead whatever the tense."""
    verb = next((each for each in word.ancestors() if each.is_verb), None)
    is_after_to = word.kind == "date" and word.previous.lower == "to" and not word.text.isdigit()
    is_moved = verb is not None and verb.lemma in _RESCHEDULING
    return is_after_to and is_moved and not is_duration(word.text)


def _tense(verb: Word) -> Literal["past", "present", "perfect", "future"]:
    helpers = {word.lower for word in helpers_of(verb)}
    head = verb.head
    if verb.previous.lower == "to" and verb.previous.previous.lower in ("used", "going"):
        return "past" if verb.previous.previous.lower == "used" else "future"
    if "will" in helpers:
        return "future"
    if helpers & words("was were had did previously formerly once"):
        return "past"
    if helpers & {"have", "has"} or "been" in helpers | {verb.lower}:
        return "perfect"
    if helpers & words("am is are 's currently now"):
        return "present"
    if verb.tag == "VBD" or (verb.tag == "VBN" and verb.dep not in ("acl", "conj", "advcl")):
        return "past"
    is_dependent = verb.tag in ("VBG", "VB", "VBN") and verb.dep != "acl"
    governor = next((word for word in verb.ancestors() if word.is_verb), None)
    return _tense(governor) if head and is_dependent and governor else "present"


def _is_experience(verb: Word) -> bool:
    """Over in "I have lived in Oslo", but not in "I have lived in Oslo all my life"."""
    lasting = words("for since all whole entire always most now")
    near = (*helpers_of(verb), *(word for word in reach(verb) if word is not verb.next))
    is_simple = verb.lemma in ("work", "live", "hold", "serve", "teach") and verb.tag == "VBN"
    return is_simple and not any(word.lower in lasting for word in near)


def _dates(verb: Word, near: Word | None) -> list[Word]:
    """The dates after the verb, or else one that opens its clause: "In 2019, she joined"."""
    rest = reach(verb)
    if near in rest:
        # In "Acme in 2019 and Globex in 2021", each has its own.
        own = [word for word in rest if near and word.index > near.index]
        if any(word.kind == "date" for word in own):
            rest = own
    found = [word for word in rest if word.kind == "date"]
    following = verb.sentence.at(rest[-1].index + 1) if rest else verb.next
    if following.lower == "starting":
        found += [word for word in reach(following) if word.kind == "date"]
    if found:
        return found
    for word in verb.before():
        if word.is_verb and word.dep not in ("aux", "auxpass") and verb.head is not word:
            return []
        if word.is_verb and verb.dep in ("conj", "advcl", "relcl", "acl") and verb.head is word:
            return []
        if word.kind == "date":
            found.insert(0, word)
    return found


def _preposition(word: Word) -> str:
    vague = words("the about around over almost nearly more than past last early late just")
    return next((each.lower for each in word.before() if each.lower not in vague), "")
