"""Cuts an episode into chunks, at message or sentence ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from epigraph.model.episode import Episode, Speaker
from epigraph.model.roles import Role
from epigraph.model.text import digest, estimate_tokens

# Where a long text may be cut, best first.
_BREAKS = (re.compile(r"[.!?][\"'”’)\]]*\s+|[。！？]+|\n\s*"), re.compile(r"\s+"))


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

    @property
    def speaker_label(self) -> str | None:
        return self.speaker.label if self.speaker else None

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
        """Equal for two chunks that an extractor cannot tell apart."""
        return digest([(turn.speaker_label, turn.text, turn.at.isoformat()) for turn in self.turns])

    def halves(self) -> list["Chunk"]:
        """Smaller chunks with the same text, or just this one if it cannot be cut."""
        spans = cut(self.turns, max(estimate_tokens(self.text) * 3 // 5, 20))
        return [replace(self, turns=chunk_at(self.turns, each).turns) for each in spans]


def parts_of(episode: Episode, occurred_at: datetime) -> list[Turn]:
    """An episode's text in reading order: its record, its content, then each message."""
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
    for message in episode.messages:
        at = message.at or at
        parts.append(Turn(message.text, at, message.speaker, len(parts), message.chat_role))
    return parts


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
                chunks.append([])
                room = max_tokens
            chunks[-1].append(Span(index, start, end))
            room -= tokens
    return chunks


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
