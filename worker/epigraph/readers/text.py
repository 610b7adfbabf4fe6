"""Turns bytes into text, whichever way they were saved."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from epigraph.errors import InvalidInput

BLOCK_BYTES = 64 * 1024
BAD_BYTES = "has bytes that are not valid text: name the file's encoding with --encoding"

# Stands for bytes that could not be decoded, so that only their record is refused.
_BAD_BYTE = "\udcff"
_MARK = "epigraph.mark"
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
# Signs that Windows-1252 has where Central European, Mac and DOS code pages have letters.
_SIGN_IN_WORD = re.compile(rb"[A-Za-z][\x83\x86-\x89\xa3\xa5\xb1\xb3\xb6\xb9\xbc-\xbf][a-z]")


def _mark(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return _BAD_BYTE, error.end


codecs.register_error(_MARK, _mark)


def has_bad_bytes(text: str) -> bool:
    return _BAD_BYTE in text


def refuse_bad_bytes(text: str) -> str:
    if has_bad_bytes(text):
        raise InvalidInput(BAD_BYTES)
    return text


def decode(stream: IO[bytes], encoding: str | None) -> Iterator[str]:
    """The text in blocks, with no byte-order mark and with `\\n` for every kind of line end."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for index, block in enumerate(_decoded_blocks(stream, encoding)):
            yield newlines.decode(block if index else block.lstrip("\ufeff"))
    except UnicodeError as error:
        raise InvalidInput(f"cannot be read as {encoding}: {error}", "--encoding") from None
    yield newlines.decode("", final=True)


def _decoded_blocks(stream: IO[bytes], encoding: str | None) -> Iterator[str]:
    blocks = iter(lambda: stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES), b"")
    block = next(blocks, b"")
    encoding = _marked_encoding(block) or encoding or _unmarked_utf16(block)
    if encoding is None:
        # Only the first bytes beyond ASCII can tell, and they may come late.
        while block and block.isascii():
            yield block.decode()
            block = next(blocks, b"")
        if _is_windows_1252(block):
            while block:
                yield "".join(map(_utf8_or_windows_1252, block.splitlines(keepends=True)))
                block = next(blocks, b"")
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")(_MARK)
    yield decoder.decode(block)
    yield from map(decoder.decode, blocks)
    yield decoder.decode(b"", final=True)


def _marked_encoding(start: bytes) -> str | None:
    return next((name for mark, name in _BYTE_ORDER_MARKS if start.startswith(mark)), None)


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[:2000:2].count(0), start[1:2000:2].count(0)
    if max(even, odd) > max(min(len(start), 2000) // 8, min(even, odd) * 10, 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_windows_1252(sample: bytes) -> bool:
    """Western text has an accent here and there; other scripts have whole words of high bytes."""
    as_utf8 = codecs.getincrementaldecoder("utf-8")(_MARK).decode(sample, len(sample) < BLOCK_BYTES)
    bad = as_utf8.count(_BAD_BYTE)
    good = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - bad
    if bad <= good or _SIGN_IN_WORD.search(sample):
        return False
    runs = [len(run) for run in _HIGH_BYTES.findall(sample)]
    return sum(length for length in runs if length > 3) * 3 < sum(runs)


def _utf8_or_windows_1252(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        # No Western text has "ÿþ": that is damage, or the mark of a UTF-16 file pasted in.
        return line.decode("utf-8" if codecs.BOM_UTF16_LE in line else "cp1252", _MARK)
