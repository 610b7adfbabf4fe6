"""Erases a phrase, or single messages, from episodes that otherwise stay.

The redaction is recorded first, as hashes, so that nothing brings the text in again. Then the
stored versions are rewritten, and their episodes go through the pipeline again.
"""

import json
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from epigraph.curation import removal, selection
from epigraph.curation.results import Redacted, RedactedEpisode
from epigraph.errors import Conflict, InvalidInput
from epigraph.extraction import threads
from epigraph.graph import decisions, publication
from epigraph.identity.queries import references
from epigraph.intake.removed_messages import mark_erased_messages, mark_forgotten
from epigraph.model.chunks import chunk_at, cut, parts_of
from epigraph.model.payload import check_episode
from epigraph.model.redaction import REDACTED, Redaction, numbered_texts, texts_in, words_in
from epigraph.model.text import clean, fold
from epigraph.storage import (
    audit,
    batch_requests,
    curated,
    domains,
    dropped,
    episodes,
    forgotten,
    redacted,
    redactions,
    versions,
)
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.redacted import Version
from epigraph.storage.store import Store
from epigraph.storage.threads import lock_states

MAX_PHRASE_LENGTH = 2000
_BATCH = 100
_EXCERPT_MARGIN = 40
# Another time zone moves an imported message by less than this.
_TIME_ZONES = timedelta(days=2)


def redact(
    store: Store,
    domain: str,
    text: str,
    *,
    dry_run: bool = False,
    confirm: bool = False,
    among: Collection[str] | None = None,
    actor: str | None = None,
) -> Redacted:
    """Erases the phrase from all that was said until now. It is gone when this returns.

    With `among`, it is erased from the episodes of these ids only. It raises Conflict without
    `confirm`. If it is cut off, run it again.
    """
    words = words_in(clean(text))
    if not words or len(text) > MAX_PHRASE_LENGTH:
        raise InvalidInput(f"needs a word, and at most {MAX_PHRASE_LENGTH:,} characters", "text")
    with store.transaction(snapshot=True) as tx:
        found = domains.require(tx, domain)
        known = (e for e in redactions.of_domain(tx, found.id) if e == _as_phrase(e, words))
        redaction = next(known, None) or Redaction.of_phrase(secrets.token_hex(8), words)
        only = None if among is None else {selection.named(tx, found, clean(e)) for e in among}
        shown = _holders(tx, found, redaction, words, only)
        until = tx.now() if among is None else None
    if dry_run:
        return _result(shown, redaction, dry_run=True, read_again=[])
    if not confirm:
        raise Conflict(
            f"this would redact {len(shown):,} episode(s) for good, and needs confirming"
        )
    _record(store, found, redaction, shown, until)
    # More may have been stored before the redaction was.
    with store.transaction(snapshot=True) as tx:
        chosen = _holders(tx, found, redaction, words, only)
    _record(store, found, redaction, chosen, until)
    queued = _rewrite_all(store, found, {each.number: [redaction] for each in chosen}, actor)
    with store.transaction() as tx:
        if among is None:
            _retract_names(tx, domains.lock(tx, found.id), redaction)
            _rewrite_labels(tx, found, redaction)
        if not chosen:
            audit.record(tx, found, "redact", actor=actor)
    hidden = [replace(each, excerpt=None) for each in chosen]
    return _result(hidden, redaction, dry_run=False, read_again=queued)


def erase_messages(
    store: Store,
    domain: str,
    messages: Mapping[str, Collection[int]],
    *,
    dry_run: bool = False,
    actor: str | None = None,
) -> Redacted:
    """Takes messages' numbers by episode: from 1, and 0 for the content. They keep their places."""
    by_episode, chosen = {}, []
    with store.transaction(snapshot=dry_run) as tx:
        found = domains.require(tx, domain)
        for key, numbers in messages.items():
            history = redacted.versions(tx, [selection.named(tx, found, clean(key))])
            latest = history[-1]
            own = _of_messages(history, set(numbers))
            texts = numbered_texts(latest.payload)
            excerpt = " ".join(texts[number][:100] for number in sorted(set(numbers)))
            shown = excerpt if dry_run and not latest.is_forgotten else None
            if own:
                by_episode[latest.episode_id] = own
                place = (latest.key, latest.episode_id, latest.occurred_at)
                chosen.append(RedactedEpisode(*place, len(set(numbers)), shown))
            if own and not dry_run:
                mark_erased_messages(tx, found.id, latest.key, latest.payload, numbers)
        if not dry_run:
            redactions.add(tx, found.id, [each for own in by_episode.values() for each in own])
    queued = [] if dry_run else _rewrite_all(store, found, by_episode, actor)
    return Redacted(chosen, sum(each.occurrences for each in chosen), dry_run, queued, [])


def _as_phrase(redaction: Redaction, words: list[str]) -> Redaction:
    """The same redaction, if it is of these words."""
    return replace(redaction, hash=Redaction.of_phrase(redaction.salt, words).hash)


def _of_messages(history: Sequence[Version], numbers: set[int]) -> list[Redaction]:
    """Also of the wordings that these messages had in earlier versions."""
    latest, salt = history[-1], secrets.token_hex(8)
    if missing := numbers - numbered_texts(latest.payload).keys():
        raise InvalidInput(f"episode {latest.key!r} has no message {min(missing)}", "messages")

    def frame(version: Version, number: int) -> object:
        message = version.payload["messages"][number - 1] if number else {}
        return [message.get(name) for name in ("speaker", "name", "at")]

    return [
        Redaction.of_message(salt, latest.key, number, text)
        for version in history
        for number, text in numbered_texts(version.payload).items()
        if number in numbers and text != REDACTED
        if frame(version, number) == frame(latest, number)
    ]


def _holders(
    tx: Transaction, domain: Domain, redaction: Redaction, words: list[str], only: set[int] | None
) -> list[RedactedEpisode]:
    """The episodes that have the phrase in a version or in a reply."""
    longest = max(words, key=len)
    counts: dict[int, int] = {}
    excerpts: dict[int, str] = {}
    for episode_id, is_reply, document in redacted.documents(tx, domain.id, only):
        if longest not in fold(document):
            continue
        given = json.loads(document)
        if redaction.payload(given) == given and not redaction.is_in(given.get("id")):
            continue
        counts.setdefault(episode_id, 0)
        for text in texts_in({name: value for name, value in given.items() if name != "id"}):
            for start, end in redaction.spans(text):
                counts[episode_id] += not is_reply
                around = text[max(start - _EXCERPT_MARGIN, 0) : end + _EXCERPT_MARGIN]
                excerpts.setdefault(episode_id, " ".join(around.split()))
    return [
        RedactedEpisode(
            row.key,
            row.id,
            row.occurred_at,
            counts[row.id],
            None if row.is_forgotten else excerpts.get(row.id),
        )
        for row in forgotten.describe(tx, counts)
    ]


def _result(
    chosen: list[RedactedEpisode], redaction: Redaction, *, dry_run: bool, read_again: list[str]
) -> Redacted:
    ids_left = [each.id for each in chosen if redaction.is_in(each.id)]
    return Redacted(chosen, sum(each.occurrences for each in chosen), dry_run, read_again, ids_left)


def _record(
    store: Store,
    domain: Domain,
    redaction: Redaction,
    chosen: Sequence[RedactedEpisode],
    until: datetime | None,
) -> None:
    """With `until`, only episodes whose time might not tell are named: undated or recent ones."""
    with store.transaction() as tx:
        undated = redacted.undated(tx, [each.number for each in chosen])
        named = (
            e
            for e in chosen
            if not until or e.number in undated or e.occurred_at > until - _TIME_ZONES
        )
        marks = [redaction.mark(each.id) for each in named]
        redactions.add(tx, domain.id, [replace(redaction, until=until, episodes=marks)])


def _rewrite_all(
    store: Store, domain: Domain, by_episode: Mapping[int, list[Redaction]], actor: str | None
) -> list[str]:
    """Returns the ids of the episodes that it queued."""
    numbers, queued = sorted(by_episode), set()
    for start in range(0, len(numbers), _BATCH):
        batch = {number: by_episode[number] for number in numbers[start : start + _BATCH]}
        with store.transaction() as tx:
            queued |= _rewrite(tx, domains.lock(tx, domain.id), batch, actor)
        removal.wake(store)
    with store.transaction(snapshot=True) as tx:
        return episodes.keys_of(tx, queued)


def _rewrite(
    tx: Transaction, domain: Domain, by_episode: Mapping[int, list[Redaction]], actor: str | None
) -> set[int]:
    curated.lock(tx, domain)
    locked = forgotten.lock(tx, by_episode)
    ids = [each.id for each in locked]
    if not ids:
        return set()
    states = lock_states(tx, ids, wait=True)
    queued = removal.requeue_successors(tx, domain, ids, hard=True)
    # This ends any lease, so a reply to the old text is never stored.
    queued |= threads.requeue(tx, states, is_bulk=False)
    batch_requests.withdraw(tx, ids)
    publication.withdraw(tx, domain, ids, erase=False)
    redacted.delete_derived(tx, domain.id, ids)
    for version in redacted.versions(tx, ids):
        _rewrite_version(tx, domain, version, by_episode[version.episode_id])
    mark_forgotten(tx, [each.id for each in locked if each.is_forgotten], hard=False)

    every = {each.hash: each for own in by_episode.values() for each in own}.values()
    phrases = [each for each in every if each.words]
    stale = [
        reply
        for reply in redacted.replies(tx, ids)
        if not reply.is_of_a_chunk or any(each.is_in(reply.extraction) for each in phrases)
    ]
    redacted.delete_replies(tx, stale)
    # Reviewers' decisions rest on mentions, so those that cannot hold the text stay.
    doubtful = [
        mention.id
        for mention in redacted.mentions(tx, ids)
        if mention.is_read_from_text or any(each.is_in(mention.texts) for each in phrases)
    ]
    orphans = [*redacted.delete_mentions(tx, doubtful), *forgotten.delete_borrowed(tx, ids)]
    references.delete_unmentioned(tx, orphans)
    dropped.delete(tx, ids)
    audit.record(tx, domain, "redact", ids, actor=actor)
    return queued


def _rewrite_version(
    tx: Transaction, domain: Domain, version: Version, own: Sequence[Redaction]
) -> None:
    payload = version.payload
    for each in own:
        payload = each.payload(payload)
    checked = check_episode(payload)
    labels = {
        n: getattr(checked.episode, n) for n in ("channel", "thread", "title", "path", "tags")
    }
    row = {"id": version.id, "payload": checked.payload, "payload_hash": checked.payload_hash}
    tx.update("episode_versions", [row | labels])
    parts = parts_of(checked.episode, version.occurred_at)
    chunks = [chunk_at(parts, spans) for spans in cut(parts, domain.settings.chunk_tokens)]
    versions.replace_chunks(tx, domain.id, version.id, chunks)


def _retract_names(tx: Transaction, domain: Domain, redaction: Redaction) -> None:
    """An entity that was renamed to the phrase goes back to the name that its episodes give."""
    names = redacted.corrected_names(tx, domain.id)
    if holding := {number for number, name in names.items() if redaction.is_in(name)}:
        change = Change.of(tx, domain)
        naming = [each for each in references.decisions_on(tx, holding) if each.b <= holding]
        decisions.retract(change, [each.id for each in naming])
        decisions.apply(change)
        references.delete_unmentioned(tx, holding)


def _rewrite_labels(tx: Transaction, domain: Domain, redaction: Redaction) -> None:
    for table in redacted.LABELS:
        holding = [r for r in redacted.labels(tx, table, domain.id) if redaction.is_in(r.labels)]
        # A link is nothing without its type.
        untyped = {row.id for row in holding if redaction.is_in(row.labels.get("type"))}
        redacted.delete_links(tx, untyped)
        rows = [
            {"id": row.id} | redaction.value(row.labels) for row in holding if row.id not in untyped
        ]
        tx.update(table, rows)
