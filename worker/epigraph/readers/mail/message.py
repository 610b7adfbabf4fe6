"""One mail as an episode: a message whose speaker is the sender."""

import base64
import binascii
import re
from collections import OrderedDict
from contextlib import suppress
from datetime import UTC
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import parsedate_to_datetime
from io import BytesIO
from itertools import groupby
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_instant
from epigraph.model.fields import MAX_NAME_LENGTH
from epigraph.readers.keys import short_hash
from epigraph.readers.mail.html_text import text_of_html
from epigraph.readers.mail.quotes import split_quoted
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import Person, addressee, addresses
from epigraph.readers.results import without_blanks
from epigraph.readers.source import TOO_LARGE
from epigraph.readers.text import BLOCK_BYTES, decode, has_bad_bytes, refuse_bad_bytes
from epigraph.readers.times import Calendar, iso

REMEMBERED_MAILS = 20_000

_MAX_PARSED_HEADER = 2000
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
_ENCODED_WORD = re.compile(r"=\?([\w.:-]+)(?:\*[\w-]*)?\?([bq])\?([!->@-~ ]*)\?=", re.I | re.A)
_NUMERIC_ZONE = re.compile(r"\d:\d\d [+-]\d{4}(?: \(.*\))?$")
_REPLY = re.compile(r"(?:\[[^\]]*\] *)?(?:re|aw|sv|antw|res|odp|r) ?:", re.IGNORECASE)
_FORWARD = re.compile(r"(?:\[[^\]]*\] *)?(?:fwd?|wg|tr|rv|enc|doorst|vb|i) ?:", re.IGNORECASE)
# Python has codecs of these names, but they are no charsets, and some take very long.
_NO_CHARSET = re.compile("punycode|idna|escape")
# Mail programs name a charset and then write its larger successor.
_SUCCESSORS = {
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
}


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


def episode_of(
    content: bytearray, delivered: str, is_cut: bool, threads: Threads, options: ReadOptions
) -> dict[str, Any]:
    """`delivered` is the date on the mbox's separator line. Raises InvalidInput."""
    mail = _parse(content)
    headers = _Headers(mail, options)
    if not any(name in mail for name in ("From", "Sender", "Subject", "Date", "Message-ID")):
        raise InvalidInput("is not a mail: it has no From, Date or Subject header")
    if is_cut:
        _require_whole_text(mail, options)
    subject = _decode_words(headers.text("Subject"), options)
    own_id = next(iter(headers.ids("Message-ID")), "")
    ancestors = headers.ids("References") or headers.ids("In-Reply-To")
    sender = next(iter(headers.people("From") or headers.people("Sender")), {})
    recipients = [each for each in headers.people("To", "Cc", "Bcc") if "email" in each]
    at = _time(headers, delivered, options)
    body = split_quoted(_body(mail, options))
    messages = [{**without_blanks(speaker=sender, to=recipients, at=at), "text": body.own}]
    # What a reply quotes was a mail of its own. What is forwarded may be nowhere else.
    is_reply = ancestors or _REPLY.match(subject) or body.cites_a_writer
    if body.quoted and (body.is_forward or _FORWARD.match(subject) or not is_reply):
        messages.append({"text": body.quoted})
    # Some senders use one Message-ID for all their mail, so it is not enough alone.
    identity = (own_id,) if own_id else (recipients, body.own, body.quoted)
    key = short_hash(*identity, sender.get("email"), headers.text("Date"), subject)
    return without_blanks(
        id=f"mail:{key}",
        occurred_at=at,
        channel=options.channel or "email",
        thread=threads.root(own_id, ancestors),
        title=subject[:2000],
        metadata=without_blanks(message_id=own_id),
        messages=messages,
    )


def _parse(content: bytearray) -> Message:
    parser = BytesFeedParser(_Part)
    try:
        # Given a mail whole, the parser would hold it at four bytes a character.
        for start in range(0, len(content), BLOCK_BYTES):
            parser.feed(content[start : start + BLOCK_BYTES])
        return parser.close()
    except (ValueError, TypeError, LookupError) as error:
        raise InvalidInput(f"cannot be read: {error}", "Content-Type") from None


class _Headers:
    def __init__(self, mail: Message, options: ReadOptions) -> None:
        self._mail = mail
        self._options = options

    def all(self, name: str) -> list[str]:
        return [
            " ".join(_text(value.encode("ascii", "surrogateescape"), "", self._options).split())
            for key, value in self._mail.raw_items()
            if key.lower() == name.lower()
        ]

    def text(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def ids(self, name: str) -> list[str]:
        text = self.text(name)
        found = _MESSAGE_ID.findall(text) or [word for word in text.split() if "@" in word]
        return [each[:MAX_NAME_LENGTH] for each in found]

    def people(self, *names: str) -> list[Person]:
        found: dict[str, Person] = {}
        for header in (header for name in names for header in self.all(name)):
            for name, address in addresses(header):
                each = addressee(_decode_words(name, self._options)[:MAX_NAME_LENGTH], address)
                if each:
                    found.setdefault(address.lower(), each)
        return list(found.values())


def _time(headers: _Headers, delivered: str, options: ReadOptions) -> str | None:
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


def _decode_words(header: str, options: ReadOptions) -> str:
    """Unlike email.header, this keeps raw UTF-8 beside encoded words, and survives a broken one."""
    pieces: list[tuple[str | None, bytes]] = []
    position = 0
    for word in _ENCODED_WORD.finditer(header):
        try:
            data = (
                base64.b64decode(f"{word[3]}==")
                if word[2] in "bB"
                else binascii.a2b_qp(word[3], header=True)
            )
        except ValueError:
            continue  # It stays as it is written.
        if (between := header[position : word.start()]).strip():
            pieces.append((None, between.encode(errors="replace")))
        pieces.append((word[1].lower(), data))
        position = word.end()
    pieces.append((None, header[position:].encode(errors="replace")))
    # One character may be split between two words.
    runs = groupby(pieces, key=lambda piece: piece[0])
    texts = (_text(b"".join(data for _, data in run), name or "", options) for name, run in runs)
    return " ".join("".join(texts).split())


def _text(data: bytes, charset: str, options: ReadOptions) -> str:
    """A mail's word for its charset is tried, but is often wrong."""
    charset = "" if _NO_CHARSET.search(charset) else _SUCCESSORS.get(charset, charset)
    for candidate in ("utf-8", charset) if charset in ("", "cp1252") else (charset, "utf-8"):
        with suppress(ValueError, LookupError):
            return data.decode(candidate)
    text = "".join(decode(BytesIO(data), options.encoding))
    if has_bad_bytes(text) and charset not in ("", "us-ascii"):
        with suppress(ValueError, LookupError):
            return data.decode(charset, "replace")
    return refuse_bad_bytes(text)


def _require_whole_text(mail: Message, options: ReadOptions) -> None:
    """The mail was cut short, which must have cost it only attachments."""
    last = list(mail.walk())[-1]
    if _is_text(last) or not _body(mail, options).strip():
        raise InvalidInput(f"the mail {TOO_LARGE}")


def _is_text(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not is_attached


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
    headers = _Headers(mail, options)
    lines = [
        f"{name}: {_decode_words(value, options)}"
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
    text = _text(data, charset, options) if isinstance(data, bytes) else ""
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
