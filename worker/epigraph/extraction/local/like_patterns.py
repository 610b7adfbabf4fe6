"""What someone likes. Only kinds of things and names: "love jazz", not "love that picture"."""

from collections.abc import Iterator
from itertools import takewhile

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.appositions import is_addressed
from epigraph.extraction.local.bearers import bearers_of, noun_timing
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_asserted
from epigraph.extraction.local.phrases import SUBJECT
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import timing
from epigraph.extraction.local.words import Word

_FEELINGS = {
    **dict.fromkeys(words("love like enjoy adore prefer"), "LIKES"),
    **dict.fromkeys(words("hate dislike"), "DISLIKES"),
}
_NOT_LIKED = words(
    "thing things stuff way idea time life lot lots being having getting seeing hearing part doing"
)
# After a phrase, these show that it is not the whole of what is liked.
_CONTINUING = words("of it them myself me you him her us")
_CONTINUING_TAGS = words("DT PRP$ POS TO RP WRB WDT")


def like_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    is_second = word.dep == "conj" and word.head is not None and word.head.lemma in _FEELINGS
    has_subject = word.with_dep(*SUBJECT) or is_second
    # "Find something you love" is said of anyone.
    is_habit = word.tag in ("VBP", "VBZ", "VB") and word.dep != "relcl" and has_subject
    is_habit = is_habit and (word.previous.lower != "you" or word.sentence.is_answered)
    if word.lemma in _FEELINGS and is_habit and is_asserted(word):
        when, things = timing(word, "state", talk.said), list(_liked_after(word, talk))
        yield from claims(talk.subjects(word), _FEELINGS[word.lemma], things, when)
    elif (word.lower, word.next.lower) == ("allergic", "to") and word.head:
        if word.head.lemma == "be" and is_asserted(word.head):
            when, things = (
                timing(word.head, "state", talk.said),
                list(_liked_after(word.next, talk)),
            )
            yield from claims(talk.subjects(word.head), "ALLERGIC_TO", things, when)
    elif word.lower in ("favorite", "favourite") and word.previous.tag in ("PRP$", "POS"):
        verb = next((each for each in word.after()[:3] if each.lower in ("is", "are")), None)
        if verb and is_asserted(verb) and verb.previous.lower not in _NOT_LIKED:
            yield from claims(talk.owners(word), "LIKES", list(_liked_after(verb, talk)))
    elif word.lemma == "fan" and word.next.lower == "of":
        bearers = bearers_of(word, talk)
        when = noun_timing(word, bearers, talk)
        yield from claims(bearers.parties, "LIKES", list(_liked_after(word.next, talk)), when)


def _liked_after(word: Word, talk: Conversation) -> Iterator[Party | str]:
    """The items of a list of short noun phrases."""
    while (item := list(takewhile(_is_thing, word.after()))) and _is_whole(item):
        is_name = len(item) == 1 and item[0].is_name and not item[0].text[:2].isupper()
        yield talk.party(item[0]) if is_name else word.sentence.written(item[0], item[-1])
        word = item[-1].next
        if word.lower not in (",", "and"):
            return
        if word.next.lower == "and":
            word = word.next


def _is_thing(word: Word) -> bool:
    is_nominal = word.is_noun or word.is_name or word.tag in ("VBG", "JJ")
    return is_nominal and word.dep not in SUBJECT and word.lower not in lexicon.NEVER_NAMES


def _is_whole(item: list[Word]) -> bool:
    first, last, following = item[0], item[-1], item[-1].next
    if len(item) > 3 or last.tag == "JJ" or is_addressed(first):
        return False
    if first.lower in _NOT_LIKED or last.lower in _NOT_LIKED:
        return False
    if first is last and first.tag == "VBG" and following.tag == "IN":
        return following.lower == "because"
    return following.tag not in _CONTINUING_TAGS and following.lower not in _CONTINUING
