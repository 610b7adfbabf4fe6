"""Keeps the main remark of a turn that tells something, where no clause stands alone as a fact.

An answer, or a remark whose "it" or "they" is unclear, is kept beside the words that it refers to.
"""

from collections.abc import Iterator, Sequence

from epigraph.extraction.local.appositions import is_addressed
from epigraph.extraction.local.claims import Claim
from epigraph.extraction.local.clauses import Clause, inner_clauses, main_clauses
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_question, takes_back
from epigraph.extraction.local.predicates import predicate_of
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.small_talk import is_conversing, is_specific
from epigraph.extraction.local.tense import Timing
from epigraph.extraction.local.wording import LISTENER, SINGULAR, reported
from epigraph.extraction.local.words import Sentence, Word

_LONGEST_QUOTATION = 25
_LONGEST_ANSWER = 14
_POINTERS = words("it its they them their this that these those she her he him his")
_ADMIRING = words("wow woah whoa awesome cool great")
# The weight from which a turn tells something. Tuned on chats between friends.
_TELLING = 6.5


def remark_in(
    turn: Sequence[Sentence], before: Sequence[Sentence], is_to_person: bool, talk: Conversation
) -> Iterator[Claim]:
    """`before` is the turn that it replies to, which is a person's or else an assistant's."""
    speaker = talk.speaker
    context = next((each for each in reversed(before) if _has_subject_matter(each)), None)
    is_asked = context is not None and is_question(context)
    if speaker is None or not turn or any(map(takes_back, turn)):
        return
    found = []
    clauses = {each: [*main_clauses(each), *inner_clauses(each)] for each in turn}
    if _weight(clauses, before, is_asked) >= _TELLING or (is_asked and len(turn) == 1):
        for sentence in turn:
            for clause in clauses[sentence]:
                said = predicate_of(clause, talk)
                is_clear = context or not _has(clause.words, _POINTERS)
                if said and is_clear and not is_conversing(said) and _tells(clause, is_to_person):
                    found.append((said, context))
            if _has_subject_matter(sentence) and not is_asked and not is_question(sentence):
                context = sentence
    if found:
        said, context = max(found, key=lambda each: _interest(each[0].clause))
        remark = reported(said.clause, talk)
        wording = f"{speaker.label} said that {remark}."
        if context and (is_asked or _has(said.clause.words, _POINTERS)):
            opening = "Asked" if is_asked else "In reply to" if context in before else "After"
            wording = f"{opening} {_quoted(context)}, {wording}"
        yield Claim(speaker, "SAID", remark, Timing(said.timing.valid_at), wording, "event")
    elif context and is_asked:
        for answer in [each for each in turn[:2] if _is_bare_answer(each, context)][:1]:
            wording = f"Asked {_quoted(context)}, {speaker.label} answered {_quoted(answer)}."
            yield Claim(speaker, "SAID", _quoted(answer).strip('"'), Timing(), wording, "event")


def _weight(
    turn: dict[Sentence, list[Clause]], before: Sequence[Sentence], is_asked: bool
) -> float:
    """People tell by naming new things and speaking of themselves. They react with a "wow"."""
    told = [word for each in turn if turn[each] and not is_question(each) for word in each.words]
    heard = {word.lemma for each in before for word in each.words}
    news = _substance([word for word in told if word.lemma not in heard])
    is_own = any(
        clause.subject.lower in ("i", "we") and _substance(clause.words)
        for clauses in turn.values()
        for clause in clauses
    )
    signs = [is_asked, is_own, _has(told, SINGULAR - {"i"})]
    signs_against = [any(map(is_question, turn)), _has(next(iter(turn)).words[:4], _ADMIRING)]
    return news + min(len(told), 50) / 6 + 3 * (sum(signs) - sum(signs_against))


def _tells(clause: Clause, is_to_person: bool) -> bool:
    """What is said to an assistant is mostly about its task, unless it mentions the speaker."""
    substance, subject = _substance(clause.words), clause.subject
    if _has(clause.words, LISTENER | {"here"}) or subject.lemma == "name":
        return False
    if _has(clause.words, SINGULAR):
        return substance > 0 or len(clause.words) > 4
    is_praise = subject.lower == "that" and clause.of(clause.verb, "acomp", "attr")
    is_caption = subject.next.lower == "of" and subject.previous.text == "a"
    return is_to_person and substance > 0 and not (is_praise or is_caption)


def _interest(clause: Clause) -> int:
    return _substance(clause.words) + 2 * _has(clause.words, SINGULAR)


def _is_bare_answer(answer: Sentence, question: Sentence) -> bool:
    """As in "Any dietary needs?" and "Gluten free, no nuts". An offer asks nothing about them."""
    if _has(question.words, SINGULAR | {"would", "want"}) or is_question(answer):
        return False
    is_phrase = not any(word.tag in ("PRP", "VB", "VBZ", "VBP", "MD") for word in answer.words)
    is_short = len(answer.words) <= _LONGEST_ANSWER and not _has(answer.words, LISTENER)
    return is_phrase and is_short and _substance(answer.words) > 0


def _has_subject_matter(sentence: Sentence) -> bool:
    has_verb = any(word.tag in ("VBD", "VBP", "VBZ", "MD") for word in sentence.words)
    is_whole = (has_verb or is_question(sentence)) and len(sentence.words) <= _LONGEST_QUOTATION
    return is_whole and any(is_specific(word) and not is_addressed(word) for word in sentence.words)


def _substance(phrase: Sequence[Word]) -> int:
    return sum(is_specific(word) and not word.is_name for word in phrase)


def _has(phrase: Sequence[Word], wanted: frozenset[str]) -> bool:
    # The "that" of "a book that I read" points at nothing.
    return any(word.lower in wanted and word.tag not in ("WDT", "IN") for word in phrase)


def _quoted(sentence: Sentence) -> str:
    return '"' + sentence.written(sentence.words[0], sentence.words[-1]).strip(".!,;-–— ") + '"'
