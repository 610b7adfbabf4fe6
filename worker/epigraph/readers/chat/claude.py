"""Claude's data export. `chat_messages` is a list, in which newer exports name each parent."""

from collections.abc import Iterator

from epigraph.readers.chat.assistants import Assistant, Turn, branch
from epigraph.readers.json_fields import Fields, objects_at, text_at
from epigraph.readers.keys import short_hash
from epigraph.readers.results import Omission

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}


def _turns(conversation: Fields) -> Iterator[Turn | Omission]:
    messages = objects_at(conversation, "chat_messages")
    kept = _kept_branch(messages, text_at(conversation, "current_leaf_message_uuid"))
    yield Omission("other_branches", len(messages) - len(kept))
    for message in kept:
        yield from _turn(message)


def _kept_branch(messages: list[Fields], leaf: str) -> list[Fields]:
    """Where the export names no leaf, the branch that was written to last is the kept one."""
    by_id = {text_at(each, "uuid"): each for each in messages}
    if len(by_id) < len(messages) or not any(each.get("parent_message_uuid") for each in messages):
        return messages
    parents: dict[str, str] = {}
    before = ""
    for key, message in by_id.items():
        # A conversation may have begun before parents were recorded.
        parents[key], before = text_at(message, "parent_message_uuid") or before, key
    if leaf not in by_id:
        inner = set(parents.values())
        leaves = [key for key in reversed(by_id) if key not in inner]
        leaf = max(leaves, key=lambda key: text_at(by_id[key], "created_at"), default="")
    return [by_id[key] for key in branch(parents, leaf)]


def _turn(message: Fields) -> Iterator[Turn | Omission]:
    role, time = _ROLES.get(text_at(message, "sender")), text_at(message, "created_at")
    if role is None:
        yield Omission("instructions")
        return
    # `text` repeats the blocks, with the model's thinking and a placeholder for each tool call.
    blocks = objects_at(message, "content")
    spoken = [each for each in blocks if each.get("type") in ("text", "voice_note")]
    yield Omission("tool_steps", len(blocks) - len(spoken))
    text = "\n\n".join(filter(None, (text_at(each, "text") for each in spoken)))
    if role == "user" or not blocks:
        text = text or text_at(message, "text")
    key = text_at(message, "uuid") or short_hash(time, text)
    if text:
        yield Turn(key, role, text, time)
    # A pasted document can be searched, but its "I" is not the user.
    attachments = objects_at(message, "attachments")
    read = [each for each in attachments if text_at(each, "extracted_content")]
    for index, attachment in enumerate(read):
        yield Turn(f"{key} {index}", "notice", text_at(attachment, "extracted_content"), time)
    names = {text_at(each, "file_name") for each in read}
    files = [f for f in objects_at(message, "files") if text_at(f, "file_name") not in names]
    yield Omission("attachments", len(attachments) - len(read) + len(files))


CLAUDE = Assistant("claude", "chat_messages", _turns)
