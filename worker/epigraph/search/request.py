"""Makes a query ready to be searched for: its terms, their counts, its names and its vector."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from epigraph.errors import Unavailable
from epigraph.identity.lookup import find_entities
from epigraph.search.counts import count_episodes, count_terms, large_counts
from epigraph.search.embedding import QueryVector, embed
from epigraph.search.filters import Criteria, Filters
from epigraph.search.queries import words
from epigraph.search.queries.candidates import Corpus
from epigraph.search.queries.conditions import Shape
from epigraph.search.rules.query import (
    MAX_QUERY_LENGTH,
    EntityName,
    Query,
    is_named_person,
    named_among,
    parse_query,
)
from epigraph.search.rules.terms import Counts, Terms, any_of, terms_of, tsquery
from epigraph.search.rules.words import TermFinder
from epigraph.storage import domains, vectors
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

# So few episodes or rows are all scored, with no index of words or vectors.
FEW_ROWS = 1000

_ALIKE_NAMES = 40
_MAX_NAMED = 10
_MAX_ALIAS_LOOKUPS = 5


@dataclass(frozen=True)
class Request:
    query: Query
    terms: Terms
    criteria: Criteria
    # Of the corpora that are searched.
    counts: dict[Corpus, Counts] = field(default_factory=dict)
    # How many episodes the filters leave, if any is given; very many are not all counted.
    episodes_left: int | None = None
    named: list[EntityName] = field(default_factory=list)
    vector: QueryVector | None = None

    @cached_property
    def shape(self) -> Shape:
        operators = {"phrases": self.terms.required, "excluded": self.terms.excluded}
        return self.criteria.shape._replace(
            given=self.criteria.shape.given.union(name for name in operators if operators[name]),
            is_narrow=self.episodes_left is not None and self.episodes_left <= FEW_ROWS,
            dimensions=len(self.vector.values) if self.vector else None,
        )

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return self.criteria.parameters | {
            "phrases": [tsquery(term) for term in self.terms.required],
            "excluded": any_of(self.terms.excluded),
            "space": self.vector and self.vector.space.id,
            "vector": self.vector and self.vector.values,
        }

    def is_small(self, corpus: Corpus) -> bool:
        return self.counts[corpus].total <= FEW_ROWS

    @cached_property
    def finder(self) -> TermFinder:
        return TermFinder(self.terms.ranked, self.query.text)


def prepare(
    store: Store,
    domain: str,
    text: str,
    filters: Filters,
    corpora: Collection[Corpus],
    *,
    operators: bool = True,
) -> tuple[Request | None, list[str]]:
    """The request, unless there is nothing to search, and what the reader should know."""
    notes = []
    if len(text) > MAX_QUERY_LENGTH:
        notes.append(f"Only the first {MAX_QUERY_LENGTH:,} characters of the query were used.")
    with store.transaction(snapshot=True) as tx:
        criteria = Criteria(domains.find_or_empty(tx, domain), filters)
        if not criteria.domain.id:
            return None, [f"Nothing was written to the domain {domain!r} yet."]
        query = parse_query(text, min(criteria.moment, datetime.now(UTC)), operators=operators)
        stems = words.stems_of(tx, (*query.words, *query.phrases, *query.exclusions))
        terms = terms_of(query, stems)
        if not terms.ranked:
            return None, [*notes, "The query has no words to look for."]
        known = large_counts(store.database)
        counts = count_terms(tx, known, criteria, corpora, terms.ranked)
        request = Request(query, terms, criteria, counts, named=_named(tx, criteria, query, terms))
        if criteria.shape.filters_versions:
            request = replace(request, episodes_left=count_episodes(tx, known, criteria))
        spaces = vectors.spaces(tx, criteria.domain.id)
    # A person's name pulls a vector towards all that they said, so half of it does without.
    people = [each.name for each in request.named if is_named_person(each)]
    texts = [each for each in dict.fromkeys((query.text, query.without(people))) if each]
    try:
        return replace(request, vector=embed(store.settings, spaces, texts)), notes
    except Unavailable as reason:
        return request, [
            *notes,
            f"Searched by words and the graph only: {str(reason).rstrip('.')}.",
        ]


def _named(tx: Transaction, criteria: Criteria, query: Query, terms: Terms) -> list[EntityName]:
    """The entities that the query names: in full, by a person's given name, or by an alias."""
    sharing = f"{criteria.mark} & {any_of(terms.ranked)}"
    found = named_among(words.entities_sharing(tx, sharing, terms.stems, _ALIKE_NAMES), terms.stems)
    aliases = query.possible_aliases(each.name for each in found)[:_MAX_ALIAS_LOOKUPS]
    aliased = [each for name in aliases for each in find_entities(tx, criteria.domain, name)]
    found = [*words.entity_names(tx, aliased), *found]
    return list({each.id: each for each in found}.values())[:_MAX_NAMED]
