"""Keeps forgotten and erased messages out of later imports, and lets the new ones in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from epigraph.intake.queries import removed_messages as queries
from epigraph.model.episode import Episode
from epigraph.model.payload import CheckedEpisode, check_episode
from epigraph.model.redaction import readings
from epigraph.model.text import digest
from epigraph.readers import marks
from epigraph.storage import redactions
from epigraph.storage.database import Transaction
from epigraph.storage.drafts import tombstone

_PAGE = 200


class Entry(NamedTuple):
    """An episode from a file. `former` is as in `Record`."""

    place: tuple[str, int | None]
    former: dict[str, Any] | None
    checked: CheckedEpisode


class Admitted(NamedTuple):
    """What to hand in, or None if all of it is forgotten; and how many messages were taken out."""

    checked: CheckedEpisode | None
    left_out: int = 0


def mark_forgotten(tx: Transaction, episode_ids: Sequence[int], *, hard: bool) -> None:
    """Call it as episodes are forgotten, and before they are erased. Only hashes are stored."""
    for start in range(0, len(episode_ids), _PAGE):
        found = {
            (version.domain_id, mark, version.episode_id)
            for version in queries.versions(
                tx, episode_ids[start : start + _PAGE], marks.KEY_PATTERN
            )
            for mark in marks.marks_to_keep(version.key, Episode.model_validate(version.payload))
        }
        queries.add_marks(tx, found, hard=hard)


def mark_erased_messages(
    tx: Transaction, domain_id: int, key: str, payload: dict[str, Any], numbers: Collection[int]
) -> None:
    """For a later export that cuts the chat elsewhere. `numbers` count from 1."""
    # The marks of a mail or a contact stand for all of it.
    if not key.startswith(("mail:", "vcard:")):
        messages = [payload["messages"][number - 1] for number in numbers if number]
        kept = marks.marks_to_keep(key, Episode.model_validate(payload | {"messages": messages}))
        queries.add_marks(tx, {(domain_id, mark, 0) for mark in kept}, hard=True)


def admit(tx: Transaction, domain_id: int, entries: Sequence[Entry]) -> list[Admitted]:
    """What may be stored of each. A message may have been forgotten before a redaction or after."""
    admitted = _admit(tx, domain_id, entries)
    own = redactions.of_domain(tx, domain_id)
    for index, entry in enumerate(entries if own else ()):
        whole = readings(entry.checked, own)[-1]
        if whole is entry.checked:
            continue
        checked, left_out = admitted[index]
        stored = queries.stored(tx, domain_id, [whole.id]).get(whole.id)
        if stored and whole.payload_hash in stored.hashes:
            admitted[index] = Admitted(whole)
        elif checked:
            rest = entry._replace(checked=readings(checked, own)[-1], former=None)
            [(checked, more)] = _admit(tx, domain_id, [rest])
            admitted[index] = Admitted(checked, left_out + more)
    return admitted


def _admit(tx: Transaction, domain_id: int, entries: Sequence[Entry]) -> list[Admitted]:
    """Episodes with a producer's own ids cost no query."""
    admitted = [Admitted(each.checked) for each in entries]
    concerned = {
        index: each
        for index, each in enumerate(entries)
        if each.former or marks.has_marks(each.checked.id)
    }
    if not concerned:
        return admitted
    stored = queries.stored(tx, domain_id, [each.checked.id for each in concerned.values()])
    unseen = {}
    for index, entry in concerned.items():
        if known := _as_stored(entry, stored.get(entry.checked.id)):
            admitted[index] = Admitted(known)
        else:
            unseen[index] = entry
    if unseen and queries.has_any_marks(tx, domain_id):
        sieve = _Sieve(tx, domain_id, stored.keys())
        indexes = list(unseen)
        for start in range(0, len(indexes), _PAGE):
            page = indexes[start : start + _PAGE]
            for index, result in zip(page, sieve.sift([unseen[i] for i in page]), strict=True):
                admitted[index] = result
    return admitted


def _as_stored(entry: Entry, stored: queries.Stored | None) -> CheckedEpisode | None:
    """A version that is stored already, which changes nothing when it is handed in again."""
    if stored is None:
        return None
    if entry.checked.payload_hash in stored.hashes:
        return entry.checked
    if entry.former is None:
        return None
    # A better reading replaces the first release's, but undoes no update and no forgetting.
    settled = stored.hashes if stored.is_forgotten else stored.hashes[:-1]
    former = check_episode(entry.former)
    return former if former.payload_hash in settled else None


@dataclass(frozen=True)
class _Sieve:
    tx: Transaction
    domain_id: int
    stored_keys: Collection[str]

    def sift(self, entries: list[Entry]) -> list[Admitted]:
        sought = [marks.marks_to_seek(r.checked.id, r.checked.episode) or [set()] for r in entries]
        every = {mark for episode in sought for message in episode for mark in message}
        tombstones = [self._tombstones(*pair) for pair in zip(entries, sought, strict=True)]
        forgotten = queries.once_forgotten(self.tx, self.domain_id, every)
        removed = queries.erased(self.tx, self.domain_id, every.union(*tombstones))
        removed |= {mark for mark, is_forgotten in forgotten.items() if is_forgotten}
        results = []
        for (*_, checked), messages, counts in zip(entries, sought, tombstones, strict=True):
            erased = max((count for mark, count in counts.items() if mark in removed), default=0)
            out = {i for i, each in enumerate(messages) if i < erased or each & removed}
            restored = {i for i, each in enumerate(messages) if each & forgotten.keys()} - out
            results.append(self._without(checked, messages, out, restored))
        return results

    def _tombstones(self, entry: Entry, messages: list[set[str]]) -> dict[str, int]:
        """The tombstones that the first release may have left, with their counts of messages."""
        key = entry.checked.id
        if key in self.stored_keys:
            return {}
        former = check_episode(entry.former) if entry.former else entry.checked
        found = {}
        if not key.startswith("mail:"):
            for count, shorter in marks.shorter_readings(former.payload):
                fields = {name: value for name, value in shorter.items() if name != "id"}
                found[tombstone(key, digest(fields))] = count
        return found | {tombstone(key, former.payload_hash): len(messages)}

    def _without(
        self, checked: CheckedEpisode, messages: list[set[str]], out: set[int], restored: set[int]
    ) -> Admitted:
        key, payload = checked.id, checked.payload
        if not out and not restored:
            return Admitted(checked)
        # What a live episode holds stays in it, though a copy elsewhere was forgotten.
        if live := queries.live_payload(self.tx, self.domain_id, key):
            held = marks.marks_to_keep(key, Episode.model_validate(live))
            out = {index for index in out if not messages[index] & held}
        kept = [index for index in range(len(messages)) if index not in out]
        if not kept:
            return Admitted(None)
        # What came while the others were forgotten stays in the continuation that it made then.
        if restored and (rest := [index for index in kept if index not in restored]):
            continued = marks.continuation(key, payload, rest)
            if queries.stored(self.tx, self.domain_id, [continued["id"]]):
                return Admitted(check_episode(continued), len(out))
        if not out:
            return Admitted(checked)
        # A new version of a forgotten episode would bring its old versions back with it.
        cut = marks.with_messages if live else marks.continuation
        return Admitted(check_episode(cut(key, payload, kept)), len(out))
