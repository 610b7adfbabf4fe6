"""Opens a zip as a folder. Nothing is unpacked onto the disk."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath
from typing import IO

from epigraph.errors import InvalidInput
from epigraph.readers.source import Folder, Source

MAX_EXPANDED_BYTES = 20 << 30
MAX_RATIO = 100
# Small files that repeat themselves pack far better than MAX_RATIO, and do no harm.
ALWAYS_ALLOWED_BYTES = 64 << 20

_ENCRYPTED = 0x1
_Members = list[tuple[list[str], zipfile.ZipInfo]]


def is_zip(source: Source) -> bool:
    return source.first_bytes.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_office_document(folder: Folder) -> bool:
    """Word, Excel, OpenDocument and EPUB files are zips too."""
    return "[Content_Types].xml" in folder.entries or "mimetype" in folder.entries


@contextmanager
def open_zip(source: Source) -> Iterator[Folder]:
    with source.open() as stream:
        packed = stream.seek(0, io.SEEK_END)
        try:
            archive = zipfile.ZipFile(stream)
        except (NotImplementedError, ValueError) as error:
            raise zipfile.BadZipFile(error) from error
        # The stated sizes can be trusted: zipfile stops reading a member at its stated size.
        expanded = sum(member.file_size for member in archive.infolist())
        limit = min(max(packed * MAX_RATIO, ALWAYS_ALLOWED_BYTES), MAX_EXPANDED_BYTES)
        if expanded > limit:
            raise InvalidInput(
                f"expands to {expanded >> 20:,} MiB; the limit for a zip of its size is "
                f"{limit >> 20:,} MiB. If you trust it, unpack it and ingest the folder"
            )
        members = [
            ([part for part in member.filename.replace("\\", "/").split("/") if part], member)
            for member in archive.infolist()
            if not member.filename.endswith(("/", "\\"))
        ]
        with archive:
            yield Folder(source.name, partial(_entries, archive, source, (), members))


def _entries(
    archive: zipfile.ZipFile, source: Source, parents: tuple[str, ...], members: _Members
) -> dict[str, Source | Folder]:
    entries: dict[str, Source | Folder] = {}
    nested: defaultdict[str, _Members] = defaultdict(list)
    for given, member in members:
        parts = [part for part in given if part not in (".", "..")]
        if len(parts) > 1:
            nested[parts[0]].append((parts[1:], member))
        elif parts:
            name = _unused(parts[0], entries)
            path = "/".join((*parents, name))
            location = PurePath(source.location or source.name, path)
            opener = partial(_open_member, archive, member)
            entries[name] = Source(f"{source.name}/{path}", location, opener, source.encoding)
    for name, inside in nested.items():
        inner = (*parents, name)
        entries[_unused(name, entries)] = Folder(
            "/".join((source.name, *inner)), partial(_entries, archive, source, inner, inside)
        )
    return entries


def _unused(name: str, entries: dict[str, Source | Folder]) -> str:
    """A zip may hold two members of one name."""
    while name in entries:
        name = f"{len(entries)}-{name}"
    return name


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise InvalidInput("needs a password: unpack the zip and ingest the folder")
    # zipfile expands a block of bzip2 or LZMA whole, however large it turns out.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInput("is not packed with deflate: unpack the zip and ingest the folder")
    try:
        return archive.open(member)
    except (NotImplementedError, ValueError, OverflowError) as error:
        raise zipfile.BadZipFile(error) from error
