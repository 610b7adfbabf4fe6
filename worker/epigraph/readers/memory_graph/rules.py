"""memory-graph's nodes, edges and references as episodes and links, and back.

Whatever one side has no place for travels with the record, so a round trip loses nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.chunks import parts_of
from epigraph.model.dates import parse_instant
from epigraph.model.episode import RECORD_FIELDS, Episode
from epigraph.model.links import NewLink, NewReference
from epigraph.model.payload import CheckedEpisode, check_episode
from epigraph.model.validation import validate

Fields = dict[str, Any]

# In an SQLite store that we write: the fields that fit no column, as JSON.
EXTRA_COLUMN = "epigraph_extra"
# Among those: a record's own `id` or `domain`, where the column of that name says otherwise.
DISPLACED = "epigraph_displaced"
# In a domain's `extra`: the other keys of its file of memories, and of persistence.json.
FILE = "epigraph_file"
PERSISTENCE = "epigraph_persistence"
# In an episode's metadata: the fields of its node that an episode lacks.
_THEIRS = "memory_graph"
# In a node: the fields of its episode that a node lacks.
_OURS = "epigraph"
# In a link's or a reference's `extra`: further records between the same two ends.
_REPEATS = "epigraph_repeats"
_SHARED = ("path", "tags", "title")
_TEXT = ("content", "messages", *RECORD_FIELDS)


@dataclass(slots=True)
class MemoryGraph:
    """A store, in the shape of its JSON files. `memories` has each domain's nodes and edges."""

    domains: dict[str, Any]
    persistence: Fields
    memories: dict[str, Fields] = field(default_factory=dict)


def timestamp(moment: datetime) -> str:
    """As JavaScript writes it."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def an_object(value: object) -> Fields:
    if not isinstance(value, dict):
        raise InvalidInput("must be a JSON object")
    return dict(value)


def time_of(written: object, name: str) -> datetime | None:
    try:
        return None if written is None else parse_instant(written)
    except ValueError as error:
        raise InvalidInput(str(error), name) from None


def episode_of(key: str, given: object) -> CheckedEpisode:
    node = an_object(given)
    if node.get("id") == key:
        del node["id"]
    if node.get("domainRefs") and isinstance(node["domainRefs"], list):
        del node["domainRefs"]
    content, written = node.pop("content", None), node.pop("timestamp", None)
    if not isinstance(content, str):
        raise InvalidInput("must be a string", "content")
    at = time_of(written, "timestamp")
    payload: Fields = node.pop(_OURS) if isinstance(node.get(_OURS), dict) else {}
    episode = validate(Episode, payload)
    # The node's own text and time win, where they were edited after an export.
    if not payload or _text_of(episode) != content:
        payload = {k: v for k, v in payload.items() if k not in _TEXT} | {"content": content}
    if at and (episode.stated_time is None or timestamp(episode.stated_time) != timestamp(at)):
        payload = payload | {"occurred_at": written}
    payload = payload | {name: node.pop(name) for name in _SHARED if _fits(name, node.get(name))}
    if node:
        payload["metadata"] = {**episode.metadata, _THEIRS: node}
    return check_episode({**payload, "id": key})


def _fits(name: str, value: object) -> bool:
    try:
        validate(Episode, {name: value})
    except InvalidInput:
        return False
    return value is not None


def node_of(key: str, payload: Fields, occurred_at: datetime, references: list[Fields]) -> Fields:
    ours = {name: value for name, value in payload.items() if name != "id"}
    theirs = ours.get("metadata", {}).get(_THEIRS)
    if isinstance(theirs, dict):
        metadata: Fields = {k: v for k, v in ours.pop("metadata").items() if k != _THEIRS}
        if metadata:
            ours["metadata"] = metadata
    else:
        theirs = {}
    content = _text_of(validate(Episode, payload))
    if ours.get("content") == content:
        del ours["content"]
    written = ours.pop("occurred_at") if _is_timestamp(ours.get("occurred_at")) else None
    node: Fields = {"id": key, **theirs, "content": content}
    node["timestamp"] = written or timestamp(occurred_at)
    node |= {name: ours.pop(name) for name in _SHARED if name in ours}
    return node | {name: part for name, part in (("domainRefs", references), (_OURS, ours)) if part}


def _is_timestamp(written: object) -> bool:
    """Whether JavaScript reads it as we do."""
    try:
        return isinstance(written, str) and datetime.fromisoformat(written).tzinfo is not None
    except ValueError:
        return False


def _text_of(episode: Episode) -> str:
    lines = [part.line for part in parts_of(episode, datetime.now(UTC))]
    lines = lines or [f.fact or f"{f.source} {f.relation} {f.target}" for f in episode.facts]
    return "\n".join(lines or [entity.name for entity in episode.entities])


def link_of(given: object) -> NewLink:
    extra = an_object(given)
    link: Fields = {n: extra.pop(n) for n in ("source", "target", "type", "strength") if n in extra}
    at = time_of(extra.get("timestamp"), "timestamp")
    if at and timestamp(at) == extra["timestamp"]:
        del extra["timestamp"]
    return validate(NewLink, {**link, "created_at": at, "extra": extra})


def edges_of(link: NewLink) -> list[Fields]:
    edge = link.model_dump(include={"source", "target", "type", "strength"})
    edge["timestamp"] = timestamp(link.created_at or datetime.now(UTC))
    return _with_repeats(edge, link.extra)


def reference_of(key: str, given: object) -> NewReference:
    extra = an_object(given)
    reference = {"source": key, "target_domain": extra.pop("domain", None)}
    reference["target"] = extra.pop("nodeId", None)
    # False and null stay in `extra`, as they are written back only where they were written.
    if extra.get("description") is not None:
        reference["description"] = extra.pop("description")
    if extra.get("bidirectional"):
        reference["bidirectional"] = extra.pop("bidirectional")
    return validate(NewReference, {**reference, "extra": extra})


def domain_refs_of(reference: NewReference) -> list[Fields]:
    own: Fields = {"domain": reference.target_domain, "nodeId": reference.target}
    if reference.description is not None:
        own["description"] = reference.description
    if reference.bidirectional:
        own["bidirectional"] = True
    return _with_repeats(own, {k: v for k, v in reference.extra.items() if k not in own})


def _with_repeats(own: Fields, extra: Fields) -> list[Fields]:
    repeats = extra.get(_REPEATS)
    first = own | {name: value for name, value in extra.items() if name != _REPEATS}
    return [first, *(repeats if isinstance(repeats, list) else ())]


def folded(records: Sequence[tuple[NewLink | NewReference, object]]) -> list[Fields]:
    """Takes each with what was written. The first between two ends carries any others."""
    kept: dict[str, Fields] = {}
    for record, written in records:
        ends = record.model_dump_json(include={"source", "target", "type", "target_domain"})
        if ends in kept:
            kept[ends]["extra"].setdefault(_REPEATS, []).append(written)
        else:
            kept[ends] = record.model_dump()
    return list(kept.values())
