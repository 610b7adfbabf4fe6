"""Corrects an episode, by appending a version in which only the given fields differ."""

from collections.abc import Mapping
from typing import Any

from epigraph.curation.results import Updated
from epigraph.errors import Conflict, InvalidInput
from epigraph.model.chat_apis import as_message
from epigraph.model.episode import Episode
from epigraph.model.payload import check_episode
from epigraph.model.text import clean, digest
from epigraph.storage import curated, domains, episodes
from epigraph.storage.store import Store

_FIELDS = {*Episode.model_fields, "source"}


def update(
    store: Store,
    domain: str,
    episode_id: str,
    changes: Mapping[str, Any],
    *,
    if_version: int | None = None,
) -> Updated:
    """Each field is replaced whole, but `metadata` key by key. None removes a field or a key.

    `message_texts` among the changes has new texts by the messages' numbers, from 1. With
    `if_version`, it raises Conflict if the episode is at another version.
    """
    _check_changes(episode_id, changes)
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        curated.lock(tx, found)
        # Held from the read to the write, so that two updates of different fields both stand.
        episode = episodes.require(tx, found, episode_id, lock="FOR NO KEY UPDATE")
        if if_version is not None and if_version != episode.version:
            raise Conflict(
                f"episode {episode_id[:100]!r} is at version {episode.version}, not {if_version}; "
                "read it again, and make your change to that"
            )
        # An episode that is known by its hash keeps that id.
        before = {"id": clean(episode_id), **episodes.payload_of(tx, episode)}
        checked = check_episode(_patched(before, _with_messages(before, changes)))
        after = checked.payload
        changed = [name for name in {**after, **before} if _differs(before, after, name)]
        if not changed:
            return Updated(checked.id, episode.version, [])
        was_supplied = before.get("entities") or before.get("facts")
        replaces = checked.episode.is_supplied and ("facts" in changed or not was_supplied)
        replaced = episodes.live_wordings(tx, episode.id) if replaces else []
        [receipt] = episodes.append(tx, found, [checked], may_revert=True)
        if receipt.outcome == "forgotten":
            raise InvalidInput("this would bring back a version that was erased")
    store.broker.wake("extract", "resolve")
    notes = [_replacing(replaced)] if replaced else []
    is_reworded = not {"content", "messages"}.isdisjoint(changed)
    if is_reworded and checked.episode.is_supplied and {"entities", "facts"}.isdisjoint(changed):
        notes.append("Its facts are supplied, so the new text does not change them.")
    return Updated(receipt.id, receipt.version, changed, replaced, notes)


def _replacing(facts: list[str]) -> str:
    listed = "; ".join(each.rstrip(".") for each in facts[:5]) + "; ..." * (len(facts) > 5)
    return (
        f"This replaced its {len(facts):,} fact(s): {listed}. "
        "To add a fact and keep the others, use `epigraph correct add`."
    )


def _check_changes(episode_id: str, changes: Mapping[str, Any]) -> None:
    if not isinstance(changes, Mapping):
        raise InvalidInput("the changes must be a JSON object")
    if "id" in changes and str(changes["id"]) != episode_id:
        raise InvalidInput("cannot be changed", "id")
    if all(name == "id" or (name, value) == ("metadata", {}) for name, value in changes.items()):
        raise InvalidInput("at least one field is needed: a title, content, tags, a scope, ...")
    if isinstance(content := changes.get("content"), str) and not content.strip():
        raise InvalidInput("is empty; to remove the episode, forget it", "content")


def _with_messages(payload: Mapping[str, Any], changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Turns `message_texts` into a change of `messages`."""
    messages = list(payload.get("messages", ()))
    is_beside_them = messages and "messages" not in changes and not payload.get("content")
    if changes.get("content") and is_beside_them:
        raise InvalidInput(
            "this episode is made of messages, which would stay; to edit one, use "
            "--message N --text TEXT, or message_texts={N: text}",
            "content",
        )
    if "message_texts" not in changes:
        return changes
    texts = changes["message_texts"]
    if not isinstance(texts, Mapping) or "messages" in changes:
        raise InvalidInput("takes texts by number, and no `messages` beside it", "message_texts")
    index_of = {str(index + 1): index for index in range(len(messages))}
    for number, text in texts.items():
        if (index := index_of.get(str(number))) is None:
            reason = f"there is no message {str(number)[:20]}; the episode has {len(messages):,}"
            raise InvalidInput(reason, "message_texts")
        if not isinstance(text, str) or not text.strip():
            raise InvalidInput(f"message {number} needs a text", "message_texts")
        said = as_message(messages[index])
        if said.get("text") != text:
            kept = {k: v for k, v in said.items() if k != "content" and v is not None}
            messages[index] = kept | {"text": text}
    return {k: v for k, v in changes.items() if k != "message_texts"} | {"messages": messages}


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
