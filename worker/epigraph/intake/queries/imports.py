"""Imports, and the episodes that each of them brought."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction

_SELECT = "SELECT id, name, state, created_at FROM epigraph.imports WHERE domain_id = %(domain)s"


class Import(NamedTuple):
    id: int
    name: str
    state: str
    created_at: datetime


def create(tx: Transaction, domain_id: int, name: str) -> int:
    query = """INSERT INTO epigraph.imports (domain_id, name) VALUES (%(domain)s, %(name)s)
        RETURNING id"""
    return int(tx.value(query, domain=domain_id, name=name))


def newest(tx: Transaction, domain_id: int, limit: int) -> list[Import]:
    query = f"{_SELECT} ORDER BY id DESC LIMIT %(limit)s"
    return tx.rows(Import, query, domain=domain_id, limit=limit)


def find(tx: Transaction, domain_id: int, import_id: int, lock: str = "") -> Import | None:
    """`lock` is a row's locking clause."""
    return tx.row(Import, f"{_SELECT} AND id = %(id)s {lock}", domain=domain_id, id=import_id)


def episodes_in(tx: Transaction, import_id: int, states: Collection[str]) -> list[int]:
    return tx.column(
        """SELECT episode_id FROM epigraph.ledger WHERE state = ANY(%(states)s) AND episode_id IN (
            SELECT episode_id FROM epigraph.import_episodes WHERE import_id = %(id)s)""",
        id=import_id,
        states=set(states),
    )


def delete_if_empty(tx: Transaction, import_id: int) -> bool:
    query = """DELETE FROM epigraph.imports WHERE id = %(id)s
        AND NOT EXISTS (SELECT FROM epigraph.import_episodes WHERE import_id = %(id)s)"""
    return bool(tx.run(query, id=import_id))
