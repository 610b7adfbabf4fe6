"""Runs the local extractor, with the real spaCy model. Facts are given as grounding leaves them."""

from datetime import UTC, datetime

from epigraph.extraction.local import LocalExtractor
from epigraph.extraction.rules.grounding import ground
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.episode import Speaker
from epigraph.model.vocabulary import Vocabulary

WEDNESDAY = datetime(2024, 6, 12, 10, tzinfo=UTC)


def chunk_of(*turns):
    """A turn is a text that Dana says, or a speaker and a text."""
    pairs = [("Dana", turn) if isinstance(turn, str) else turn for turn in turns]
    return Chunk(tuple(Turn(text, WEDNESDAY, name and Speaker(name=name)) for name, text in pairs))


def extract(*turns):
    chunk = chunk_of(*turns)
    reply = LocalExtractor().extract(chunk, Vocabulary())
    grounded = ground(reply.extraction, chunk, Vocabulary())
    assert grounded.dropped == {}
    return grounded.extraction


def facts(*turns):
    return lines_of(extract(*turns))


def lines_of(extraction):
    def line(fact):
        start = fact.valid_at and f"from {fact.valid_at}"
        end = f"until {fact.invalid_at}" if fact.invalid_at else fact.ended and "ended"
        target = fact.target or fact.literal
        value = fact.value and fact.value != target and f"= {fact.value}"
        undone = "withdrawn" if fact.withdrawn else fact.denied and "denied"
        parts = (fact.source, fact.relation, target, value, start, end, undone)
        return " ".join(filter(None, parts))

    return "; ".join(sorted(map(line, extraction.facts)))
