"""What a curated domain refuses: titles and contents of the wrong length, and repeats of them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.errors import InvalidInput
from epigraph.model.payload import CheckedEpisode
from epigraph.model.text import digest, fold
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

LENGTHS = {"title": (10, 100), "content": (50, 5000)}

_LOCK_CLASS = 0x65706963
_PAGE = 1000
_TEXTS = "v.path, v.title, v.payload ->> 'content' AS content"


class _Stored(NamedTuple):
    key: str
    forgotten_at: datetime | None
    hashes: list[str]
    path: str | None
    title: str | None
    content: str | None


class _Version(NamedTuple):
    id: int
    path: str | None
    title: str | None
    content: str | None


class _Texts(NamedTuple):
    path: str | None
    title: str | None
    content: str | None

    def mark(self, field: str) -> str | None:
        """Equal for two texts in one scope that differ in case or spacing at most."""
        text = fold(getattr(self, field) or "")
        return digest([(self.path or "").strip("/"), text]) if text else None


def lock(tx: Transaction, domain: Domain) -> None:
    """Writers to a curated domain take turns. It comes before any episode's lock."""
    if domain.settings.curated:
        tx.run(f"SELECT pg_advisory_xact_lock({_LOCK_CLASS}, %(id)s::integer)", id=domain.id)


def check(
    tx: Transaction, domain: Domain, episodes: Sequence[CheckedEpisode], may_revert: bool
) -> None:
    """Raises InvalidInput for the first that is refused. Only what changes is judged."""
    lock(tx, domain)
    _mark_new_versions(tx, domain)
    stored = tx.rows(
        _Stored,
        f"""SELECT e.key, e.forgotten_at, ARRAY(
                SELECT payload_hash::text FROM epigraph.episode_versions WHERE episode_id = e.id
            ) AS hashes, {_TEXTS}
        FROM epigraph.episodes e
        JOIN epigraph.episode_versions v ON v.episode_id = e.id AND v.version = e.version
        WHERE e.domain_id = %(domain)s AND e.key = ANY(%(keys)s::text[])""",
        domain=domain.id,
        keys={each.id for each in episodes},
    )
    seen = {(row.key, payload_hash) for row in stored for payload_hash in row.hashes}
    latest = {row.key: _Texts(*row[3:]) for row in stored if not row.forgotten_at}
    changes = []
    for each in episodes:
        if may_revert or (each.id, each.payload_hash) not in seen:
            seen.add((each.id, each.payload_hash))
            episode = each.episode
            changes.append((each.id, _Texts(episode.path, episode.title, episode.content)))
    _judge(tx, domain, changes, latest, with_lengths=True)


def check_restored(tx: Transaction, domain: Domain, episode_ids: Collection[int]) -> None:
    """Another episode may have taken a title or content while they were forgotten."""
    _mark_new_versions(tx, domain)
    rows = tx.rows(
        _Stored,
        f"""SELECT e.key, e.forgotten_at, '{{}}'::text[] AS hashes, {_TEXTS}
        FROM epigraph.episodes e
        JOIN epigraph.episode_versions v ON v.episode_id = e.id AND v.version = e.version
        WHERE e.id = ANY(%(ids)s::bigint[])""",
        ids=set(episode_ids),
    )
    _judge(tx, domain, [(row.key, _Texts(*row[3:])) for row in rows], {}, with_lengths=False)


def _judge(
    tx: Transaction,
    domain: Domain,
    changes: Sequence[tuple[str, _Texts]],
    latest: dict[str, _Texts],
    *,
    with_lengths: bool,
) -> None:
    holders = {
        field: _holders(tx, domain, field, {texts.mark(field) for _, texts in changes})
        for field in LENGTHS
    }
    for key, texts in changes:
        before = latest.get(key, _Texts(None, None, None))
        latest[key] = texts
        which = f" (in episode {key!r})" if len(changes) > 1 else ""
        for field, held in holders.items():
            if with_lengths and getattr(texts, field) != getattr(before, field):
                _check_length(field, getattr(texts, field) or "", which)
            old, new = before.mark(field), texts.mark(field)
            if old == new:
                continue
            held.get(old, set()).discard(key)
            if others := held.get(new):
                scope = f"scope {texts.path!r}" if texts.path else "the same scope"
                reason = f"episode {min(others)!r} in {scope} has this {field}{which}"
                raise InvalidInput(reason, field)
            if new:
                held[new] = {key}


def _check_length(field: str, text: str, which: str) -> None:
    least, most = LENGTHS[field]
    if not least <= (length := len(text.strip())) <= most:
        raise InvalidInput(
            f"has {length:,} characters; a curated domain takes {least} to {most:,}{which}", field
        )


def _holders(
    tx: Transaction, domain: Domain, field: str, marks: Collection[str | None]
) -> dict[str | None, set[str]]:
    """By mark, the episodes whose latest version has it."""
    rows = tx.mapping(
        f"""SELECT m.{field}::text, array_agg(e.key) FROM epigraph.curated_marks m
        JOIN epigraph.episode_versions v ON v.id = m.version_id
        JOIN epigraph.episodes e ON e.id = v.episode_id AND e.version = v.version
        WHERE m.{field} = ANY(%(marks)s::uuid[]) AND m.domain_id + 0 = %(domain)s
            AND e.forgotten_at IS NULL GROUP BY 1""",
        domain=domain.id,
        marks=[mark for mark in marks if mark],
    )
    return {mark: set(keys) for mark, keys in rows.items()}


def _mark_new_versions(tx: Transaction, domain: Domain) -> None:
    """Marks are made when first needed, so other domains pay nothing and any can turn curated."""
    while rows := tx.rows(
        _Version,
        f"""SELECT v.id, {_TEXTS} FROM epigraph.episode_versions v
        WHERE v.domain_id + 0 = %(domain)s AND v.id > (
            SELECT coalesce(max(version_id), 0) FROM epigraph.curated_marks
            WHERE domain_id = %(domain)s)
        ORDER BY v.id LIMIT {_PAGE} FOR KEY SHARE""",
        domain=domain.id,
    ):
        marks = [
            {"version_id": row.id, "domain_id": domain.id}
            | {field: _Texts(*row[1:]).mark(field) for field in LENGTHS}
            for row in rows
        ]
        tx.insert("curated_marks", marks)
