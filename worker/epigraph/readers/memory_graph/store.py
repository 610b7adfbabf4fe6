"""Reads a memory-graph store, a JSON folder or an SQLite file, into the shape of the folder."""

import json
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.readers.json_values import parse
from epigraph.readers.memory_graph.rules import DISPLACED, EXTRA_COLUMN, Fields, MemoryGraph
from epigraph.readers.results import Problem
from epigraph.readers.source import Folder, Source

_SQLITE_START = b"SQLite format 3\0"


def is_store(entry: Source | Folder) -> bool:
    if isinstance(entry, Folder):
        has_more = entry.file("persistence.json") or "memories" in entry.entries
        return bool(entry.file("domains.json") and has_more)
    if not entry.first_bytes.startswith(_SQLITE_START):
        return False
    try:
        with _opened(entry) as database:
            return {"DOMAINS", "MEMORY_NODES"} <= _tables(database)
    except InvalidInput:
        # A damaged store is reported; any other damaged database is no business of ours.
        return b"MEMORY_NODES" in entry.first_bytes


def read_store(entry: Source | Folder) -> MemoryGraph:
    """Raises InvalidInput if the store as a whole is unsound. Its records are not checked."""
    if isinstance(entry, Folder):
        return _from_folder(entry)
    with _opened(entry) as database:
        try:
            return _from_tables(database)
        except KeyError as error:
            raise InvalidInput(f"a table lacks the column {error}") from None


def _from_folder(folder: Folder) -> MemoryGraph:
    graph = MemoryGraph(_object_in(folder, "domains.json"), _object_in(folder, "persistence.json"))
    memories = folder.entries.get("memories")
    if isinstance(memories, Folder):
        for name in memories.entries:
            if name.endswith(".json"):
                graph.memories[name.removesuffix(".json")] = _object_in(memories, name)
    return graph


def _object_in(folder: Folder, name: str) -> Fields:
    source = folder.file(name)
    if source is None or source.is_empty:
        return {}
    item = parse("".join(source.blocks()), name, 1)
    if isinstance(item, Problem):
        raise InvalidInput(item.reason, f"{name}:{item.line}")
    if not isinstance(item.value, dict):
        raise InvalidInput("must hold a JSON object", name)
    return item.value


@contextmanager
def _opened(source: Source) -> Iterator[sqlite3.Connection]:
    """In place if it is on disk, so that its write-ahead log is read too."""
    with ExitStack() as stack:
        path = Path(source.location or "")
        if not path.is_file():
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "store.db")
            with source.open() as stream, path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
                database.text_factory = _text
                database.execute("BEGIN")
                yield database
        except sqlite3.Error as error:
            raise InvalidInput(f"cannot be read as SQLite: {error}") from None


def _text(stored: bytes) -> str:
    return stored.decode(errors="replace")


def _tables(database: sqlite3.Connection) -> set[str]:
    query = "SELECT upper(name) FROM sqlite_master WHERE type = 'table'"
    return {name for (name,) in database.execute(query)}


def _rows(database: sqlite3.Connection, table: str) -> Iterator[Fields]:
    """Without their nulls, and with the fields that an export of ours had no column for."""
    if table not in _tables(database):
        return
    cursor = database.execute(f"SELECT * FROM {table}")
    names = [column[0] for column in cursor.description]
    for values in cursor:
        row: dict[str, Any] = {
            name: _text(value) if isinstance(value, bytes) else value
            for name, value in zip(names, values, strict=True)
            if value is not None
        }
        try:
            row |= json.loads(row.pop(EXTRA_COLUMN, "{}"))
        except (ValueError, TypeError, RecursionError):
            raise InvalidInput("must hold a JSON object", f"{table}.{EXTRA_COLUMN}") from None
        yield row


def _from_tables(database: sqlite3.Connection) -> MemoryGraph:
    persistence = next(_rows(database, "PERSISTENCE"), {})
    persistence.pop("id", None)
    domains = {str(row["id"]): row for row in _rows(database, "DOMAINS")}
    memories: dict[str, Fields] = defaultdict(lambda: {"nodes": {}, "edges": []})
    nodes: dict[str, list[Fields]] = defaultdict(list)
    for node in _rows(database, "MEMORY_NODES"):
        memories[str(node.pop("domain"))]["nodes"][str(node["id"])] = node
        nodes[str(node["id"])].append(node)
    # memory-graph leaves behind the tags and references of the nodes that it deletes.
    for row in _rows(database, "MEMORY_TAGS"):
        for node in nodes[str(row["nodeId"])]:
            _append(node, "tags", row["tag"])
    for row in _rows(database, "DOMAIN_REFS"):
        owners = nodes[str(row["nodeId"])]
        row |= {"domain": row.pop("targetDomain"), "nodeId": row.pop("targetNodeId")}
        row["bidirectional"] = bool(row.get("bidirectional"))
        for node in owners:
            _append(node, "domainRefs", row)
    for edge in _rows(database, "MEMORY_EDGES"):
        edge.pop("id", None)
        memories[str(edge.pop("domain"))]["edges"].append(edge)
    for file in memories.values():
        for record in (*file["nodes"].values(), *file["edges"]):
            if isinstance(record.get(DISPLACED), dict):
                record |= record.pop(DISPLACED)
    return MemoryGraph(domains, persistence, dict(memories))


def _append(node: Fields, name: str, item: object) -> None:
    if not isinstance(node.get(name), list):
        node[name] = []
    node[name].append(item)
