"""Chooses the facts and quotes of a context, and lays them out within a token budget."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from epigraph.model.dates import format_day
from epigraph.model.text import estimate_tokens
from epigraph.search.rules.abridgement import clip
from epigraph.search.rules.passages import Passage
from epigraph.search.rules.small_talk import is_small_talk, telling_words
from epigraph.search.rules.words import TermFinder, name_words, sentences

# What scores less than this share of the best is left out, however much room there is.
_LEAST_SHARE = 0.2
# Shares of the budget that standing instructions and facts may take before quotes have theirs.
_INSTRUCTIONS_SHARE = 0.15
_FACTS_SHARE = 0.3
# A quote says more than its facts, so only the best come first: one for so many tokens.
_TOKENS_A_FACT = 200
_MAX_TIES = 2
# A reply with no more telling words than this makes no sense without its question.
_SHORT_REPLY = 5
# The budget counts as full once so many quotes have not fitted.
_MAX_MISFITS = 12

_FACTS, _QUOTES = "Facts:", "Quotes:"
_QUESTION = re.compile(r"[?？][!?\"'”’)]*$")
_YES = re.compile(r"(?:yes|yeah|yep|yup|sure|absolutely|definitely)\b", re.IGNORECASE)
_SECOND_PERSON = re.compile(r"\byour?\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our|us)\b", re.IGNORECASE)

# The numbers of the sentences that are quoted, by passage.
_Choice = dict[Passage, frozenset[int]]


class FactLine(NamedTuple):
    text: str
    episodes: Sequence[str]
    score: float
    kind: str
    # Whether it was read from a text, which could be quoted in its place.
    has_text: bool = False
    # The passage that states it, if that was read.
    source: Passage | None = None

    @property
    def order(self) -> tuple[bool, bool, float]:
        return self.kind != "instruction", self.kind == "tie", -self.score


class Packed(NamedTuple):
    text: str
    episodes: list[str]


@dataclass(frozen=True, slots=True)
class _Sentences:
    texts: list[str]
    # All but the small talk.
    telling: frozenset[int]
    # Those that hold a word of the query, other than a speaker's name.
    matching: frozenset[int]
    questions: frozenset[int]
    # What is quoted when room is short: neither questions nor remarks on the listener.
    core: frozenset[int]


def pack(
    instructions: Sequence[FactLine],
    facts: Sequence[FactLine],
    passages: Sequence[Passage],
    notes: Mapping[Passage, Sequence[str]],
    finder: TermFinder,
    max_tokens: int,
) -> Packed:
    """`facts` and `passages` come best first. `notes` follow the quotes that are overturned."""
    passages = [each for each in passages if each.is_said]
    passages = [each for each in passages if each.score >= passages[0].score * _LEAST_SHARE]
    ties = [each for each in facts if each.kind == "tie"][:_MAX_TIES]
    facts = [each for each in facts if each.kind != "tie"]
    facts = [each for each in facts if each.score >= facts[0].score * _LEAST_SHARE]
    page = _Page(passages, notes, finder, max_tokens)
    whole = page.room
    page.add_facts(instructions, whole * _INSTRUCTIONS_SHARE)
    page.add_facts(facts[:1], whole / 2 if passages else whole)
    leading = max_tokens // _TOKENS_A_FACT
    first = [each for n, each in enumerate(facts) if n < leading or not each.has_text]
    page.add_facts(first, whole * _FACTS_SHARE)
    page.add_quotes(passages)
    page.add_facts([each for each in facts if each.source not in page.chosen], whole)
    page.add_facts([*facts, *ties, *instructions], whole)
    page.complete_quotes()
    if not page.chosen and not page.facts:
        page.add_clipped(passages[:1], [*facts, *ties][:1])
    return page.packed()


def _size(line: str) -> int:
    """In quarters of a token, with its line break. No text is larger than its lines together."""
    return len(line) + 1 if line.isascii() else estimate_tokens(line * 4) + 1


class _Page:
    def __init__(
        self,
        passages: Sequence[Passage],
        notes: Mapping[Passage, Sequence[str]],
        finder: TermFinder,
        max_tokens: int,
    ) -> None:
        self.room = max_tokens * 4 - _size(_QUOTES) + 1
        self.facts: dict[str, FactLine] = {}
        self.chosen: _Choice = {}
        self._notes, self._finder = notes, finder
        speakers = " ".join({who for each in passages if (who := each.who)})
        self._names = frozenset(name_words(speakers))
        self._name_terms = finder.count(speakers).keys()
        self._read: dict[Passage, _Sentences] = {}
        self._quoted: set[tuple[object, ...]] = set()

    def add_facts(self, facts: Iterable[FactLine], most: float) -> None:
        for fact in facts:
            line = " ".join(f"- {fact.text}".split())
            size = _size(line)
            heading = 0 if self.facts else _size(_FACTS) + 1
            if line not in self.facts and size <= most and size + heading <= self.room:
                self.facts[line] = fact
                self.room -= size + heading
                most -= size

    def add_quotes(self, passages: Iterable[Passage]) -> None:
        misfits = 0
        for passage in passages:
            said = self._sentences(passage)
            same = (passage.at.date(), passage.who, passage.text)
            if not said.core or (same in self._quoted and passage not in self.chosen):
                continue
            # The best passage is worth more cut short than a worse one whole.
            tries = (
                [said.core]
                if self.chosen
                else [said.core, said.matching, said.core - said.questions]
            )
            if any(self._add(self._exchange(passage, each)) for each in tries if each):
                self._quoted.add(same)
            elif (misfits := misfits + 1) == _MAX_MISFITS:
                return

    def complete_quotes(self) -> None:
        """Gives back, while there is room, the sentences that were left out to save it."""
        for passage in list(self.chosen):
            said = self._sentences(passage)
            self._add({passage: said.telling - said.questions})
        for passage in list(self.chosen):
            if passage.next in self.chosen or self._reply_to(passage) is None:
                self._add({passage: self._sentences(passage).telling})
            if (before := passage.previous) and (asked := self._question_before(passage)):
                self._add({before: asked})

    def add_clipped(self, passages: Sequence[Passage], facts: Sequence[FactLine]) -> None:
        """For a budget that holds nothing whole."""
        for passage in passages:
            said = self._sentences(passage)
            # A question alone would mislead.
            told = said.core - said.questions
            if not told:
                break
            number = min(told & said.matching or told)
            said.texts[number], whole = "", said.texts[number]
            self.chosen[passage] = frozenset([number])
            room = self.room - _size(self._line(passage)) - 1
            said.texts[number] = clip(whole, max(room // 4, 0))
            if said.texts[number]:
                return
            del self.chosen[passage]
        for fact in facts:
            if text := clip(fact.text, max((self.room - _size(_FACTS)) // 4 - 1, 0)):
                self.add_facts([fact._replace(text=text)], self.room)

    def packed(self) -> Packed:
        quoted = sorted(self.chosen, key=self._place)
        facts = sorted(self.facts, key=lambda line: self.facts[line].order)
        sections = ((_FACTS, facts), (_QUOTES, [self._line(each) for each in quoted]))
        text = "\n\n".join("\n".join([heading, *lines]) for heading, lines in sections if lines)
        sources = [key for line in facts for key in self.facts[line].episodes]
        return Packed(text, list(dict.fromkeys([*sources, *(p.chunk.key for p in self.chosen)])))

    def _place(self, passage: Passage) -> tuple[object, ...]:
        """In time order, but with no other thread's line in the middle of an exchange."""
        steps = 0
        while passage.previous and passage.previous in self.chosen:
            passage, steps = passage.previous, steps + 1
        return *passage.order, steps

    def _exchange(self, passage: Passage, numbers: frozenset[int]) -> _Choice:
        """These sentences, with the question that they answer and the answer to their question."""
        choice = {passage: numbers}
        said = self._sentences(passage)
        if (before := passage.previous) and (asked := self._question_before(passage)):
            is_short = len(telling_words(passage.text)) <= _SHORT_REPLY
            if is_short or (asked & self._sentences(before).matching and not said.matching):
                choice[before] = asked
                choice[passage] |= self._answer(passage)
        if numbers & said.questions and (reply := self._reply_to(passage)):
            choice[reply] = self._answer(reply)
        return choice

    def _reply_to(self, passage: Passage) -> Passage | None:
        reply = passage.next
        return (
            reply if reply and reply.text and (not reply.who or reply.who != passage.who) else None
        )

    def _question_before(self, passage: Passage) -> frozenset[int]:
        before = passage.previous
        if before is None or not before.asks or self._reply_to(before) is not passage:
            return frozenset()
        said = self._sentences(before)
        asked = said.questions & said.telling
        return asked & said.matching or frozenset(sorted(asked)[-1:])

    def _answer(self, reply: Passage) -> frozenset[int]:
        """A reply's first sentence may look like small talk and be the answer: "Yes!"."""
        said = self._sentences(reply)
        is_short = len(telling_words(reply.text)) <= _SHORT_REPLY
        core = said.core - said.questions
        return core | {0} if is_short or not core or _YES.match(reply.text) else core

    def _add(self, choice: _Choice) -> bool:
        """All of it, if it fits."""
        # A line needs no date once the line before it is there.
        affected = {*choice, *(each.next for each in choice if each.next)}
        was = {each: self.chosen.get(each) for each in choice}
        before = sum(_size(self._line(each)) for each in affected if each in self.chosen)
        for passage, numbers in choice.items():
            self.chosen[passage] = numbers | (was[passage] or frozenset())
        growth = sum(_size(self._line(each)) for each in affected if each in self.chosen) - before
        if growth <= self.room:
            self.room -= growth
            return True
        for passage, earlier in was.items():
            if earlier is None:
                del self.chosen[passage]
            else:
                self.chosen[passage] = earlier
        return False

    def _line(self, passage: Passage) -> str:
        """A line with a date opens an exchange. One without follows the line above directly."""
        before, day = passage.previous, format_day(passage.at)
        follows = before is not None and before in self.chosen and format_day(before.at) == day
        title = passage.chunk.title
        has_title = title and not (follows and before and before.chunk.title == title)
        texts, numbers = self._sentences(passage).texts, sorted(self.chosen[passage])
        parts = [
            "" if follows and passage.who else f"[{day}]",
            f"({title})" if has_title else "",
            f"{passage.speaker}:" if passage.speaker else passage.prefix,
            *(
                texts[n] if n == numbers[0] or n - 1 in numbers else f"... {texts[n]}"
                for n in numbers
            ),
            *self._notes.get(passage, ()),
        ]
        return " ".join(" ".join(parts).split())

    def _sentences(self, passage: Passage) -> _Sentences:
        if passage not in self._read:
            texts = sentences(passage.text)
            numbered = list(enumerate(texts))
            telling = frozenset(n for n, text in numbered if not is_small_talk(text, self._names))
            matching = frozenset(
                n for n in telling if self._finder.count(texts[n]).keys() - self._name_terms
            )
            questions = frozenset(n for n, text in numbered if _QUESTION.search(text))
            remarks = {
                n
                for n, text in numbered
                if passage.who and passage.role == "user"
                if _SECOND_PERSON.search(text) and not _FIRST_PERSON.search(text)
            }
            # A question brings its answer along, so it is quoted only if nothing else matches.
            core = telling - questions - remarks | (matching - questions or matching)
            self._read[passage] = _Sentences(texts, telling, matching, questions, core or telling)
        return self._read[passage]
