"""Cuts an episode into chunks, at message or sentence ends."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.model.episode import Episode, Message, Speaker
from epigraph.model.roles import SPOKEN_ROLES, Role, role_of
from epigraph.model.text import digest, estimate_tokens

# Where a long text may be cut, best first.
_BREAKS = (re.compile(r"[.!?][\"'”’)\]]*\s+|[。！？]+|\n\s*"), re.compile(r"\s+"))
_QUESTION = re.compile(r"[^.!?。！？\n]*[?？؟]")
_QUESTION_CHARACTERS = 300
_TOOL = Speaker(name="tool")


class Span(NamedTuple):
    """Characters `start` to `end` of one of an episode's parts."""

    part: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Turn:
    """A stretch of text by one speaker, or by none, and when it was said."""

    text: str
    at: datetime
    speaker: Speaker | None = None
    part: int = 0
    role: Role = "user"
    # A whole message's recipients. A chunk's turns have none.
    to: tuple[Speaker, ...] = ()

    @property
    def speaker_label(self) -> str | None:
        return self.speaker.label if self.speaker else None

    @property
    def role_mark(self) -> tuple[Role, ...]:
        """Its role, if the speaker's label does not tell it."""
        return () if self.role == role_of(self.speaker_label) else (self.role,)

    @property
    def line(self) -> str:
        return f"{self.speaker_label}: {self.text}" if self.speaker_label else self.text


@dataclass(frozen=True, slots=True)
class Chunk:
    turns: tuple[Turn, ...]
    # The turns just before it in its thread, oldest first. They only help to understand `turns`.
    earlier: tuple[Turn, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(turn.line for turn in self.turns)

    @property
    def input_hash(self) -> str:
        """Equal for two chunks whose own turns an extractor cannot tell apart."""
        turns = self.turns
        return digest([(t.speaker_label, t.text, t.at.isoformat(), *t.role_mark) for t in turns])

    @property
    def is_spoken(self) -> bool:
        return any(turn.role in SPOKEN_ROLES for turn in self.turns)

    def halves(self) -> list["Chunk"]:
        """Smaller chunks with the same text, or just this one if it cannot be cut."""
        spans = cut(self.turns, max(estimate_tokens(self.text) * 3 // 5, 20))
        pieces = [chunk_at(self.turns, each) for each in spans]
        return [replace(first, earlier=self.earlier) for first in pieces[:1]] + pieces[1:]


def parts_of(episode: Episode, occurred_at: datetime) -> list[Turn]:
    """An episode's text in reading order: its record, its content, then each message.

    A tool's result that shares a message with other text comes last, so that each message keeps
    its number.
    """
    return _parts(episode, episode.messages, occurred_at)


def read_stored(payload: Mapping[str, Any], occurred_at: datetime) -> tuple[Episode, list[Turn]]:
    """An episode without its messages, and all of its parts.

    As models, very many messages would take ten times the memory, so one is made at a time.
    """
    episode = Episode.model_validate({**payload, "messages": []})
    messages = payload.get("messages") or ()
    times = (Message.model_validate(each).at for each in messages if "at" in each)
    episode.occurred_at = episode.occurred_at or next(filter(None, times), None)
    return episode, _parts(episode, map(Message.model_validate, messages), occurred_at)


def _parts(episode: Episode, messages: Iterable[Message], occurred_at: datetime) -> list[Turn]:
    record = [
        f"{label}: {text}"
        for label, text in (
            ("Topic", episode.topic),
            ("Context", episode.context),
            *(("Decision", decision) for decision in episode.decisions),
            ("Rationale", episode.rationale),
        )
        if text
    ]
    texts = [text for text in ("\n".join(record), episode.content) if text]
    at = episode.stated_time or occurred_at
    parts = [Turn(text, at, None, index) for index, text in enumerate(texts)]
    results = []
    known: dict[object, Speaker] = {}

    def shared(who: Speaker) -> Speaker:
        return known.setdefault((who.name, who.email, who.phone, who.handle, who.kind), who)

    for message in messages:
        at = message.at or at
        speaker, to = message.speaker and shared(message.speaker), tuple(map(shared, message.to))
        turn = Turn(message.text, at, speaker, len(parts), message.chat_role, to)
        if text := message.tool_text:
            result = Turn(text, at, _TOOL, len(parts), "tool")
            if message.text.strip():
                results.append(result)
            else:
                turn = result
        parts.append(turn)
    return parts + [replace(each, part=index) for index, each in enumerate(results, len(parts))]


def cut(parts: Sequence[Turn], max_tokens: int) -> list[list[Span]]:
    """The spans of each chunk. Parts that hold no text are left out."""
    chunks: list[list[Span]] = []
    room = 0
    for index, part in enumerate(parts):
        if not part.text or part.text.isspace():
            continue
        overhead = estimate_tokens(part.speaker_label or "") + 1
        for start, end in _pieces(part.text, max(max_tokens - overhead, max_tokens // 2)):
            tokens = estimate_tokens(part.text[start:end]) + overhead
            if tokens > room:
                room = max_tokens
                is_reply = chunks and part.speaker and start == 0
                question = _take_question(parts, chunks[-1], room - tokens) if is_reply else None
                chunks.append([question] if question else [])
                room -= _size(parts, question) if question else 0
            chunks[-1].append(Span(index, start, end))
            room -= tokens
    return chunks


def _size(parts: Sequence[Turn], span: Span) -> int:
    part = parts[span.part]
    overhead = estimate_tokens(part.speaker_label or "") + 1
    return estimate_tokens(part.text[span.start : span.end]) + overhead


def _take_question(parts: Sequence[Turn], chunk: list[Span], room: int) -> Span | None:
    """Takes a question off the end of a chunk, so that it is read together with its answer."""
    last = chunk[-1]
    near_end = max(last.start, last.end - _QUESTION_CHARACTERS)
    asked = list(_QUESTION.finditer(parts[last.part].text, near_end, last.end))
    if not asked:
        return None
    if len(chunk) > 1 and _size(parts, last) <= room:
        return chunk.pop()
    question = last._replace(start=asked[-1].start())
    if (
        _size(parts, question) > room
        or not parts[last.part].text[last.start : question.start].strip()
    ):
        return None
    chunk[-1] = last._replace(end=question.start)
    return question


def opening_of(chunks: Sequence[Chunk]) -> int:
    """The position of the chunk that follows on the thread's earlier turns."""
    return next((position for position, chunk in enumerate(chunks) if chunk.is_spoken), 0)


def chunk_at(parts: Sequence[Turn], spans: Sequence[Sequence[int]]) -> Chunk:
    turns = []
    for index, start, end in spans:
        part = parts[index]
        turns.append(Turn(part.text[start:end], part.at, part.speaker, part.part, part.role))
    return Chunk(tuple(turns))


def _pieces(text: str, max_tokens: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        window = text[start : start + max_tokens * 4]
        while (tokens := estimate_tokens(window)) > max_tokens:
            window = window[: len(window) * max_tokens // tokens]
        end = start + len(window)
        if end < len(text):
            end = start + _last_break(window)
        yield start, end
        start = end


def _last_break(window: str) -> int:
    for pattern in _BREAKS:
        ends = [match.end() for match in pattern.finditer(window, len(window) // 4)]
        if ends:
            return ends[-1]
    return len(window)
