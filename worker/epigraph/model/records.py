"""Structured records: episodes with a topic, a context, decisions and a rationale."""

import hashlib
import json
import unicodedata
from collections.abc import Mapping
from typing import Any

from epigraph.model.episode import RECORD_FIELDS


def record_hash(payload: Mapping[str, Any]) -> str | None:
    """The SHA-256 of a record's canonical form; None for an episode that is no record."""
    if not any(payload.get(name) for name in RECORD_FIELDS):
        return None
    fields = {name: payload.get(name) for name in (*RECORD_FIELDS, "metadata", "source")}
    if fields["decisions"] and isinstance(fields["decisions"], str):
        fields["decisions"] = [fields["decisions"]]
    given = {name: value for name, value in fields.items() if value not in (None, "", [], {})}
    canonical = json.dumps(given, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(unicodedata.normalize("NFC", canonical).encode()).hexdigest()
