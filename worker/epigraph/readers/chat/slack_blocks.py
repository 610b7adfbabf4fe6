"""The text in a Slack message's blocks and attachments, in Slack's own markup."""

from collections.abc import Iterator

from epigraph.readers.json_fields import Fields, list_at, object_at, objects_at, text_at

_RUNS_OF_TEXT = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_MAX_DEPTH = 20


def block_texts(holder: Fields) -> list[str]:
    return [text for block in objects_at(holder, "blocks") for text in _texts(block, 0) if text]


def attachment_texts(message: Fields) -> Iterator[str]:
    for attachment in objects_at(message, "attachments"):
        texts = [text_at(attachment, name) for name in ("pretext", "title", "text")]
        texts += [
            ": ".join(filter(None, (text_at(field, "title"), text_at(field, "value"))))
            for field in objects_at(attachment, "fields")
        ]
        texts += block_texts(attachment)
        yield from filter(None, texts if any(texts) else [text_at(attachment, "fallback")])


def _texts(block: Fields, depth: int) -> Iterator[str]:
    kind = text_at(block, "type")
    if kind in _RUNS_OF_TEXT:
        yield "".join(map(_inline, objects_at(block, "elements")))
    # Buttons and menus say nothing.
    elif kind != "actions" and depth < _MAX_DEPTH:
        yield text_at(block, "text", "alt_text")
        children = [object_at(block, "title"), object_at(block, "text")]
        children += objects_at(block, "fields", "elements")
        rows = [row for row in list_at(block, "rows") if isinstance(row, list)]
        children += [cell for row in rows for cell in row if isinstance(cell, dict)]
        for child in filter(None, children):
            yield from _texts(child, depth + 1)


def _inline(element: Fields) -> str:
    match text_at(element, "type"):
        case "user":
            return f"<@{text_at(element, 'user_id')}>"
        case "channel":
            return f"<#{text_at(element, 'channel_id')}>"
        case "broadcast":
            return f"<!{text_at(element, 'range')}>"
        case "link":
            return f"<{text_at(element, 'url')}|{text_at(element, 'text')}>"
        case "emoji":
            return f":{text_at(element, 'name')}:"
    text = str(element.get("text") or element.get("fallback") or "")
    return text.replace("&", "&amp;").replace("<", "&lt;")
