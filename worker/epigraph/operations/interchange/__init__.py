"""Whole domains in and out: Epigraph's own exports, and memory-graph's stores."""

from epigraph.errors import InvalidInput
from epigraph.operations.interchange.from_export import load_export
from epigraph.operations.interchange.from_memory_graph import load_memory_graph
from epigraph.operations.interchange.loaded import Loaded
from epigraph.readers import Archive, Problem
from epigraph.readers.archives import ARCHIVE_FORMATS as FORMAT_NAMES
from epigraph.readers.archives import EXPORT
from epigraph.readers.source import Source
from epigraph.readers.walk import with_archive
from epigraph.storage.store import Store

__all__ = ["FORMAT_NAMES", "Loaded", "load", "load_archive", "recognise"]


def recognise(path: str) -> str | None:
    """The format of the archive at a path on disk. Pipes and zips are left to `readers.read`."""
    found: list[str] = []
    with_archive(path, None, lambda archive: found.append(archive.format))
    return found[0] if found else None


def load(store: Store, domain: str | None, path: str, format_name: str) -> Loaded:
    found: list[Loaded] = []
    with_archive(path, format_name, lambda each: found.append(load_archive(store, domain, each)))
    problem = Problem(path, None, None, f"is not in the format {format_name}")
    return found[0] if found else Loaded(path, problems=[problem])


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
