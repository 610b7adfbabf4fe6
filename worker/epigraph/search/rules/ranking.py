"""How words, meaning, the graph and time become one score. All of the weights are here."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from epigraph.model.dates import Period

# How much of a word's weight a long text loses, as BM25's `b`.
LENGTH_PENALTY = 0.3
# Vectors always have a nearest; below this cosine it is no match.
MIN_SIMILARITY = 0.2
# An episode borrows from those this near to it in its thread.
REACH = 2

_MIN_SIMILARITY_SPREAD = 0.2
_GRAPH = 0.15
_NEIGHBOUR = 0.4
_ANSWER = 0.8
_THREAD = 0.2
_EVERY_WORD = 0.5
_OTHER_SPEAKER = 2 / 3
_NAMED_TIME = 2.0
# People tell of a day in the days after it.
_TOLD_WITHIN = timedelta(days=7)
_RECENCY = 0.05
_RECENCY_DAYS = 90


@dataclass(slots=True)
class Match:
    """What is known of one episode, fact or entity against one query."""

    id: int
    # The share of the query's weight that its words earn; repeats can take it past 1.
    words: float = 0.0
    has_every_word: bool = False
    similarity: float = 0.0
    # From 0 to 1: how closely the graph ties it to the query.
    graph: float = 0.0
    at: datetime | None = None
    thread: str | None = None
    # By distance in the thread; those before it are negative.
    neighbours: dict[int, int] = field(default_factory=dict)
    asks: bool = False
    # The query names a speaker, and this was said by someone else.
    is_by_another: bool = False

    @property
    def strength(self) -> float:
        """From 0 to 1, whatever else was found. It lets hits of different kinds be compared."""
        evidence = (min(self.words, 1.0) + max(self.similarity, 0.0)) / 2
        return evidence + (1 - evidence) * self.graph * _GRAPH


def rarity(holders: float, total: float) -> float:
    """BM25's weight for a word that `holders` of `total` texts have."""
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def blend(matches: Sequence[Match], background: float) -> dict[int, float]:
    """Words and meaning count equally, each against the best of its kind.

    `background` is the similarity that many texts reach, and so says nothing.
    """
    best_words = max((match.words for match in matches), default=0.0) or 1.0
    best_similarity = max((match.similarity for match in matches), default=0.0)
    spread = max(best_similarity - background, _MIN_SIMILARITY_SPREAD)
    return {
        match.id: (match.words / best_words + max(match.similarity - background, 0) / spread) / 2
        + _GRAPH * match.graph
        for match in matches
    }


def rank(
    matches: Sequence[Match], background: float, period: Period | None = None
) -> dict[int, float]:
    """Scores from 0 to 1, best first. What nothing speaks for is left out."""
    own = blend(matches, background)
    by_id = {match.id: match for match in matches}
    threads: dict[str | None, float] = defaultdict(float)
    for match in matches:
        threads[match.thread] = max(threads[match.thread], own[match.id])
    newest = max((match.at for match in matches if match.at), default=None)
    scores = {}
    for match in matches:
        score = own[match.id] + _borrowed(match, by_id, own)
        if score > 0:
            # Outside a thread it is its own surroundings, or threads would always win.
            score += _THREAD * (threads[match.thread] if match.thread else own[match.id])
            score += _EVERY_WORD * match.has_every_word
            scores[match.id] = score * _favour(match, period, newest)
    if not scores:
        return {}
    scale = max(match.strength for match in matches) / max(scores.values())
    order = sorted(scores, key=lambda each: (scores[each], each), reverse=True)
    return {each: scores[each] * scale for each in order}


def _borrowed(match: Match, by_id: Mapping[int, Match], own: Mapping[int, float]) -> float:
    """A reply seldom repeats its subject, least of all one that answers a question."""
    return max(
        (
            own[other] * (_ANSWER if distance == -1 and by_id[other].asks else _NEIGHBOUR)
            for distance, other in match.neighbours.items()
            if other in own
        ),
        default=0.0,
    )


def _favour(match: Match, period: Period | None, newest: datetime | None) -> float:
    factor = _OTHER_SPEAKER if match.is_by_another else 1.0
    if match.at and newest:
        age = (newest - match.at) / timedelta(days=_RECENCY_DAYS)
        factor *= 1 + _RECENCY / (1 + age)
        if period and period.start <= match.at and match.at - period.end < _TOLD_WITHIN:
            factor *= _NAMED_TIME
    return factor
