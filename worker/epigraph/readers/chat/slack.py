"""A Slack export: lists of users and channels, and a folder of day files for each channel."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_instant
from epigraph.readers.chat.conversations import Said, episodes, sorter
from epigraph.readers.json_values import Value, values
from epigraph.readers.keys import short_hash
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import Person
from epigraph.readers.results import Problem, Record, without_blanks
from epigraph.readers.source import READ_ERRORS, Folder, Source, failure

_USER_LISTS = ("org_users.json", "users.json")
_CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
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


def read_day_file(source: Source, options: ReadOptions) -> Iterator[Record | Problem]:
    """Without the export around it, names come from the profiles inside the messages."""
    name = source.location.parent.name if source.location else "unknown"
    return _Workspace({}, {}).read_channel(name, name, [source])


def is_export(folder: Folder) -> bool:
    has_lists = any(map(folder.file, (*_USER_LISTS, *_CHANNEL_LISTS)))
    return has_lists and any(_day_files(entry) for entry in folder.entries.values())


def read_export(folder: Folder, options: ReadOptions) -> Iterator[Record | Problem]:
    users: dict[str, Person] = {}
    channels: dict[str, str] = {}
    for name in (*_USER_LISTS, *_CHANNEL_LISTS):
        for item in _objects(source) if (source := folder.file(name)) else ():
            if isinstance(item, Problem):
                yield item
            elif name in _USER_LISTS:
                users[_text(item.value, "id")] = _user(item.value)
            else:
                channels[_text(item.value, "id")] = _text(item.value, "name", "id")
    workspace = _Workspace(users, channels)
    ids = {name: channel_id for channel_id, name in channels.items()}
    for name, entry in folder.entries.items():
        if days := _day_files(entry):
            yield from workspace.read_channel(name, ids.get(name) or name, days)


@dataclass(frozen=True)
class _Workspace:
    users: dict[str, Person]
    channel_names: dict[str, str]

    def read_channel(
        self, name: str, channel_id: str, days: list[Source]
    ) -> Iterator[Record | Problem]:
        with sorter() as messages:
            for day in days:
                for item in _objects(day):
                    if isinstance(item, Problem):
                        yield item
                        continue
                    try:
                        for message in self._messages(day, item):
                            messages.add(message)
                    except InvalidInput as error:
                        yield Problem.of(error, day.name, item.line)
            chat = f"slack:{short_hash(channel_id)[:12]}"
            yield from episodes(chat, messages.by_conversation(), f"slack:{name}")

    def _messages(self, day: Source, item: Value) -> Iterator[Said]:
        fields = item.value
        if _NOTICE.fullmatch(_text(fields, "subtype")):
            return
        stamp, thread = _text(fields, "ts"), _text(fields, "thread_ts")
        try:
            at = parse_instant(stamp)
        except ValueError as error:
            raise InvalidInput(str(error), "ts") from None
        if not isinstance(fields.get("text") or "", str):
            raise InvalidInput("must be text", "text")
        text = self._plain(_text(fields, "text") or _attached_text(fields))
        if not text:
            return
        speaker = self._speaker(fields)
        key = f"{stamp} {_text(fields, 'user', 'bot_id')}"
        message = Said(day.name, item.line, key, at, speaker, text, thread=thread)
        yield message
        if thread == stamp:
            yield replace(message, thread="", moved=True)

    def _speaker(self, fields: Mapping[str, Any]) -> Person:
        user_id = _text(fields, "user")
        if user_id and user_id not in self.users and _object(fields, "user_profile"):
            profile = _object(fields, "user_profile")
            self.users[user_id] = _user({**profile, "id": user_id, "profile": profile})
        if user_id in self.users:
            return self.users[user_id]
        name = _text(fields, "username") or _text(_object(fields, "bot_profile"), "name")
        handle = user_id or ("" if name else _text(fields, "bot_id"))
        return without_blanks(name=name, handle=handle and f"slack:{handle}")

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


def _day_files(entry: Source | Folder) -> list[Source]:
    if not isinstance(entry, Folder):
        return []
    return [
        day for name in entry.entries if _DAY_FILE.fullmatch(name) and (day := entry.file(name))
    ]


def _objects(source: Source) -> Iterator[Value | Problem]:
    try:
        for item in values(source):
            if isinstance(item, Value) and not isinstance(item.value, dict):
                yield Problem(source.name, item.line, None, "must be a JSON object")
            else:
                yield item
    except READ_ERRORS as error:
        yield failure(source.name, error)


def _user(fields: Mapping[str, Any]) -> Person:
    profile = _object(fields, "profile")
    phone = _text(profile, "phone")
    return without_blanks(
        name=_text(profile, "real_name")
        or _text(fields, "real_name")
        or _text(profile, "display_name")
        or _text(fields, "name"),
        email=_text(profile, "email"),
        phone=phone if sum(map(str.isdigit, phone)) > 6 else "",
        handle=f"slack:{_text(fields, 'id')}",
    )


def _attached_text(fields: Mapping[str, Any]) -> str:
    """Apps often say all they have to say in attachments. A person's are others' words."""
    attachments = fields.get("attachments")
    if not fields.get("bot_id") or not isinstance(attachments, list):
        return ""
    return "\n".join(_text(each, "text", "fallback") for each in attachments if type(each) is dict)


def _text(fields: Mapping[str, Any], *names: str) -> str:
    found = (fields.get(name) for name in names)
    return next(
        (str(each).strip() for each in found if each and type(each) in (str, int, float)), ""
    )


def _object(fields: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}
