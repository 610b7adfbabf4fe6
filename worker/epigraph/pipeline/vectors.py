"""Makes and stores the vectors that are lacking, holding no connection while the model works."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pgvector import HalfVector

from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import Embedder, Rejected, Suspended
from epigraph.storage import backlog, domains, ledger, vectors
from epigraph.storage.database import Transaction
from epigraph.storage.vectors import Kind, Space, Target

Wanted = Mapping[Kind, set[int]]

LOOKALIKE_SIMILARITY = 0.85
_LOOKALIKES_EACH = 3
_TEXTS_PER_CALL = 256
_CALLS_AT_ONCE = 4


def vectorise(runtime: Runtime, embedder: Embedder, domain_id: int, wanted: Wanted) -> int:
    """Returns the tokens that it spent."""
    with runtime.store.transaction() as tx:
        space = vectors.current_space(tx, domain_id)
        _require_embedder(space, embedder)
        targets = [t for kind, ids in wanted.items() for t in vectors.lacking(tx, space, kind, ids)]
        known = vectors.reusable(tx, space, targets) if space and targets else {}
    by_text: dict[str, list[Target]] = {}
    for target in targets:
        by_text.setdefault(target.text, []).append(target)
    groups = list(by_text.values())
    pages = [groups[at : at + _TEXTS_PER_CALL] for at in range(0, len(groups), _TEXTS_PER_CALL)]
    fill = partial(_fill, runtime, embedder, domain_id, known)
    if len(pages) > 1:
        with ThreadPoolExecutor(min(_CALLS_AT_ONCE, runtime.settings.llm_concurrency)) as pool:
            tokens = sum(pool.map(fill, pages))
    else:
        tokens = sum(map(fill, pages))
    with runtime.store.transaction() as tx:
        domains.lock(tx, domain_id, shared=True)
        space = vectors.current_space(tx, domain_id)
        for kind, ids in wanted.items():
            # One whose text changed during the call stays in the backlog.
            waiting = {target.id for target in vectors.lacking(tx, space, kind, ids)}
            backlog.remove(tx, domain_id, kind, ids - waiting)
    if space and targets:
        vectors.build_indexes(runtime.store.database, space)
    return tokens


def _require_embedder(space: Space | None, embedder: Embedder) -> None:
    if space and space.embedder != embedder.name:
        raise Suspended(f"the domain's vectors are by {space.embedder}, not by {embedder.name}")


def _fill(
    runtime: Runtime,
    embedder: Embedder,
    domain_id: int,
    known: Mapping[str, HalfVector],
    page: Sequence[list[Target]],
) -> int:
    texts = [group[0].text for group in page if group[0].text not in known]
    made, tokens = dict(known), 0
    if texts:
        reply = embedder.embed(texts)
        made.update(zip(texts, map(vectors.half_vector, reply.vectors), strict=True))
        tokens = reply.usage.tokens
    targets = [target for group in page for target in group]
    with runtime.store.transaction() as tx:
        domains.lock(tx, domain_id, shared=True)
        space = _space_for(tx, domain_id, embedder, made[targets[0].text].dimensions())
        ids = {kind: [t.id for t in targets if t.kind == kind] for kind in vectors.KINDS}
        # Since they were read, some may have been erased or reworded.
        now = {t for kind in ids for t in vectors.lacking(tx, space, kind, ids[kind])}
        fresh = sorted(now.intersection(targets))
        for dimensions in {made[target.text].dimensions() for target in fresh}:
            _require_dimensions(space, dimensions)
        vectors.store(tx, space, [(target, made[target.text]) for target in fresh])
        _note_lookalikes(tx, space, [target.id for target in fresh if target.kind == "entity"])
        ledger.charge(tx, domain_id, ledger.Spending(embedding_tokens=tokens))
    return tokens


def _space_for(tx: Transaction, domain_id: int, embedder: Embedder, dimensions: int) -> Space:
    """The first reply makes the space, so that a mistyped model name does not stick."""
    space = vectors.current_space(tx, domain_id)
    if space is None or space.dimensions is None:
        vectors.open_space(tx, domain_id, embedder.name)
        tx.run(
            """UPDATE epigraph.embedding_spaces SET dimensions = %(dimensions)s
            WHERE domain_id = %(domain)s AND is_current AND dimensions IS NULL""",
            dimensions=dimensions,
            domain=domain_id,
        )
        space = vectors.spaces(tx, domain_id)[0]
    _require_embedder(space, embedder)
    return space


def _require_dimensions(space: Space, dimensions: int) -> None:
    if dimensions != space.dimensions:
        raise Rejected(
            f"{space.embedder} now gives {dimensions} dimensions, and the domain's vectors have "
            f"{space.dimensions}: run `epigraph reembed`"
        )


def _note_lookalikes(tx: Transaction, space: Space, entity_ids: list[int]) -> None:
    if not entity_ids:
        return
    distance = vectors.distance_sql(space, "other.vector", "own.vector")
    pairs = tx.all(
        f"""INSERT INTO epigraph.lookalikes (a, b)
        SELECT DISTINCT least(own.entity_id, near.id), greatest(own.entity_id, near.id)
        FROM epigraph.embeddings own, LATERAL (
            SELECT other.entity_id, {distance} FROM epigraph.embeddings other
            WHERE other.space_id = {space.id} AND other.kind = 'entity'
            ORDER BY {distance} LIMIT {_LOOKALIKES_EACH + 1}) near (id, distance)
        WHERE own.entity_id = ANY(%(ids)s::bigint[]) AND own.space_id = {space.id}
            AND near.id <> own.entity_id AND near.distance <= {1 - LOOKALIKE_SIMILARITY}
        ORDER BY 1, 2 ON CONFLICT DO NOTHING RETURNING a""",
        ids=entity_ids,
    )
    backlog.add(tx, space.domain_id, "collision", {pair.a for pair in pairs})
