"""Finds the episodes that match a query, and the chunk of each that matches best."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import permutations

from epigraph.search.filters import IS_VISIBLE
from epigraph.search.retrieval import words
from epigraph.search.retrieval.graph import Found
from epigraph.search.retrieval.probe import Probe
from epigraph.search.retrieval.terms import Term
from epigraph.search.retrieval.words import Corpus, WordSearch
from epigraph.search.rules.query import name_words
from epigraph.search.rules.ranking import REACH, Match, blend, rank
from epigraph.storage.database import AnyRow, Transaction

# The best matches have their neighbours in the thread looked at too.
_ANCHORS = 25
_LEADING_FACTS = 10
_SOURCES_EACH = 5
_MENTIONED = 0.3
# A chat line that was handed in as plain content.
_SPOKEN = re.compile(r"(?:\[[^\]]{0,40}\] )?(\w[\w'.-]*(?: \w[\w'.-]*){0,2}): ")
_HAS = """(ts_match_vq(v.words, {0}) IS TRUE OR (
    SELECT true FROM epigraph.chunks c WHERE c.version_id = v.id AND ts_match_vq(c.words, {0})
    LIMIT 1) IS TRUE)"""


@dataclass(slots=True)
class Passage:
    """Its match has the id of the episode's version."""

    match: Match
    chunk_id: int | None = None
    speakers: set[str] = field(default_factory=set)
    score: float = 0.0


class EpisodeSearch:
    def __init__(self, tx: Transaction, probe: Probe) -> None:
        self._tx, self._probe = tx, probe
        self._allowed = " AND ".join([probe.scope.of_episode, *probe.obeys(_HAS)])
        self._passages: dict[int, Passage] = {}
        self._chunks = self._corpus(
            "chunks",
            "version_id",
            "LATERAL (SELECT id FROM epigraph.chunks WHERE version_id = v.id OFFSET 0) t",
        )
        labels = self._corpus("episode_versions", "id", "LATERAL (SELECT v.id) t")
        in_chunks = words.count(tx, probe.scope, "chunks", probe.terms)
        in_labels = words.count(tx, probe.scope, "episode_versions", probe.terms)
        self.weights: dict[Term, float] = words.weigh(probe.terms, in_chunks, in_labels)
        self._text = WordSearch(self._chunks, probe.terms, in_chunks, self.weights)
        self._labels = WordSearch(labels, probe.terms, in_labels, self.weights)

    def _corpus(self, table: str, version: str, rows: str) -> Corpus:
        scope = self._probe.scope
        allowed = (
            f"(SELECT {self._allowed} FROM epigraph.episode_versions v WHERE v.id = t.{version})"
        )
        corpus = Corpus(table, allowed, self._probe.parameters, version)
        if not scope.of_time_or_source:
            return corpus
        where = " AND ".join([scope.among_versions, *scope.of_time_or_source])
        return self._probe.narrowed(self._tx, corpus, where, rows)

    def find(self, facts: list[Found]) -> list[Passage]:
        """Best first."""
        tx, probe = self._tx, self._probe
        nearest = probe.nearest(tx, self._chunks, "chunk")
        ties = self._ties(facts)
        self._add(
            {*self._text.best(tx, probe.pool, probe.limit), *nearest.ids},
            {*self._labels.best(tx, probe.pool, probe.limit), *ties},
        )
        for version_id, tie in ties.items():
            if passage := self._passages.get(version_id):
                passage.match.graph = tie.score
                if passage.chunk_id is None:
                    # With no text of its own, it says what its facts and entities say.
                    passage.match.words += tie.match.words
                    passage.match.similarity = tie.match.similarity
        own = blend(self._matches, nearest.background)
        self._add_neighbours(sorted(own, key=own.__getitem__, reverse=True)[:_ANCHORS])
        self._note_speakers()
        scores = rank(self._matches, nearest.background, probe.query.period)
        for version_id, score in scores.items():
            self._passages[version_id].score = score
        return [self._passages[version_id] for version_id in scores]

    @property
    def _matches(self) -> list[Match]:
        return [passage.match for passage in self._passages.values()]

    def _ties(self, facts: list[Found]) -> dict[int, Found]:
        """By version: the best fact that it states, or else a named entity that it mentions."""
        ties = {}
        if self._probe.named:
            mentioned = Found(Match(0, _MENTIONED), _MENTIONED)
            ids = self._probe.named
            rows = self._sources("entity", "entity_id = given.id AND state = 'live'", ids)
            ties = {row.version_id: mentioned for row in rows}
        leading = {fact.match.id: fact for fact in facts[: max(_LEADING_FACTS, self._probe.limit)]}
        rows = self._sources("relationship", "fact_id = given.id", leading)
        for row in sorted(rows, key=lambda row: leading[row.id].score):
            ties[row.version_id] = leading[row.id]
        return ties

    def _sources(self, kind: str, where: str, ids: Collection[int]) -> list[AnyRow]:
        """The latest sources of each that the filters allow."""
        if not ids:
            return []
        rows = self._tx.all(
            f"""SELECT given.id, m.version_id FROM unnest(%(ids)s::bigint[]) given (id), LATERAL (
                SELECT version_id FROM (
                    SELECT DISTINCT version_id FROM epigraph.episode_{kind}_mentions
                    WHERE {where} ORDER BY version_id DESC LIMIT %(pool)s) latest
                WHERE (SELECT {self._allowed} FROM epigraph.episode_versions v
                       WHERE v.id = version_id) LIMIT %(each)s) m""",
            **self._probe.parameters,
            ids=set(ids),
            pool=self._probe.pool * 3,
            each=max(_SOURCES_EACH, self._probe.limit * 2 // len(ids)),
        )
        return list(rows)

    def _add(self, chunk_ids: set[int], version_ids: set[int]) -> None:
        """Measures these chunks, and the first chunk of each version that has none among them."""
        tx, probe = self._tx, self._probe
        chunks = self._measure_chunks("id = ANY(%(ids)s::bigint[])", chunk_ids)
        version_ids = version_ids - self._passages.keys() - {row.version_id for row in chunks}
        first = "version_id = ANY(%(ids)s::bigint[]) AND position = 0"
        chunks += self._measure_chunks(first, version_ids)
        best = {
            row.version_id: row
            for row in sorted(chunks, key=lambda row: (row.score + row.similarity, -row.id))
        }
        for row in probe.measure(
            tx,
            self._labels,
            None,
            f"""SELECT id, thread, occurred_at, coalesce(words, '') AS words
            FROM epigraph.episode_versions v
            WHERE id = ANY(%(ids)s::bigint[]) AND ({self._allowed}) IS TRUE""",
            version_ids | best.keys(),
            "t.id, t.thread, t.occurred_at",
        ):
            match = Match(row.id, row.score, row.has_every_word, at=row.occurred_at)
            match.thread = row.thread
            self._passages[row.id] = passage = Passage(match)
            if chunk := best.get(row.id):
                match.words += chunk.score
                match.has_every_word |= chunk.has_every_word
                match.similarity, match.asks = chunk.similarity, chunk.asks
                passage.chunk_id = chunk.id
                passage.speakers = {label for _, label, _, _ in chunk.turns if label}
                if not passage.speakers and row.thread and (line := _SPOKEN.match(chunk.opening)):
                    passage.speakers = {line[1]}

    def _measure_chunks(self, where: str, ids: set[int]) -> list[AnyRow]:
        rows = f"""SELECT id, version_id, turns, left(text, 100) AS opening,
            right(text, 300) ~ '[?？]' AS asks, words || '' AS words
            FROM epigraph.chunks WHERE {where}"""
        columns = "t.id, t.version_id, t.turns, t.opening, t.asks"
        return list(self._probe.measure(self._tx, self._text, "chunk", rows, ids, columns))

    def _add_neighbours(self, anchors: list[int]) -> None:
        threaded = {each for each in anchors if self._passages[each].match.thread}
        if not threaded:
            return
        # With `thread =`, Postgres would read from the thread's end, and not from the anchor.
        before, after = (
            f"""ARRAY(SELECT v.id FROM epigraph.episode_versions v
            WHERE v.domain_id = anchor.domain_id AND v.thread {stop} anchor.thread
            AND (v.thread, v.occurred_at, v.episode_id)
                {side} (anchor.thread, anchor.occurred_at, anchor.episode_id) AND {IS_VISIBLE}
            ORDER BY v.thread {order}, v.occurred_at {order}, v.episode_id {order}
            LIMIT {REACH})"""
            for side, stop, order in (("<", ">=", "DESC"), (">", "<=", "ASC"))
        )
        runs = [
            [*reversed(row.before), row.id, *row.after]
            for row in self._tx.all(
                f"""SELECT id, {before} AS before, {after} AS after
                FROM epigraph.episode_versions anchor WHERE id = ANY(%(ids)s::bigint[])""",
                ids=threaded,
            )
        ]
        self._add(set(), {version_id for run in runs for version_id in run})
        for run in runs:
            for (place, own), (other_place, other) in permutations(enumerate(run), 2):
                if own in self._passages and abs(other_place - place) <= REACH:
                    self._passages[own].match.neighbours[other_place - place] = other

    def _note_speakers(self) -> None:
        wanted = name_words(" ".join([self._probe.query.text, *self._probe.named.values()]))
        speakers = {speaker for each in self._passages.values() for speaker in each.speakers}
        if named := {each for each in speakers if name_words(each.partition("@")[0]) & wanted}:
            for passage in self._passages.values():
                passage.match.is_by_another = (
                    bool(passage.speakers) and not passage.speakers & named
                )
