"""Writes a memory-graph store as its SQLite file. memory-graph adds its indexes and triggers."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from epigraph.errors import Conflict, InvalidInput
from epigraph.readers.memory_graph.rules import DISPLACED, EXTRA_COLUMN, Fields, MemoryGraph

# Each table's columns, and its key.
_TABLES = {
    "DOMAINS": ("id name description created lastAccess", "id"),
    "PERSISTENCE": ("id currentDomain lastAccess lastMemoryId", "id"),
    "MEMORY_NODES": ("id domain content timestamp path", "id"),
    "MEMORY_TAGS": ("nodeId tag", "nodeId, tag"),
    "MEMORY_EDGES": ("id source target type strength timestamp domain", "id"),
    "DOMAIN_REFS": (
        "nodeId domain targetDomain targetNodeId description bidirectional",
        "nodeId, targetDomain, targetNodeId",
    ),
}
_TYPES = {
    ("PERSISTENCE", "id"): "INTEGER",
    ("MEMORY_EDGES", "strength"): "REAL",
    ("DOMAIN_REFS", "bidirectional"): "INTEGER NOT NULL DEFAULT 0",
}
_SEARCH = """
CREATE VIRTUAL TABLE memory_content_fts
USING fts5(id, content, path, tags, domain, tokenize = 'porter unicode61');
INSERT INTO memory_content_fts
SELECT id, content, path,
    (SELECT group_concat(tag, ' ') FROM MEMORY_TAGS WHERE nodeId = n.id), domain
FROM MEMORY_NODES n;
"""
_PLAIN_NAME = re.compile(r"[a-z][a-zA-Z0-9_]{0,60}")
_MAX_COLUMNS = 50


def write_sqlite(graph: MemoryGraph, path: Path) -> None:
    try:
        with closing(sqlite3.connect(path)) as database:
            for table, rows in _rows(graph).items():
                _write_table(database, table, rows)
            database.executescript(_SEARCH)
    except sqlite3.Error as error:
        raise InvalidInput(f"cannot write the SQLite file: {error}") from None


def _rows(graph: MemoryGraph) -> dict[str, list[Fields]]:
    rows: dict[str, list[Fields]] = {table: [] for table in _TABLES}
    rows["DOMAINS"] = list(graph.domains.values())
    rows["PERSISTENCE"] = [graph.persistence | {"id": 1}]
    homes: dict[str, str] = {}
    names: set[str] = set()
    for domain, file in graph.memories.items():
        for key, node in file["nodes"].items():
            if homes.setdefault(key, domain) != domain:
                raise Conflict(
                    f"the id {key!r} is in both {homes[key]!r} and {domain!r}, and the SQLite file "
                    "takes each id once: export one domain, or use --format memory-graph"
                )
            rows["MEMORY_TAGS"] += [{"nodeId": key, "tag": t} for t in _take(node, "tags", str)]
            for each in _take(node, "domainRefs", dict):
                ends = {"targetDomain": each.get("domain"), "targetNodeId": each.get("nodeId")}
                ends |= {"bidirectional": int(bool(each.get("bidirectional")))}
                rows["DOMAIN_REFS"].append(each | ends | {"nodeId": key, "domain": domain})
            rows["MEMORY_NODES"].append(_placed(node, id=key, domain=domain))
        for edge in file["edges"]:
            name = "{source}-{target}-{type}".format_map({"type": "", **edge})
            while name in names:
                name += "-"
            names.add(name)
            rows["MEMORY_EDGES"].append(_placed(edge, id=name, domain=domain))
    return rows


def _take(node: Fields, name: str, kind: type) -> list[Fields]:
    """Removes and returns a list that has a table of its own. Anything else stays a field."""
    items = node.get(name)
    if items and isinstance(items, list) and all(isinstance(item, kind) for item in items):
        return list(node.pop(name))
    return []


def _placed(record: Fields, **place: str) -> Fields:
    """A field of its own that has the name of one of these columns goes to the JSON column."""
    own = {name: record[name] for name in place if record.get(name, place[name]) != place[name]}
    return record | place | ({DISPLACED: own} if own else {})


def _write_table(database: sqlite3.Connection, table: str, rows: list[Fields]) -> None:
    """Another field gets a column if it is text or a number. The rest share one, as JSON."""
    names, key = _TABLES[table]
    types = {name: _TYPES.get((table, name), "TEXT") for name in names.split()}
    for name in (name for row in rows for name, value in row.items() if _is_plain(value)):
        is_new = name not in types and name.lower() not in (*map(str.lower, types), EXTRA_COLUMN)
        if is_new and _PLAIN_NAME.fullmatch(name) and len(types) < _MAX_COLUMNS:
            types[name] = ""
    stored = []
    for row in rows:
        plain = {name: value for name, value in row.items() if name in types and _is_plain(value)}
        if rest := {name: value for name, value in row.items() if name not in plain}:
            plain[EXTRA_COLUMN] = json.dumps(rest, ensure_ascii=False)
            types[EXTRA_COLUMN] = "TEXT"
        stored.append(plain)
    columns = ", ".join(f'"{name}" {kind}' for name, kind in types.items())
    database.execute(f"CREATE TABLE {table} ({columns}, PRIMARY KEY ({key}))")
    # A tag or a reference that a node has twice is one row.
    database.executemany(
        f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(types))})",
        ([row.get(name) for name in types] for row in stored),
    )


def _is_plain(value: object) -> bool:
    return type(value) in (str, float) or (type(value) is int and value.bit_length() < 64)
