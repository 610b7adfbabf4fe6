"""A file or a folder to read, wherever it lies: on disk, in a zip or behind a pipe."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import PurePath
from typing import IO

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.results import Problem
from epigraph.readers.text import BLOCK_BYTES, decode

TOO_LARGE = f"is over the limit of {MAX_EPISODE_BYTES >> 20} MiB for one episode"
NOT_TEXT = "is not text, nor any other format that can be read"
# What stops the reading of one file, and leaves the others to be read.
READ_ERRORS = (InvalidInput, OSError, EOFError, zipfile.BadZipFile, zlib.error)

_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_BINARY_STARTS = (b"%PDF-", b"{\\rtf", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04")


@dataclass(frozen=True)
class Source:
    """A file that can be read more than once.

    `name` is for messages. `location` is its full path, through any zip; a pipe has none.
    """

    name: str
    location: PurePath | None
    open: Callable[[], IO[bytes]]
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        return self.location.suffix.lower() if self.location else ""

    @cached_property
    def first_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(BLOCK_BYTES)

    @cached_property
    def first_lines(self) -> list[str]:
        return "".join(decode(BytesIO(self.first_bytes), self.encoding)).split("\n")

    @cached_property
    def head(self) -> str:
        """The start of the text, by which its format is known."""
        return "\n".join(self.first_lines).lstrip()

    @property
    def is_empty(self) -> bool:
        return not self.head and len(self.first_bytes) < BLOCK_BYTES

    @cached_property
    def is_binary(self) -> bool:
        if self.first_bytes.startswith(_BINARY_STARTS):
            return True
        # JSON lines with junk among them are still worth reading.
        if self.head.startswith('{"') or '\n{"' in self.head:
            return False
        return len(_CONTROL.findall(self.head)) > max(len(self.head) // 20, 1)

    def blocks(self) -> Iterator[str]:
        if self.is_binary:
            raise InvalidInput(NOT_TEXT)
        with self.open() as stream:
            yield from decode(stream, self.encoding)

    def lines(self) -> Iterator[str | None]:
        """Each line without its end. One that is too long for an episode is None."""
        unfinished: list[str] = []
        length = 0
        for block in self.blocks():
            first, *others = block.split("\n")
            length += len(first)
            if length <= MAX_EPISODE_BYTES:
                unfinished.append(first)
            if others:
                yield "".join(unfinished) if length <= MAX_EPISODE_BYTES else None
                unfinished = [others.pop()]
                length = len(unfinished[0])
                yield from others
        if length:
            yield "".join(unfinished) if length <= MAX_EPISODE_BYTES else None

    def text(self) -> str:
        blocks = []
        length = 0
        for block in self.blocks():
            blocks.append(block)
            if (length := length + len(block)) > MAX_EPISODE_BYTES:
                raise InvalidInput(TOO_LARGE)
        return "".join(blocks)


@dataclass(frozen=True)
class Folder:
    name: str
    list_entries: Callable[[], dict[str, "Source | Folder"]]

    @cached_property
    def entries(self) -> dict[str, "Source | Folder"]:
        """What it holds, in order of name, without hidden files."""
        return {
            name: entry
            for name, entry in sorted(self.list_entries().items())
            if not name.startswith(".") and name not in ("__MACOSX", "node_modules")
        }

    def file(self, name: str) -> Source | None:
        entry = self.entries.get(name)
        return entry if isinstance(entry, Source) else None


def failure(name: str, error: Exception) -> Problem:
    """The report of one of the READ_ERRORS."""
    if isinstance(error, InvalidInput):
        return Problem.of(error, name, None)
    if isinstance(error, OSError):
        return Problem(name, None, None, f"cannot be read: {error.strerror or error}")
    return Problem(name, None, None, f"the zip is damaged: {str(error) or 'it ends early'}")
