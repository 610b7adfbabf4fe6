"""Finds the files behind a path, and hands each to the reader of its format."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from epigraph.errors import InvalidInput
from epigraph.readers.archives import ARCHIVE_FORMATS, Archive, archive_at
from epigraph.readers.formats import BY_NAME, FORMATS, TEXT
from epigraph.readers.options import ReadOptions
from epigraph.readers.pipes import Replay
from epigraph.readers.results import Omission, Problem, Record, Results
from epigraph.readers.source import READ_ERRORS, Folder, Source, failure
from epigraph.readers.zips import is_office_document, is_zip, open_zip

MAX_FOLDER_DEPTH = 64


def _refuse(archive: Archive) -> None:
    raise InvalidInput(f"is a whole memory, in the format {archive.format}, and not episodes")


def read(
    path: str,
    options: ReadOptions,
    on_skip: Callable[[str], object] = lambda name: None,
    on_archive: Callable[[Archive], object] = _refuse,
    on_omit: Callable[[Omission], object] = lambda omission: None,
) -> Iterator[Record | Problem]:
    """The episodes in a file, folder, zip or pipe, or in standard input if `path` is `-`.

    Bad input is yielded as a Problem and never raised. `on_skip` is told the name of each empty
    file, and of each file in a folder or zip that is in no known format, such as a photo.
    `on_archive` is handed each export or memory-graph store, which is open only during the call.
    `on_omit` is told of all that is left out on purpose, those files included.
    """
    name = "<stdin>" if path == "-" else path
    with ExitStack() as stack:
        try:
            entry = _entry_at(path, name, options.encoding, stack)
        except READ_ERRORS as error:
            yield failure(name, error)
            return
        for item in _Walk(options, on_archive).read(entry, depth=0, in_zip=False):
            if not isinstance(item, Omission):
                yield item
            elif item.count:
                on_omit(item)
                if item.name:
                    on_skip(item.name)


def _entry_at(path: str, name: str, encoding: str | None, stack: ExitStack) -> Source | Folder:
    if not path or "\0" in path:
        raise InvalidInput("is not a file name")
    if path == "-":
        if sys.stdin is None:
            raise InvalidInput("is closed")
        pipe = sys.stdin.buffer
    elif Path(path).is_dir():
        return Folder(name, partial(_entries_on_disk, Path(path), encoding))
    # /dev/stdin leads to a real file when the shell redirects one, but must be opened only once.
    elif Path(path).is_file() and not path.startswith(("/dev/stdin", "/dev/fd/")):
        return _file_on_disk(Path(path), encoding)
    else:
        pipe = stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    scratch = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    return Source(name, None, Replay(pipe, scratch).open, encoding)


def _file_on_disk(path: Path, encoding: str | None) -> Source:
    return Source(str(path), Path(os.path.realpath(path)), lambda: path.open("rb"), encoding)


def _entries_on_disk(folder: Path, encoding: str | None) -> dict[str, Source | Folder]:
    entries: dict[str, Source | Folder] = {}
    for path in folder.iterdir():
        if path.is_dir():
            # A link to a folder that holds it would be followed for ever.
            if not any(path.samefile(parent) for parent in path.absolute().parents):
                entries[path.name] = Folder(str(path), partial(_entries_on_disk, path, encoding))
        elif path.is_file() or not path.exists():  # A broken link is reported when it is read.
            entries[path.name] = _file_on_disk(path, encoding)
    return entries


@dataclass(frozen=True)
class _Walk:
    options: ReadOptions
    on_archive: Callable[[Archive], object]

    def read(self, entry: Source | Folder, depth: int, in_zip: bool) -> Results:
        try:
            if archive := archive_at(entry, self.options.format):
                self.on_archive(archive)
            elif isinstance(entry, Folder):
                yield from self._folder(entry, depth, in_zip)
            elif is_zip(entry):
                yield from self._zip(entry, depth, in_zip)
            else:
                yield from self._file(entry, named=depth == 0)
        except READ_ERRORS as error:
            yield failure(entry.name, error)

    def _folder(self, folder: Folder, depth: int, in_zip: bool) -> Results:
        if depth > MAX_FOLDER_DEPTH:
            raise InvalidInput(f"is more than {MAX_FOLDER_DEPTH} folders deep")
        for each in FORMATS:
            wanted = self.options.format in (None, each.name)
            if wanted and each.folder and each.folder.recognises(folder):
                yield from each.folder.read(folder, self.options)
                return
        for entry in folder.entries.values():
            yield from self.read(entry, depth + 1, in_zip)

    def _zip(self, source: Source, depth: int, in_zip: bool) -> Results:
        if in_zip and source.suffix == ".zip":
            raise InvalidInput("is a zip inside a zip: unpack the outer one and ingest the folder")
        if in_zip:
            yield Omission("files", name=source.name)
            return
        with open_zip(source) as folder:
            if not is_office_document(folder):
                yield from self._folder(folder, depth, in_zip=True)
            elif depth:
                yield Omission("files", name=source.name)
            else:
                raise InvalidInput("is a workbook or a document: save it as CSV or as text")

    def _file(self, source: Source, named: bool) -> Results:
        if source.is_empty:
            yield Omission("files", name=source.name)
            return
        if self.options.format in ARCHIVE_FORMATS:
            raise InvalidInput(f"is not in the format {self.options.format}")
        if self.options.format and (named or not source.is_binary):
            found = BY_NAME[self.options.format]
        else:
            found = next((each for each in FORMATS if each.recognises(source, self.options)), TEXT)
            if found is TEXT and not named and not TEXT.recognises(source, self.options):
                yield Omission("files", name=source.name)
                return
        yield from found.read(source, self.options)
