"""The hashes from which episodes' ids are made. Stored episodes depend on them staying the same."""

import json
from datetime import date, datetime

from epigraph.model.text import digest, fold


def short_hash(*parts: object) -> str:
    return digest(parts).replace("-", "")[:20]


def key_of(*parts: object) -> str:
    """A hash that survives an editor's or a spreadsheet's changes to spaces and accents."""
    texts = (
        part if isinstance(part, str) else json.dumps(part, ensure_ascii=False) for part in parts
    )
    return short_hash(*map(fold, texts))


def wall_clock(at: date | datetime | None) -> str:
    """For keys, which must not change when a file is read again with another --timezone."""
    return at.isoformat()[:19] if at else ""
