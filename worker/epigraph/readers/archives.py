"""Archives hold whole domains, not just episodes: Epigraph's exports and memory-graph's stores."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.json_values import Value, members
from epigraph.readers.memory_graph import store as memory_graph
from epigraph.readers.source import Folder, Source

EXPORT = "epigraph"
MEMORY_GRAPH = "memory-graph"
ARCHIVE_FORMATS = (EXPORT, MEMORY_GRAPH)

_SECTIONS = (
    *("format", "domain", "description", "extra", "settings", "episodes", "entities", "facts"),
    *("merge_candidates", "decisions", "links", "references", "pins", "corrections"),
    *("redactions", "defaults"),
)
_OPENING = re.compile(rf'\{{\s*"(?:{"|".join(_SECTIONS)})"\s*:')
# An exported episode carries its extractions, and may have been indented since.
_MAX_ITEM = 8 * MAX_EPISODE_BYTES


@dataclass(frozen=True, slots=True)
class Archive:
    format: str
    entry: Source | Folder


def archive_at(entry: Source | Folder, wanted: str | None) -> Archive | None:
    if wanted in (None, MEMORY_GRAPH) and memory_graph.is_store(entry):
        return Archive(MEMORY_GRAPH, entry)
    # Read as one episode, an export would make nonsense, so `--format json` finds it too.
    if wanted in (None, EXPORT, "json") and isinstance(entry, Source) and _is_export(entry):
        return Archive(EXPORT, entry)
    return None


def sections(source: Source) -> Iterator[tuple[str, Value]]:
    """Each item of an export, with the name of its section."""
    return ((name, item) for name, item in members(source, _MAX_ITEM) if item is not None)


def _is_export(source: Source) -> bool:
    """Its keys may come in any order, as tools that sort them leave it."""
    if not _OPENING.match(source.head):
        return False
    missing = {"format", "domain", "episodes"}
    try:
        for name, _ in members(source, _MAX_ITEM):
            missing.discard(name)
            if not missing or name not in _SECTIONS:
                break
    except InvalidInput:
        # One that is cut short is still an export, and is reported as one.
        return missing == {"episodes"} or "episodes" not in missing
    return not missing
