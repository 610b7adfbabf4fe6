"""One mail as an episode: a message whose speaker is the sender."""

import re
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from epigraph.errors import InvalidInput
from epigraph.model.dates import parse_instant
from epigraph.readers.keys import short_hash
from epigraph.readers.mail.boilerplate import split_boilerplate
from epigraph.readers.mail.charsets import Decoder
from epigraph.readers.mail.discarded import discarded_as
from epigraph.readers.mail.headers import Headers
from epigraph.readers.mail.parts import body_text, is_attachment, require_whole_text
from epigraph.readers.mail.quotes import split_quoted
from epigraph.readers.mail.senders import sender_and_recipients
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import Person
from epigraph.readers.results import Omission, Record, Results, without_blanks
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
    decoder = Decoder(options.encoding)
    headers = Headers(parsed, decoder)
    if not any(name in parsed for name in ("From", "Sender", "Subject", "Date", "Message-ID")):
        raise InvalidInput("is not a mail: it has no From, Date or Subject header")
    if reason := discarded_as(headers, source):
        yield Omission(reason)
        return
    if mail.is_cut:
        require_whole_text(parsed, decoder)
    own_id = next(iter(headers.ids("Message-ID")), "")
    ancestors = headers.ids("References") or headers.ids("In-Reply-To")
    at = _time(headers, mail.delivered, options)
    envelope = without_blanks(
        occurred_at=at,
        channel=options.channel or "email",
        thread=threads.root(own_id, ancestors),
        metadata=without_blanks(message_id=own_id),
    )
    written = former = _as_written(parsed, headers, decoder, own_id, bool(ancestors))
    if decoder.has_met_jis:
        decoder = Decoder(options.encoding, knows_windows_jis=False)
        with suppress(InvalidInput):  # Then the first release refused it, and stored nothing.
            former = _as_written(parsed, Headers(parsed, decoder), decoder, own_id, bool(ancestors))
    sender, to = sender_and_recipients(headers)
    is_from_list = any(each.get("kind") == "list" for each in to)
    own, footer = split_boilerplate(written.own, is_from_list)
    forwarded, their_footer = split_boilerplate(written.forwarded, is_from_list)
    reading = written._replace(key=former.key, sender=sender, to=to, own=own, forwarded=forwarded)
    episode = reading.episode(envelope)
    if notice := f"{footer}\n\n{their_footer}".strip():
        episode["messages"].append({"role": "notice", "text": notice})
    yield Omission("quotes", int(written.drops_a_quote))
    yield Omission("attachments", sum(map(is_attachment, parsed.walk())))
    yield Record(
        source, mail.line, episode, former.episode(envelope) if former != reading else None
    )


class _Reading(NamedTuple):
    key: str
    subject: str
    sender: Person
    to: list[Person]
    own: str
    forwarded: str
    drops_a_quote: bool

    def episode(self, envelope: dict[str, Any]) -> dict[str, Any]:
        heading = without_blanks(speaker=self.sender, to=self.to, at=envelope.get("occurred_at"))
        messages = [{**heading, "text": self.own}]
        messages += [{"text": self.forwarded}] if self.forwarded else []
        title = self.subject[:2000]
        return without_blanks(id=f"mail:{self.key}", **envelope, title=title, messages=messages)


def _as_written(
    mail: Message, headers: Headers, decoder: Decoder, own_id: str, has_ancestors: bool
) -> _Reading:
    """Ids are made from this, whoever the author turns out to be. The first release stored it."""
    subject = headers.words("Subject")
    senders = headers.people("From", as_written=True) or headers.people("Sender", as_written=True)
    sender = next(iter(senders), {})
    to = [each for each in headers.people("To", "Cc", "Bcc", as_written=True) if "email" in each]
    body = split_quoted(body_text(mail, decoder))
    # What a reply quotes was a mail of its own. What is forwarded may be nowhere else.
    is_reply = has_ancestors or _REPLY.match(subject) or body.cites_a_writer
    forwarded = body.quoted if body.is_forward or _FORWARD.match(subject) or not is_reply else ""
    # Some senders use one Message-ID for all their mail, so it is not enough alone.
    identity = (own_id,) if own_id else (to, body.own, body.quoted)
    key = short_hash(*identity, sender.get("email"), headers.text("Date"), subject)
    return _Reading(key, subject, sender, to, body.own, forwarded, body.quoted != forwarded)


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
