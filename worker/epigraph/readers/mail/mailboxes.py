"""Finds the mails in an mbox, or the one in an .eml or Maildir file."""

import codecs
import re
from collections.abc import Iterator

from epigraph.errors import InvalidInput
from epigraph.readers.mail.message import RawMail, Threads, results_of
from epigraph.readers.options import ReadOptions
from epigraph.readers.results import Problem, Results
from epigraph.readers.source import Source
from epigraph.readers.text import BLOCK_BYTES, has_bad_bytes

_SEPARATOR = re.compile(
    rb"From (?:[^\r\n]{0,300}? (?P<date>[A-Z][a-z]{2},? [^\r\n]{5,15} \d\d?:\d\d[^\r\n]{0,40})"
    rb"|-|\S{1,300}@\S{1,300}|MAILER-DAEMON)[ \t]*\r?\n"
)
_HEADER = re.compile(r"([A-Za-z][!-9;-~]*):")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_TRANSPORT = {"message-id", "received", "mime-version", "return-path", "delivered-to"}
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def is_mbox(source: Source, options: ReadOptions) -> bool:
    first, _, rest = source.head.partition("\n")
    is_separator = _SEPARATOR.fullmatch(f"{first}\n".encode(errors="replace"))
    return bool(is_separator and _HEADER.match(rest)) or source.suffix in (".mbox", ".mbx")


def is_eml(source: Source, options: ReadOptions) -> bool:
    lines = source.head.partition("\n\n")[0].split("\n")
    headers = [_HEADER.match(line) for line in lines if not line.startswith((" ", "\t"))]
    names = {header[1].lower() for header in headers if header}
    # A memo also starts with From, To and Date, but has no address.
    has_sender = any(line.lower().startswith("from:") and "@" in line for line in lines)
    is_mail = (has_sender and len(names) > 1) or len(names & {*_TRANSPORT, "from"}) > 1
    return (is_mail and all(headers[:-1]) and bool(headers[0])) or source.suffix == ".eml"


def read_mbox(source: Source, options: ReadOptions) -> Results:
    threads = Threads()
    for mail in _mails(source):
        if b">From " in mail.content:
            mail.content[:] = _ESCAPED_FROM.sub(rb"\1", mail.content)
        yield from _results(source, mail, threads, options)


def read_eml(source: Source, options: ReadOptions) -> Results:
    mail = RawMail(1)
    for line in _lines(source):
        mail.add(line)
    yield from _results(source, mail, Threads(), options)


def _results(source: Source, mail: RawMail, threads: Threads, options: ReadOptions) -> Results:
    try:
        yield from results_of(source.name, mail, threads, options)
    except InvalidInput as error:
        yield Problem.of(error, source.name, mail.line)
    except RecursionError:
        yield Problem(source.name, mail.line, None, "the mail's parts are nested too deeply")


def _mails(source: Source) -> Iterator[RawMail]:
    """Not every program escapes `From ` in a body, so a separator must be followed by a header."""
    mail = RawMail(1)
    separator = None
    number = 0
    is_line_start = True
    for line in _lines(source):
        number += is_line_start
        if separator and _HEADER.match(line[:200].decode("latin-1")):
            if mail.content:
                yield mail
            mail = RawMail(number - 1, (separator["date"] or b"").decode("latin-1"))
        elif separator:
            mail.add(separator[0])
        separator = is_line_start and line[:5] == b"From " and _SEPARATOR.fullmatch(line)
        if not separator:
            mail.add(line)
        is_line_start = line[-1:] == b"\n"
    if separator:
        mail.add(separator[0])
    if mail.content:
        yield mail


def _lines(source: Source) -> Iterator[bytes]:
    """Each part of a mail has its own charset, so lines stay bytes. Long ones come in pieces."""
    start = source.first_bytes
    if start.startswith(_WIDE_MARKS) or b"\0" in start[:2] or b"\n" not in start:
        # An editor saved it anew: as UTF-16, or with CR alone at the ends of lines.
        for text in source.lines():
            if text is None or has_bad_bytes(text):
                raise InvalidInput("is not mail")
            yield f"{text}\n".encode(errors="replace")
        return
    with source.open() as stream:
        yield stream.readline(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while line := stream.readline(BLOCK_BYTES):
            yield line
