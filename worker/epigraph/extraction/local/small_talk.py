"""Tells a clause that is worth remembering from a pleasantry."""

from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.predicates import Predicate
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.words import Word

# With "I" or "we", these verbs manage the conversation.
_CONVERSING = words(
    """agree appreciate thank bet guess wonder suppose imagine mean see understand know wish think
    hear apologize apologise promise remember forget doubt admit swear say ask chat wait attach
    cc forward"""
)
_REPORTING = words("say tell think hope")
# These nouns name nothing in particular.
_VAGUE_NOUNS = words(
    """thing stuff something anything everything nothing someone anyone everyone everybody lot
    ton load bit way kind sort time moment day while week year today idea question point problem
    chance pic picture photo shot look peek update news word support help advice encouragement tip
    suggestion feedback offer difference impact change fun blast life world journey other people
    one best progress effort mind heart back eye try go step part side place feeling sense reason
    end rest challenge dream goal joy happiness smile positivity motivation strength hope love
    kindness spirit vibe energy experience opportunity thought conversation chat talk future ride
    touch luck doubt clue minute second sec wait matter deal hand work friend plan detail info
    information message email reply answer call note link example"""
)
# Nor do these say anything that lasts of whoever is so.
_PASSING = words(
    """good great fine ok okay well glad happy sorry sure excited proud thankful grateful ready busy
    awful curious here there back right wrong lucky able stoked thrilled pumped psyched tired late
    down up in out sad interested confident positive free afraid aware home done amazed impressed
    awesome amazing cool nice fun tough hard easy important blessed determined motivated inspired
    kidding joking hungry bored confused mistaken new worth better available away"""
)
# These verbs say nothing without an object.
_LIGHT_VERBS = words(
    """be have do go get make take give keep try come let need want feel look work love like put
    start stop help talk use find enjoy hope stay continue check share show tell meet catch hang
    push move handle manage plan believe care happen mean seem sound leave run learn grow hate
    miss decide finish arrive speak call send write read reply respond kid joke win turn begin"""
)


def is_small_talk(said: Predicate, talk: Conversation) -> bool:
    clause, verb = said.clause, said.verb
    if verb.lemma in _REPORTING and clause.of(verb, "ccomp"):
        return True  # What is reported is read by itself.
    if clause.subject.lower in ("i", "we"):
        is_opinion = verb.lemma in ("think", "know") and verb.next.lower in ("of", "about", "how")
        is_sight = verb.lower in ("saw", "seeing", "seen")
        is_whereabouts = verb.lower in ("am", "are") and verb.next.lower == "at"
        is_request = verb.lemma == "need" and said.object is not None
        if (
            is_whereabouts
            or is_request
            or (verb.lemma in _CONVERSING and not (is_opinion or is_sight))
        ):
            return True
    subject = clause.under(clause.subject) if talk.meant_by(clause.subject) else []
    if any(_is_specific(word) for word in clause.words if word not in subject):
        return False
    if any(word.lower not in _PASSING for word in clause.of(verb, "acomp")):
        return False
    is_light = verb.lemma in _LIGHT_VERBS and verb.next.dep != "prt"
    has_complement = clause.of(verb, "dobj", "prep", "acomp", "attr", "ccomp", "xcomp")
    return bool(has_complement) or is_light or verb.lower in _PASSING


def _is_specific(word: Word) -> bool:
    is_activity = word.tag == "VBG" and word.dep in ("xcomp", "dobj", "nsubj", "csubj", "pcomp")
    if is_activity:
        return word.lemma not in _LIGHT_VERBS | _CONVERSING
    is_noun = word.is_noun and word.lemma not in _VAGUE_NOUNS
    return is_noun or (word.tag == "CD" and word.kind == "word") or word.is_name
