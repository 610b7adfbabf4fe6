"""A Slack export: lists of users and channels, and a folder of day files for each channel."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_instant
from epigraph.readers.chat.conversations import Said, Sorter, episodes, sorter
from epigraph.readers.chat.slack_blocks import attachment_texts, block_texts
from epigraph.readers.json_fields import Fields, list_at, object_at, objects_at, text_at
from epigraph.readers.json_values import Value, objects, values
from epigraph.readers.keys import short_hash
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import Person
from epigraph.readers.results import Omission, Problem, Record, Results, without_blanks
from epigraph.readers.source import Folder, Source

_USER_LISTS = ("org_users.json", "users.json")
_CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
_SLACKBOT = "USLACKBOT"
_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_TIMESTAMP = re.compile(r'"ts"\s*:\s*"\d{9,}\.\d+"')
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
# Joins, leaves, renames, pins and the like. Any other subtype is kept, so that a new one is too.
_NOTICE = re.compile(
    r"(?:channel|group|app_conversation)_\w+|(?:un)?pinned_item|bot_(?:add|remove|enable|disable)"
    r"|tombstone|message_(?:deleted|changed)|reminder_add|huddle_thread|joiner_notification\w*"
)


def is_day_file(source: Source, options: ReadOptions) -> bool:
    if not (source.head.startswith("[") and _TIMESTAMP.search(source.head)):
        return False
    # An episode may carry a Slack message in its metadata.
    first = next(values(source), None)
    fields = first.value if isinstance(first, Value) and isinstance(first.value, dict) else {}
    return fields.keys() >= {"ts", "text"} and not fields.keys() & {"content", "messages"}


def read_day_file(source: Source, options: ReadOptions) -> Results:
    """Without the export around it, names come from the profiles inside the messages."""
    name = source.location.parent.name if source.location else "unknown"
    return _Workspace({}, {}).read_channel(name, name, [source])


def is_export(folder: Folder) -> bool:
    has_lists = any(map(folder.file, (*_USER_LISTS, *_CHANNEL_LISTS)))
    return has_lists and any(_day_files(entry) for entry in folder.entries.values())


def read_export(folder: Folder, options: ReadOptions) -> Results:
    users: dict[str, Person] = {}
    channels: dict[str, str] = {}
    for name in (*_USER_LISTS, *_CHANNEL_LISTS):
        for item in objects(source) if (source := folder.file(name)) else ():
            if isinstance(item, Problem):
                yield item
            elif name in _USER_LISTS:
                users[text_at(item.value, "id")] = _user(item.value)
            else:
                channels[text_at(item.value, "id")] = text_at(item.value, "name", "id")
    workspace = _Workspace(users, channels)
    ids = {name: channel_id for channel_id, name in channels.items()}
    for name, entry in folder.entries.items():
        if days := _day_files(entry):
            yield from workspace.read_channel(name, ids.get(name) or name, days)


@dataclass(frozen=True)
class _Workspace:
    users: dict[str, Person]
    channel_names: dict[str, str]

    def read_channel(self, name: str, channel_id: str, days: list[Source]) -> Results:
        # What blocks and attachments add makes episodes of its own. Among the messages it would
        # move the cuts, and so the ids, of episodes that were imported without it.
        with sorter() as messages, sorter() as additions:
            for day in days:
                for item in objects(day):
                    if isinstance(item, Problem):
                        yield item
                        continue
                    try:
                        yield from self._add(day, item, messages, additions)
                    except InvalidInput as error:
                        yield Problem.of(error, day.name, item.line)
            chat = f"slack:{short_hash(channel_id)[:12]}"
            for each in (messages, additions):
                yield from map(
                    _with_former, episodes(chat, each.by_conversation(), f"slack:{name}")
                )

    def _add(
        self, day: Source, item: Value, messages: Sorter, additions: Sorter
    ) -> Iterator[Omission]:
        fields = item.value
        if _NOTICE.fullmatch(text_at(fields, "subtype")):
            yield Omission("notices")
            return
        stamp, thread = text_at(fields, "ts"), text_at(fields, "thread_ts")
        try:
            at = parse_instant(stamp)
        except ValueError as error:
            raise InvalidInput(str(error), "ts") from None
        if not isinstance(fields.get("text") or "", str):
            raise InvalidInput("must be text", "text")
        text = self._plain(text_at(fields, "text") or _attached_text(fields))
        speaker = self._speaker(fields)
        # A person's blocks repeat their text, and their attachments are others' words.
        is_app = bool(fields.get("bot_id")) or speaker.get("kind") == "bot"
        own = block_texts(fields) if is_app or not text else []
        attached = list(attachment_texts(fields))
        added = self._beyond(text, own + attached if is_app else own)
        quoted = "" if is_app else self._beyond(text, attached)
        key = f"{stamp} {text_at(fields, 'user', 'bot_id')}"
        said = Said(day.name, item.line, key, at, speaker, text, thread=thread)
        for stream, message in (
            (messages, said),
            (additions, replace(said, key=f"{key} blocks", text=added)),
            (additions, replace(said, key=f"{key} quote", text=quoted, speaker={}, role="notice")),
        ):
            if message.text:
                stream.add(message)
                if thread == stamp:
                    stream.add(replace(message, thread="", moved=True))
        if files := list_at(fields, "files"):
            yield Omission("attachments", len(files))
        elif not (text or added or quoted):
            yield Omission("empty")

    def _beyond(self, text: str, pieces: list[str]) -> str:
        """The pieces that say more than `text`."""
        return "\n".join(
            each for each in dict.fromkeys(map(self._plain, pieces)) if each not in text
        )

    def _speaker(self, fields: Fields) -> Person:
        user_id = text_at(fields, "user")
        if user_id and user_id not in self.users and object_at(fields, "user_profile"):
            profile = object_at(fields, "user_profile")
            self.users[user_id] = _user({**profile, "id": user_id, "profile": profile})
        if user_id in self.users:
            return self.users[user_id]
        name = text_at(fields, "username") or text_at(object_at(fields, "bot_profile"), "name")
        handle = user_id or ("" if name else text_at(fields, "bot_id"))
        is_bot = fields.get("bot_id") or fields.get("subtype") == "bot_message"
        kind = (is_bot or user_id == _SLACKBOT) and (name or handle) and "bot"
        return without_blanks(name=name, handle=handle and f"slack:{handle}", kind=kind)

    def _plain(self, text: str) -> str:
        text = _MARKUP.sub(self._markup, text)
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()

    def _markup(self, match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        kind, name = target[0], target[1:]
        if kind == "@":
            return self.users.get(name, {}).get("name") or label or target
        if kind == "#":
            return f"#{label or self.channel_names.get(name, name)}"
        if kind == "!":
            return label or f"@{name}"
        address = target.removeprefix("mailto:").removeprefix("tel:")
        return label if label and label in address else f"{label} ({address})" if label else address


def _with_former(item: Record | Problem | Omission) -> Record | Problem | Omission:
    """The first release did not mark bots."""
    if isinstance(item, Record) and isinstance(item.payload, dict):
        messages = [
            {**each, "speaker": without_blanks(**each["speaker"] | {"kind": None})}
            if "speaker" in each
            else each
            for each in item.payload["messages"]
        ]
        if messages != item.payload["messages"]:
            item.former = {**item.payload, "messages": messages}
    return item


def _day_files(entry: Source | Folder) -> list[Source]:
    if not isinstance(entry, Folder):
        return []
    return [
        day for name in entry.entries if _DAY_FILE.fullmatch(name) and (day := entry.file(name))
    ]


def _user(fields: Fields) -> Person:
    profile = object_at(fields, "profile")
    phone = text_at(profile, "phone")
    return without_blanks(
        name=text_at(profile, "real_name")
        or text_at(fields, "real_name")
        or text_at(profile, "display_name")
        or text_at(fields, "name"),
        email=text_at(profile, "email"),
        phone=phone if sum(map(str.isdigit, phone)) > 6 else "",
        handle=f"slack:{text_at(fields, 'id')}",
        kind=(fields.get("is_bot") is True or fields.get("id") == _SLACKBOT) and "bot",
    )


def _attached_text(fields: Fields) -> str:
    """Apps often say all they have to say in attachments. A person's are others' words."""
    attachments = objects_at(fields, "attachments") if fields.get("bot_id") else []
    return "\n".join(text_at(each, "text", "fallback") for each in attachments)
