"""Episodes as JSON lines, or as JSON: one, an array of them, or a list of chat messages."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice

from epigraph.errors import InvalidInput
from epigraph.model.episode import MAX_MESSAGES
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.json_values import Value, values, values_by_line
from epigraph.readers.options import ReadOptions
from epigraph.readers.results import Problem, Record
from epigraph.readers.source import TOO_LARGE, Source
from epigraph.readers.spellings import respell, respell_keys, written_dates
from epigraph.readers.times import Calendar

_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:\{\s*["}]|\]\s*$)')
_OBJECT_LINE = re.compile(r'\{\s*".*\}\s*+,?\s*+|\[\s*\{.*\}\s*\]\s*')
_ROLES = ("system", "developer", "user", "assistant", "tool", "function", "model", "human", "ai")
_EPISODE_ONLY = {"occurred_at", "messages", "entities", "facts", "title", "tags", "channel"}

_Items = Iterator[Value | Problem]


def is_jsonl(source: Source, options: ReadOptions) -> bool:
    first, *others = [line for line in source.head.split("\n", 20)[:20] if line.strip()] or [""]
    named = source.suffix in (".jsonl", ".ndjson")
    if _OBJECT_LINE.fullmatch(first):
        # A whole file on one line is JSON; so is an array that goes on in the next.
        return (bool(others) or named) and (first[0] == "{" or first.rstrip().endswith("]"))
    # The first line is broken, or very long, or opens a value that is spread over lines.
    if not others:
        is_object = first.startswith('{"') and source.suffix != ".json"
        return is_object or (named and not first.startswith("["))
    whole = [line for line in others if _OBJECT_LINE.fullmatch(line) and line[-1] != ","]
    if len(whole) > 1 and len(whole) >= len(others) - 1:
        return named or first[0] in "{[" or len(whole) == len(others)
    is_spread = first.strip() in ("{", "[") or any(line[0].isspace() for line in others)
    if first[0] == "[" or is_spread:
        return False
    return named or (first[0] == "{" and whole[:1] == others[:1])


def is_json(source: Source, options: ReadOptions) -> bool:
    named = source.suffix in (".json", ".jsonl", ".ndjson")
    return named or bool(_JSON_START.match(source.head))


def read_jsonl(source: Source, options: ReadOptions) -> Iterator[Record | Problem]:
    return _records(source, options, lambda: _lines_as_episodes(source))


def read_json(source: Source, options: ReadOptions) -> Iterator[Record | Problem]:
    return _records(source, options, lambda: _arrays_as_episodes(source))


def _records(
    source: Source, options: ReadOptions, episodes: Callable[[], _Items]
) -> Iterator[Record | Problem]:
    def all_dates() -> Iterator[str]:
        for each in episodes():
            if isinstance(each, Value) and isinstance(each.value, dict):
                yield from written_dates(each.value)

    calendar = Calendar(options, all_dates)
    for item in episodes():
        if isinstance(item, Problem):
            yield item
        elif not isinstance(item.value, dict):
            yield Problem(source.name, item.line, None, "an episode must be a JSON object")
        else:
            try:
                yield Record(source.name, item.line, respell(item.value, calendar, options))
            except InvalidInput as error:
                yield Problem.of(error, source.name, item.line)


def _lines_as_episodes(source: Source) -> _Items:
    for item in values_by_line(source):
        if isinstance(item, Problem) or not isinstance(item.value, list) or not item.value:
            yield item
        elif _is_message(item.value[0]):
            yield Value(item.line, {"messages": item.value})
        elif isinstance(item.value[0], dict):
            yield from (Value(item.line, each) for each in item.value)
        else:
            yield item


def _arrays_as_episodes(source: Source) -> _Items:
    chat: int | None = None
    array: int | None = None

    def chat_of(item: Value | Problem) -> int | None:
        """An array's first element tells whether it is a chat or a list of episodes."""
        nonlocal chat, array
        if isinstance(item, Value) and item.array != array:
            array = item.array
            chat = array if _is_message(item.value) else None
        return chat

    for key, items in groupby(values(source), chat_of):
        if key is None:
            yield from items
        else:
            yield from _as_one_chat(source, items)


def _as_one_chat(source: Source, items: Iterable[Value | Problem]) -> _Items:
    messages: list[Value] = []
    length = 0
    for item in islice(items, MAX_MESSAGES + 1):
        if isinstance(item, Problem):
            yield item
            continue
        messages.append(item)
        # Twice the limit, as this is only a rough size. The exact check comes later.
        if (length := length + len(str(item.value))) > 2 * MAX_EPISODE_BYTES:
            yield Problem(source.name, messages[0].line, "messages", TOO_LARGE)
            return
    yield Value(messages[0].line, {"messages": [each.value for each in messages]})


def _is_message(value: object) -> bool:
    if not isinstance(value, dict) or _EPISODE_ONLY & respell_keys(value, "episode").keys():
        return False
    fields = respell_keys(value, "messages")
    is_chat_api = str(fields.get("role")).lower() in _ROLES
    return is_chat_api or ("speaker" in fields and "text" in fields and "content" not in fields)
