"""Facts that an answer states only together with its question."""

from collections.abc import Callable, Iterator

from epigraph.extraction.local import contact_patterns
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_question
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.sentences import AUXILIARIES
from epigraph.extraction.local.tense import Timing, timing
from epigraph.extraction.local.times import read_date
from epigraph.extraction.local.verb_patterns import is_bare_leaving
from epigraph.extraction.local.words import Sentence

_YES = words("yes yeah yep yup")
_NO = words("no nope nah")
# After "yeah", these turn it into a joke or a wish.
_UNSAYING = words("no not right wish sure if but maybe")
_NOT_NOW = words("did would will want like wish if before")

Reader = Callable[[Sentence, Conversation], Iterator[Claim]]


def answer_claims(
    asked: Sentence, answer: Sentence, talk: Conversation, read: Reader
) -> Iterator[Claim]:
    """`asked` ended the turn before, which was someone else's. `read` finds a sentence's facts."""
    about_listener = any(word.lower in ("you", "your") for word in asked.words)
    if not talk.speaker or is_question(answer) or not about_listener:
        return
    if asked.at(0).lower in AUXILIARIES and asked.at(1).lower == "you":
        yield from _yes_or_no(asked, answer, talk, read)
    else:
        yield from _bare_value(asked, answer, talk)


def _yes_or_no(
    asked: Sentence, answer: Sentence, talk: Conversation, read: Reader
) -> Iterator[Claim]:
    """As in "Do you still work at Acme?" followed by "Yes", or by "No, I left in May"."""
    question, said = {word.lower for word in asked.words}, [word.lower for word in answer.words]
    if question & {"or", "not", "think", "know"}:
        return
    # The asker's "I" and "my" are not the answerer's.
    speaker, talk.speaker, talk.listener = talk.speaker, None, talk.speaker
    asked.is_answered = True
    found = [claim for claim in read(asked, talk) if claim.source is speaker]
    talk.speaker, talk.listener = speaker, None
    if said[0] in _YES and _UNSAYING.isdisjoint(said):
        # In "Did you move to Oslo?" and "Yes, in May", the date comes with the answer.
        day = next((word for word in answer.words if word.kind == "date"), None)
        is_bare = day and not any(word.is_verb for word in answer.words)
        for claim in found:
            if day and is_bare and not any(claim.timing):
                is_future = asked.at(0).lower in ("are", "will")
                yield claim._replace(timing=Timing(read_date(day.text, talk.said, is_future)))
            else:
                yield claim
    elif "still" in question and (said[0] in _NO or said[:2] == ["not", "anymore"]):
        leaving = next(filter(is_bare_leaving, answer.words), None)
        when = (leaving and timing(leaving, "end", talk.said)) or Timing(ended=True)
        yield from (claim._replace(timing=when) for claim in found)


def _bare_value(asked: Sentence, answer: Sentence, talk: Conversation) -> Iterator[Claim]:
    """As in "Where do you live?" followed by "In Oslo"."""
    question = {word.lemma or word.lower for word in asked.words}
    speakers = [talk.speaker] if talk.speaker else []
    value = next((word for word in answer.words[:3] if word.kind != "word"), None)
    if value is None or any(
        (word.is_verb and word.lemma != "be") or word.lower == "not" for word in answer.words
    ):
        return
    if value.is_name and "where" in question and not any(word.is_verb for word in answer.words):
        for verbs, relation in (({"work"}, "WORKS_AT"), ({"live", "base"}, "LIVES_IN")):
            if question & verbs and not any(word.lower in _NOT_NOW for word in asked.words):
                when = timing(value, "state", talk.said)
                yield from claims(speakers, relation, [talk.party(value)], when)
    elif question & contact_patterns.NOUNS.get(value.kind, frozenset()):
        yield from claims(speakers, contact_patterns.RELATIONS[value.kind], [value.text])
