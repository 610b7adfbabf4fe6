"""Gives each mention its vote on the question that it settles together with other episodes."""

import hashlib
import re
from collections.abc import Sequence

from epigraph.identity.rules.names import parse_name, words_of
from epigraph.identity.rules.promotion_places import PREPOSITIONS, stem
from epigraph.identity.rules.promotion_votes import FIRM, INFLECTED
from epigraph.model.episode import Episode
from epigraph.model.mention import BOT_TYPE, CHANNEL_TYPE, Mention, Vote
from epigraph.model.text import digest, fold

_FROM_HEADERS = (CHANNEL_TYPE, BOT_TYPE)
_AFTER_PREPOSITION = re.compile(rf"\b(?i:{'|'.join(PREPOSITIONS)}) (?=([^\W\d][\w -]{{2,60}}))")


def user_vote(channel: str | None, name: str) -> Vote:
    # The migration that gave stored mentions their votes makes the same hash.
    return Vote("user", hashlib.sha256((channel or "").encode()).hexdigest()[:32], name)


def add_votes(episode: Episode, mentions: Sequence[Mention], text: str) -> None:
    """`text` is all that was extracted from."""
    has_places = any(mention.type == "Location" for mention in mentions)
    inflected: set[tuple[str, ...]] = set()
    for words in map(words_of, _AFTER_PREPOSITION.findall(text) if has_places else ()):
        inflected.update(tuple(words[: n + 1]) for n in range(len(words)))
    for mention in mentions:
        if mention.vote is None and not mention.unnamed:
            mention.vote = _vote(episode, mention, inflected)


def _vote(episode: Episode, mention: Mention, inflected: set[tuple[str, ...]]) -> Vote | None:
    if mention.type == "Location":
        mark = INFLECTED if tuple(words_of(mention.name)) in inflected else ""
        is_plain = not mention.key and mention.name[:1].isalpha()
        return Vote("place", digest(stem(mention.name)), mark + mention.name) if is_plain else None
    if mention.origin == "recipient" and "email" in mention.given:
        return Vote("address", digest(fold(mention.given["email"])), mention.type)
    is_guessed = mention.origin == "extracted" and not mention.key
    is_spoken = mention.origin in ("speaker", "extracted")
    if episode.thread and mention.name and is_spoken and mention.type not in _FROM_HEADERS:
        topic = digest([episode.channel, episode.thread, parse_name(mention.name, "Person").key])
        return Vote("type", topic, mention.type if is_guessed else FIRM + mention.type)
    return None
