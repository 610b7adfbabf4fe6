"""Writes domains as a memory-graph store, from one snapshot."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from epigraph.curation.queries.links import links_in, references_in
from epigraph.domains.current import current_domain
from epigraph.domains.queries import page_of_domains
from epigraph.errors import Conflict, InvalidInput
from epigraph.interchange import queries
from epigraph.interchange.sqlite_store import write_sqlite
from epigraph.model.links import NewLink, NewReference
from epigraph.readers.memory_graph import rules as mapping
from epigraph.readers.memory_graph.rules import FILE, PERSISTENCE, Fields, MemoryGraph
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store


def write_memory_graph(
    store: Store, domain: str | None, path: Path, *, as_sqlite: bool
) -> list[str]:
    """With no `domain`, all of them. Returns their names."""
    if path.exists() and (as_sqlite or not path.is_dir() or any(path.iterdir())):
        raise Conflict(f"{path} exists, and a store is never written over: name a new path")
    graph = _graph(store, domain)
    with drafted(path) as draft:
        (write_sqlite if as_sqlite else _write_folder)(graph, draft)
    return list(graph.domains)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A path to write to. It takes the place of `path` only once it is whole."""
    try:
        with tempfile.TemporaryDirectory(prefix=".epigraph-", dir=path.resolve().parent) as folder:
            draft = Path(folder, "draft")
            yield draft
            draft.replace(path.resolve())
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror or error}") from None


def _write_folder(graph: MemoryGraph, folder: Path) -> None:
    (folder / "memories").mkdir(parents=True)
    files = {"domains": graph.domains, "persistence": graph.persistence}
    files |= {f"memories/{name}": file for name, file in graph.memories.items()}
    for name, content in files.items():
        with (folder / f"{name}.json").open("x", encoding="utf-8") as file:
            json.dump(content, file, ensure_ascii=False, indent=2)


def _graph(store: Store, only: str | None) -> MemoryGraph:
    graph = MemoryGraph({}, {})
    persistence: dict[str, Fields] = {}
    with store.transaction(snapshot=True) as tx:
        for domain in [domains.require(tx, only)] if only else domains.every(tx):
            [row] = page_of_domains(tx, [domain.name])
            description, created_at, extra = row.description, row.created_at, row.extra
            if isinstance(state := extra.pop(PERSISTENCE, None), dict):
                persistence[domain.name] = state
            had_file = extra.pop(FILE, None)
            file = _memories(tx, domain)
            if had_file is not None or any(file.values()):
                graph.memories[domain.name] = file | (had_file or {})
            created = mapping.timestamp(created_at)
            info = {"id": domain.name, "name": domain.name, "description": ""}
            info |= {"created": created, "lastAccess": created} | extra
            graph.domains[domain.name] = info | (
                {"description": description} if description else {}
            )
    if not graph.domains:
        raise InvalidInput("there is nothing to export: no domain has been made")
    current = next(
        name
        for name in (current_domain(store, only), *persistence, *graph.domains)
        if name in graph.domains
    )
    graph.persistence = {
        "currentDomain": current,
        "lastAccess": mapping.timestamp(datetime.now(UTC)),
        **persistence.get(current, {}),
    }
    return graph


def _memories(tx: Transaction, domain: Domain) -> Fields:
    references: dict[str, list[Fields]] = defaultdict(list)
    for each in references_in(tx, domain):
        references[each.source] += mapping.domain_refs_of(NewReference(**asdict(each)))
    nodes = {
        row.key: mapping.node_of(row.key, row.payload, row.occurred_at, references[row.key])
        for row in queries.episodes(tx, domain.id)
    }
    links = (NewLink(**asdict(each)) for each in links_in(tx, domain))
    return {"nodes": nodes, "edges": [edge for link in links for edge in mapping.edges_of(link)]}
