"""Chooses the sentences of an episode that are about something that is to be forgotten."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.model.chunks import parts_of
from epigraph.model.episode import Episode
from epigraph.model.redaction import REDACTED
from epigraph.search.rules.words import sentences, stems_in

# A hit counts if it scores this share of the best one.
_SHARE_OF_BEST = 0.7


class Said(NamedTuple):
    """Words that are known to be about it. With no `quote`, the whole part is."""

    part: int
    quote: str | None


class Excerpt(NamedTuple):
    # Counted from 1, as a fact's source is.
    part: int
    sentences: list[str]
    # Its number among the messages, if it is all of one. The content is 0.
    whole_message: int | None


def least_score(scores: Collection[float]) -> float:
    return max(scores, default=0.0) * _SHARE_OF_BEST


def excerpts(
    episode: Episode, occurred_at: datetime, said: Collection[Said], names: Sequence[set[str]]
) -> Iterator[Excerpt]:
    """The sentences in `said`, and those that have all the stems of one of `names`."""
    parts = parts_of(episode, occurred_at)
    has_record = bool(episode.topic or episode.context or episode.decisions or episode.rationale)
    first_message = has_record + bool(episode.content)
    for index, part in enumerate(parts):
        quotes = [each.quote or part.text for each in said if each.part == index]
        own = sentences(part.text)
        chosen = [
            sentence
            for sentence in own
            if stems_in(sentence.replace(REDACTED, ""))
            if any(sentence in quote or quote in sentence for quote in quotes)
            or any(name <= stems_in(sentence) for name in names if name)
        ]
        number = index + 1 - first_message
        is_message = 0 < number <= len(episode.messages) or (number == 0 and bool(episode.content))
        if chosen:
            yield Excerpt(index + 1, chosen, number if is_message and chosen == own else None)
