"""ChatGPT's data export. A conversation's `mapping` is a tree, and `current_node` its kept leaf."""

import re
from collections.abc import Iterator

from epigraph.readers.chat.assistants import Assistant, Turn, branch
from epigraph.readers.json_fields import Fields, list_at, object_at, text_at
from epigraph.readers.results import Omission

# The app draws citations and cards in place of these marks. An entity's mark holds its name.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_MARK = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\\d:]+†[^【】]*】")


def _turns(conversation: Fields) -> Iterator[Turn | Omission]:
    mapping = object_at(conversation, "mapping")
    nodes = {key: object_at(mapping, key) for key in mapping}
    parents = {key: text_at(node, "parent") for key, node in nodes.items()}
    leaf = text_at(conversation, "current_node")
    kept = branch(parents, leaf if leaf in nodes else _newest_leaf(nodes, parents))
    others = nodes.keys() - set(kept)
    yield Omission("other_branches", sum(bool(nodes[key].get("message")) for key in others))
    for key in kept:
        if message := object_at(nodes[key], "message"):
            yield from _turn(key, message)


def _newest_leaf(nodes: dict[str, Fields], parents: dict[str, str]) -> str:
    def time(key: str) -> float:
        written = object_at(nodes[key], "message").get("create_time")
        return written if isinstance(written, int | float) else 0

    inner = set(parents.values())
    return max((key for key in reversed(nodes) if key not in inner), key=time, default="")


def _turn(key: str, message: Fields) -> Iterator[Turn | Omission]:
    role = text_at(object_at(message, "author"), "role").lower()
    content, metadata = object_at(message, "content"), object_at(message, "metadata")
    parts = list_at(content, "parts")
    # A part is text, the transcript of speech, or a pointer to a picture or a recording.
    texts = [text_at(part, "text") if isinstance(part, dict) else part for part in parts]
    text = "\n".join(each for each in texts if each and isinstance(each, str))
    text = text or (text_at(content, "text") if role == "user" else "")
    is_hidden = metadata.get("is_visually_hidden_from_conversation")
    if content.get("content_type") == "user_editable_context" or role == "system" or is_hidden:
        yield Omission("instructions", int(bool(text.strip()) or "parts" not in content))
    elif (
        role not in ("user", "assistant")
        or text_at(message, "recipient") not in ("", "all")
        or (not parts and not text)
    ):
        yield Omission("tool_steps")
    else:
        pointers = sum(isinstance(part, dict) and "text" not in part for part in parts)
        yield Omission("attachments", max(pointers, len(list_at(metadata, "attachments"))))
        if role == "assistant":
            text = _MARK.sub("", _ENTITY.sub(r"\1", text))
        if text.strip():
            yield Turn(key, role, text.strip(), text_at(message, "create_time"))


CHATGPT = Assistant("chatgpt", "mapping", _turns)
