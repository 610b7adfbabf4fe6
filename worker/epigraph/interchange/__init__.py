"""Whole domains in and out: Epigraph's own exports, and memory-graph's stores."""

from epigraph.errors import InvalidInput
from epigraph.interchange.from_export import load_export
from epigraph.interchange.from_memory_graph import load_memory_graph
from epigraph.interchange.loaded import Loaded
from epigraph.readers import Archive, Problem
from epigraph.readers.archives import EXPORT
from epigraph.readers.source import Source
from epigraph.storage.store import Store

__all__ = ["Loaded", "load_archive"]


def load_archive(store: Store, domain: str | None, archive: Archive) -> Loaded:
    """Stores and queues what it holds. With no `domain`, under the names that it has itself."""
    loaded = Loaded(archive.entry.name)
    try:
        if archive.format == EXPORT and isinstance(archive.entry, Source):
            load_export(store, domain, archive.entry, loaded)
        else:
            load_memory_graph(store, domain, archive.entry, loaded)
    except InvalidInput as error:
        loaded.problems.append(Problem.of(error, archive.entry.name, None))
    return loaded
