"""Episodes, their versions and their chunks: appended, and edited only by a redaction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.errors import NotFound, Unavailable
from epigraph.model.payload import CheckedEpisode
from epigraph.model.redaction import readings
from epigraph.model.supplied import check_attributes
from epigraph.model.text import clean
from epigraph.model.vocabulary import TIE
from epigraph.storage import curated, drafts, ledger, redactions, threads
from epigraph.storage.database import Transaction, as_json
from epigraph.storage.domains import Domain
from epigraph.storage.drafts import Draft, Numbered, Rows
from epigraph.storage.results import Outcome, Receipt


class Current(NamedTuple):
    id: int
    version: int
    forgotten_at: datetime | None


class _Created(NamedTuple):
    id: int
    key: str
    accepted_at: datetime


class _Stored(NamedTuple):
    id: int
    key: str
    version: int
    accepted_at: datetime
    state: str
    hashes: list[str]


class _Hashed(NamedTuple):
    key: str
    payload_hash: str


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
    draft: Draft

    def rows(self, domain: Domain) -> Rows:
        checked, _, ready = self.draft
        if ready and ready.chunk_tokens == domain.settings.chunk_tokens:
            return ready
        occurred_at = checked.episode.stated_time or self.known.accepted_at
        return drafts.rows_of(checked, occurred_at, domain.settings.chunk_tokens)


def append(
    tx: Transaction,
    domain: Domain,
    given: Sequence[CheckedEpisode | Draft],
    *,
    is_bulk: bool = False,
    import_id: int | None = None,
    may_revert: bool = False,
) -> list[Receipt]:
    """Stores and queues what is new. An earlier version's payload is new only if `may_revert`.

    The domain may refuse one: then it raises InvalidInput, and has stored none.
    """
    drafted = [each if isinstance(each, Draft) else drafts.draft(each) for each in given]
    drafted, erased = _screened(tx, domain, drafted)
    episodes, marks = [each.checked for each in drafted], [each.tombstone for each in drafted]
    wanted = [index for index in range(len(episodes)) if index not in erased]
    for index in wanted:
        check_attributes(episodes[index].episode.entities, domain.vocabulary)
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
            versions.append(_Version(episode, episode.version, drafted[index]))
        state = ledger.public_state(episode.state)
        receipts.append(Receipt(checked.id, episode.version, state, outcome))
    _store(tx, domain, versions, is_bulk, import_id)
    if import_id is not None:
        tx.run(
            """INSERT INTO epigraph.import_episodes (import_id, episode_id)
            SELECT %(import_id)s, unnest(%(ids)s::bigint[]) ON CONFLICT DO NOTHING""",
            import_id=import_id,
            ids=[e.id for e in known.values() if e.state not in ("done", "forgotten")],
        )
    if cancelled := {each.id for each in known.values() if each.state == "cancelled"}:
        ledger.revive(tx, cancelled)
    return receipts


def count(tx: Transaction, domain_id: int) -> int:
    """How many episodes are not forgotten. It costs the same however many there are."""
    query = "SELECT sum(episodes)::bigint FROM epigraph.episode_counts WHERE domain_id = %(id)s"
    return tx.value(query, id=domain_id) or 0


def require(tx: Transaction, domain: Domain, key: str, *, lock: str = "") -> Current:
    """One that is not forgotten. `lock` is a row's locking clause."""
    row = tx.row(
        Current,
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


def _screened(tx: Transaction, domain: Domain, given: list[Draft]) -> tuple[list[Draft], set[int]]:
    """The drafts without what was redacted, and the positions of those that were erased."""
    redactions.lock(tx, domain.id, shared=True)
    own = redactions.of_domain(tx, domain.id)
    # An episode may have been erased before a redaction, or after it.
    forms = [[each, *map(drafts.draft, readings(each.checked, own)[1:])] for each in given]
    marks = [(index, form.tombstone) for index, each in enumerate(forms) for form in each]
    erased = _erased(tx, domain, [mark for _, mark in marks])
    return [each[-1] for each in forms], {marks[position][0] for position in erased}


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
    created = tx.rows(
        _Created,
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
        for row in tx.rows(
            _Stored,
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
    numbered = [Numbered(v.known.id, v.number, v.rows(domain)) for v in versions]
    ids = drafts.write(tx, domain.id, numbered, import_id)
    jobs: dict[int, ledger.NewJob] = {}
    for version, written, version_id in zip(versions, numbered, ids, strict=True):
        checked = version.draft.checked
        needs_model = written.rows.chunks and not checked.episode.is_supplied
        stage: ledger.Stage = "extract" if needs_model else "resolve"
        jobs[version.known.id] = ledger.NewJob(version_id, stage, checked.bytes)
    later = {v.known.id: v.known.version for v in versions if v.number > 1}
    tx.update("episodes", [{"id": i, "version": n, "forgotten_at": None} for i, n in later.items()])
    ledger.enqueue(tx, domain.id, jobs, is_bulk)
    if domain.settings.context_episodes:
        threaded = [i for i, v in zip(ids, versions, strict=True) if v.draft.checked.episode.thread]
        if threaded:
            threads.delay_backfill(tx, domain.id, threaded, is_bulk=is_bulk)


def payload_of(tx: Transaction, episode: Current) -> dict[str, Any]:
    payload: dict[str, Any] = tx.value(
        """SELECT payload FROM epigraph.episode_versions
        WHERE episode_id = %(id)s AND version = %(version)s""",
        id=episode.id,
        version=episode.version,
    )
    return payload


def live_wordings(tx: Transaction, episode_id: int) -> list[str]:
    """Of the facts that it states now, but for those from its headers."""
    query = """SELECT wording FROM epigraph.episode_relationship_mentions
        WHERE episode_id = %(id)s AND state = 'live' AND kind IS DISTINCT FROM %(tie)s
        ORDER BY id"""
    return tx.column(query, id=episode_id, tie=TIE)


def keys_of(tx: Transaction, episode_ids: Collection[int]) -> list[str]:
    query = "SELECT key FROM epigraph.episodes WHERE id = ANY(%(ids)s::bigint[]) ORDER BY id"
    return tx.column(query, ids=set(episode_ids))


def ids_of(tx: Transaction, domain_id: int, keys: Collection[str]) -> list[int]:
    query = "SELECT id FROM epigraph.episodes WHERE domain_id = %(id)s AND key = ANY(%(keys)s)"
    return tx.column(query, id=domain_id, keys=set(keys))


def known_marks(tx: Transaction, domain: Domain, given: Sequence[CheckedEpisode]) -> set[str]:
    """The tombstones of the versions stored under these ids, and of those that were erased."""
    stored = tx.rows(
        _Hashed,
        """SELECT e.key, v.payload_hash::text FROM epigraph.episodes e
        JOIN epigraph.episode_versions v ON v.episode_id = e.id
        WHERE e.domain_id = %(domain)s AND e.key = ANY(%(keys)s)""",
        domain=domain.id,
        keys=[each.id for each in given],
    )
    marks = [drafts.tombstone(each.id, each.payload_hash) for each in given]
    erased = {marks[index] for index in _erased(tx, domain, marks)}
    return erased | {drafts.tombstone(*row) for row in stored}
