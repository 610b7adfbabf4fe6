"""Redactions: hashes that know an erased phrase or message again, and take it out of a payload."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from epigraph.model.chat_apis import as_message
from epigraph.model.payload import CheckedEpisode, check_episode
from epigraph.model.text import UNSPACED, digest, fold

REDACTED = "[redacted]"

_BY_ITSELF = f"{UNSPACED.pattern[1:-1]}\uac00-\ud7af"
# What was redacted before is one word that no phrase has. An escaped line break is no word.
_WORD = re.compile(
    rf"\[redacted(?: \w{{4}})?\]|\\[nrt]|[{_BY_ITSELF}]|(?:[^\W_{_BY_ITSELF}]|[\u0300-\u036f])+"
)
# A shorter message, such as "yes", is known only together with its number.
_DISTINCT_LENGTH = 20
_LENGTH_LIMITS = (500, 2000, 10_000)
_IDENTIFIERS = ("email", "phone", "handle")
_MESSAGE_FRAME = ("speaker", "role", "at", "to")


def _words(text: str) -> list[tuple[str, int, int]]:
    found = (word for word in _WORD.finditer(text) if word[0][0] != "\\")
    return [(fold(word[0]), *word.span()) for word in found]


def words_in(phrase: str) -> list[str]:
    return [word for word, _, _ in _words(phrase) if not word.startswith("[")]


def _bucket(word: str) -> int:
    return zlib.crc32(word.encode()) & 0xFF


@dataclass(frozen=True, slots=True)
class Redaction:
    """It applies to the episodes in `episodes`, and to all that were said by `until`."""

    salt: str
    hash: str
    # How many words the phrase has. With none, it is a whole message.
    words: int
    # Eight bits of the first word's hash, which spare hashing most runs of words.
    bucket: int
    until: datetime | None
    # The marks of their ids.
    episodes: list[str]

    @classmethod
    def of_phrase(cls, salt: str, words: Sequence[str]) -> "Redaction":
        return cls(salt, digest([salt, list(words)]), len(words), _bucket(words[0]), None, [])

    @classmethod
    def of_message(cls, salt: str, key: str, number: int, text: str) -> "Redaction":
        """`number` counts from 1, and 0 is the episode's content."""
        return cls(salt, _message_hash(salt, number, text), 0, 0, None, [digest([salt, key])])

    def mark(self, key: str) -> str:
        return digest([self.salt, key])

    def applies(self, key: str, said_at: datetime | None) -> bool:
        is_past = said_at is not None and self.until is not None and said_at <= self.until
        return is_past or self.mark(key) in self.episodes

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where the phrase is, as whole words, whatever the case, spacing and punctuation."""
        words, after = _words(text) if self.words else [], 0
        for index, (word, start, _) in enumerate(words):
            if index >= after and _bucket(word) == self.bucket:
                run = words[index : index + self.words]
                if digest([self.salt, [each for each, _, _ in run]]) == self.hash:
                    after = index + self.words
                    yield start, run[-1][2]

    def is_in(self, value: object) -> bool:
        return any(any(self.spans(text)) for text in texts_in(value))

    def text(self, text: str, placeholder: str = REDACTED) -> str:
        pieces, end = [], 0
        for start, stop in self.spans(text):
            pieces.append(text[end:start])
            end = stop
        result = placeholder.join([*pieces, text[end:]])
        is_too_long = any(len(text) <= limit < len(result) for limit in _LENGTH_LIMITS)
        return "*".join([*pieces, text[end:]]) if is_too_long else result

    def value(self, value: Any, *, with_keys: bool = False) -> Any:
        inner = partial(self.value, with_keys=with_keys)
        if isinstance(value, dict):
            return {self.text(k) if with_keys else k: inner(v) for k, v in value.items()}
        if isinstance(value, list):
            return [inner(each) for each in value]
        return self.text(str(value)) if self.is_in(value) else value

    def payload(self, payload: dict[str, Any]) -> dict[str, Any]:
        """An episode's payload, or an extractor's reply, without what is redacted."""
        if not self.words:
            return self._without_message(payload)
        result = dict(payload)
        if "metadata" in payload:
            result["metadata"] = self.value(payload["metadata"], with_keys=True)
        if not self.is_in(result):
            return result
        result |= self._fields(result, ("id", "occurred_at", "messages", "entities", "facts"))
        if "messages" in payload:
            result["messages"] = [self._message(each) for each in payload["messages"]]
        gone = set()
        if "entities" in payload:
            result["entities"] = []
            for entity in payload["entities"]:
                if self.is_in([entity.get("name"), entity.get("key")]):
                    gone.add(fold(str(entity.get("key") or entity.get("name"))))
                else:
                    result["entities"].append(self._entity(entity))
        if "facts" in payload:
            kept = (fact for fact in payload["facts"] if self._keeps(fact, gone))
            own_fields = ("relation", "valid_at", "invalid_at", "kind", "source_type", "message")
            result["facts"] = [fact | self._fields(fact, own_fields) for fact in kept]
        return result

    def _fields(self, holder: dict[str, Any], but: Sequence[str]) -> dict[str, Any]:
        return {name: self.value(value) for name, value in holder.items() if name not in but}

    def _keeps(self, fact: dict[str, Any], gone: set[str]) -> bool:
        ends = [fact.get(name) for name in ("source", "target", "literal", "value")]
        return not self.is_in(ends) and gone.isdisjoint(fold(str(each)) for each in ends)

    def _entity(self, entity: dict[str, Any]) -> dict[str, Any]:
        """An identifier or an attribute with a part left out would be a false one."""
        kept = {k: v for k, v in entity.items() if k == "type" or not self.is_in(v)}
        if isinstance(given := entity.get("attributes"), dict):
            kept["attributes"] = {k: v for k, v in given.items() if not self.is_in([k, v])}
        return kept

    def _message(self, message: dict[str, Any]) -> dict[str, Any]:
        result = message | self._fields(message, ("at", "role", "type", "speaker", "name", "to"))
        for name in ("speaker", "name"):
            if name in message:
                result[name] = self._speaker(message[name])
        if isinstance(message.get("to"), list):
            result["to"] = [self._speaker(each) for each in message["to"]]
        return result

    def _speaker(self, speaker: Any) -> Any:
        """Speakers whose names were redacted apart are still two people."""
        stand_in = f"[redacted {self.salt[:4]}]"
        if not self.is_in(speaker):
            return speaker
        if not isinstance(speaker, dict):
            return self.text(str(speaker), stand_in)
        kept = {k: self.value(v) for k, v in speaker.items() if k not in _IDENTIFIERS}
        kept |= {k: speaker[k] for k in _IDENTIFIERS if k in speaker and not self.is_in(speaker[k])}
        if speaker.get("name") or kept.keys().isdisjoint(_IDENTIFIERS):
            kept["name"] = self.text(str(speaker.get("name") or ""), stand_in) or stand_in
        return kept

    def _without_message(self, payload: dict[str, Any]) -> dict[str, Any]:
        result = dict(payload)
        for number, text in numbered_texts(payload).items():
            if _message_hash(self.salt, number, text) != self.hash:
                continue
            if number == 0:
                result["content"] = REDACTED
            else:
                said = as_message(payload["messages"][number - 1])
                frame = {name: said[name] for name in _MESSAGE_FRAME if said.get(name)}
                result["messages"] = list(result["messages"])
                result["messages"][number - 1] = frame | {"text": REDACTED}
        return result


def numbered_texts(payload: dict[str, Any]) -> dict[int, str]:
    """The content as 0, and each message from 1. One with only a tool's result gives its blocks."""
    messages = (as_message(each) for each in payload.get("messages", ()))
    texts = [payload.get("content"), *(m.get("text") or m.get("content") for m in messages)]
    return {number: " ".join(texts_in(text)) for number, text in enumerate(texts) if text}


def _message_hash(salt: str, number: int, text: str) -> str:
    folded = fold(text)
    return digest([salt, folded, None if len(folded) >= _DISTINCT_LENGTH else number])


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key in sorted(value):
            yield from texts_in(value[key])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from texts_in(each)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def readings(checked: CheckedEpisode, redactions: Sequence[Redaction]) -> list[CheckedEpisode]:
    """The episode as it came, and after each redaction that changes it. It keeps its id."""
    found = [checked]
    for each in redactions:
        if each.applies(checked.id, checked.episode.stated_time):
            payload = each.payload(found[-1].payload)
            if payload != found[-1].payload:
                found.append(replace(check_episode(payload), id=checked.id))
    return found
