"""Reads what the scans put forward, and ranks it: facts, then passages, then entities."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from epigraph.search.queries import chunks as chunk_queries
from epigraph.search.queries import graph
from epigraph.search.queries.chunks import ChunkRow
from epigraph.search.queries.graph import EntityRow, FactRow, Source
from epigraph.search.request import Request
from epigraph.search.rules import ranking
from epigraph.search.rules.passages import (
    FoundChunk,
    Passage,
    Statement,
    add_passages,
    join,
    passage_stating,
)
from epigraph.search.rules.ranking import Match
from epigraph.search.rules.terms import Counts
from epigraph.search.rules.words import name_words
from epigraph.search.scans import Candidates, find_candidates
from epigraph.storage.chunks import read_chunk
from epigraph.storage.database import Transaction

# The best facts lead to the messages that state them, and the very best to their entities.
_LEADING_FACTS = 25
_FACTS_FOR_ENTITIES = 10
_SOURCES_EACH = 4
# The best passages have their neighbours read too.
_ANCHORS = 20
# Past the chunks that the hits need, more are read up to so many bytes.
_READ_BYTES = 200_000
# What a chunk is taken to weigh when its size is not known.
_USUAL_BYTES = 2000


@dataclass(slots=True)
class FoundFact:
    row: FactRow
    score: float
    # From 0 to 1, against the nearest fact.
    meaning: float
    # The latest within the filters; those that state it come before those that end it.
    sources: list[Source] = field(default_factory=list)


class Retrieval:
    """One search, in one snapshot. Each list is best first."""

    def __init__(
        self,
        tx: Transaction,
        request: Request,
        limit: int,
        *,
        by_episode: bool = True,
        instructions: int = 0,
    ) -> None:
        self._tx, self._request, self._limit = tx, request, limit
        self._chunks: dict[tuple[int, int | None], FoundChunk] = {}
        self._graph_has_words = False
        self._versions: dict[int, list[Passage]] = defaultdict(list)
        candidates = find_candidates(tx, request, limit, by_episode=by_episode)
        self._background = candidates.background["chunk"]
        self.facts = self._rank_facts(candidates, instructions)
        self.entities = self._rank_entities(candidates) if "entity" in request.counts else []
        self.mentions = self._read_sources()
        self.passages = self._rank_passages(candidates) if "chunk" in request.counts else []

    @property
    def has_words(self) -> bool:
        """Whether anything that was found holds a word of the query, or is named by it."""
        in_text = any(each.terms or each.chunk.label_terms for each in self.passages)
        return in_text or self._graph_has_words or bool(self._request.named)

    @property
    def episode_ids(self) -> set[int]:
        """Of the chunks that were read."""
        return {chunk.episode_id for chunk in self._chunks.values()}

    def stating(self, version_id: int, statement: Statement) -> Passage | None:
        """Of the passages that were read, the one of this version that states a fact."""
        return passage_stating(statement, self._versions.get(version_id, ()))

    def passages_of(self, version_id: int) -> list[Passage]:
        return self._versions.get(version_id, [])

    def read(self, places: Iterable[tuple[int, int | None]]) -> None:
        """Chunks by version and id, unless they were read before."""
        unread = [place for place in dict.fromkeys(places) if place not in self._chunks]
        request = self._request
        for row in chunk_queries.read(self._tx, request.shape, unread, request.parameters):
            self._keep(row)

    def _match(self, row: FactRow | EntityRow, text: str, weights: ranking.Weights) -> Match:
        found = dict.fromkeys(self._request.finder.count(text), 1)
        self._graph_has_words |= bool(found)
        words = ranking.word_score(found, weights, len(text) / 100)
        return Match(row.id, words, len(found) == len(weights), row.similarity)

    def _rank_facts(self, candidates: Candidates, instructions: int) -> list[FoundFact]:
        request, counts = self._request, self._request.counts["fact"]
        ids, parameters = candidates.ids("fact"), request.parameters
        rows = graph.read_facts(self._tx, request.shape, ids, parameters, instructions)
        named = {each.id for each in request.named}
        beyond = {row.id for row in candidates.rows.get(("beyond", "fact"), ())}
        weights = ranking.weigh(counts.holders, counts.total)
        matches = []
        for row in rows:
            # Its wording may say "I" or "she", so the names at its ends count as its words.
            names = [name for name in (row.subject, row.target, row.value) if name]
            unsaid = [name for name in names if name not in row.wording]
            match = self._match(row, " ".join([row.wording, row.relation, *unsaid]), weights)
            is_own = row.source_id in named or row.target_id in named
            match.graph = 1.0 if is_own else ranking.SECOND_HOP * (row.id in beyond)
            match.at = row.holds_from and min(row.holds_from, request.criteria.moment)
            match.is_tie = row.kind == "tie"
            matches.append(match)
        background = candidates.background["fact"]
        scores = ranking.rank(matches, background, request.query.time)
        meanings = ranking.nearness([row.similarity for row in rows], background)
        found = [
            FoundFact(row, scores.get(row.id, 0.0), meaning)
            for row, meaning in zip(rows, meanings, strict=True)
            if row.id in scores or (instructions and row.kind == "instruction")
        ]
        return sorted(found, key=lambda fact: (fact.score, fact.row.id), reverse=True)

    def _rank_entities(self, candidates: Candidates) -> list[tuple[EntityRow, float]]:
        """Those at the ends of the best facts are among them."""
        request, counts = self._request, self._request.counts["entity"]
        ties = {
            end: fact.score
            for fact in reversed(self.facts[:_FACTS_FOR_ENTITIES])
            for end in (fact.row.source_id, fact.row.target_id)
            if end
        }
        named = dict.fromkeys((each.id for each in request.named), 1.0)
        ties |= named
        ids = candidates.ids("entity") | ties.keys()
        read = graph.read_entities(self._tx, request.shape, ids, request.parameters)
        rows, weights = {row.id: row for row in read}, ranking.weigh(counts.holders, counts.total)
        matches = [self._match(row, row.name, weights) for row in read]
        for match in matches:
            match.graph = ties.get(match.id, 0.0)
            if match.id in named:
                # An alias shares no word with the name, and stands for it all the same.
                match.words = max(match.words, 1 / len(request.query.text.split()))
        scores = ranking.rank(matches, candidates.background["entity"])
        return [(rows[each], score) for each, score in scores.items()]

    def _read_sources(self) -> dict[int, list[Source]]:
        """Gives the leading facts their sources. Returns those of the named and best entities."""
        request, most = self._request, max(_LEADING_FACTS, self._limit)
        facts = {
            fact.row.id: fact
            for n, fact in enumerate(self.facts)
            if n < most or fact.row.kind == "instruction"
        }
        entities = {each.id for each in request.named}
        entities |= {row.id for row, _ in self.entities[: self._limit]}
        each = max(_SOURCES_EACH, self._limit * 2 // max(len(facts) + len(entities), 1))
        found = graph.latest_sources(
            self._tx, request.shape, facts, entities, each, request.parameters
        )
        mentions: dict[int, list[Source]] = defaultdict(list)
        for source in sorted(found, key=lambda source: source.is_ending):
            own = facts[source.id].sources if source.kind == "fact" else mentions[source.id]
            own.append(source)
        return mentions

    def _rank_passages(self, candidates: Candidates) -> list[Passage]:
        self.read(self._worth_reading(candidates))
        self._credit_sources()
        ranked = self.ranked_passages()
        anchors = [each.chunk for each in ranked[:_ANCHORS] if _lacks_neighbours(each)]
        return self.ranked_passages() if self._read_around(anchors) else ranked

    def _named_mentions(self) -> list[Source]:
        return [each for named in self._request.named for each in self.mentions.get(named.id, ())]

    def _worth_reading(self, candidates: Candidates) -> Iterator[tuple[int, int | None]]:
        """Each scan's best in turn, until the hits have enough and the bytes are spent."""
        by_fact = zip_longest(*(fact.sources for fact in self.facts))
        lists: list[Sequence[tuple[int, int | None, int]]] = [
            *([(r.owner, r.id, r.size) for r in rows] for rows in candidates.of("chunk")),
            *([(r.id, None, _USUAL_BYTES) for r in rows] for rows in candidates.of("labels")),
            [(s.version_id, s.chunk_id, s.size) for turn in by_fact for s in turn if s],
            [(s.version_id, s.chunk_id, s.size) for s in self._named_mentions()],
        ]
        room = _READ_BYTES
        taken: dict[int, set[int | None]] = {}
        for version_id, chunk_id, size in (e for turn in zip_longest(*lists) for e in turn if e):
            if version_id in taken and chunk_id in {None, *taken[version_id]}:
                continue
            if room > 0 or (version_id not in taken and len(taken) < self._limit):
                taken.setdefault(version_id, set()).add(chunk_id)
                room -= size
                yield version_id, chunk_id

    def _keep(self, row: ChunkRow) -> FoundChunk:
        if known := self._chunks.get((row.version_id, row.id)):
            return known
        count = self._request.finder.count
        about = (row.version_id, row.episode_id, row.key, row.title, row.thread, row.occurred_at)
        labels = count(row.labels) if row.labels else {}
        chunk = FoundChunk(row.id, row.position or 0, *about, row.similarity, labels)
        if row.id is None:
            chunk.passages.append(Passage(chunk, row.text, row.occurred_at))
        else:
            add_passages(chunk, read_chunk(row).turns)
        for each in chunk.passages:
            each.terms = count(f"{each.speaker or each.prefix} {each.text}")
        self._chunks[row.version_id, row.id] = chunk
        self._versions[row.version_id] += chunk.passages
        return chunk

    def _credit_sources(self) -> None:
        """A passage gains from the best fact that it states, or a named entity that it mentions."""
        for source in self._named_mentions():
            for passage in self.passages_of(source.version_id):
                passage.fact_score = ranking.MENTIONED
        for fact in self.facts:
            for source in fact.sources:
                own = self.passages_of(source.version_id)
                if source.part is not None:
                    own = [
                        *filter(None, [self.stating(source.version_id, source.statement(fact.row))])
                    ]
                for passage in own:
                    passage.fact_score = max(passage.fact_score, fact.score)
                    passage.fact_meaning = max(passage.fact_meaning, fact.meaning)

    def ranked_passages(self) -> list[Passage]:
        """By all that is known of them now. It asks nothing of the database."""
        request, chunks = self._request, self._chunks.values()
        text, labels = request.counts["chunk"], request.counts["labels"]
        holders = {term: count + labels.holders[term] for term, count in text.holders.items()}
        weights = ranking.weigh_for_passages(Counts(max(text.total, labels.total), holders), chunks)
        asked = name_words(" ".join([request.query.text, *(each.name for each in request.named)]))
        return ranking.rank_passages(chunks, weights, self._background, request.query.time, asked)

    def _read_around(self, anchors: Sequence[FoundChunk]) -> bool:
        """Reads their neighbours and joins them up. Returns whether there were any."""
        request, anchors = self._request, list(dict.fromkeys(anchors))
        places = [(chunk.version_id, chunk.position) for chunk in anchors]
        rows = chunk_queries.read_around(self._tx, request.shape, places, request.parameters)
        runs = [{0: chunk} for chunk in anchors]
        for row in rows:
            runs[row.asked - 1][row.step] = self._keep(row)
        for run in runs:
            for first, second in pairwise(sorted(run)):
                # A filter may have left a gap.
                if second == first + 1:
                    join(run[first], run[second])
        if rows:
            self._credit_sources()
        return bool(rows)


def _lacks_neighbours(passage: Passage) -> bool:
    """It lies near an end of its chunk, and another chunk may lie beyond."""
    chunk = passage.chunk
    from_end = len(chunk.passages) - 1 - passage.index
    may_go_on = bool(chunk.thread or chunk.position or len(chunk.passages) > 1)
    return chunk.id is not None and may_go_on and min(passage.index, from_end) < ranking.REACH
