"""Keeps a remark whose "it" or "they" is unclear, beside the words that it refers to."""

from collections.abc import Iterator, Sequence

from epigraph.extraction.local.appositions import is_addressed
from epigraph.extraction.local.claims import Claim
from epigraph.extraction.local.clauses import Clause, main_clauses
from epigraph.extraction.local.mood import is_question
from epigraph.extraction.local.predicates import predicate_of
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.small_talk import is_conversing, is_specific
from epigraph.extraction.local.wording import LISTENER, reported
from epigraph.extraction.local.words import Sentence

_LONGEST_QUOTATION = 25


def remark_with_context(
    before: Sequence[Sentence], turn: Sequence[Sentence], talk: Conversation
) -> Iterator[Claim]:
    """For a turn that gave no other fact. `before` is the turn that it replies to."""
    context = next((each for each in reversed(before) if _has_subject_matter(each)), None)
    is_asked = context is not None and is_question(context)
    for sentence in turn if talk.speaker else ():
        for clause in main_clauses(sentence) if context else ():
            said = predicate_of(clause, talk)
            if (
                said
                and talk.speaker
                and context
                and _tells(clause, is_asked)
                and not is_conversing(said)
            ):
                quotation = context.written(context.words[0], context.words[-1]).strip(".!,-–— ")
                opening = "Asked" if is_asked else "In reply to" if context in before else "After"
                remark = reported(clause, talk)
                wording = f'{opening} "{quotation}", {talk.speaker.label} said that {remark}.'
                yield Claim(
                    talk.speaker,
                    "SAID",
                    remark,
                    said.timing._replace(ended=False),
                    wording,
                    "event",
                )
                return
        if _has_subject_matter(sentence) and not is_asked and not is_question(sentence):
            context = sentence


def _has_subject_matter(sentence: Sentence) -> bool:
    has_verb = any(word.tag in ("VBD", "VBP", "VBZ", "MD") for word in sentence.words)
    is_whole = (has_verb or is_question(sentence)) and len(sentence.words) <= _LONGEST_QUOTATION
    return is_whole and any(is_specific(word) and not is_addressed(word) for word in sentence.words)


def _tells(clause: Clause, is_asked: bool) -> bool:
    """Whether it says something of the speaker, or answers a question with some substance."""
    said = {word.lower for word in clause.words}
    has_pointer = not said.isdisjoint(("it", "they", "them", "their", "this", "that", "she", "he"))
    if said & LISTENER or not (has_pointer or is_asked):
        return False
    substance = sum(map(is_specific, clause.words))
    if said & {"i", "me", "my", "myself"}:
        return substance > 0 or (len(clause.words) > 4 and clause.subject.lower != "i")
    is_remark = clause.subject.lower in ("it", "that") and clause.of(clause.verb, "acomp")
    return is_asked and substance > 1 and not is_remark
