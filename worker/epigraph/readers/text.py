"""Turns bytes into text, whichever way they were saved."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from epigraph.errors import InvalidInput

BLOCK_BYTES = 64 * 1024
BAD_BYTES = "has bytes that are not valid text: name the file's encoding with --encoding"

# Stands for bytes that could not be decoded, so that only their record is refused.
_BAD_BYTE = "\udcff"
_MARK = "epigraph.mark"
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# A few accents score alike in many code pages, so Windows-1252 is given this head start.
_WESTERN_WEIGHT = 4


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
    # Only the first bytes beyond ASCII can tell the encoding, and they may come late.
    while not encoding and block and block.isascii() and not _may_be_utf16(block):
        yield block.decode()
        block = next(blocks, b"")
    if not encoding or block.startswith(_BYTE_ORDER_MARKS):
        encoding = _detect(block)
    decoder = codecs.getincrementaldecoder(encoding)(_MARK)
    yield decoder.decode(block)
    yield from map(decoder.decode, blocks)
    yield decoder.decode(b"", final=True)


def _may_be_utf16(start: bytes) -> bool:
    return start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in start[:32]


def _detect(sample: bytes) -> str:
    """Unicode or Windows-1252. Any other code page reads as bad bytes, which ask for --encoding."""
    # chardet would take a whole UTF-8 file for a code page because of one damaged record.
    text = sample.decode("utf-8", _MARK)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if text.count(_BAD_BYTE) * 2 <= beyond_ascii and not _may_be_utf16(sample):
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )
    scores = {each["encoding"] or "": each["confidence"] for each in guesses}
    best = max(scores, key=lambda name: scores[name] * (_WESTERN_WEIGHT if name == "cp1252" else 1))
    return best if best.startswith(("utf-16", "utf-32", "cp1252")) else "utf-8"
