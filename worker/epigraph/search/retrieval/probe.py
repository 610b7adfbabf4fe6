"""One query, made ready to be asked of any table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from epigraph.search.filters import Scope
from epigraph.search.retrieval.terms import Terms, any_of, tsquery
from epigraph.search.retrieval.vectors import Meaning, Nearest
from epigraph.search.retrieval.words import Corpus, WordSearch
from epigraph.search.rules.query import Query
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.vectors import Kind

# Filters that leave no more episodes than this have all scored, with no index of words or vectors.
FEW_ROWS = 1000
_POOL = 100
_GRAPH_POOL = 40


@dataclass(frozen=True, slots=True)
class Probe:
    query: Query
    terms: Terms
    scope: Scope
    limit: int
    meaning: Meaning | None = None
    # The names of the entities that the query names, by id.
    named: dict[int, str] = field(default_factory=dict)
    # By condition: whether it leaves many episodes.
    _is_wide: dict[str, bool] = field(default_factory=dict)

    @property
    def pool(self) -> int:
        """How many candidates each way of searching puts forward."""
        return max(_POOL, self.limit + self.limit // 2)

    @property
    def graph_pool(self) -> int:
        """The same for facts and entities, whose neighbours in a thread lend them nothing."""
        return max(_GRAPH_POOL, self.limit + self.limit // 2)

    @property
    def parameters(self) -> dict[str, Any]:
        phrases = {f"phrase{n}": tsquery(term) for n, term in enumerate(self.terms.required)}
        return {**self.scope.parameters, **phrases, "excluded": any_of(self.terms.excluded)}

    def obeys(self, has: str) -> list[str]:
        """Conditions for the phrases and exclusions. `has` is SQL with {} for a tsquery."""
        names = [f"phrase{n}" for n in range(len(self.terms.required))]
        conditions = [has.format(f"%({name})s::tsquery") for name in names]
        if self.terms.excluded:
            conditions.append(f"NOT {has.format('%(excluded)s::tsquery')}")
        return conditions

    def narrowed(self, tx: Transaction, corpus: Corpus, where: str, rows: str) -> Corpus:
        """The corpus with its ids, if they are few: the `rows` (t) of versions (v) `where`."""
        select = f"SELECT t.id FROM epigraph.episode_versions v, {rows} WHERE {where}"
        if where not in self._is_wide:
            self._is_wide[where] = tx.value(
                f"""SELECT count(*) > {FEW_ROWS} FROM (
                    SELECT FROM epigraph.episode_versions v WHERE {where} LIMIT {FEW_ROWS + 1}
                ) passing""",
                **corpus.parameters,
            )
        if not self._is_wide[where]:
            ids = tx.column(f"{select} LIMIT {FEW_ROWS * 2 + 1}", **corpus.parameters)
            if len(ids) <= FEW_ROWS * 2:
                return replace(corpus, ids=ids)
        return replace(corpus, every_id=select)

    def nearest(self, tx: Transaction, corpus: Corpus, kind: Kind) -> Nearest:
        # A vector cannot tell whether a phrase is there.
        if self.meaning is None or self.terms.required:
            return Nearest([])
        wanted = self.pool if kind == "chunk" else self.graph_pool
        return self.meaning.nearest(tx, corpus, kind, wanted, self.limit)

    def measure(
        self,
        tx: Transaction,
        search: WordSearch,
        kind: Kind | None,
        rows: str,
        ids: Collection[int],
        columns: str = "t.id",
    ) -> Sequence[AnyRow]:
        """Adds `score`, `has_every_word` and `similarity` to `rows`, which select by `ids`."""
        if not ids:
            return []
        similarity = self.meaning.similarity(kind) if self.meaning and kind else "0::float8"
        return tx.all(
            f"""SELECT {columns}, {search.score} AS score,
                {search.has_every_word} AS has_every_word, {similarity} AS similarity
            FROM ({rows} OFFSET 0) t""",
            **search.parameters,
            ids=set(ids),
            vector=self.meaning.vector if self.meaning else None,
        )
