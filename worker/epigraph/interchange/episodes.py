"""Puts an exported episode back as it was stored: its time, its chunks and their extractions."""

from collections import Counter
from datetime import datetime
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from epigraph.errors import InvalidInput
from epigraph.interchange.export import OWN_FIELDS
from epigraph.interchange.loaded import Arrival
from epigraph.model.chunks import Chunk, Span, Turn, chunk_at, cut, parts_of
from epigraph.model.extraction import Extraction
from epigraph.model.fields import Instant, Name
from epigraph.model.payload import CheckedEpisode, check_episode
from epigraph.model.text import clean
from epigraph.model.validation import validate
from epigraph.storage import episodes
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.episodes import Receipt


class _Chunk(BaseModel):
    # For each turn: which part of the episode it is from, and its length.
    turns: list[tuple[NonNegativeInt, NonNegativeInt]]
    input_hash: str
    extraction: Extraction | None = None
    dropped: dict[Name, int] | None = None
    extractor: Name | None = None
    prompt_version: Name | None = None
    saw: list[Name] = []


class _Stored(BaseModel):
    added: list[Literal["id", "occurred_at"]] = []
    fields: dict[str, Any] = {}
    chunks: list[_Chunk] = []


class _Exported(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: int = Field(default=1, ge=1, le=1 << 30)
    occurred_at: Instant = None
    stored: _Stored = _Stored()


def arrival_of(item: object) -> Arrival:
    if not isinstance(item, dict):
        raise InvalidInput("an episode must be a JSON object")
    exported = validate(_Exported, item)
    given = {k: v for k, v in item.items() if k not in OWN_FIELDS or k in ("id", "occurred_at")}
    payload = {k: v for k, v in given.items() if k not in exported.stored.added}
    checked = check_episode(payload | exported.stored.fields)
    if "id" in exported.stored.added and checked.id != given.get("id"):
        # It was known by its hash, and has been edited in the file.
        checked = check_episode(checked.payload | {"id": given.get("id")})
    return Arrival(checked, partial(_finish, checked, exported))


def _finish(
    checked: CheckedEpisode, exported: _Exported, tx: Transaction, domain: Domain, receipt: Receipt
) -> None:
    is_new = receipt.outcome == "new"
    is_undated = checked.episode.stated_time is None
    number = exported.version if is_new else receipt.version
    backdated = exported.occurred_at if is_new and is_undated else None
    if not (exported.stored.chunks or backdated or number != receipt.version):
        return
    episode_id = episodes.require(tx, domain, checked.id).id
    if backdated or number != receipt.version:
        tx.run(
            """UPDATE epigraph.episodes SET version = %(number)s,
                accepted_at = coalesce(%(at)s, accepted_at) WHERE id = %(id)s""",
            id=episode_id,
            number=number,
            at=backdated,
        )
    version_id, occurred_at = tx.one(
        """UPDATE epigraph.episode_versions
        SET version = %(number)s, occurred_at = coalesce(%(at)s, occurred_at)
        WHERE episode_id = %(id)s AND version = %(was)s RETURNING id, occurred_at""",
        id=episode_id,
        was=receipt.version,
        number=number,
        at=backdated,
    )
    chunks = _chunks(checked, occurred_at, exported.stored.chunks, domain)
    _replace_chunks(tx, domain, version_id, chunks)
    _store_extractions(tx, domain, episode_id, chunks, exported.stored.chunks)


def _chunks(
    checked: CheckedEpisode, occurred_at: datetime, stored: list[_Chunk], domain: Domain
) -> list[Chunk]:
    """Cut where they were cut before, whatever the domain's chunk size is now."""
    parts = parts_of(checked.episode, occurred_at)
    cuts = _old_cuts(parts, stored) or cut(parts, domain.settings.chunk_tokens)
    return [chunk_at(parts, spans) for spans in cuts]


def _old_cuts(parts: list[Turn], stored: list[_Chunk]) -> list[list[Span]] | None:
    """None if they no longer fit the text."""
    used: Counter[int] = Counter()
    cuts: list[list[Span]] = []
    for chunk in stored:
        cuts.append([])
        for part, length in chunk.turns:
            cuts[-1].append(Span(part, used[part], used[part] + length))
            used[part] += length
    whole = {part.part: len(part.text) for part in parts if part.text.strip()}
    return cuts if all(cuts) and dict(used) == whole else None


def _replace_chunks(tx: Transaction, domain: Domain, version_id: int, chunks: list[Chunk]) -> None:
    where = "FROM epigraph.chunks WHERE version_id = %(id)s"
    hashes = tx.column(f"SELECT input_hash::text {where} ORDER BY position", id=version_id)
    if hashes != [chunk.input_hash for chunk in chunks]:
        tx.run(f"DELETE {where}", id=version_id)
        rows = [
            {
                "domain_id": domain.id,
                "version_id": version_id,
                "position": position,
                "text": chunk.text,
                "turns": [(t.part, t.speaker_label, t.at, len(t.text)) for t in chunk.turns],
                "input_hash": chunk.input_hash,
            }
            for position, chunk in enumerate(chunks)
        ]
        tx.insert("chunks", rows)


def _store_extractions(
    tx: Transaction, domain: Domain, episode_id: int, chunks: list[Chunk], stored: list[_Chunk]
) -> None:
    """A chunk whose text was edited in the file has another hash, and is read again."""
    wanted = {chunk.input_hash for chunk in chunks}
    rows = [
        {
            "episode_id": episode_id,
            "input_hash": each.input_hash,
            "extraction": each.extraction.model_dump(exclude_unset=True),
            "dropped": {clean(kind): count for kind, count in (each.dropped or {}).items()},
            "extractor": clean(each.extractor or "unknown"),
            "prompt_version": clean(each.prompt_version or "unknown"),
            "input_tokens": 0,
            "output_tokens": 0,
            "saw": _numbers(tx, domain, each.saw),
        }
        for each in stored
        if each.extraction and each.input_hash in wanted
    ]
    tx.insert("extractions", rows, "ON CONFLICT DO NOTHING")
    if rows and wanted == {row["input_hash"] for row in rows}:
        # It needs no extractor, so it must not wait for one, nor for a token budget.
        query = "UPDATE epigraph.ledger SET stage = 'resolve' WHERE episode_id = %(id)s"
        tx.run(query, id=episode_id)


def _numbers(tx: Transaction, domain: Domain, keys: list[str]) -> list[int] | None:
    if not keys:
        return None
    query = "SELECT id FROM epigraph.episodes WHERE domain_id = %(id)s AND key = ANY(%(keys)s)"
    return tx.column(query, id=domain.id, keys=[*map(clean, keys)]) or None
