"""Checks a producer's payload, and cleans it for storage."""

import json
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any
from uuid import UUID

from pydantic import BaseModel
from rapidfuzz.distance import OSA

from epigraph.errors import InvalidInput
from epigraph.model.episode import MAX_ENTITIES, MAX_FACTS, MAX_MESSAGES, RECORD_FIELDS, Episode
from epigraph.model.text import clean, digest, fold
from epigraph.model.validation import field_path, validate

MAX_EPISODE_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 32

_COUNT_LIMITS = {"messages": MAX_MESSAGES, "entities": MAX_ENTITIES, "facts": MAX_FACTS}
_BODY_FIELDS = ("content", "messages", "entities", "facts", *RECORD_FIELDS)
_FIELDS = frozenset(Episode.model_fields)
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


@dataclass(frozen=True, slots=True)
class CheckedEpisode:
    """An episode that is fit to store. `payload` is as it came, but for cleaning."""

    id: str
    episode: Episode
    payload: dict[str, Any]
    payload_hash: str
    bytes: int


def check_episode(given: object) -> CheckedEpisode:
    """Raises InvalidInput, naming the field."""
    if isinstance(given, BaseModel):
        given = given.model_dump(mode="json", exclude_unset=True)
    if not isinstance(given, dict):
        raise InvalidInput("an episode must be a JSON object")
    for name, limit in _COUNT_LIMITS.items():
        if isinstance(items := given.get(name), list) and len(items) > limit:
            raise InvalidInput(f"has {len(items):,} items; the limit is {limit:,}", name)
    fields = {name: value for name, value in _storable(given, ()).items() if value is not None}
    size = len(_compact(fields).encode())
    if size > MAX_EPISODE_BYTES:
        raise InvalidInput(f"the episode is over the limit of {MAX_EPISODE_BYTES >> 20} MiB")
    for name in sorted(fields.keys() - _FIELDS):
        if (meant := _misspelt_field(name)) and meant not in fields:
            raise InvalidInput(f"unknown field; did you mean {meant!r}?", field_path((name,)))
    episode = validate(Episode, fields)
    if not any(name in fields for name in _BODY_FIELDS):
        raise InvalidInput(
            "an episode needs content, messages, entities, facts or a record's fields", "content"
        )
    if episode.entities:
        _check_supplied(episode)
    payload_hash = digest({name: value for name, value in fields.items() if name != "id"})
    key = episode.id or payload_hash.replace("-", "")
    return CheckedEpisode(key, episode, fields, payload_hash, size)


def _storable(value: Any, path: tuple[int | str, ...]) -> Any:
    if isinstance(value, str):
        return clean(value)
    if len(path) > MAX_DEPTH:
        raise InvalidInput(f"is nested more than {MAX_DEPTH} levels deep", field_path(path[:1]))
    if isinstance(value, dict):
        return {
            (name := clean(str(key))): _storable(item, (*path, name)) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_storable(item, (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, BaseModel):
        return _storable(value.model_dump(mode="json", exclude_unset=True), path)
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, int | float):
        if not abs(value) <= sys.float_info.max:
            raise InvalidInput("is not a finite number", field_path(path))
    elif value is not None:
        raise InvalidInput(f"{type(value).__name__} cannot be written as JSON", field_path(path))
    return value


@lru_cache(maxsize=1024)
def _misspelt_field(name: str) -> str | None:
    """Unknown fields are kept, but `occured_at` would silently date an episode to its import."""
    for known in sorted(_FIELDS):
        if OSA.distance(name.strip().lower(), known) <= (1 if len(known) > 6 else 0):
            return known
    return None


def _check_supplied(episode: Episode) -> None:
    keys = Counter(fold(entity.key) for entity in episode.entities if entity.key)
    for index, entity in enumerate(episode.entities):
        if entity.key and keys[fold(entity.key)] > 1:
            raise InvalidInput(f"{entity.key!r} is used twice", f"entities[{index}].key")
    if not episode.facts:
        return
    distinct = {
        (fold(e.name), e.key, fold(e.type), e.email, e.phone, e.handle) for e in episode.entities
    }
    names = Counter(name for name, *_ in distinct)
    for index, fact in enumerate(episode.facts):
        for side, written in (("source", fact.source), ("target", fact.target)):
            if names[fold(written)] > 1 and fold(written) not in keys:
                raise InvalidInput(
                    f"several entities are named {written!r}; give each a key, and use that",
                    f"facts[{index}].{side}",
                )
