"""Finds and scores rows by how near their vectors lie to the query's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from epigraph.errors import Unavailable
from epigraph.extraction.choice import embedder_for
from epigraph.providers.base import Embedder, ProviderError
from epigraph.search.retrieval.words import Corpus
from epigraph.search.rules.ranking import MIN_SIMILARITY
from epigraph.settings import Settings
from epigraph.storage import vectors
from epigraph.storage.database import Transaction
from epigraph.storage.vectors import Kind, Packed, Space

# Someone is waiting, and words alone are a fair answer.
_PATIENCE_SECONDS = 10.0
# For each row that is wanted, how many the index may visit.
_VISITS_EACH = 10


class Nearest(NamedTuple):
    ids: list[int]
    # The similarity of the first row that was too far to be among them.
    background: float = MIN_SIMILARITY


@dataclass(frozen=True, slots=True)
class Meaning:
    space: Space
    vector: Packed

    def similarity(self, kind: Kind) -> str:
        """SQL for a row `t`; 0 if it has no vector. Needs the parameter `vector`."""
        return f"""coalesce((SELECT nullif(1 - {self._distance}, 'NaN') FROM epigraph.embeddings x
            WHERE x.{kind}_id = t.id AND x.space_id + 0 = {self.space.id}), 0)"""

    @property
    def _distance(self) -> str:
        return vectors.distance_sql(self.space, "x.vector", "%(vector)s")

    def nearest(
        self, tx: Transaction, corpus: Corpus, kind: Kind, wanted: int, needed: int
    ) -> Nearest:
        """Up to `wanted` rows; of fewer than `needed` hits only if that is all."""
        if corpus.ids is not None:
            source = f"x.{kind}_id = ANY(%(ids)s::bigint[]) AND x.space_id + 0 = {self.space.id}"
            rows = self._scan(tx, corpus, kind, source, wanted, is_exact=True)
        else:
            source = f"x.space_id = {self.space.id} AND x.kind = '{kind}'"
            # Without an iterative scan, the index stops at its first rows, wanted or not.
            tx.run(
                f"""SET LOCAL hnsw.iterative_scan = strict_order; SET LOCAL enable_sort = off;
                SET LOCAL hnsw.max_scan_tuples = {wanted * _VISITS_EACH};
                SET LOCAL hnsw.ef_search = {min(wanted, 1000)}"""
            )
            rows = self._scan(tx, corpus, kind, source, wanted, is_exact=False)
            tx.run("SET LOCAL enable_sort TO DEFAULT")
            # Even that scan gives up, and one long episode may have all the nearest chunks.
            if len({owner for _, owner, _ in rows}) < needed:
                if corpus.every_id:
                    listed = f"ARRAY(SELECT DISTINCT * FROM ({corpus.every_id}) listed)"
                    source = f"x.{kind}_id = ANY({listed}) AND x.space_id + 0 = {self.space.id}"
                rows = self._scan(tx, corpus, kind, source, wanted, is_exact=True)
            elif len(rows) < wanted and corpus.every_id:
                # The index stopped early: the rest are further than these, not absent.
                wanted = len(rows)
        background = rows[-1][2] if len(rows) == wanted else MIN_SIMILARITY
        close = [row_id for row_id, _, similarity in rows if similarity > MIN_SIMILARITY]
        # Were all of them alike, none would be above the last.
        ceiling = rows[0][2] - 0.05 if rows else 0
        return Nearest(close, max(min(background, ceiling), MIN_SIMILARITY))

    def _scan(
        self, tx: Transaction, corpus: Corpus, kind: Kind, source: str, wanted: int, is_exact: bool
    ) -> list[tuple[int, int, float]]:
        owner = f"x.{kind}_id"
        if corpus.owner != "id":
            owner = f"(SELECT {corpus.owner} FROM epigraph.{corpus.table} WHERE id = {owner})"
        rows = f"""SELECT x.{kind}_id AS row_id, {owner} AS owner, {self._distance} AS distance
            FROM epigraph.embeddings x WHERE {source}"""
        if is_exact:
            rows = f"""SELECT DISTINCT ON (owner) * FROM ({rows}) every ORDER BY owner, distance"""
        found = tx.all(
            f"""SELECT row_id, owner, 1 - distance FROM (
                SELECT * FROM ({rows}) measured ORDER BY distance OFFSET 0) ranked
            WHERE distance <> 'NaN'
            AND (SELECT {corpus.condition} FROM epigraph.{corpus.table} t WHERE t.id = row_id)
            LIMIT %(wanted)s""",
            **corpus.parameters,
            vector=self.vector,
            ids=corpus.ids,
            wanted=wanted,
        )
        return [(row_id, owner_id, similarity) for row_id, owner_id, similarity in found]


@lru_cache(maxsize=8)
def query_embedder(settings: Settings) -> Embedder | None:
    """Kept, since a local model takes a second to load."""
    seconds = min(settings.llm_timeout_seconds, _PATIENCE_SECONDS)
    return embedder_for(settings.model_copy(update={"llm_timeout_seconds": seconds}))


def embed(settings: Settings, spaces: Sequence[Space], texts: Sequence[str]) -> Meaning:
    """The mean of the texts' vectors, in the space of this process's embedder.

    Raises Unavailable, with the reason, if there can be none.
    """
    embedder = query_embedder(settings)
    filled = [space for space in spaces if space.dimensions]
    if embedder is None:
        raise Unavailable("EPIGRAPH_EMBEDDER is none")
    if not filled:
        raise Unavailable("the domain has no vectors yet")
    # Of two, the one that is being replaced is the full one.
    space = next((each for each in reversed(filled) if each.embedder == embedder.name), None)
    if space is None:
        raise Unavailable(
            f"the domain's vectors are from {filled[0].embedder}, and this process has "
            f"{embedder.name}"
        )
    try:
        found = embedder.embed(texts).vectors
    except ProviderError as error:
        raise Unavailable(f"the query could not be embedded: {error}") from None
    mean = [sum(values) / len(found) for values in zip(*found, strict=True)]
    if len(mean) != space.dimensions:
        raise Unavailable(
            f"{embedder.name} now gives {len(mean)} dimensions, and the domain's vectors have "
            f"{space.dimensions}"
        )
    return Meaning(space, Packed.of(mean))
