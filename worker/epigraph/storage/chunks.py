"""A chunk as a row: its text, and where each turn is in it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Protocol

from epigraph.model.chunks import Chunk, Turn
from epigraph.model.episode import Speaker
from epigraph.model.roles import role_of


class ChunkRow(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def turns(self) -> Sequence[Sequence[Any]]: ...


def chunk_row(position: int, chunk: Chunk) -> dict[str, Any]:
    turns = [
        (turn.part, turn.speaker_label, turn.at.isoformat(), len(turn.text), *turn.role_mark)
        for turn in chunk.turns
    ]
    return {
        "position": position,
        "text": chunk.text,
        "turns": turns,
        "input_hash": chunk.input_hash,
    }


def read_chunk(row: ChunkRow) -> Chunk:
    """Its speakers have their labels only."""
    turns, offset = [], 0
    for part, label, at, length, *role in row.turns:
        offset += len(label) + len(": ") if label else 0
        speaker = Speaker.model_construct(name=label) if label else None
        text = row.text[offset : offset + length]
        turns.append(Turn(text, datetime.fromisoformat(at), speaker, part, role_of(label, *role)))
        offset += length + len("\n")
    return Chunk(tuple(turns))
