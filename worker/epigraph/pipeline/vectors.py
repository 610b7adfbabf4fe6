"""Makes and stores the vectors that are lacking. One call may hold the texts of many domains.

It holds no connection while the model works. It takes a domain's lock only to open its space, so
the slow inserts into an index never hold up the graph stages.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pgvector import HalfVector

from epigraph.errors import Busy
from epigraph.model.text import estimate_tokens
from epigraph.pipeline.batches import lock_domains
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import Embedder, Rejected
from epigraph.storage import ledger, lookalikes, vector_backlog, vectors
from epigraph.storage.results import Spending
from epigraph.storage.vectors import Item, Space, Target

# Shorter than a graph stage waits, so that this one gives way if each waits for the other.
LOCK_SECONDS = 0.25
_TEXTS_PER_CALL = 256
_MAX_UNSAVED = 4096


def vectorise(runtime: Runtime, embedder: Embedder, items: Collection[Item]) -> Counter[int]:
    """Returns the tokens that it spent, by domain. Raises Busy if a domain must be tried later."""
    with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
        spaces = vectors.hold_spaces(tx, {item.domain_id for item in items})
        _require_embedder(spaces.values(), embedder)
        targets = vectors.lacking(tx, items)
        known = vectors.reusable(tx, spaces, targets)
    by_text: dict[tuple[int, str], list[Target]] = defaultdict(list)
    for target in targets:
        by_text[target.domain_id, target.text].append(target)
    groups = list(by_text.values())
    pages = [
        [target for group in groups[start : start + _TEXTS_PER_CALL] for target in group]
        for start in range(0, len(groups), _TEXTS_PER_CALL)
    ]
    fill = partial(_fill, runtime, embedder, spaces, known)
    if len(pages) <= 1:
        return sum(map(fill, pages), Counter())
    with ThreadPoolExecutor(runtime.embedding_api.concurrency.limit) as pool:
        return sum(pool.map(fill, pages), Counter())


def _require_embedder(spaces: Collection[Space], embedder: Embedder) -> None:
    """The next claim leaves such a domain to a worker that has its embedder."""
    if any(space.embedder != embedder.name for space in spaces):
        raise Busy("the domain has changed over to another embedder")


def _fill(
    runtime: Runtime,
    embedder: Embedder,
    spaces: Mapping[int, Space],
    known: Mapping[Target, HalfVector],
    page: Sequence[Target],
) -> Counter[int]:
    keys = list(dict.fromkeys((t.domain_id, t.text) for t in page if t not in known))
    paid = {key: each for key in keys if (each := runtime.unsaved_vectors.pop(key, None))}
    spent: Counter[int] = Counter()
    try:
        paid |= _embed(embedder, [key for key in keys if key not in paid])
        for (domain_id, _), (_, tokens) in paid.items():
            spent[domain_id] += tokens
        made = {t: known.get(t) or paid[t.domain_id, t.text][0] for t in page}
        if unsized := {key for key in spent if key not in spaces or not spaces[key].dimensions}:
            _open_spaces(runtime, embedder, unsized, paid[keys[0]][0].dimensions())
        _store(runtime, embedder, made, spent)
    except Busy:
        if len(runtime.unsaved_vectors) > _MAX_UNSAVED:
            runtime.unsaved_vectors.clear()
        runtime.unsaved_vectors |= paid
        raise
    return spent


def _embed(
    embedder: Embedder, keys: Sequence[tuple[int, str]]
) -> dict[tuple[int, str], tuple[HalfVector, int]]:
    """By domain and text, the vector and its share of the call's tokens."""
    if not keys:
        return {}
    reply = embedder.embed([text for _, text in keys])
    costs = shares(reply.usage.tokens, [estimate_tokens(text) + 1 for _, text in keys])
    made = zip(map(vectors.half_vector, reply.vectors), costs, strict=True)
    return dict(zip(keys, made, strict=True))


def shares(total: int, weights: Sequence[int]) -> list[int]:
    """Whole numbers in proportion to the weights, which add up to `total`."""
    found, weight_left = [], sum(weights)
    for weight in weights:
        found.append(total * weight // weight_left)
        total, weight_left = total - found[-1], weight_left - weight
    return found


def _open_spaces(runtime: Runtime, embedder: Embedder, ids: set[int], dimensions: int) -> None:
    """The first reply opens a domain's space, so that a mistyped model name does not stick."""
    with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
        locked = lock_domains(runtime, tx, "embed", ids, shared=True)
        vectors.open_spaces(tx, locked, embedder.name)
        vectors.set_dimensions(tx, locked, embedder.name, dimensions)
    if locked != ids:
        raise Busy("the domain is locked")


def _store(
    runtime: Runtime, embedder: Embedder, made: Mapping[Target, HalfVector], spent: Counter[int]
) -> None:
    items = {target.item for target in made}
    with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
        spaces = vectors.hold_spaces(tx, {item.domain_id for item in items})
        _require_embedder(spaces.values(), embedder)
        changing = vectors.hold(tx, items)
        # Since they were read, some may have been erased or reworded.
        fresh = {
            target: made[target]
            for target in vectors.lacking(tx, items - changing)
            if target in made and target.domain_id in spaces
        }
        entities: dict[Space, list[int]] = defaultdict(list)
        for target, vector in fresh.items():
            _require_dimensions(spaces[target.domain_id], vector.dimensions())
            if target.kind == "entity":
                entities[spaces[target.domain_id]].append(target.id)
        if fresh:
            vectors.store(tx, spaces, fresh)
        lookalikes.note(tx, entities)
        vector_backlog.remove(tx, [target.item for target in fresh])
        # Entities and facts that lack a vector are in the backlog already.
        vector_backlog.add(tx, [i for i in changing if i.kind == "chunk" and i.domain_id in spaces])
        ledger.charge_each(tx, {key: Spending(embedding_tokens=n) for key, n in spent.items()})
    runtime.indexer.request(space.id for space in spaces.values())


def _require_dimensions(space: Space, dimensions: int) -> None:
    if space.dimensions is None:
        raise Busy("the domain has just begun a new space")
    if dimensions != space.dimensions:
        raise Rejected(
            f"{space.embedder} now gives {dimensions} dimensions, and the domain's vectors have "
            f"{space.dimensions}: run `epigraph reembed`"
        )
