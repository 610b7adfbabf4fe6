"""A Markdown or plain text file as one episode, with its YAML or TOML front matter."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from pathlib import PurePath
from typing import Any

import yaml

from epigraph.errors import InvalidInput
from epigraph.model.text import digest
from epigraph.readers.columns import plain
from epigraph.readers.options import ReadOptions
from epigraph.readers.results import Problem, Record
from epigraph.readers.source import Source
from epigraph.readers.spellings import respell
from epigraph.readers.text import refuse_bad_bytes
from epigraph.readers.times import Calendar

MAX_FRONT_MATTER = 64 * 1024
SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".org")

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_STARTS_WITH_KEY = re.compile(r"""(?:[ \t]*+(?:#.*)?\n)*+[ \t]*+["']?[\w -]++["']?[:=]""")
_HEADING = re.compile(r"# +(\S.{0,299})(?:\n|\Z)")
_DAY_IN_NAME = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)", re.ASCII)
# The keys of front matter that give each field, best first. Any other key is metadata.
_KEYS = {
    "id": ("id",),
    "title": ("title",),
    "occurred_at": ("occurredat", "date", "created", "createdat"),
    "tags": ("tags", "tag", "keywords"),
    "channel": ("channel",),
    "thread": ("thread",),
    "path": ("path",),
}


class _Loader(yaml.BaseLoader):
    """Leaves every value as text: YAML would read `no` as false and `12:30` as 750."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases are not read, as they can expand without limit")
        return super().compose_node(parent, index)


def is_note(source: Source, options: ReadOptions) -> bool:
    return source.suffix in (*SUFFIXES, "") and not source.is_binary


def read_note(source: Source, options: ReadOptions) -> Iterator[Record | Problem]:
    front_matter, body = _split(refuse_bad_bytes(source.text()).strip().removesuffix("\x1a"))
    episode = {
        field: value for field, keys in _KEYS.items() if (value := _take(front_matter, keys))
    }
    if heading := _HEADING.match(body):
        episode.setdefault("title", heading[1].strip())
    if source.location:
        episode = {**_from_location(source.location), **episode}
    if author := _take_author(front_matter):
        episode["messages"] = [{"speaker": author, "text": body}]
    else:
        episode["content"] = body
    if front_matter:
        episode["metadata"] = front_matter
    calendar = Calendar(options, lambda: [str(episode.get("occurred_at"))])
    if isinstance(written := episode.get("occurred_at"), str) and written.strip():
        episode["occurred_at"] = calendar.spell(written, "occurred_at")
    yield Record(source.name, 1, respell(episode, calendar, options))


def _from_location(location: PurePath) -> dict[str, Any]:
    """A note is known by where it lies, so that an edit replaces it and a namesake does not."""
    fields = {
        "id": f"note:{location.name[:200]}:{digest(str(location)).replace('-', '')[:16]}",
        "title": location.stem[:300],
    }
    if day := _DAY_IN_NAME.search(location.stem):
        with suppress(ValueError):  # Digits that are no date are just part of the name.
            fields["occurred_at"] = date.fromisoformat(day[0]).isoformat()
    return fields


def _split(text: str) -> tuple[dict[str, Any], str]:
    match = _FRONT_MATTER.match(text[:MAX_FRONT_MATTER])
    # Two rules with prose between them are Markdown, not front matter.
    if not match or (match[2] and not _STARTS_WITH_KEY.match(match[2])):
        return {}, text
    written = match[2] or ""
    try:
        fields = tomllib.loads(written) if match[1] == "+++" else yaml.load(written, _Loader)
        fields = _dates_as_text(fields or {})
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"cannot be read: {_cause(error)}", "front matter") from None
    return (fields, text[match.end() :].strip()) if isinstance(fields, dict) else ({}, text)


def _cause(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem} on line {error.problem_mark.line + 2}"
    return str(error).partition("\n")[0]


def _dates_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _dates_as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_dates_as_text(item) for item in value]
    return value.isoformat() if isinstance(value, date | time) else value


def _take(front_matter: dict[str, Any], keys: tuple[str, ...]) -> Any:
    written = {plain(key): key for key in front_matter}
    for key in keys:
        if key in written and (value := front_matter.pop(written[key])) not in ("", "null", "~"):
            return value
    return None


def _take_author(front_matter: dict[str, Any]) -> Any:
    """One author is the speaker, whom "I" means. Several stay in the metadata."""
    single = {key: value for key, value in front_matter.items() if not isinstance(value, list)}
    before = set(single)
    author = _take(single, ("speaker", "author"))
    for key in before - single.keys():
        del front_matter[key]
    return author
