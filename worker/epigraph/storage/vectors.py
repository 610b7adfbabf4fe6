"""Vectors of chunks, entities and facts. Each belongs to one space: a domain's one embedder."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from pgvector import HalfVector
from pgvector.psycopg import register_vector

from epigraph.storage import model_choices
from epigraph.storage.database import Transaction
from epigraph.storage.model_choices import NO_EMBEDDER, Models

Kind = Literal["chunk", "entity", "fact"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_TABLES: dict[Kind, str] = {"chunk": "chunks", "entity": "entities", "fact": "relationships"}
# The text of a row `t`, or NULL if it is to have no vector.
_TEXTS: dict[Kind, str] = {
    "chunk": """CASE WHEN (SELECT is_live FROM epigraph.episode_versions WHERE id = t.version_id)
        THEN t.text END""",
    "entity": "t.name",
    "fact": "t.wording",
}
_SPACES = "SELECT id, domain_id, embedder, dimensions, is_current FROM epigraph.embedding_spaces"


class Space(NamedTuple):
    id: int
    domain_id: int
    embedder: str
    dimensions: int | None
    is_current: bool


class Item(NamedTuple):
    """A chunk, entity or fact."""

    domain_id: int
    kind: Kind
    id: int


class Target(NamedTuple):
    """An item that needs a vector, with its text."""

    domain_id: int
    kind: Kind
    id: int
    text: str

    @property
    def item(self) -> Item:
        return Item(self.domain_id, self.kind, self.id)

    @property
    def text_hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]


def half_vector(values: Sequence[float]) -> HalfVector:
    # Cosine ignores scale, and scaled like this any vector fits half precision.
    largest = max(max(values), -min(values))
    return HalfVector([value / largest for value in values] if largest > 1000 else list(values))


def _register_types(tx: Transaction) -> None:
    """Lets this connection take a HalfVector as a parameter of SQL, in binary form."""
    pooled: Any = tx.connection.connection
    if not pooled.info.get("pgvector"):
        register_vector(pooled.driver_connection)
        pooled.info["pgvector"] = True


def spaces(tx: Transaction, domain_id: int) -> list[Space]:
    """The current space first, then the one that it is replacing, if any."""
    query = f"{_SPACES} WHERE domain_id = %(domain)s ORDER BY NOT is_current"
    return tx.rows(Space, query, domain=domain_id)


def hold_spaces(tx: Transaction, domain_ids: Collection[int]) -> dict[int, Space]:
    """The current spaces, by domain. They stay current until this transaction ends."""
    query = f"{_SPACES} WHERE domain_id = ANY(%(ids)s::integer[]) AND is_current FOR KEY SHARE"
    return {space.domain_id: space for space in tx.rows(Space, query, ids=set(domain_ids))}


def open_spaces(tx: Transaction, domain_ids: Collection[int], embedder: str) -> None:
    """Gives a space to each domain without one, and puts all that needs a vector in the backlog.

    The caller holds the domains' locks, shared or not.
    """
    opened = tx.column(
        """INSERT INTO epigraph.embedding_spaces (domain_id, embedder)
        SELECT id, %(embedder)s FROM epigraph.domains WHERE id = ANY(%(ids)s::integer[])
        ORDER BY id ON CONFLICT DO NOTHING RETURNING domain_id""",
        ids=set(domain_ids),
        embedder=embedder,
    )
    for kind in KINDS if opened else ():
        tx.run(
            f"""INSERT INTO epigraph.backlog (domain_id, kind, target_id)
            SELECT domain_id, '{kind}', id FROM epigraph.{_TABLES[kind]} t
            WHERE domain_id = ANY(%(ids)s::integer[]) AND {_TEXTS[kind]} IS NOT NULL
            ON CONFLICT DO NOTHING""",
            ids=opened,
        )


def set_dimensions(
    tx: Transaction, domain_ids: Collection[int], embedder: str, dimensions: int
) -> None:
    """A space learns them from its embedder's first reply."""
    tx.run(
        """UPDATE epigraph.embedding_spaces SET dimensions = %(dimensions)s
        WHERE domain_id = ANY(%(ids)s::integer[]) AND is_current AND dimensions IS NULL
            AND embedder = %(embedder)s""",
        ids=set(domain_ids),
        embedder=embedder,
        dimensions=dimensions,
    )


def replace_space(tx: Transaction, domain_id: int, embedder: str | None) -> None:
    """Starts a new space beside the full one; with no embedder, drops every vector.

    The caller holds the domain's lock.
    """
    stored = spaces(tx, domain_id)
    model_choices.replace(tx, domain_id, Models(None, embedder or NO_EMBEDDER))
    # Of two spaces, the older is the one that is full.
    dropped = [space.id for space in (stored[:-1] if embedder else stored)]
    tx.run("DELETE FROM epigraph.embedding_spaces WHERE id = ANY(%(ids)s::int[])", ids=dropped)
    if embedder:
        tx.update("embedding_spaces", [{"id": s.id, "is_current": False} for s in stored[-1:]])
        open_spaces(tx, [domain_id], embedder)
    else:
        tx.run(
            "DELETE FROM epigraph.backlog WHERE domain_id = %(id)s AND kind = ANY(%(kinds)s)",
            id=domain_id,
            kinds=list(KINDS),
        )


def items_of(tx: Transaction, episode_ids: list[int], version_ids: list[int]) -> list[Item]:
    """The chunks of these versions, and the entities and facts of these episodes."""
    live = "episode_id = ANY(%(episodes)s::bigint[]) AND state = 'live'"
    return tx.rows(
        Item,
        f"""SELECT domain_id, 'chunk' AS kind, id FROM epigraph.chunks
        WHERE version_id = ANY(%(versions)s::bigint[])
        UNION ALL SELECT domain_id, 'entity', id FROM epigraph.entities WHERE id = ANY(ARRAY(
            SELECT entity_id FROM epigraph.episode_entity_mentions WHERE {live}))
        UNION ALL SELECT domain_id, 'fact', id FROM epigraph.relationships WHERE id = ANY(ARRAY(
            SELECT fact_id FROM epigraph.episode_relationship_mentions WHERE {live}))""",
        episodes=episode_ids,
        versions=version_ids,
    )


def _over_kinds(template: str, items: Collection[Item]) -> tuple[str, dict[str, object]]:
    """One query for the kinds among the items, and its parameters."""
    kinds = sorted({item.kind for item in items})
    parts = (
        template.format(
            kind=kind,
            text=_TEXTS[kind],
            rows=f"epigraph.{_TABLES[kind]} t WHERE t.id = ANY(%({kind})s::bigint[])",
        )
        for kind in kinds
    )
    return " UNION ALL ".join(parts), {k: {i.id for i in items if i.kind == k} for k in kinds}


def lacking(tx: Transaction, items: Collection[Item]) -> list[Target]:
    """Of these, the ones that exist and have no vector. A vector goes when its text changes."""
    if not items:
        return []
    query, ids = _over_kinds(
        """SELECT t.domain_id, '{kind}' AS kind, t.id, {text} AS text FROM {rows} AND (
            SELECT true FROM epigraph.embeddings x WHERE {kind}_id = t.id AND (
                SELECT is_current FROM epigraph.embedding_spaces WHERE id = x.space_id)
        ) IS NULL""",
        items,
    )
    return sorted(target for target in tx.rows(Target, query, **ids) if target.text is not None)


def hold(tx: Transaction, items: Collection[Item]) -> set[Item]:
    """Keeps items from being deleted or reworded. Returns those that someone is doing this to."""
    query, ids = _over_kinds(
        """SELECT t.domain_id, '{kind}' AS kind, t.id FROM {rows}
        AND t.id NOT IN (SELECT t.id FROM {rows} FOR KEY SHARE SKIP LOCKED)""",
        items,
    )
    return set(tx.rows(Item, query, **ids))


def reusable(
    tx: Transaction, spaces: Mapping[int, Space], targets: Sequence[Target]
) -> dict[Target, HalfVector]:
    """The vectors that the targets' own spaces already have for the same words."""
    targets = [target for target in targets if target.domain_id in spaces]
    if not targets:
        return {}
    found = tx.mapping(
        """SELECT position, stored FROM unnest(%(spaces)s::integer[], %(hashes)s::uuid[])
            WITH ORDINALITY wanted (space_id, text_hash, position), LATERAL (
            SELECT halfvec_send(vector) FROM epigraph.embeddings
            WHERE space_id = wanted.space_id AND kind = ANY(%(kinds)s)
                AND text_hash = wanted.text_hash LIMIT 1) found (stored)""",
        spaces=[spaces[target.domain_id].id for target in targets],
        hashes=[target.text_hash for target in targets],
        kinds={target.kind for target in targets},
    )
    return {targets[number - 1]: HalfVector.from_binary(each) for number, each in found.items()}


def store(tx: Transaction, spaces: Mapping[int, Space], made: Mapping[Target, HalfVector]) -> None:
    """Takes targets that `hold` has locked, and that `lacking` has found unchanged since."""
    _register_types(tx)
    targets = sorted(made)
    ids = ", ".join(f"CASE WHEN kind = '{kind}' THEN id END" for kind in KINDS)
    tx.run(
        f"""INSERT INTO epigraph.embeddings
            (space_id, kind, chunk_id, entity_id, fact_id, text_hash, vector)
        SELECT space_id, kind, {ids}, text_hash, vector
        FROM unnest(%(spaces)s::integer[], %(kinds)s::text[], %(ids)s::bigint[],
            %(hashes)s::uuid[], %(vectors)b::halfvec[]) new (space_id, kind, id, text_hash, vector)
        ON CONFLICT DO NOTHING""",
        spaces=[spaces[target.domain_id].id for target in targets],
        kinds=[target.kind for target in targets],
        ids=[target.id for target in targets],
        hashes=[target.text_hash for target in targets],
        vectors=[made[target] for target in targets],
    )


def invalidate(tx: Transaction, kind: Kind, ids: Collection[int]) -> None:
    """Their text is new or has changed: any vector goes, and one is asked for."""
    if not ids:
        return
    # This waits for a worker that is storing a vector of the old text: see `hold`.
    rows = f"epigraph.{_TABLES[kind]} t WHERE id = ANY(%(ids)s::bigint[])"
    tx.run(f"SELECT FROM {rows} FOR UPDATE", ids=set(ids))
    tx.run(
        f"""WITH dropped AS (
            DELETE FROM epigraph.embeddings WHERE {kind}_id = ANY(%(ids)s::bigint[]))
        INSERT INTO epigraph.backlog (domain_id, kind, target_id)
        SELECT domain_id, %(kind)s, id FROM {rows} AND (
            SELECT true FROM epigraph.embedding_spaces WHERE domain_id = t.domain_id LIMIT 1)
        ON CONFLICT DO NOTHING""",
        kind=kind,
        ids=set(ids),
    )


def can_measure(tx: Transaction) -> bool:
    """Whether this role finds pgvector's type, and gets a right distance from it."""
    if tx.value("SELECT to_regtype('halfvec')") is None:
        return False
    return bool(tx.value("SELECT '[1,0]'::halfvec <=> '[0,1]'::halfvec") == 1)
