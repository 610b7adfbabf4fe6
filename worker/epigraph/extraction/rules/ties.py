"""Who wrote to whom, and who talks in which channel or list, from an episode's headers alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from epigraph.extraction.rules.cast import Cast
from epigraph.extraction.rules.participants import is_role
from epigraph.model.chunks import Turn
from epigraph.model.mention import CHANNEL_TYPE, Mention
from epigraph.model.text import fold

# A message to more people than this is an announcement, and says nothing of who knows whom.
MAX_RECIPIENTS = 10

_DIRECT = re.compile(r"slack:(?:D[A-Z0-9]{2,}|mpdm-.*)")
_GROUP = re.compile(r"(?:#|(?:slack|discord|teams|irc|matrix|mattermost|zulip):).+", re.IGNORECASE)
# These name a chat after the group, or else after the other person.
_MESSENGER = re.compile(r"(?:whatsapp|telegram|signal):(.+)", re.IGNORECASE)


class Tie(NamedTuple):
    source: Mention
    relation: str
    target: Mention
    turn: Turn

    @property
    def wording(self) -> str:
        verb = "wrote to" if self.relation == "WROTE_TO" else "talks in"
        return f"{self.source.label} {verb} {self.target.label}"


def ties_of(channel: str | None, parts: Sequence[Turn], cast: Cast) -> list[Tie]:
    """Each pair once, at its first message."""
    first: dict[tuple[int, int], Tie] = {}
    for tie in _ties(channel, parts, cast):
        first.setdefault((tie.source.slot, tie.target.slot), tie)
    return list(first.values())


def _ties(channel: str | None, parts: Sequence[Turn], cast: Cast) -> Iterator[Tie]:
    # Those who speak to no one in particular, each with their first turn.
    talkers: dict[int, tuple[Mention, Turn]] = {}
    for turn in parts:
        sender = cast.known(turn.speaker)
        if not (sender and turn.speaker) or sender.type != "Person" or is_role(turn.speaker):
            continue
        to = {m.slot: m for each in turn.to if not is_role(each) and (m := cast.known(each))}
        people = [each for each in to.values() if each.type == "Person" and each is not sender]
        if len(people) <= MAX_RECIPIENTS:
            yield from (Tie(sender, "WROTE_TO", each, turn) for each in people)
        lists = [each for each in to.values() if each.type == CHANNEL_TYPE]
        yield from (Tie(sender, "TALKS_IN", each, turn) for each in lists[:MAX_RECIPIENTS])
        if not turn.to:
            talkers.setdefault(sender.slot, (sender, turn))
    has_assistant = any(turn.role == "assistant" for turn in parts)
    if talkers and channel and not has_assistant:
        yield from _in_channel(channel, list(talkers.values()), cast)


def _in_channel(channel: str, talkers: Sequence[tuple[Mention, Turn]], cast: Cast) -> Iterator[Tie]:
    """A channel is a place only if it is plainly a group's: many name just one conversation."""
    chat = _MESSENGER.fullmatch(channel)
    is_named_after_one = chat and any(fold(each.label) == fold(chat[1]) for each, _ in talkers)
    if _DIRECT.fullmatch(channel) or (is_named_after_one and len(talkers) == 2):
        for (a, turn), (b, _) in permutations(talkers[: MAX_RECIPIENTS + 1], 2):
            yield Tie(a, "WROTE_TO", b, turn)
    elif _GROUP.fullmatch(channel) or len(talkers) >= (2 if chat else 3):
        place = cast.add(channel, CHANNEL_TYPE, "recipient")
        yield from (Tie(each, "TALKS_IN", place, turn) for each, turn in talkers)
