"""Groups a chat's messages into episodes, with ids that a longer export gives again."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from epigraph.model.dates import parse_instant
from epigraph.model.text import fold
from epigraph.readers.keys import key_of, short_hash
from epigraph.readers.people import Person
from epigraph.readers.results import Omission, Problem, Record, Results, without_blanks
from epigraph.readers.times import iso

GAP = timedelta(hours=1)
GAP_IN_THREAD = timedelta(days=7)
MAX_MESSAGES = 50
MAX_CHARACTERS = 6000


@dataclass(slots=True)
class Said:
    """One message. `key` tells it from the others of its chat, and is the same in every export."""

    source: str
    line: int
    key: str
    at: date | datetime | None
    speaker: Person
    text: str
    channel: str = ""
    thread: str = ""
    to: list[Person] = field(default_factory=list)
    title: str = ""
    tags: list[str] = field(default_factory=list)
    # It began a thread and is told there. It still counts here, or later cuts would shift.
    moved: bool = False
    # "user" or "assistant" in a chat with an assistant; "notice" for words that are not a member's.
    role: str = ""


def fingerprint(messages: Iterable[Said]) -> str:
    """Names a chat by its start. One greeting can open many chats, so who answers counts too."""
    remaining = iter(messages)
    first = next(remaining, None)
    if first is None:
        return ""
    other = next((each.speaker for each in remaining if each.speaker != first.speaker), None)
    return key_of(first.key, first.speaker, first.to, other)[:12]


def episodes(chat: str, messages: Iterable[Said | Problem | Omission], channel: str) -> Results:
    """`messages` come a conversation at a time. `channel` is for those that have none.

    An episode's id is `chat` and a hash of its first message. Each cut depends only on what came
    before it, so a longer export changes at most the last episode of each conversation.
    """
    repeats: Counter[str] = Counter()
    moment = None
    for group in _groups(messages):
        if not isinstance(group, list):
            yield group
            continue
        first = group[0]
        if first.at != moment:
            repeats.clear()
            moment = first.at
        repeats[first.key] += 1
        name = short_hash(first.key, repeats[first.key])
        yield Record(first.source, first.line, _episode(f"{chat}:{name}", group, channel))


def _groups(
    messages: Iterable[Said | Problem | Omission],
) -> Iterator[list[Said] | Problem | Omission]:
    group: list[Said] = []
    characters = 0
    for message in messages:
        if not isinstance(message, Said):
            yield message
            continue
        is_full = len(group) >= MAX_MESSAGES or characters + len(message.text) > MAX_CHARACTERS
        if group and (group[-1].role, message.role) == ("user", "assistant"):
            is_full = False  # An answer stays with its question.
        if group and (is_full or _is_break(group[-1], message)):
            yield from _without_moved(group)
            group, characters = [], 0
        group.append(message)
        characters += len(message.text)
    yield from _without_moved(group)


def _without_moved(group: list[Said]) -> Iterator[list[Said]]:
    if kept := [message for message in group if not message.moved]:
        yield kept


def _is_break(before: Said, after: Said) -> bool:
    if (before.channel, before.thread) != (after.channel, after.thread):
        return True
    if before.at is None or after.at is None:
        return False
    gap = abs(parse_instant(after.at) - parse_instant(before.at))
    return gap > (GAP_IN_THREAD if after.thread else GAP)


def _episode(episode_id: str, group: list[Said], channel: str) -> dict[str, Any]:
    first = group[0]
    return without_blanks(
        id=episode_id,
        occurred_at=first.at and iso(first.at),
        channel=first.channel or channel,
        thread=first.thread,
        title=first.title,
        tags=list(dict.fromkeys(tag for message in group for tag in message.tags)),
        messages=[
            without_blanks(
                role=each.role,
                speaker=each.speaker,
                to=each.to,
                text=each.text,
                at=each.at and iso(each.at),
            )
            for each in group
        ],
    )


class Sorter:
    """Puts messages in order in a scratch file, so that memory stays flat."""

    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        self._time = 0.0
        # By folded name, the time and spelling of each channel's earliest message.
        self._channels: dict[str, tuple[float, str]] = {}
        scratch.execute("CREATE TABLE said (conversation BLOB, time REAL, message BLOB)")

    def add(self, message: Said) -> None:
        if message.at:  # One with no time stays behind the one before it.
            self._time = parse_instant(message.at).timestamp()
        channel = fold(message.channel)
        if channel not in self._channels or self._time < self._channels[channel][0]:
            self._channels[channel] = (self._time, message.channel)
        conversation = ascii((channel, message.thread))
        row = (conversation, self._time, pickle.dumps(message))
        self._scratch.execute("INSERT INTO said VALUES (?, ?, ?)", row)

    def by_time(self) -> Iterator[Said]:
        return self._select("SELECT message FROM said ORDER BY time, rowid")

    def by_conversation(self) -> Iterator[Said]:
        return self._select("SELECT message FROM said ORDER BY conversation, time, rowid")

    def _select(self, query: str) -> Iterator[Said]:
        for (pickled,) in self._scratch.execute(query):
            message = pickle.loads(pickled)
            message.channel = self._channels[fold(message.channel)][1]
            yield message


@contextmanager
def sorter() -> Iterator[Sorter]:
    try:
        # With no name, SQLite makes a private file and deletes it on closing.
        with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
            yield Sorter(scratch)
    except sqlite3.OperationalError as error:
        raise OSError(f"sorting it in the temporary folder failed: {error}") from error
