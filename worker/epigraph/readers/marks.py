"""Marks: hashes by which a forgotten message is known when a later export brings it again.

An episode's id and hash cannot do that. A longer export adds to the last episode, one that starts
later cuts the chat elsewhere, and another --timezone changes every time.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from epigraph.model.episode import Episode, Message
from epigraph.model.text import digest, fold
from epigraph.readers.chat.conversations import MAX_MESSAGES

# The ids that readers give. A continuation's id is its episode's, a plus sign and a hash.
KEY_PATTERN = (
    r"^(whatsapp|slack|csv|chatgpt|claude|mail|vcard):(?:([0-9a-f]{12}):)?([0-9a-f]{20})"
    r"(?:\+[0-9a-f]{12})?$"
)
_KEY = re.compile(KEY_PATTERN)
_UNNAMED_CHAT = re.compile(r"whatsapp:[0-9a-f]{12}")
_OFFSET = re.compile(r"[+-]\d\d:\d\d$")
# A shorter text, such as "ok", is said too often to tell a message by itself.
_DISTINCT_LENGTH = 20


def has_marks(key: str) -> bool:
    return bool(_KEY.match(key))


def marks_to_keep(key: str, episode: Episode) -> set[str]:
    """What is stored when the episode is forgotten."""
    return {mark for marks in _marks(key, episode, is_kept=True) for mark in marks}


def marks_to_seek(key: str, episode: Episode) -> list[set[str]]:
    """For each message, the marks that would say that it was forgotten. A contact has one set."""
    return list(_marks(key, episode, is_kept=False))


def _marks(key: str, episode: Episode, *, is_kept: bool) -> Iterator[set[str]]:
    match = _KEY.match(key)
    if match is None:
        return
    kind, chat, opening = match.groups()
    if kind in ("mail", "vcard"):
        yield from [{digest(key)}] * max(len(episode.messages), 1)
        return
    scopes = _scopes(_chat_name(kind, chat, episode), is_kept=is_kept)
    for message in episode.messages:
        if kind == "slack":
            # Its text can be edited, and its channel renamed. Its timestamp stays.
            handle = message.speaker.handle if message.speaker else None
            stamp = (message.at and message.at.timestamp(), handle)
            yield {digest((kind, place, stamp)) for place in (chat, episode.channel)}
        else:
            forms = list(_forms(kind, opening, episode, message))
            yield {digest((kind, scope, form)) for scope in scopes for form in forms}


def _chat_name(kind: str, chat: str | None, episode: Episode) -> str | None:
    """None for a chat that is known only by how its export starts, which can change."""
    channel = episode.channel or ""
    if kind == "whatsapp" and channel.startswith("whatsapp:"):
        return None if _UNNAMED_CHAT.fullmatch(channel) else chat
    return fold(channel) if kind == "csv" and chat is None else None


def _scopes(name: str | None, *, is_kept: bool) -> tuple[str, ...]:
    """A kept and a sought mark meet unless they are from two chats with different names."""
    if name is None:
        return ("unnamed",) if is_kept else ("unnamed", "any name")
    return (f"named {name}", "any name" if is_kept else "unnamed")


def _forms(kind: str, opening: str, episode: Episode, message: Message) -> Iterator[object]:
    text = fold(message.text)
    is_distinct = len(text) >= _DISTINCT_LENGTH
    # WhatsApp takes names from the address book, where they change.
    speaker = "" if is_distinct or not message.speaker else fold(message.speaker.label or "")
    said = (fold(episode.thread or "") if kind == "csv" else "", speaker, text)
    at = message.at
    is_day_only = at and kind == "csv" and at.isoformat().endswith("T00:00:00+00:00")
    if at is None or is_day_only:
        yield (said, at and at.isoformat(), "" if is_distinct else opening)
    elif kind in ("chatgpt", "claude"):
        yield (said, at.timestamp())
    if at and kind in ("whatsapp", "csv") and (is_distinct or not is_day_only):
        # The clock stays under another --timezone, and the instant when the phone has travelled.
        yield (said, "clock", _minute(at))
        yield (said, "instant", _minute(at.astimezone(UTC)))


def _minute(at: datetime) -> str:
    """Android and spreadsheets drop the seconds."""
    return at.isoformat()[:16]


def continuation(key: str, payload: dict[str, Any], kept: list[int]) -> dict[str, Any]:
    """The messages at `kept` as an episode of their own, with an id that later exports give too."""
    first = payload["messages"][kept[0]]
    clock = str(first.get("at", ""))[:19]
    suffix = digest((clock, "" if key.startswith("slack:") else fold(first.get("text", ""))))
    return with_messages(f"{key.partition('+')[0]}+{suffix[-12:]}", payload, kept)


def with_messages(key: str, payload: dict[str, Any], kept: list[int]) -> dict[str, Any]:
    """The title and tags go too, since they may have come from the messages that are left out."""
    messages = [payload["messages"][index] for index in kept]
    fields = {k: v for k, v in payload.items() if k not in ("title", "tags", "occurred_at")}
    time = {"occurred_at": at} if (at := messages[0].get("at")) else {}
    return {**fields, "id": key, **time, "messages": messages}


def shorter_readings(payload: dict[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    """What shorter exports gave for this episode, here and in UTC, with their counts of messages.

    The first release kept no marks. It knew what it had erased only by such payloads' hashes.
    """
    messages = payload.get("messages", [])
    if len(messages) > MAX_MESSAGES:
        return
    in_utc = {**_in_utc(payload, "occurred_at"), "messages": [_in_utc(m, "at") for m in messages]}
    for reading in [payload] if in_utc == payload else [payload, in_utc]:
        for count in range(1, len(messages) + 1):
            yield count, {**reading, "messages": reading["messages"][:count]}


def _in_utc(fields: dict[str, Any], name: str) -> dict[str, Any]:
    return {**fields, name: _OFFSET.sub("Z", str(fields[name]))} if name in fields else fields
