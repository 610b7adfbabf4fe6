"""Respells the keys, dates and tags of an episode. What is right already stays as it is."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_instant, parse_period
from epigraph.model.episode import Episode, Message, Speaker
from epigraph.model.supplied import SuppliedEntity, SuppliedFact
from epigraph.readers.columns import plain
from epigraph.readers.options import ReadOptions
from epigraph.readers.times import Calendar

_KEYS = {
    "episode": frozenset(Episode.model_fields),
    "messages": frozenset({*Message.model_fields, "role", "content", "name"}),
    "speaker": frozenset(Speaker.model_fields),
    "entities": frozenset(SuppliedEntity.model_fields),
    "facts": frozenset(SuppliedFact.model_fields),
}
_DATE_KEYS = {"messages": ("at",), "entities": (), "facts": ("valid_at", "invalid_at")}
_DAY = r"\d{4}-\d\d-\d\d"
_SETTLED = re.compile(rf"{_DAY}(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?|\s*", re.ASCII)


def respell(episode: dict[str, Any], calendar: Calendar, options: ReadOptions) -> dict[str, Any]:
    """Raises InvalidInput for a date that cannot be read."""
    episode = _with_known_keys(episode)
    for holder, key, field in _dates(episode):
        holder[key] = _respell_date(holder[key], field, calendar)
    if isinstance(episode.get("tags"), str):
        episode["tags"] = split_tags(episode["tags"])
    if options.channel and not episode.get("channel"):
        episode["channel"] = options.channel
    return episode


def written_dates(episode: dict[str, Any]) -> Iterator[str]:
    return (str(holder[key]) for holder, key, _ in _dates(_with_known_keys(episode)))


def split_tags(text: str) -> list[str]:
    tags = (tag.strip().removeprefix("#") for tag in re.split(r"[,;|]|:::|\s(?=#)", text))
    return [tag for tag in tags if tag]


def respell_keys(fields: dict[str, Any], kind: str) -> dict[str, Any]:
    if fields.keys() <= _KEYS[kind]:
        return fields
    respelt: dict[str, Any] = {}
    for key, value in fields.items():
        known = _known_key(key, kind) if len(key) < 40 else key
        respelt[key if known in fields or known in respelt else known] = value
    return respelt


@lru_cache(maxsize=1024)
def _known_key(key: str, kind: str) -> str:
    # A leading mark, as in `_id` or `@type`, makes another key on purpose.
    if not key.strip()[:1].isalpha():
        return key
    return next((known for known in _KEYS[kind] if plain(known) == plain(key)), key)


def _with_known_keys(episode: dict[str, Any]) -> dict[str, Any]:
    episode = respell_keys(episode, "episode")
    for kind in _DATE_KEYS:
        for index, item in _objects(episode.get(kind)):
            item = episode[kind][index] = respell_keys(item, kind)
            if kind != "messages":
                continue
            if isinstance(item.get("speaker"), dict):
                item["speaker"] = respell_keys(item["speaker"], "speaker")
            if isinstance(item.get("to"), str | dict):
                item["to"] = [item["to"]] if item["to"] else []
            for position, recipient in _objects(item.get("to")):
                item["to"][position] = respell_keys(recipient, "speaker")
    return episode


def _objects(items: object) -> Iterator[tuple[int, dict[str, Any]]]:
    if isinstance(items, list):
        yield from ((index, item) for index, item in enumerate(items) if isinstance(item, dict))


def _dates(episode: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str, str]]:
    """The object, key and field name of each date that is not plain ISO 8601."""
    if _is_unsettled(episode.get("occurred_at")):
        yield episode, "occurred_at", "occurred_at"
    for kind, keys in _DATE_KEYS.items():
        for index, item in _objects(episode.get(kind)):
            for key in keys:
                if _is_unsettled(item.get(key)):
                    yield item, key, f"{kind}[{index}].{key}"


def _is_unsettled(value: object) -> bool:
    return not _SETTLED.fullmatch(value) if isinstance(value, str) else type(value) in (int, float)


def _respell_date(value: str | float, field: str, calendar: Calendar) -> str | float:
    try:
        as_it_stands = parse_instant(value)
    except ValueError:
        return calendar.spell(str(value), field)
    try:
        spelt = calendar.spell(str(value), field)
    except InvalidInput:
        return value  # The episode's own rules know a spelling that the calendar does not.
    return value if parse_period(spelt).start == as_it_stands else spelt
