"""Whether a clause states a fact, or only asks, wishes, supposes or denies it."""

import re

from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.phrases import SUBJECT, reach
from epigraph.extraction.local.sentences import AUXILIARIES, QUESTION_WORDS
from epigraph.extraction.local.words import Sentence, Word

_MODALS = words("would 'd could might may should can ca must")
_CONDITIONS = words("if unless whether suppose supposing imagine assuming pretend")
_HEDGES = words(
    """maybe perhaps probably possibly hopefully almost nearly someday supposedly allegedly
    ideally hypothetically apparently reportedly"""
)
_DENIALS = words("not never nobody neither nor none")
# "Managed to join" says that it happened. "Wanted to join" does not.
_IMPLYING = words(
    "use start begin continue manage go end keep get come stop quit love like enjoy hate be"
)
_GLAD = words("happy excited thrilled proud glad pleased delighted lucky")
_REPORTING = words(
    "say tell hear know announce learn mention confirm realize realise share forget find see mean"
)
_DOUBTING = words(
    """wish hope doubt wonder dream imagine pretend deny ask claim lie joke want suggest recommend
    expect bet guess assume suspect rumor rumour false untrue possible unlikely likely"""
)
_NOT_YET = words("when whenever once until till")
_AIMS = words("goal goals plan dream aim wish idea option")
_EDITING = words("translate rewrite proofread summarize summarise rephrase correct edit example")
_HEARSAY = words("rumor rumour")
_FICTIONS = words("movie film story novel book show game dream script scenario roleplay")
_CORRECTION = re.compile(
    r"\b(?:i was (?:wrong|mistaken)|my (?:mistake|bad)|i (?:misspoke|lied|made a mistake)"
    r"|(?:scratch|ignore|forget) (?:that|what i)|take (?:that|it) back|turn(?:s|ed) out|after all"
    r"|correction|actually|oops|no wait|wait no|was a mistake|got (?:that|it) wrong)\b"
)
_REAL_PREPOSITIONS = words("before after since upon while by to until from")


def is_question(sentence: Sentence) -> bool:
    first, second = sentence.at(0), sentence.at(1)
    if "?" in sentence.words[-1].form:
        return True
    if first.lower in QUESTION_WORDS:
        return second.lower in AUXILIARIES or second.lower == "'s"
    is_inverted = first.lower in AUXILIARIES or first.lower == "had"
    return is_inverted and (second.is_name or second.tag in ("PRP", "PRP$"))


def is_asserted(verb: Word) -> bool:
    """False for a question, a condition, a wish or a denial. "No longer" is asserted, as an end."""
    is_denied = _is_denied(verb) and not has_stopped(verb) and verb not in verb.sentence.affirmed
    return not (is_denied or _is_imagined(verb)) and _is_real(verb)


def is_supposed(verb: Word) -> bool:
    """Whether a clause is asked, imagined or doubted. A denial or a plan is none of those."""
    is_hedged = any(word.lower in _HEDGES for word in helpers_of(verb))
    is_inner = verb.dep == "ccomp" and verb.head is not None and verb.head.index < verb.index
    is_doubted = not _is_real(verb) if is_inner else _is_under_doubt(verb)
    return is_hedged or is_doubted or _is_imagined(verb)


def _is_imagined(verb: Word) -> bool:
    is_conditional = any(_is_condition_on(word, verb) for word in verb.sentence.words)
    return is_question(verb.sentence) or is_conditional or _is_make_believe(verb)


def _is_make_believe(verb: Word) -> bool:
    """As in "Say I work at Acme", "In the film, Tom ..." and "It's not like I ..."."""
    earlier = verb.before()[::-1]
    opening = [word.lower for word in earlier[:4]]
    is_material = bool(earlier) and earlier[0].text.lower() in _EDITING
    if is_material and any(word.form == ":" for word in earlier):
        return True
    if opening[:1] == ["say"] or opening[:3] == ["let", "'s", "say"]:
        return True
    if opening[:1] == ["for"] and opening[1:2] in (["example"], ["instance"]):
        return opening[3:] not in (["i"], ["my"])
    for word in earlier:
        if word.lower in _AIMS and word.next.form == ":":
            return True
        is_setting = word.next.lower == "where" or (opening[0] == "in" and word.index < 4)
        if (word.lower in _FICTIONS and is_setting) or word.text.lower() in _HEARSAY:
            return True
    openers = {word.lower for word in verb.with_dep("mark", "advmod") if word.index < verb.index}
    is_ahead = verb.tag in ("VBP", "VBZ", "VB") and not openers.isdisjoint(_NOT_YET)
    return is_ahead or "like" in openers


def takes_back(sentence: Sentence) -> Word | None:
    """The word that says "just kidding"."""
    for word in sentence.words:
        is_kidding = word.lower in ("kidding", "joking") and word.previous.lower in ("just", "only")
        if is_kidding or word.lower == "jk":
            return word
    return None


def corrects(sentence: Sentence) -> bool:
    """Whether it says that an earlier statement was a mistake."""
    return (
        _CORRECTION.search(" ".join(w.lower for w in sentence.words if w.form != ",")) is not None
    )


def _is_condition_on(word: Word, verb: Word) -> bool:
    if word.lower not in _CONDITIONS:
        return False
    # "I'm in Oslo now, if you want to visit" does not depend on the listener.
    if word.previous.lower == "even":
        return False
    is_offer = word.next.lower in ("you", "anyone") and word.head is not verb
    return not is_offer or word.index < verb.index < word.index + 4


def _is_real(verb: Word) -> bool:
    if any(word.lower in _MODALS | _HEDGES for word in helpers_of(verb)):
        return False
    head = verb.head
    if head is None:
        return True
    if verb.dep == "conj":
        return _is_real(head) if not verb.with_dep(*SUBJECT) else not _is_under_doubt(head)
    if verb.dep == "pcomp":
        is_infinitive = head.lower == "to" and head.previous.lower != "prior"
        is_greeting = head.previous.lower in ("congrats", "congratulations")
        if head.lower == "of":
            return head.previous.kind == "date"
        return (head.lower in _REAL_PREPOSITIONS and not is_infinitive) or is_greeting
    if verb.dep == "xcomp" or verb.previous.lower == "to":
        is_purpose = (verb.dep == "advcl" and head.tag == "VBD") or head.lower == "left"
        is_implied = head.lemma in _IMPLYING or head.lower in _GLAD or is_purpose
        return is_implied and _is_real(head) and not _is_denied(head)
    is_announced = head.next.lower == "what"  # "Guess what, I moved."
    if verb.dep == "ccomp" and head.index < verb.index and not is_announced:
        is_their_view = head.lower in ("thinks", "believes")
        if head.lemma in _DOUBTING or head.lower == "thought" or is_their_view:
            return False
        if any(word.lemma in _DOUBTING for word in head.with_dep("acomp", "attr")):
            return False
        is_told = verb.with_dep("mark") or head.lemma in _REPORTING | {"think", "sure"}
        return not (is_told and _is_denied(head) and head.lemma not in ("believe", "know"))
    return verb.dep not in ("csubj", "nsubj") and not _is_under_doubt(verb)


def _is_under_doubt(verb: Word) -> bool:
    return any(
        word.lemma in _DOUBTING and word.index < verb.index and word.next.lower != "what"
        for word in verb.ancestors()
    )


def helpers_of(verb: Word) -> list[Word]:
    """A verb's auxiliaries and adverbs, by the parse and by position."""
    comma = next((word.index for word in verb.before() if word.form == ","), -1)
    found = [
        word
        for word in verb.with_dep("aux", "auxpass", "neg", "advmod", "intj")
        if word.index > comma or word.lower in _HEDGES or word.dep.startswith("aux")
    ]
    for word in verb.before():
        if word.tag not in ("RB", "RBR", "MD") and word.lemma not in ("be", "have", "do", "no"):
            break
        found.append(word)
    return found


def _is_denied(verb: Word) -> bool:
    subjects = [word for each in verb.with_dep(*SUBJECT) for word in (each, *each.children)]
    return any(word.lower == "no" for word in subjects) or any(
        word.lower in _DENIALS and word.next.lower != "only"
        for word in (*helpers_of(verb), *subjects, verb.next)
    )


def has_stopped(verb: Word) -> bool:
    near = [*helpers_of(verb), *reach(verb)]
    if any(word.lower == "longer" and word.previous.lower in ("no", "any") for word in near):
        return True
    if verb.dep == "xcomp" and verb.head and verb.head.lemma in ("stop", "quit"):
        return True
    return any(
        word.lower == "anymore" or (word.lower, word.next.lower) == ("any", "more") for word in near
    )
