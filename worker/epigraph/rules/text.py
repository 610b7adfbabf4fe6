"""Cleaning, comparing, sizing and hashing text."""

import hashlib
import json
import re
import unicodedata
from typing import Any
from uuid import UUID

# Postgres stores neither NUL nor half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def clean(text: str) -> str:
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
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return str(UUID(bytes=hashlib.sha256(canonical.encode()).digest()[:16]))
