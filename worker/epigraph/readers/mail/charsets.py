"""Turns a mail's bytes into text, by the charset that each part or header names."""

import base64
import binascii
import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby

from epigraph.readers.text import decode, has_bad_bytes, refuse_bad_bytes

_ENCODED_WORD = re.compile(r"=\?([\w.:-]+)(?:\*[\w-]*)?\?([bq])\?([!->@-~ ]*)\?=", re.I | re.A)
# Python has codecs of these names, but they are no charsets, and some take very long.
_NO_CHARSET = re.compile("punycode|idna|escape")
# Mail programs name a charset and then write its larger successor.
_SUCCESSORS = {
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
}
# The same, for charsets whose successor differs in a few signs, and so is tried last.
_EXTENSIONS = {
    "tis-620": "cp874",
    "big5": "cp950",
    "euc-jp": "euc_jis_2004",
    "shift-jis": "cp932",
    "x-sjis": "cp932",
    "windows-31j": "cp932",
    "x-gbk": "gb18030",
}
_JAPANESE = ("iso-2022-jp", "csiso2022jp", "cp50220", "cp50221")
_AS_WINDOWS = "epigraph.windows-jis"


@dataclass
class Decoder:
    """Decodes one mail. `encoding` is the one that --encoding names.

    With `knows_windows_jis` off, it leaves Japanese undecoded where the first release did.
    """

    encoding: str | None
    knows_windows_jis: bool = True
    has_met_jis: bool = False

    def words(self, header: str) -> str:
        """Unlike email.header, it keeps raw UTF-8 beside encoded words, and survives a bad one."""
        pieces: list[tuple[str | None, bytes]] = []
        position = 0
        for word in _ENCODED_WORD.finditer(header):
            try:
                data = (
                    base64.b64decode(f"{word[3]}==")
                    if word[2] in "bB"
                    else binascii.a2b_qp(word[3], header=True)
                )
            except ValueError:
                continue  # It stays as it is written.
            if (between := header[position : word.start()]).strip():
                pieces.append((None, between.encode(errors="replace")))
            pieces.append((word[1].lower(), data))
            position = word.end()
        pieces.append((None, header[position:].encode(errors="replace")))
        # One character may be split between two words.
        runs = groupby(pieces, key=lambda piece: piece[0])
        texts = (self.text(b"".join(data for _, data in run), name or "") for name, run in runs)
        return " ".join("".join(texts).split())

    def text(self, data: bytes, charset: str) -> str:
        """A mail's word for its charset is tried, but is often wrong."""
        is_unnamed_jis = charset in ("", "us-ascii") and b"\x1b$B" in data
        is_named_jis = charset in _JAPANESE and (data.isascii() or b"\x1b" in data)
        if self.knows_windows_jis and (is_named_jis or is_unnamed_jis):
            self.has_met_jis = True
            return _decode_japanese(data)
        charset = "" if _NO_CHARSET.search(charset) else _SUCCESSORS.get(charset, charset)
        candidates = ("utf-8", charset) if charset in ("", "cp1252") else (charset, "utf-8")
        for candidate in (*candidates, _EXTENSIONS.get(charset, "")):
            with suppress(ValueError, LookupError):
                return data.decode(candidate)
        text = "".join(decode(BytesIO(data), self.encoding))
        if has_bad_bytes(text) and charset not in ("", "us-ascii"):
            with suppress(ValueError, LookupError):
                return data.decode(charset, "replace")
        return refuse_bad_bytes(text)


def _decode_japanese(data: bytes) -> str:
    """ISO-2022-JP as Windows writes it: with half-width kana, and signs such as ① and ㈱."""
    shifted = data.replace(b"\x0e", b"\x1b(I").replace(b"\x0f", b"\x1b(B")
    return shifted.decode("iso2022_jp_ext", _AS_WINDOWS)


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Python knows Windows's additions to JIS X 0208 only in Shift JIS, so they go through it."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    written = bytes(error.object[error.start : error.end])
    if len(written) == 2 and all(0x21 <= byte <= 0x7E for byte in written):
        row, cell = written
        lead = (row + 1) // 2 + (0x70 if row < 0x5F else 0xB0)
        written = bytes((lead, cell + (0x1F + (cell >= 0x60) if row % 2 else 0x7E)))
    return written.decode("cp932", "replace"), error.end


codecs.register_error(_AS_WINDOWS, _as_windows)
