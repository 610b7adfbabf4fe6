"""Reads the messages of chat APIs: OpenAI's chat and Responses items, and Anthropic's blocks."""

from typing import Any

# How the types of Responses items that are no messages end, as in `function_call_output`.
_TOOL_ITEMS = ("_call", "_output", "_request", "_response", "_tools", "item_reference")
_THOUGHT_ITEMS = ("reasoning", "compaction")
_TOOL_FIELDS = ("name", "arguments", "input", "output", "summary", "content")


def as_message(value: dict[str, Any]) -> dict[str, Any]:
    """Adds `speaker` and `text` to a message that has `role`, `name` and `content`."""
    kind = str(value.get("type"))
    is_item = kind in _THOUGHT_ITEMS or (kind.endswith(_TOOL_ITEMS) and "content" not in value)
    if is_item and value.keys().isdisjoint(("role", "speaker", "text")):
        said = " ".join(filter(None, (_text_of(value.get(name)) for name in _TOOL_FIELDS)))
        return {**value, "role": "tool", "speaker": "tool", "text": said}
    if "role" not in value and "content" not in value:
        return value
    content = value.get("content")
    if isinstance(content, list):
        content = _text_of(content)
    role = None if value.get("role") == "notice" else value.get("role")
    speaker = value.get("speaker") or value.get("name") or role
    text = next((each for each in (value.get("text"), content) if each is not None), "")
    return {**value, "speaker": speaker, "text": text}


def tool_results(content: object) -> str:
    """The text in a message's `tool_result` blocks."""
    blocks = content if isinstance(content, list) else ()
    texts = (
        _text_of(block.get("content"))
        for block in blocks
        if isinstance(block, dict) and str(block.get("type")).endswith("tool_result")
    )
    return "\n".join(filter(None, texts))


def _text_of(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))
