"""Corrects an episode, by appending a version in which only the given fields differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.episode import Episode
from epigraph.model.payload import check_episode
from epigraph.model.text import clean, digest
from epigraph.storage import curated, domains, episodes
from epigraph.storage.store import Store

_FIELDS = {*Episode.model_fields, "source"}


@dataclass(frozen=True, slots=True)
class Updated:
    """`changed` names the fields that differ. With none, no version was appended."""

    id: str
    version: int
    changed: list[str]

    @property
    def message(self) -> str:
        if not self.changed:
            return (
                f"Episode {self.id!r} has these values already; it stays at version {self.version}."
            )
        return f"Updated {', '.join(self.changed)} of {self.id!r}; it is at version {self.version}."


def update(store: Store, domain: str, episode_id: str, changes: Mapping[str, Any]) -> Updated:
    """Each field is replaced whole, but `metadata` key by key. None removes a field or a key."""
    _check_changes(episode_id, changes)
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        curated.lock(tx, found)
        # Held from the read to the write, so that two updates of different fields both stand.
        episode = episodes.require(tx, found, episode_id, lock="FOR NO KEY UPDATE")
        # An episode that is known by its hash keeps that id.
        before = {"id": clean(episode_id), **episodes.payload_of(tx, episode)}
        checked = check_episode(_patched(before, changes))
        after = checked.payload
        changed = [name for name in {**after, **before} if _differs(before, after, name)]
        if not changed:
            return Updated(checked.id, episode.version, [])
        [receipt] = episodes.append(tx, found, [checked], may_revert=True)
        if receipt.outcome == "forgotten":
            raise InvalidInput("this would bring back a version that was erased")
    store.broker.wake("extract", "resolve")
    return Updated(receipt.id, receipt.version, changed)


def _check_changes(episode_id: str, changes: Mapping[str, Any]) -> None:
    if not isinstance(changes, Mapping):
        raise InvalidInput("the changes must be a JSON object")
    if "id" in changes and str(changes["id"]) != episode_id:
        raise InvalidInput("cannot be changed", "id")
    if all(name == "id" or (name, value) == ("metadata", {}) for name, value in changes.items()):
        raise InvalidInput("at least one field is needed: a title, content, tags, a scope, ...")
    if isinstance(content := changes.get("content"), str) and not content.strip():
        raise InvalidInput("is empty; to remove the episode, forget it", "content")


def _patched(payload: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    # Else a misspelt name would be stored as a new field, and reported as a success.
    if unknown := sorted(changes.keys() - _FIELDS - payload.keys()):
        raise InvalidInput("the episode has no such field; add it to the metadata", unknown[0][:60])
    patched = {**payload, **changes, "id": payload["id"]}
    if isinstance(given := changes.get("metadata"), Mapping):
        merged = {**payload.get("metadata", {}), **given}
        removed = {key for key, value in given.items() if value is None}
        patched["metadata"] = {key: merged[key] for key in merged if key not in removed}
    # An emptied field is no field.
    return {
        name: value
        for name, value in patched.items()
        if name not in changes or value not in (None, "", [], {})
    }


def _differs(before: Mapping[str, Any], after: Mapping[str, Any], name: str) -> bool:
    return digest(before.get(name)) != digest(after.get(name))
