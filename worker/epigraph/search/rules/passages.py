"""Passages, which search ranks and quotes: a message each, or a stretch of a long text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from epigraph.model.chunks import Turn, cut
from epigraph.model.roles import Role, role_of
from epigraph.search.rules.terms import Term
from epigraph.search.rules.words import stems_in

MAX_QUOTE_LENGTH = 600
# Only these are quoted as memory. A system prompt or a tool's output may hold an old one, pasted.
SPEAKING_ROLES = ("user", "assistant")

# A chat line that was handed in as plain content.
_SPOKEN = re.compile(r"(?:\[[^\]\n]{0,40}\] )?(\w[\w'.-]*(?: \w[\w'.-]*){0,2}): ")
_SPOKEN_LINE = re.compile(f"^{_SPOKEN.pattern}", re.MULTILINE)


@dataclass(slots=True, eq=False)
class FoundChunk:
    """A chunk that was read for a query. An episode with no text has one, of what it supplied."""

    id: int | None
    position: int
    version_id: int
    episode_id: int
    key: str
    title: str | None
    thread: str | None
    occurred_at: datetime
    similarity: float = 0.0
    # How often its episode's title, tags and path hold each term.
    label_terms: dict[Term, int] = field(default_factory=dict)
    passages: list["Passage"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Passage:
    chunk: FoundChunk
    text: str
    at: datetime
    speaker: str | None = None
    role: Role = "user"
    # Which of its episode's parts it is from, and its place in the chunk.
    part: int = 0
    index: int = 0
    # In plain content, the "Ana: " before the text.
    prefix: str = ""
    is_cut_before: bool = False
    is_cut_after: bool = False
    # Its neighbours in the conversation, if they were read.
    previous: "Passage | None" = field(default=None, repr=False)
    next: "Passage | None" = field(default=None, repr=False)

    # How often it holds each of the query's terms.
    terms: dict[Term, int] = field(default_factory=dict)
    # Of its own vector. Only chunks have stored ones, so most messages among others have none.
    similarity: float | None = None
    # From 0 to 1, of the best fact that it states: its score, and its nearness to the query.
    fact_score: float = 0.0
    fact_meaning: float = 0.0
    score: float = 0.0

    @property
    def who(self) -> str | None:
        written = _SPOKEN.match(self.prefix) if self.prefix else None
        return written[1] if written else self.speaker

    @property
    def quote(self) -> str:
        return f"{'…' * self.is_cut_before}{self.prefix}{self.text}{'…' * self.is_cut_after}"

    @property
    def asks(self) -> bool:
        ending = self.text[-300:]
        return "?" in ending or "？" in ending

    @property
    def is_said(self) -> bool:
        return self.chunk.id is not None and self.role in SPEAKING_ROLES

    @property
    def order(self) -> tuple[datetime, datetime, int, int, int]:
        chunk = self.chunk
        return self.at, chunk.occurred_at, chunk.episode_id, chunk.position, self.index


class Statement(NamedTuple):
    """Where an episode states a fact. `part` is None if its producer supplied the fact."""

    part: int | None
    quote: str | None
    wording: str
    # The name or the literal that the fact points to, with its value.
    target: str


def add_passages(chunk: FoundChunk, turns: Sequence[Turn]) -> None:
    for turn in turns:
        for prefix, text, role in _messages(turn, is_threaded=bool(chunk.thread)):
            stretches = [text] if len(text) <= MAX_QUOTE_LENGTH else _stretches(text, turn.at)
            for n, stretch in enumerate(stretches):
                index, label = len(chunk.passages), turn.speaker_label
                passage = Passage(chunk, stretch, turn.at, label, role, turn.part, index, prefix)
                passage.is_cut_before, passage.is_cut_after = n > 0, n < len(stretches) - 1
                chunk.passages.append(passage)
    if len(chunk.passages) == 1:
        chunk.passages[0].similarity = chunk.similarity
    for first, second in pairwise(each for each in chunk.passages if each.is_said):
        first.next, second.previous = second, first


def join(chunk: FoundChunk, following: FoundChunk) -> None:
    """Makes neighbours of one chunk's last message and the next chunk's first."""
    last = next((each for each in reversed(chunk.passages) if each.is_said), None)
    first = next((each for each in following.passages if each.is_said), None)
    if last and first:
        last.next, first.previous = first, last


def _messages(turn: Turn, is_threaded: bool) -> Iterator[tuple[str, str, Role]]:
    """The turn whole, or if it is a transcript, each line's prefix, text and role."""
    text = turn.text.strip()
    starts = [] if turn.speaker else list(_SPOKEN_LINE.finditer(text))
    is_dialogue = len({start[1] for start in starts}) < len(starts)
    if not (is_dialogue or (is_threaded and starts and starts[0].start() == 0)):
        yield "", text, turn.role
        return
    if opening := text[: starts[0].start()].strip():
        yield "", opening, turn.role
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None], strict=True):
        role = role_of(start[1]) if turn.role == "user" else turn.role
        yield start[0], text[start.end() : end].strip(), role


def _stretches(text: str, at: datetime) -> list[str]:
    spans = cut([Turn(text, at)], MAX_QUOTE_LENGTH // 4)
    return [piece for each in spans for _, start, end in each if (piece := text[start:end].strip())]


def passage_stating(statement: Statement, passages: Sequence[Passage]) -> Passage | None:
    """Of one episode's passages, the one that states the fact, if any does."""
    part, quote, wording, target = statement
    own = [each for each in passages if each.is_said and part in (None, each.part)]
    if quote:
        own = [each for each in own if quote in each.text or each.text in quote] or own
    if part is None:
        # Nothing ties a supplied fact to the text, so its target must be there, and every number.
        needed = stems_in(target)
        numbers = {stem for stem in needed if stem.isdigit()}
        own = [
            each
            for each in own
            if not each.text.endswith(("?", "？"))
            and numbers <= (held := needed & stems_in(each.text))
            and len(held) * 2 >= max(len(needed), 1)
        ]
    if len(own) <= 1:
        return next(iter(own), None)
    stems = stems_in(f"{wording} {target}")
    return max(own, key=lambda each: len(stems & stems_in(each.text)))
