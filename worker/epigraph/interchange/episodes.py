"""Puts an exported episode back as it was stored: its time, its chunks and their extractions."""

from collections import Counter
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from epigraph.errors import InvalidInput
from epigraph.interchange.export import OWN_FIELDS
from epigraph.interchange.loaded import Arrival
from epigraph.model.chunks import Chunk, Span, Turn, chunk_at, cut, parts_of
from epigraph.model.extraction import Extraction
from epigraph.model.fields import Instant, Name
from epigraph.model.payload import CheckedEpisode, check_episode
from epigraph.model.redaction import readings
from epigraph.model.roles import role_of
from epigraph.model.text import clean
from epigraph.model.validation import validate
from epigraph.storage import episodes, extractions, redactions, versions
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.results import Receipt


class _Chunk(BaseModel):
    # For each turn: which part of the episode it is from, and its length.
    turns: list[tuple[NonNegativeInt, NonNegativeInt]]
    input_hash: str
    extraction: Extraction | None = None
    dropped: dict[Name, int] | None = None
    extractor: Name | None = None
    prompt_version: Name | None = None
    saw: list[Name] = []
    # False for an extraction that was grounded before it was stored.
    is_raw: bool = False
    context_hash: UUID | None = None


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
    version_id, occurred_at = versions.renumber(tx, episode_id, receipt.version, number, backdated)
    checked = readings(checked, redactions.of_domain(tx, domain.id))[-1]
    chunks = _chunks(checked, occurred_at, exported.stored.chunks, domain)
    versions.replace_chunks(tx, domain.id, version_id, chunks)
    _store_extractions(tx, domain, episode_id, chunks, exported.stored.chunks)
    if checked.episode.thread and any(each.context_hash for each in exported.stored.chunks):
        versions.hold(tx, episode_id)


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
    # Tools' results were not always part of the text.
    for each in parts:
        if each.role == "tool" and each.part not in used:
            whole.pop(each.part, None)
    return cuts if all(cuts) and dict(used) == whole else None


def _store_extractions(
    tx: Transaction, domain: Domain, episode_id: int, chunks: list[Chunk], stored: list[_Chunk]
) -> None:
    """A chunk whose text was edited in the file has another hash, and is read again."""
    hash_of = {given: chunk.input_hash for chunk in chunks for given in _hashes(chunk)}
    rows = []
    for each in stored:
        if each.extraction and each.input_hash in hash_of:
            keys = set(map(clean, each.saw))
            saw = episodes.ids_of(tx, domain.id, keys) if keys else []
            rows.append(
                {
                    "episode_id": episode_id,
                    "input_hash": hash_of[each.input_hash],
                    "extraction": each.extraction.model_dump(exclude_unset=True),
                    "is_raw": each.is_raw,
                    "context_hash": each.context_hash,
                    "dropped": {clean(kind): n for kind, n in (each.dropped or {}).items()},
                    "extractor": clean(each.extractor or "unknown"),
                    "prompt_version": clean(each.prompt_version or "unknown"),
                    "input_tokens": 0,
                    "output_tokens": 0,
                    "saw": saw or None,
                }
            )
    extractions.store(tx, list({row["input_hash"]: row for row in rows}.values()))
    if rows and set(hash_of.values()) == {row["input_hash"] for row in rows}:
        # It needs no extractor, so it must not wait for one, nor for a token budget.
        versions.skip_extract(tx, episode_id)


def _hashes(chunk: Chunk) -> set[str]:
    """Its hash, and the one that it had when a role was no part of it."""
    unmarked = tuple(replace(turn, role=role_of(turn.speaker_label)) for turn in chunk.turns)
    return {chunk.input_hash, Chunk(unmarked).input_hash}
