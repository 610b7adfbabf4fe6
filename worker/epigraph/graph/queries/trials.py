"""Copies a domain's rows into temporary tables of the same names."""

from typing import NamedTuple

from epigraph.storage.database import Transaction

_OWN = "domain_id = %(domain)s"
_OF_EPISODES = f"episode_id = ANY(ARRAY(SELECT id FROM epigraph.episodes WHERE {_OWN}))"


def _of(column: str, table: str) -> str:
    return f"{column} = ANY(ARRAY(SELECT id FROM pg_temp.{table}))"


# Every table that recomputing the graph writes, and which of its rows are copied.
COPIED = {
    "entities": _OWN,
    "entity_references": _OWN,
    "episode_entity_mentions": _OF_EPISODES,
    "episode_relationship_mentions": _OF_EPISODES,
    "relationships": _OWN,
    "decisions": _OWN,
    "crowded_keys": _OWN,
    "entity_merge_candidates": _OWN,
    "entity_merge_events": _OWN,
    "rebuilds": _OWN,
    "backlog": f"{_OWN} AND kind IN ('placement', 'collision')",
    "entity_aliases": _of("entity_id", "entities"),
    "lookalikes": _of("a", "entities"),
    "reference_keys": _of("reference_id", "entity_references"),
    "ambiguities": _of("reference_id", "entity_references"),
    "decision_references": _of("decision_id", "decisions"),
    "descriptions": _of("mention_id", "episode_entity_mentions"),
    "embeddings": "false",
}


class _Table(NamedTuple):
    name: str
    # Without generated ones, which only search reads.
    columns: str
    has_identity: bool
    foreign_keys: list[str]


def _tables(tx: Transaction) -> list[_Table]:
    return tx.rows(
        _Table,
        """SELECT name, (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                WHERE attrelid = t.id AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
            ) AS columns,
            EXISTS (SELECT FROM pg_attribute WHERE attrelid = t.id AND attidentity <> '')
                AS has_identity,
            ARRAY(SELECT regexp_replace(
                    pg_get_constraintdef(c.oid), 'REFERENCES (epigraph[.])?', 'REFERENCES pg_temp.')
                FROM pg_constraint c JOIN pg_class target ON target.oid = c.confrelid
                WHERE conrelid = t.id AND target.relname = ANY(%(names)s)) AS foreign_keys
        FROM unnest(%(names)s::text[]) WITH ORDINALITY given (name, position),
            LATERAL (SELECT ('epigraph.' || name)::regclass) t (id)
        ORDER BY position""",
        names=list(COPIED),
    )


def copy_domain(tx: Transaction, domain_id: int) -> None:
    """Foreign keys are copied too, since deleting an entity relies on their cascades."""
    tables = _tables(tx)
    for name, columns, has_identity, _ in tables:
        tx.run(
            f"""CREATE TEMPORARY TABLE {name} (
                LIKE epigraph.{name} INCLUDING DEFAULTS INCLUDING IDENTITY INCLUDING INDEXES)"""
        )
        tx.run(
            f"""INSERT INTO pg_temp.{name} ({columns}) OVERRIDING SYSTEM VALUE
            SELECT {columns} FROM epigraph.{name} WHERE {COPIED[name]}""",
            domain=domain_id,
        )
        if has_identity:
            tx.run(
                f"""SELECT setval(pg_get_serial_sequence('pg_temp.{name}', 'id'),
                    (SELECT coalesce(max(id), 1) FROM epigraph.{name}))"""
            )
    for table in tables:
        if added := [f"ADD {definition} NOT VALID" for definition in table.foreign_keys]:
            tx.run(f"ALTER TABLE pg_temp.{table.name} {', '.join(added)}")


def forbid_other_writes(tx: Transaction) -> None:
    """From now on Postgres lets the transaction write only to temporary tables that exist."""
    tx.run("SET TRANSACTION READ ONLY")
