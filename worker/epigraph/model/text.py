"""Cleaning, comparing, sizing and hashing text."""

import hashlib
import json
import re
import unicodedata
from typing import Any

# Postgres stores neither NUL nor half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def clean(text: str) -> str:
    if text.isascii():
        return text.replace("\x00", "\ufffd")
    return _UNSTORABLE.sub("\ufffd", text)


def fold(text: str) -> str:
    """The form in which case, width and spacing do not matter."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def estimate_tokens(text: str) -> int:
    """Four ASCII characters a token, and about one for any other. Needs no vocabulary."""
    extra_bytes = 0 if text.isascii() else len(text.encode(errors="replace")) - len(text)
    return (len(text) + 3 + extra_bytes * 3 // 2) // 4


def digest(value: Any) -> str:
    """A 128-bit hash of a JSON value, whatever its key order, spelled as a UUID."""
    digits = hashlib.sha256(_canonical(value).encode()).hexdigest()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:32]}"
