"""Tells a clause that is worth remembering from a pleasantry."""

from epigraph.extraction.local.lexicon import VAGUE_NOUNS, words
from epigraph.extraction.local.predicates import Predicate
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.words import Word

# With "I" or "we", these verbs manage the conversation.
_CONVERSING = words(
    """misspeak misspoke lie agree appreciate thank bet guess wonder suppose imagine mean see
    understand know wish think hear apologize apologise promise remember forget doubt admit swear
    say ask chat wait attach cc forward"""
)
_REPORTING = words("say tell think hope agree")
_REACTIONS = words("sure glad sorry curious confused afraid forward")
_PROMISING = words("send share check let add give ask show try look")
# Why one writes to an assistant.
_TROUBLES = words("question request query typo error exception warning")
_TELLING = words("saw seeing seen known asked remembering")
# Nor do these say anything that lasts of whoever is so.
_PASSING = words(
    """good adorable cute hopeful optimistic great fine ok okay well glad happy sorry sure excited
    proud thankful grateful ready busy awful curious here there back right wrong lucky able stoked
    thrilled pumped psyched tired late down up in out sad interested confident positive free afraid
    aware home done amazed impressed awesome amazing cool nice fun tough hard easy important blessed
    determined motivated inspired kidding joking hungry bored confused mistaken new worth better
    available away"""
)
# These verbs say nothing without an object.
_LIGHT_VERBS = words(
    """be have do go get make take give keep try come let need want feel look work love like put
    start stop help talk use find enjoy hope stay continue check share show tell meet catch hang
    push move handle manage plan believe care happen mean seem sound leave run learn grow hate miss
    decide finish arrive speak call rock trust send write read reply respond kid joke win turn
    begin quit"""
)


def is_small_talk(said: Predicate, talk: Conversation) -> bool:
    clause, verb, who = said.clause, said.verb, said.clause.subject.lower
    is_someone = any(p.is_someone or p.is_unnamed for p in talk.meant_by(clause.subject))
    subject = clause.under(clause.subject) if is_someone else []
    substance = sum(is_specific(word) for word in clause.words if word not in subject)
    has_trait = any(word.lower not in _PASSING for word in clause.of(verb, "acomp"))
    if said.kind == "preference" and said.object:
        has_trait = any(word.lower not in _PASSING for word in clause.of(said.object, "amod"))
        has_trait |= said.object.tag == "VBG" and said.object is clause.words[-1]  # "Running"
    if said.object and said.object.lower in ("it", "them") and (said.is_cancelled or said.is_over):
        return False  # By now the pronoun is known to stand for something.
    if is_conversing(said):
        return True
    if substance < 2 and said.timing.valid_at is None and _is_pep_talk(said):
        return not (has_trait and said.is_being)
    if substance or has_trait or who in ("it", "they"):
        return False
    is_light = verb.lemma in _LIGHT_VERBS and verb.next.dep != "prt"
    has_complement = clause.of(verb, "dobj", "prep", "acomp", "attr", "ccomp", "xcomp")
    is_deed = said.kind == "event" and is_someone
    return (bool(has_complement) and not is_deed) or is_light or verb.lower in _PASSING


def is_conversing(said: Predicate) -> bool:
    """Whether a clause agrees, thanks, asks, admires or reports, and so does not inform."""
    clause, verb, who = said.clause, said.verb, said.clause.subject.lower
    substance = sum(map(is_specific, clause.words))
    if verb.lemma in _REPORTING and (reported := clause.of(verb, "ccomp")):
        # What is reported of the speaker is read by itself.
        is_opinion = who == "i" and verb.lower in ("think", "agree") and not said.is_denied
        is_own = any(word.lower == "i" for word in reported[0].children)
        return not is_opinion or is_own or substance < 2
    if who not in ("i", "we"):
        return verb.lemma in ("look", "sound", "seem") and verb.tag in ("VBZ", "VBP")
    if verb.lemma in _CONVERSING:
        is_about = verb.lemma in ("think", "know") and verb.next.lower in ("of", "about")
        is_deed = verb.lemma in ("chat", "see", "ask", "forget") and substance > 1
        return not (is_about or is_deed or verb.lower in _TELLING)
    if said.timing.valid_at:
        return False
    traits = {word.lower for word in clause.of(verb, "acomp", "advmod")} | {verb.lower}
    is_promise = clause.finite.lower == "will" and verb.lemma in _PROMISING
    if traits & _REACTIONS or is_promise:
        return True
    is_there = verb.next.lower == "at" or (verb.next.lower == "in" and verb.next.next.is_name)
    is_whereabouts = verb.lower in ("am", "are") and is_there
    is_request = verb.lemma == "need" and who == "i" and bool(clause.of(verb, "dobj", "prep"))
    is_trouble = (
        verb.lemma in ("have", "get", "make") and said.object and said.object.lemma in _TROUBLES
    )
    return is_whereabouts or is_request or bool(is_trouble)


def _is_pep_talk(said: Predicate) -> bool:
    """As in "We make a great team", "I'll keep going" and "I won't quit"."""
    clause, verb = said.clause, said.verb
    is_resolve = clause.verb.lemma in ("keep", "stay") or verb.previous.lemma == "keep"
    if clause.subject.lower == "we" and said.kind != "event":
        is_habit = verb.tag == "VBP" and said.kind == "state" and not clause.of(verb, "dobj")
        return (
            is_resolve or is_habit or clause.finite.lower == "will" or verb.lemma in ("be", "make")
        )
    is_vow = clause.finite.lower == "will" and not any(
        is_specific(word) for word in clause.words if word is not verb
    )
    return (
        is_vow
        or (verb.lemma == "stay" and bool(clause.of(verb, "acomp")))
        or (said.kind == "plan" and is_resolve)
    )


def is_specific(word: Word) -> bool:
    if word.tag in ("VBG", "VB") and word.kind == "word" and word.dep not in ("ccomp", "conj"):
        return word.lemma not in _LIGHT_VERBS | _CONVERSING
    is_noun = word.is_noun and word.lemma not in VAGUE_NOUNS
    return is_noun or (word.tag == "CD" and word.kind == "word") or word.is_name
