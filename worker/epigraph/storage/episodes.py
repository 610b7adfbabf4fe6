"""Episodes, their versions and their chunks: appended, and never edited."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from epigraph.errors import NotFound, Unavailable
from epigraph.rules.chunking import Chunk, Turn, chunk_at, cut, parts_of
from epigraph.rules.episode import Speaker
from epigraph.rules.intake import CheckedEpisode
from epigraph.rules.text import clean, digest
from epigraph.storage import curated, ledger
from epigraph.storage.database import AnyRow, Transaction, as_json
from epigraph.storage.domains import Domain

Outcome = Literal["new", "updated", "unchanged", "forgotten"]


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of an episode that was handed in."""

    id: str
    version: int
    state: str
    outcome: Outcome


@dataclass(slots=True)
class _Known:
    id: int
    version: int
    accepted_at: datetime
    hashes: set[str]
    state: str


class _Version(NamedTuple):
    known: _Known
    number: int
    checked: CheckedEpisode

    @property
    def occurred_at(self) -> datetime:
        return self.checked.episode.stated_time or self.known.accepted_at


def tombstone(key: str, payload_hash: str) -> str:
    return digest([key, payload_hash])


def append(
    tx: Transaction,
    domain: Domain,
    episodes: Sequence[CheckedEpisode],
    *,
    is_bulk: bool = False,
    import_id: int | None = None,
    may_revert: bool = False,
) -> list[Receipt]:
    """Stores and queues what is new. An earlier version's payload is new only if `may_revert`.

    A curated domain may refuse one: then it raises InvalidInput, and has stored none.
    """
    marks = [tombstone(each.id, each.payload_hash) for each in episodes]
    erased = _erased(tx, domain, marks)
    wanted = [index for index in range(len(episodes)) if index not in erased]
    if domain.settings.curated:
        curated.check(tx, domain, [episodes[index] for index in wanted], may_revert)
    known = _create_or_lock(tx, domain, {episodes[index].id: marks[index] for index in wanted})
    versions: list[_Version] = []
    receipts = []
    for index, checked in enumerate(episodes):
        if index in erased:
            receipts.append(Receipt(checked.id, 0, "forgotten", "forgotten"))
            continue
        episode = known[checked.id]
        outcome: Outcome = "forgotten" if episode.state == "forgotten" else "unchanged"
        if may_revert or checked.payload_hash not in episode.hashes:
            outcome = "updated" if episode.version else "new"
            episode.version += 1
            episode.state = "queued"
            episode.hashes.add(checked.payload_hash)
            versions.append(_Version(episode, episode.version, checked))
        state = ledger.public_state(episode.state)
        receipts.append(Receipt(checked.id, episode.version, state, outcome))
    _store(tx, domain, versions, is_bulk, import_id)
    if import_id is not None:
        unfinished = (e.id for e in known.values() if e.state not in ("done", "forgotten"))
        members = [{"import_id": import_id, "episode_id": each} for each in unfinished]
        tx.insert("import_episodes", members, "ON CONFLICT DO NOTHING")
    if cancelled := {each.id for each in known.values() if each.state == "cancelled"}:
        ledger.revive(tx, cancelled)
    return receipts


def count(tx: Transaction, domain_id: int) -> int:
    """Of those that are not forgotten. It costs the same however many there are."""
    query = "SELECT sum(episodes)::bigint FROM epigraph.episode_counts WHERE domain_id = %(id)s"
    return tx.value(query, id=domain_id) or 0


def require(tx: Transaction, domain: Domain, key: str, *, lock: str = "") -> AnyRow:
    """The `id` and `version` of one that is not forgotten. `lock` is a row's locking clause."""
    row = tx.first(
        f"""SELECT id, version, forgotten_at FROM epigraph.episodes
        WHERE domain_id = %(domain)s AND key = %(key)s {lock}""",
        domain=domain.id,
        key=clean(key),
    )
    if row is None:
        raise NotFound(f"there is no episode {key[:100]!r} in domain {domain.name!r}")
    if row.forgotten_at:
        raise NotFound(f"episode {key[:100]!r} is forgotten; restore it first")
    return row


def _erased(tx: Transaction, domain: Domain, marks: Sequence[str]) -> set[int]:
    """The positions of those that were erased before."""
    found = tx.column(
        """SELECT mark::text FROM epigraph.tombstones
        WHERE domain_id = %(domain)s AND mark = ANY(string_to_array(%(marks)s, ',')::uuid[])""",
        domain=domain.id,
        marks=",".join(marks),
    )
    erased = set(found)
    return {index for index, mark in enumerate(marks) if mark in erased}


def _create_or_lock(tx: Transaction, domain: Domain, marks: dict[str, str]) -> dict[str, _Known]:
    """Numbers follow the order given; locks follow the keys, so producers never deadlock.

    `marks` has a tombstone by key. It is looked for again, as an erasure may have come between.
    """
    keys = list(marks)
    created = tx.all(
        """WITH numbered AS MATERIALIZED (
            SELECT key, nextval('epigraph.episodes_id_seq') AS id
            FROM json_each_text(%(marks)s::json) AS given (key, mark)
            WHERE (SELECT true FROM epigraph.episodes e
                   WHERE e.domain_id = %(domain)s AND e.key = given.key) IS NULL
            AND (SELECT true FROM epigraph.tombstones t
                 WHERE t.domain_id = %(domain)s AND t.mark = given.mark::uuid) IS NULL)
        INSERT INTO epigraph.episodes (id, domain_id, key)
        SELECT id, %(domain)s, key FROM numbered ORDER BY key
        ON CONFLICT (domain_id, key) DO NOTHING RETURNING id, key, accepted_at""",
        domain=domain.id,
        marks=as_json(marks),
    )
    known = {row.key: _Known(row.id, 0, row.accepted_at, set(), "queued") for row in created}
    if others := [key for key in keys if key not in known]:
        locked = tx.column(
            """SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s AND key = ANY(%(keys)s)
            ORDER BY key FOR NO KEY UPDATE""",
            domain=domain.id,
            keys=others,
        )
        if len(locked) < len(others):
            raise Unavailable("an episode was erased while it was handed in again; try again")
        for row in tx.all(
            """SELECT e.id, e.key, e.version, e.accepted_at,
                (SELECT state FROM epigraph.ledger WHERE episode_id = e.id),
                ARRAY(SELECT payload_hash::text FROM epigraph.episode_versions
                      WHERE episode_id = e.id) AS hashes
            FROM epigraph.episodes e WHERE e.id = ANY(%(ids)s)""",
            ids=locked,
        ):
            hashes = set(row.hashes)
            known[row.key] = _Known(row.id, row.version, row.accepted_at, hashes, row.state)
    return known


def _store(
    tx: Transaction, domain: Domain, versions: list[_Version], is_bulk: bool, import_id: int | None
) -> None:
    rows = [
        {
            "domain_id": domain.id,
            "episode_id": version.known.id,
            "version": version.number,
            "payload": version.checked.payload,
            "payload_hash": version.checked.payload_hash,
            "occurred_at": version.occurred_at,
            "import_id": import_id,
            "channel": version.checked.episode.channel,
            "thread": version.checked.episode.thread,
            "title": version.checked.episode.title,
            "path": version.checked.episode.path,
            "tags": version.checked.episode.tags,
        }
        for version in versions
    ]
    stored = tx.insert("episode_versions", rows, "RETURNING episode_id, version, id")
    version_ids = {(episode_id, number): version_id for episode_id, number, version_id in stored}
    chunks: list[dict[str, Any]] = []
    jobs: dict[int, ledger.NewJob] = {}
    for version in versions:
        version_id = version_ids[version.known.id, version.number]
        own = list(_chunk_rows(domain, version, version_id))
        chunks += own
        stage: ledger.Stage = (
            "resolve" if version.checked.episode.is_supplied or not own else "extract"
        )
        jobs[version.known.id] = ledger.NewJob(version_id, stage, version.checked.bytes)
    tx.insert("chunks", chunks)
    later = {v.known.id: v.known.version for v in versions if v.number > 1}
    tx.update("episodes", [{"id": i, "version": n, "forgotten_at": None} for i, n in later.items()])
    ledger.enqueue(tx, domain.id, jobs, is_bulk)


def _chunk_rows(domain: Domain, version: _Version, version_id: int) -> Iterator[dict[str, Any]]:
    parts = parts_of(version.checked.episode, version.occurred_at)
    for position, spans in enumerate(cut(parts, domain.settings.chunk_tokens)):
        chunk = chunk_at(parts, spans)
        yield {
            "domain_id": domain.id,
            "version_id": version_id,
            "position": position,
            "text": chunk.text,
            "turns": [(t.part, t.speaker_label, t.at, len(t.text)) for t in chunk.turns],
            "input_hash": chunk.input_hash,
        }


def read_chunk(row: AnyRow) -> Chunk:
    """From a row with a chunk's `text` and `turns`. Speakers have their labels only."""
    turns, offset = [], 0
    for part, label, at, length in row.turns:
        offset += len(label) + len(": ") if label else 0
        speaker = Speaker.model_construct(name=label) if label else None
        text = row.text[offset : offset + length]
        turns.append(Turn(text, datetime.fromisoformat(at), speaker, part))
        offset += length + len("\n")
    return Chunk(tuple(turns))
