"""Loads a memory-graph store: its domains, nodes, edges, references and current domain."""

from collections.abc import Iterator
from typing import Any

from epigraph.curation.links import load_links
from epigraph.domains.catalog import create_domain, select_domain, selected_domain
from epigraph.errors import InvalidInput
from epigraph.interchange.loaded import Arrival, Loaded
from epigraph.readers.memory_graph import rules as mapping
from epigraph.readers.memory_graph.rules import FILE, PERSISTENCE, Fields, MemoryGraph
from epigraph.readers.memory_graph.store import read_store
from epigraph.readers.source import Folder, Source
from epigraph.storage.domains import check_name
from epigraph.storage.store import Store


def load_memory_graph(
    store: Store, domain: str | None, entry: Source | Folder, loaded: Loaded
) -> None:
    graph = read_store(entry)
    names = _names(graph, domain)
    for theirs, ours in names.items():
        with loaded.reporting(f"domain {theirs!r}"):
            nodes, _ = _contents(graph, theirs)
            _create(store, graph, theirs, ours)
            loaded.accept(store, ours, _arrivals(nodes, loaded))
    # Once every episode is in, it is known which ends were forgotten here.
    for theirs, ours in names.items():
        if ours in loaded.receipts:
            with loaded.reporting(f"domain {theirs!r}"):
                _link(store, ours, *_contents(graph, theirs), loaded)
    current = str(graph.persistence.get("currentDomain"))
    if domain is None and current in loaded.receipts and selected_domain(store) is None:
        select_domain(store, current)


def _names(graph: MemoryGraph, wanted: str | None) -> dict[str, str]:
    """Each domain to load, and its name here."""
    every = list({**graph.domains, **graph.memories})
    if wanted is None or wanted in every:
        return {name: name for name in every if wanted in (None, name)}
    filled = [name for name, file in graph.memories.items() if file.get("nodes")]
    if len(filled) > 1:
        raise InvalidInput(
            f"has memories in several domains ({', '.join(filled[:10])}), and none is {wanted!r}: "
            "name one of them, or name no domain to load them all"
        )
    return dict.fromkeys(filled, wanted)


def _contents(graph: MemoryGraph, name: str) -> tuple[Fields, list[Any]]:
    file = graph.memories.get(name, {})
    nodes, edges = file.get("nodes") or {}, file.get("edges") or []
    if not isinstance(nodes, dict) or not isinstance(edges, list):
        raise InvalidInput("its nodes must be an object, and its edges a list")
    return nodes, edges


def _create(store: Store, graph: MemoryGraph, theirs: str, ours: str) -> None:
    extra = mapping.an_object(graph.domains.get(theirs, {}))
    extra.pop("id", None)
    description = extra.pop("description") if isinstance(extra.get("description"), str) else ""
    if theirs in graph.memories:
        extra[FILE] = {
            k: v for k, v in graph.memories[theirs].items() if k not in ("nodes", "edges")
        }
    if graph.persistence.get("currentDomain") == theirs:
        extra[PERSISTENCE] = {k: v for k, v in graph.persistence.items() if k != "currentDomain"}
    created_at = mapping.time_of(extra.get("created"), "created")
    create_domain(store, ours, description, exist_ok=True, created_at=created_at, extra=extra)


def _arrivals(nodes: Fields, loaded: Loaded) -> Iterator[Arrival]:
    for key, node in nodes.items():
        with loaded.reporting(f"node {key!r}"):
            yield Arrival(mapping.episode_of(key, node))


def _link(store: Store, domain: str, nodes: Fields, edges: list[Any], loaded: Loaded) -> None:
    forgotten = {name: loaded.forgotten(name) for name in loaded.receipts}
    links, references = [], []
    for index, edge in enumerate(edges):
        with loaded.reporting(f"domain {domain!r}: edges[{index}]"):
            link = mapping.link_of(edge)
            if forgotten[domain].isdisjoint((link.source, link.target)):
                links.append((link, edge))
    for key, node in nodes.items():
        given = node.get("domainRefs") if isinstance(node, dict) else None
        for written in given if isinstance(given, list) and key not in forgotten[domain] else ():
            with loaded.reporting(f"node {key!r}: domainRefs"):
                reference = mapping.reference_of(key, written)
                if reference.target not in forgotten.get(check_name(reference.target_domain), ()):
                    references.append((reference, written))
    load_links(store, domain, mapping.folded(links), mapping.folded(references))
