"""What ChatGPT's and Claude's data exports share: a list of conversations, each a tree."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.chat.conversations import Said, episodes
from epigraph.readers.json_fields import Fields, text_at
from epigraph.readers.json_values import Value, objects
from epigraph.readers.keys import short_hash
from epigraph.readers.options import ReadOptions
from epigraph.readers.results import Omission, Problem, Results
from epigraph.readers.source import Folder, Source
from epigraph.readers.times import Calendar

# Most of a large conversation is tools' output and other branches.
_MAX_CONVERSATION = 8 * MAX_EPISODE_BYTES
_MAX_TITLE = 2000
# A large export is cut into conversations-000.json, conversations-001.json and so on.
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
_ACCOUNT_FILES = (
    *("user.json", "chat.html", "export_manifest.json", "message_feedback.json"),
    *("shared_conversations.json", "users.json", "projects.json", "memories.json"),
)


class Turn(NamedTuple):
    id: str
    role: str
    text: str
    written_time: str


@dataclass(frozen=True)
class Assistant:
    """`messages_key` is the key under which a conversation holds its messages."""

    name: str
    messages_key: str
    turns: Callable[[Fields], Iterable[Turn | Omission]]

    def is_conversations(self, source: Source, options: ReadOptions | None = None) -> bool:
        if not source.head.startswith(("[", "{")) or f'"{self.messages_key}"' not in source.head:
            return False
        # The first may be damaged.
        items = islice(objects(source, _MAX_CONVERSATION), 3)
        return any(isinstance(each, Value) and self._is_conversation(each.value) for each in items)

    def _is_conversation(self, fields: Fields) -> bool:
        is_episode = fields.keys() & {"content", "messages", "entities", "facts"}
        return isinstance(fields.get(self.messages_key), dict | list) and not is_episode

    def is_export(self, folder: Folder) -> bool:
        has_account = any(map(folder.file, _ACCOUNT_FILES))
        return has_account and any(map(self.is_conversations, _conversation_files(folder)))

    def read_export(self, folder: Folder, options: ReadOptions) -> Results:
        """The other files are the account's settings, and uploads, which may be anyone's words."""
        wanted = _conversation_files(folder)
        for entry in folder.entries.values():
            if isinstance(entry, Source) and entry in wanted:
                yield from self.read_conversations(entry, options)
            else:
                yield Omission("files", name=entry.name)

    def read_conversations(self, source: Source, options: ReadOptions) -> Results:
        for item in objects(source, _MAX_CONVERSATION):
            if isinstance(item, Problem):
                yield item
            elif not isinstance(item.value.get(self.messages_key), dict | list):
                yield Problem(source.name, item.line, self.messages_key, "is missing")
            else:
                chat = f"{self.name}:{short_hash(_thread(item.value))[:12]}"
                messages = self._messages(source, item, Calendar(options))
                yield from episodes(chat, messages, options.channel or self.name)

    def _messages(
        self, source: Source, item: Value, calendar: Calendar
    ) -> Iterator[Said | Problem | Omission]:
        thread, title = _thread(item.value), text_at(item.value, "title", "name")[:_MAX_TITLE]
        # A message with no time has that of the one before it.
        written = text_at(item.value, "create_time", "created_at")
        for turn in self.turns(item.value):
            if isinstance(turn, Omission):
                yield turn
                continue
            time = turn.written_time or written
            try:
                at = calendar.read(time, "at") if time else None
            except InvalidInput as error:
                yield Problem.of(error, source.name, item.line)
                continue
            written = time
            yield Said(
                *(source.name, item.line, turn.id, at, {}, turn.text),
                thread=thread,
                title=title,
                role=turn.role,
            )


def branch(parents: Mapping[str, str], leaf: str) -> list[str]:
    """The ids from the root down to `leaf`. `parents` has each message's parent."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def _thread(conversation: Fields) -> str:
    given = text_at(conversation, "conversation_id", "id", "uuid")[:200]
    return given or short_hash(
        text_at(conversation, "create_time", "created_at"), text_at(conversation, "title", "name")
    )


def _conversation_files(folder: Folder) -> list[Source]:
    names = filter(_CONVERSATIONS.fullmatch, folder.entries)
    return [source for name in names if (source := folder.file(name))]
