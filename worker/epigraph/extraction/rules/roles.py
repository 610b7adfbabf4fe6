"""Whose words count, by a domain's settings."""

from dataclasses import replace

from epigraph.model.chunks import Chunk, Turn
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.episode import Speaker
from epigraph.model.roles import SPOKEN_ROLES

_USER = Speaker(name="user")


def as_evidence(chunk: Chunk, settings: DomainSettings) -> Chunk:
    """A trusted role speaks as a user does. With an owner, text with no speaker is the user's."""
    if not (settings.trusted_roles or settings.owner):
        return chunk

    def heard(turn: Turn) -> Turn:
        role = "user" if turn.role in settings.trusted_roles else turn.role
        is_owners = settings.owner and turn.speaker is None and turn.role == "user"
        return replace(turn, role=role, speaker=_USER if is_owners else turn.speaker)

    return Chunk(tuple(map(heard, chunk.turns)), tuple(map(heard, chunk.earlier)))


def for_extractor(chunk: Chunk, settings: DomainSettings) -> Chunk | None:
    """Turns that are no evidence keep their places and lose their text. None if none is left."""
    chunk = as_evidence(chunk, settings)
    turns = tuple(
        turn if turn.role in SPOKEN_ROLES else replace(turn, text="", speaker=None)
        for turn in chunk.turns
    )
    return replace(chunk, turns=turns) if any(turn.text for turn in turns) else None
