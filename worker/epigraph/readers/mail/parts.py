"""The text of a mail's MIME parts."""

from email.message import Message

from epigraph.errors import InvalidInput
from epigraph.readers.mail.charsets import Decoder
from epigraph.readers.mail.headers import Headers
from epigraph.readers.mail.html_text import text_of_html
from epigraph.readers.source import TOO_LARGE


def require_whole_text(mail: Message, decoder: Decoder) -> None:
    """The mail was cut short, which must have cost it only attachments."""
    last = list(mail.walk())[-1]
    if _is_text(last) or not body_text(mail, decoder).strip():
        raise InvalidInput(f"the mail {TOO_LARGE}")


def _is_text(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not is_attached


def is_attachment(part: Message) -> bool:
    is_container = part.get_content_maintype() in ("multipart", "message")
    return not (is_container or _is_text(part) or part.get_content_subtype().endswith("signature"))


def body_text(part: Message, decoder: Decoder) -> str:
    kind = part.get_content_type()
    payload = part.get_payload() if part.is_multipart() else None
    if not isinstance(payload, list):
        # A multipart whose boundary is missing still has its text.
        return _leaf_text(part, decoder) if _is_text(part) or "multipart" in kind else ""
    children = [child for child in payload if isinstance(child, Message)]
    if kind == "multipart/alternative":
        children.sort(key=lambda child: child.get_content_type() != "text/plain")
        return next((text for child in children if (text := body_text(child, decoder)).strip()), "")
    if kind == "message/rfc822":
        return "".join(_as_forwarded(child, decoder) for child in children)
    if kind.startswith("message/"):
        return ""
    return "\n\n".join(text for child in children if (text := body_text(child, decoder)).strip())


def _as_forwarded(mail: Message, decoder: Decoder) -> str:
    headers = Headers(mail, decoder)
    lines = [
        f"{name}: {decoder.words(value)}"
        for name in ("From", "Date", "Subject")
        if (value := headers.text(name))
    ]
    return "\n".join(
        ["---------- Forwarded message ----------", *lines, "", body_text(mail, decoder)]
    )


def _leaf_text(part: Message, decoder: Decoder) -> str:
    try:
        data = part.get_payload(decode=True)
        charset = part.get_content_charset("")
        is_flowed = str(part.get_param("format")).lower() == "flowed"
        deletes_space = str(part.get_param("delsp")).lower() == "yes"
    except (ValueError, TypeError, LookupError) as error:
        raise InvalidInput(f"cannot be read: {error}", "Content-Type") from None
    text = decoder.text(data, charset) if isinstance(data, bytes) else ""
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    if part.get_content_type() == "text/html":
        return text_of_html(text)
    return _unflow(text, deletes_space) if is_flowed else text


def _unflow(text: str, deletes_space: bool) -> str:
    """Joins the lines that were wrapped for sending (RFC 3676). Quoted lines are left alone."""
    lines = text.split("\n")
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_soft = line.endswith(" ") and line != "-- " and ">" not in (line[:1], following[:1])
        line = line.removeprefix(" ")
        pieces.append((line[:-1] if deletes_space else line) if is_soft else f"{line}\n")
    return "".join(pieces)
