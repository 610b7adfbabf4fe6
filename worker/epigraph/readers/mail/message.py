"""One mail as an episode: a message whose speaker is the sender."""

import re
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import parsedate_to_datetime
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_instant
from epigraph.readers.keys import short_hash
from epigraph.readers.mail.boilerplate import split_boilerplate
from epigraph.readers.mail.charsets import decode_text, decode_words
from epigraph.readers.mail.discarded import discarded_as
from epigraph.readers.mail.headers import Headers
from epigraph.readers.mail.html_text import text_of_html
from epigraph.readers.mail.quotes import split_quoted
from epigraph.readers.mail.senders import sender_and_recipients
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import Person
from epigraph.readers.results import Omission, Record, Results, without_blanks
from epigraph.readers.source import TOO_LARGE
from epigraph.readers.text import BLOCK_BYTES
from epigraph.readers.times import Calendar, iso

REMEMBERED_MAILS = 20_000
# Beyond this a mail is attachments, which are not read. Its text comes before them.
MAX_MAIL_BYTES = 20 << 20

_MAX_PARSED_HEADER = 2000
_NUMERIC_ZONE = re.compile(r"\d:\d\d [+-]\d{4}(?: \(.*\))?$")
_REPLY = re.compile(r"(?:\[[^\]]*\] *)?(?:re|aw|sv|antw|res|odp|r) ?:", re.IGNORECASE)
_FORWARD = re.compile(r"(?:\[[^\]]*\] *)?(?:fwd?|wg|tr|rv|enc|doorst|vb|i) ?:", re.IGNORECASE)


class _Part(Message):
    def set_raw(self, name: str, value: str) -> None:
        """The standard library takes quadratic time over a header's parameters."""
        is_parsed = name.lower().startswith(("content-", "date"))
        super().set_raw(name, value[:_MAX_PARSED_HEADER] if is_parsed else value)


class Threads:
    """Follows In-Reply-To back through recent mails, for those that lack References."""

    def __init__(self) -> None:
        self._roots: OrderedDict[str, str] = OrderedDict()

    def root(self, own_id: str, ancestors: list[str]) -> str:
        root = self._roots.get(ancestors[0], ancestors[0]) if ancestors else own_id
        if own_id and ancestors:
            self._roots[own_id] = root
            if len(self._roots) > REMEMBERED_MAILS:
                self._roots.popitem(last=False)
        return root


@dataclass(slots=True)
class RawMail:
    """`delivered` is the date on the mbox's separator line."""

    line: int
    delivered: str = ""
    content: bytearray = field(default_factory=bytearray)

    @property
    def is_cut(self) -> bool:
        return len(self.content) > MAX_MAIL_BYTES

    def add(self, line: bytes) -> None:
        if not self.is_cut and (self.content or line.strip()):
            self.content += line


def results_of(source: str, mail: RawMail, threads: Threads, options: ReadOptions) -> Results:
    """Raises InvalidInput."""
    parsed = _parse(mail.content)
    headers = Headers(parsed, options)
    if not any(name in parsed for name in ("From", "Sender", "Subject", "Date", "Message-ID")):
        raise InvalidInput("is not a mail: it has no From, Date or Subject header")
    if reason := discarded_as(headers, source, options):
        yield Omission(reason)
        return
    if mail.is_cut:
        _require_whole_text(parsed, options)
    subject = decode_words(headers.text("Subject"), options)
    own_id = next(iter(headers.ids("Message-ID")), "")
    ancestors = headers.ids("References") or headers.ids("In-Reply-To")
    at = _time(headers, mail.delivered, options)
    body = split_quoted(_body(parsed, options))
    # What a reply quotes was a mail of its own. What is forwarded may be nowhere else.
    is_reply = ancestors or _REPLY.match(subject) or body.cites_a_writer
    forwarded = body.quoted if body.is_forward or _FORWARD.match(subject) or not is_reply else ""
    # Ids are made from the headers as they are written, whoever the author turns out to be.
    written = headers.people("From", as_written=True) or headers.people("Sender", as_written=True)
    sender = next(iter(written), {})
    to = [each for each in headers.people("To", "Cc", "Bcc", as_written=True) if "email" in each]
    # Some senders use one Message-ID for all their mail, so it is not enough alone.
    identity = (own_id,) if own_id else (to, body.own, body.quoted)
    episode = without_blanks(
        id=f"mail:{short_hash(*identity, sender.get('email'), headers.text('Date'), subject)}",
        occurred_at=at,
        channel=options.channel or "email",
        thread=threads.root(own_id, ancestors),
        title=subject[:2000],
        metadata=without_blanks(message_id=own_id),
    )
    former = {**episode, "messages": _messages(sender, to, at, body.own, forwarded)}
    sender, to = sender_and_recipients(headers)
    is_from_list = any(each.get("kind") == "list" for each in to)
    own, footer = split_boilerplate(body.own, is_from_list)
    others, their_footer = split_boilerplate(forwarded, is_from_list)
    episode["messages"] = _messages(sender, to, at, own, others)
    if notice := f"{footer}\n\n{their_footer}".strip():
        episode["messages"].append({"role": "notice", "text": notice})
    yield Omission("quotes", int(body.quoted != forwarded))
    yield Omission("attachments", sum(map(_is_attachment, parsed.walk())))
    yield Record(source, mail.line, episode, former if former != episode else None)


def _messages(
    sender: Person, to: list[Person], at: str | None, own: str, forwarded: str
) -> list[dict[str, Any]]:
    first = {**without_blanks(speaker=sender, to=to, at=at), "text": own}
    return [first, {"text": forwarded}] if forwarded else [first]


def _parse(content: bytearray) -> Message:
    parser = BytesFeedParser(_Part)
    try:
        # Given a mail whole, the parser would hold it at four bytes a character.
        for start in range(0, len(content), BLOCK_BYTES):
            parser.feed(content[start : start + BLOCK_BYTES])
        return parser.close()
    except (ValueError, TypeError, LookupError) as error:
        raise InvalidInput(f"cannot be read: {error}", "Content-Type") from None


def _time(headers: Headers, delivered: str, options: ReadOptions) -> str | None:
    written = headers.text("Date")
    if _NUMERIC_ZONE.search(written):
        with suppress(ValueError, OverflowError):  # The calendar below says what is wrong.
            moment = parsedate_to_datetime(written)
            return iso(parse_instant(moment if moment.tzinfo else moment.replace(tzinfo=UTC)))
    received = headers.text("Received").rpartition(";")[2]
    refusals = []
    for each in filter(None, (written, received.strip(), delivered.strip())):
        try:
            return iso(Calendar(options).read(each, "Date"))
        except InvalidInput as error:
            refusals.append(error)
    if written:
        raise refusals[0]
    return None


def _require_whole_text(mail: Message, options: ReadOptions) -> None:
    """The mail was cut short, which must have cost it only attachments."""
    last = list(mail.walk())[-1]
    if _is_text(last) or not _body(mail, options).strip():
        raise InvalidInput(f"the mail {TOO_LARGE}")


def _is_text(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not is_attached


def _is_attachment(part: Message) -> bool:
    is_container = part.get_content_maintype() in ("multipart", "message")
    return not (is_container or _is_text(part) or part.get_content_subtype().endswith("signature"))


def _body(part: Message, options: ReadOptions) -> str:
    kind = part.get_content_type()
    payload = part.get_payload() if part.is_multipart() else None
    if not isinstance(payload, list):
        # A multipart whose boundary is missing still has its text.
        return _leaf_text(part, options) if _is_text(part) or "multipart" in kind else ""
    children = [child for child in payload if isinstance(child, Message)]
    if kind == "multipart/alternative":
        children.sort(key=lambda child: child.get_content_type() != "text/plain")
        return next((text for child in children if (text := _body(child, options)).strip()), "")
    if kind == "message/rfc822":
        return "".join(_as_forwarded(child, options) for child in children)
    if kind.startswith("message/"):
        return ""
    return "\n\n".join(text for child in children if (text := _body(child, options)).strip())


def _as_forwarded(mail: Message, options: ReadOptions) -> str:
    headers = Headers(mail, options)
    lines = [
        f"{name}: {decode_words(value, options)}"
        for name in ("From", "Date", "Subject")
        if (value := headers.text(name))
    ]
    return "\n".join(["---------- Forwarded message ----------", *lines, "", _body(mail, options)])


def _leaf_text(part: Message, options: ReadOptions) -> str:
    try:
        data = part.get_payload(decode=True)
        charset = part.get_content_charset("")
        is_flowed = str(part.get_param("format")).lower() == "flowed"
        deletes_space = str(part.get_param("delsp")).lower() == "yes"
    except (ValueError, TypeError, LookupError) as error:
        raise InvalidInput(f"cannot be read: {error}", "Content-Type") from None
    text = decode_text(data, charset, options) if isinstance(data, bytes) else ""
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
