"""Takes an episode through the pure rules, as the stages do."""

from datetime import UTC, datetime
from typing import NamedTuple

from hypothesis import strategies as st

from epigraph.extraction.rules.grounding import ground
from epigraph.extraction.rules.mentions import read_episode
from epigraph.identity.rules.promotion import Claim, promote
from epigraph.model.chunks import Chunk, parts_of, read_stored
from epigraph.model.extraction import Extraction
from epigraph.model.payload import check_episode
from epigraph.model.vocabulary import Vocabulary

NOW = datetime(2024, 3, 4, 10, tzinfo=UTC)
ODD_TEXT = st.text(max_size=4) | st.sampled_from(
    [
        *("Dana", "dana", "Dana Whitfield", "Dr.", "Jr., PhD", "I", "user", "林晓岚", "?", ","),
        *("", " ", "\x1c", "\u200b", "\0", "\ud83d", "a\nb", "d@example.com", "+1 415 555 0134"),
        *("@", "n/a", "WORKS_AT", "EMPLOYS", "HAS_EMAIL", "BORN_ON", "1990-05-15", "2021-02-30"),
    ]
)


class Counted(NamedTuple):
    extraction: Extraction
    dropped: dict


def chat(*lines):
    """Each line is a speaker and a text."""
    return {"messages": [{"speaker": speaker, "text": text} for speaker, text in lines]}


def fact(source, relation, target, **fields):
    return {"source": source, "relation": relation, "target": target, **fields}


def named(**types):
    return [{"name": name.replace("_", " "), "type": kind} for name, kind in types.items()]


def chunk_of(payload):
    return Chunk(tuple(parts_of(check_episode(payload).episode, NOW)))


def grounded(payload, entities=(), facts=()):
    reply = Extraction.model_validate({"entities": entities, "facts": facts})
    found = ground(reply, chunk_of(payload), Vocabulary())
    return Counted(found.extraction, found.dropped)


def read(payload, entities=(), facts=()):
    found = [(chunk_of(payload), grounded(payload, entities, facts).extraction)]
    episode, parts = read_stored(check_episode(payload).payload, NOW)
    return read_episode(episode, parts, NOW, found, Vocabulary())


def triples(reading):
    names = [mention.name for mention in reading.mentions]
    return [
        (names[s.source], s.relation, s.literal if s.target is None else names[s.target])
        for s in reading.statements
    ]


def promoted(payload, entities=(), facts=(), region="US"):
    mentions, statements = read(payload, entities, facts)
    claims = [
        Claim(s.source, s.relation, s.target, s.literal, s.source_type, s.wording, s.ended)
        for s in statements
    ]
    return promote("episode", check_episode(payload).episode.channel, mentions, claims, region)
