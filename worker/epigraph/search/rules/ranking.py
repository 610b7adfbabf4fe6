"""How words, meaning, the graph and time become one score. All of the weights are here."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from epigraph.search.rules.passages import SPEAKING_ROLES, FoundChunk, Passage
from epigraph.search.rules.small_talk import telling_words
from epigraph.search.rules.terms import Counts, Term
from epigraph.search.rules.times import AskedTime
from epigraph.search.rules.words import name_words

Weights = Mapping[Term, float]

# Vectors always have a nearest; below this cosine it is no match.
MIN_SIMILARITY = 0.2
# A passage borrows from those this near to it in its conversation.
REACH = 2
# How closely the graph ties to the query a fact one step beyond a named entity's own facts,
# and an episode that mentions a named entity.
SECOND_HOP = 0.4
MENTIONED = 0.3

# BM25's `k1` and `b`.
_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_MIN_SIMILARITY_SPREAD = 0.2

# Shares of a passage's, a fact's or an entity's own score. Words have the rest.
_MEANING = 0.62
_GRAPH = 0.15
_EVERY_WORD = 0.5
# The meaning of the nearest fact that a passage states.
_FACT_MEANING = 0.05

# What a passage borrows, as a share of the own score of the passage before it, of a question
# before it, of the passage after it, and of those further off.
_BEFORE = 0.5
_QUESTION = 0.95
_AFTER = 0.3
_FURTHER = 0.3
# The query's words that it holds together with its neighbours.
_NEARBY_WORDS = 0.4
# The best of its thread or episode, and the words and meaning of its whole chunk.
_THREAD = 0.15
_CHUNK_WORDS = 0.08
_CHUNK_MEANING = 0.15

# Factors.
_OTHER_SPEAKER = 0.55
_NOT_SAID = 0.5
_TIE = 0.5
_SUBSTANCE = 0.2
_ASKED_TIME = 2.5
# People tell of a day in the days after it.
_TOLD_WITHIN = timedelta(days=7)
_TOLD_LATER = 2.0
_TOLD_LATER_THAN_RELATIVE = 1.2
_RECENCY = 0.05
_RECENCY_DAYS = 90
# "What happened yesterday?" shares no word with its answer.
_ONLY_TIME = 0.15


@dataclass(slots=True)
class Match:
    """What is known of one fact or entity against one query."""

    id: int
    # The share of the query's weight that its words earn; repeats can take it past 1.
    words: float = 0.0
    has_every_word: bool = False
    similarity: float = 0.0
    # From 0 to 1: how closely the graph ties it to the query.
    graph: float = 0.0
    at: datetime | None = None
    # It only says who wrote to whom, or where.
    is_tie: bool = False


def weigh(holders: Mapping[Term, float], total: float) -> dict[Term, float]:
    """Each term's share of the query: BM25's weight for a word that `holders` of `total` have."""
    # In a small domain a word that nothing holds would outweigh all the rest.
    total = max(total, 10)
    weights = {
        term: math.log(1 + (max(total - count, 0) + 0.5) / (max(count, 1) + 0.5))
        for term, count in holders.items()
    }
    whole = sum(weights.values())
    return {term: weight / whole for term, weight in weights.items()}


def weigh_for_passages(counts: Counts, chunks: Collection[FoundChunk]) -> dict[Term, float]:
    """The index counts chunks. Those that were read tell how many passages that makes."""
    in_passages = Counter(term for c in chunks for each in c.passages for term in each.terms)
    in_chunks = Counter(term for chunk in chunks for term in _terms_in(chunk.passages))
    holders = {
        term: count * max(in_passages[term], 1) / max(in_chunks[term], 1)
        for term, count in counts.holders.items()
    }
    passages_each = sum(len(chunk.passages) for chunk in chunks) / max(len(chunks), 1)
    return weigh(holders, counts.total * passages_each)


def word_score(found: Mapping[Term, int], weights: Weights, relative_length: float = 1.0) -> float:
    """BM25. With each term once, in a text of the usual length, it is 1."""
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length)
    return sum(
        weights[term] * times * (_SATURATION + 1) / (times + damping)
        for term, times in found.items()
    )


def nearness(similarities: Sequence[float], background: float) -> list[float]:
    """From 0 to 1, against the best. Many texts reach `background`, so it says nothing."""
    spread = max(max(similarities, default=0.0) - background, _MIN_SIMILARITY_SPREAD)
    return [max(similarity - background, 0) / spread for similarity in similarities]


def rank(
    matches: Sequence[Match], background: float, time: AskedTime | None = None
) -> dict[int, float]:
    """Scores from 0 to 1 by id, best first. What nothing speaks for is left out."""
    words = _against_best([match.words for match in matches])
    meanings = nearness([match.similarity for match in matches], background)
    newest = max((match.at for match in matches if match.at), default=None)
    scores = {}
    for match, own_words, meaning in zip(matches, words, meanings, strict=True):
        if own := _blend(own_words, meaning, match.graph):
            score = (own + _EVERY_WORD * match.has_every_word) * _timeliness(match.at, time, newest)
            scores[match.id] = score * (_TIE if match.is_tie else 1)
    if not scores:
        return {}
    strength = max(_strength(match.words, match.similarity, match.graph) for match in matches)
    scale = strength / max(scores.values())
    order = sorted(scores, key=lambda each: (scores[each], each), reverse=True)
    return {each: scores[each] * scale for each in order}


def rank_passages(
    chunks: Collection[FoundChunk],
    weights: Weights,
    background: float,
    time: AskedTime | None,
    asked_words: Collection[str],
) -> list[Passage]:
    """Sets their scores, and returns the best first. `asked_words` may name a speaker."""
    passages = [passage for chunk in chunks for passage in chunk.passages]
    if not passages:
        return []
    usual_length = sum(len(each.text) + 1 for each in passages) / len(passages)
    words = [
        word_score(each.terms, weights, len(each.text) / usual_length)
        + word_score(each.chunk.label_terms, weights)
        for each in passages
    ]
    near = dict(zip(chunks, nearness([c.similarity for c in chunks], background), strict=True))
    meanings = _meanings(passages, background)
    own = {
        each: _blend(own_words, meaning, each.fact_score) + _FACT_MEANING * each.fact_meaning
        for each, own_words, meaning in zip(passages, _against_best(words), meanings, strict=True)
    }
    best_own = max(own.values()) or 1.0
    surroundings = _surroundings(chunks, weights, near, own)
    nearby = _against_best([_nearby_words(each, weights) for each in passages])
    others = _other_speakers(passages, asked_words)
    newest = max(each.at for each in passages)
    for each, nearby_words in zip(passages, nearby, strict=True):
        score = (own[each] + _borrowed(each, own)) / best_own
        is_in_time = time is not None and time.start <= each.at < time.end
        each.score = 0.0
        if score or is_in_time or near[each.chunk]:
            score += surroundings[each.chunk] + _NEARBY_WORDS * nearby_words
            score += _EVERY_WORD * (len(each.terms | each.chunk.label_terms) == len(weights))
            score += _ONLY_TIME * is_in_time
            score *= _timeliness(each.at, time, newest) * _substance(each)
            each.score = score * (_OTHER_SPEAKER if each.who in others else 1)
    ranked = [each for each in passages if each.score]
    ranked.sort(key=lambda each: (each.score, each.chunk.episode_id), reverse=True)
    if ranked:
        evidence = zip(passages, words, strict=True)
        strength = max(_strength(w, each.chunk.similarity, each.fact_score) for each, w in evidence)
        scale = max(strength, _ONLY_TIME * bool(time)) / ranked[0].score
        for each in ranked:
            each.score *= scale
    return ranked


def _against_best(scores: Sequence[float]) -> list[float]:
    best = max(scores, default=0.0) or 1.0
    return [score / best for score in scores]


def _blend(words: float, meaning: float, graph: float) -> float:
    return (1 - _MEANING) * words + _MEANING * meaning + _GRAPH * graph


def _strength(words: float, similarity: float, graph: float) -> float:
    """From 0 to 1, whatever else was found. It lets hits of different kinds be compared."""
    evidence = (min(words, 1.0) + max(similarity, 0.0)) / 2
    return evidence + (1 - evidence) * graph * _GRAPH


def _meanings(passages: Sequence[Passage], background: float) -> list[float]:
    """`background` is that of chunks. If only messages have vectors, they give their own."""
    embedded = sorted(
        each.similarity
        for each in passages
        if each.similarity is not None and len(each.chunk.passages) > 1
    )
    if embedded and len(embedded) == sum(each.similarity is not None for each in passages):
        background = max(embedded[len(embedded) // 5], MIN_SIMILARITY)
    return nearness([each.similarity or 0.0 for each in passages], background)


def _terms_in(passages: Iterable[Passage]) -> dict[Term, int]:
    found: dict[Term, int] = {}
    for passage in passages:
        for term, times in passage.terms.items():
            found[term] = found.get(term, 0) + times
    return found


def _surroundings(
    chunks: Collection[FoundChunk],
    weights: Weights,
    near: Mapping[FoundChunk, float],
    own: Mapping[Passage, float],
) -> dict[FoundChunk, float]:
    """What each chunk and its thread add. An episode in no thread is a thread of its own."""
    best: dict[str | int, float] = defaultdict(float)
    for passage, score in own.items():
        thread = passage.chunk.thread or passage.chunk.version_id
        best[thread] = max(best[thread], score)
    top = max(best.values()) or 1.0
    words = _against_best([word_score(_terms_in(chunk.passages), weights) for chunk in chunks])
    return {
        chunk: _THREAD * best[chunk.thread or chunk.version_id] / top
        + _CHUNK_WORDS * chunk_words
        + _CHUNK_MEANING * near[chunk]
        for chunk, chunk_words in zip(chunks, words, strict=True)
    }


def _borrowed(passage: Passage, own: Mapping[Passage, float]) -> float:
    """A reply seldom repeats its subject, least of all one that answers a question."""
    shares = [0.0]
    if before := passage.previous:
        shares.append(own[before] * (_QUESTION if before.asks else _BEFORE))
        shares.append(own[before.previous] * _FURTHER if before.previous else 0)
    if after := passage.next:
        shares.append(own[after] * _AFTER)
        shares.append(own[after.next] * _FURTHER if after.next else 0)
    return max(shares)


def _nearby_words(passage: Passage, weights: Weights) -> float:
    before = passage.previous
    window = filter(None, (before and before.previous, before, passage, passage.next))
    return sum(weights[term] for term in _terms_in(window))


def _other_speakers(passages: Iterable[Passage], asked_words: Collection[str]) -> set[str]:
    """If the query names a speaker, the rest of them."""
    speakers = {who for each in passages if (who := each.who)}
    others = {who for who in speakers if name_words(who.partition("@")[0]).isdisjoint(asked_words)}
    return others if others != speakers else set()


def _substance(passage: Passage) -> float:
    """A message that tells more is the likelier to hold an answer."""
    if passage.role not in SPEAKING_ROLES:
        return _NOT_SAID
    if not (passage.previous or passage.next or passage.who):
        return 1.0
    told = passage.text
    if told.endswith("?") and (end := max(told.rfind(". "), told.rfind("! "))) > 0:
        told = told[:end]
    return float(((1 + min(len(telling_words(told)), 30)) / 10) ** _SUBSTANCE)


def _timeliness(at: datetime | None, time: AskedTime | None, newest: datetime | None) -> float:
    if at is None or newest is None:
        return 1.0
    factor = 1 + _RECENCY / (1 + (newest - at) / timedelta(days=_RECENCY_DAYS))
    if time is None or at < time.start or at - time.end >= _TOLD_WITHIN:
        return factor
    if at < time.end:
        return factor * _ASKED_TIME
    return factor * (_TOLD_LATER_THAN_RELATIVE if time.relative_words else _TOLD_LATER)
