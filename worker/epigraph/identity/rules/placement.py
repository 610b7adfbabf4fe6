"""Second-tier resolution: a name that says too little is placed by its context."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import compress, product
from typing import NamedTuple

from epigraph.identity.rules.given_names import formal_names
from epigraph.identity.rules.names import Likeness, Name, compare

RELATED_SCORE = 0.3
SEEN_SCORE = 0.2
TIED_SCORE = 0.15
REQUIRED_LEAD = 0.15
PLACED_CONFIDENCE = 0.7
AROUND_THAT_TIME = timedelta(days=30)
# A name that more references than this could mean says nothing at all.
MAX_FITS = 500
# With more fits than this, only those that have some context are put up for review.
MAX_REVIEWED_FITS = 5


class Context(NamedTuple):
    """What speaks for one fit."""

    # It is related to another entity in the episode.
    is_related: bool = False
    # It was seen in the same channel around that time.
    was_seen: bool = False
    # It writes to or hears from someone in the episode, or talks in the episode's list or channel.
    is_tied: bool = False
    # The mention is unnamed, and the entity has the same owner and noun.
    is_described: bool = False

    @property
    def score(self) -> float:
        return round(sum(compress((RELATED_SCORE, SEEN_SCORE, TIED_SCORE, 1.0), self)), 2)

    @classmethod
    def of_score(cls, score: float) -> "Context":
        """No two contexts have the same score."""
        every = map(cls._make, product((False, True), repeat=len(cls._fields)))
        return min(every, key=lambda context: abs(context.score - score))

    def describe(self) -> str:
        if self.is_described:
            return "it has no name, and this entity has the same owner and noun"
        signs = (
            "is related to another entity in the episode",
            "was seen in the same channel",
            "corresponds with someone in the episode, or talks in its list or channel",
        )
        return "the name fits, and this entity " + " and ".join(compress(signs, self))

    def __or__(self, other: "Context") -> "Context":
        return Context._make(a or b for a, b in zip(self, other, strict=True))


def could_mean(name: Name, others: Iterable[Name]) -> bool:
    """True if an entity that goes by `others` is a fit for the name."""
    if not name.is_lone:
        return any(name.key == other.key for other in others)
    return any(
        other.words
        and (name.given in (other.given, other.surname) or other.given in formal_names(name.given))
        and compare(name, other) >= Likeness.VAGUE
        for other in others
    )


def choose(contexts: dict[int, Context], ruled_out: Collection[int] = ()) -> int | None:
    """The fit that has some context and leads the next, if there is one.

    A fit that a reviewer ruled out still counts as a rival: "not that one" is not "this one".
    """
    ranked = sorted(((context.score, fit) for fit, context in contexts.items()), reverse=True)
    if not ranked or ranked[0][1] in ruled_out:
        return None
    runner_up = ranked[1][0] if len(ranked) > 1 else 0.0
    return ranked[0][1] if round(ranked[0][0] - runner_up, 2) >= REQUIRED_LEAD else None
