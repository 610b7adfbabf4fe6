"""Reads a table's rows as a chat's messages, as texts that stand alone, or as contacts."""

from collections.abc import Callable, Iterator
from datetime import datetime

from epigraph.errors import InvalidInput
from epigraph.model.fields import MAX_NAME_LENGTH
from epigraph.model.payload import check_episode
from epigraph.model.text import fold
from epigraph.readers.chat.conversations import Said, Sorter, episodes, fingerprint, sorter
from epigraph.readers.contacts.contact import is_phone, with_any_year
from epigraph.readers.keys import key_of, short_hash, wall_clock
from epigraph.readers.options import ReadOptions
from epigraph.readers.people import Person, is_email, people, person
from epigraph.readers.results import Omission, Problem, Record, Results, without_blanks
from epigraph.readers.source import Source
from epigraph.readers.spellings import split_tags
from epigraph.readers.tables.contacts import birthday_of, contact_results
from epigraph.readers.tables.rows import Row, Table, find_table
from epigraph.readers.times import Calendar, iso

_SPEAKER_FIELDS = {"speaker", "name", "first_name", "role", "email", "phone", "handle"}
_TEXT_FIELDS = ("id", "text", "at", "time", "channel", "thread", "title", "tags")
_MESSAGE_FIELDS = (*_TEXT_FIELDS, *_SPEAKER_FIELDS, "last_name", "to")


def is_table(source: Source, options: ReadOptions) -> bool:
    if source.suffix in (".csv", ".tsv", ".tab"):
        return True
    if source.suffix not in ("", ".txt", ".dat", ".psv"):
        return False
    try:
        table = find_table(source, options)
    except InvalidInput:
        # With --column, a pipe is meant as a table, and what it lacks must be said.
        return bool(options.columns) and source.location is None
    return bool(options.columns) or table.looks_regular()


def read_table(source: Source, options: ReadOptions) -> Results:
    table = find_table(source, options)

    def dates(with_yearless: bool) -> Iterator[tuple[int, str]]:
        for row in table.rows():
            if isinstance(row, Row):
                yield row.line, _written_time(row)
                if "text" not in table.columns:
                    filled = with_any_year(birthday := birthday_of(row))
                    yield row.line, birthday if not filled else filled if with_yearless else ""

    # A birthday with no year helps to settle the order of day and month, but refuses no file.
    calendar = Calendar(options, lambda: (written for _, written in dates(True)))
    if ambiguity := calendar.ambiguity(source.name, dates(False)):
        yield ambiguity
    elif "text" not in table.columns:
        yield from _each_row(
            table, lambda row: contact_results(row, _written_time(row), calendar, options)
        )
    elif table.columns.keys() & _SPEAKER_FIELDS:
        yield from _chat(table, calendar, options)
    else:
        yield from _each_row(table, lambda row: _text_results(row, calendar, options))


def _each_row(table: Table, results_of: Callable[[Row], Results]) -> Results:
    """A channel is spelt throughout as in its first row."""
    channels: dict[str, str] = {}
    for row in table.rows():
        if isinstance(row, Problem):
            yield row
            continue
        try:
            for item in results_of(row):
                if isinstance(item, Record) and isinstance(item.payload, dict) and row["channel"]:
                    channel = channels.setdefault(fold(row["channel"]), row["channel"])
                    if channel != row["channel"]:
                        item.former = item.former or item.payload
                        # A row with no id is known by its hash, which must not change.
                        key = check_episode(item.former).id
                        item.payload = {**item.payload, "id": key, "channel": channel}
                yield item
        except InvalidInput as error:
            yield Problem.of(error, table.source.name, row.line)


def _written_time(row: Row) -> str:
    """A date and a time may have a column each."""
    day, time = row["at"], row["time"]
    if len(time) > len("10:00:00.000000 a. m.") or sum(map(time.count, "-/")) > 1:
        return day if ":" in day else time
    return day if ":" in day else f"{day} {time}".strip()


def _text_results(row: Row, calendar: Calendar, options: ReadOptions) -> Results:
    if not row["text"]:
        yield Omission("empty")
        return
    at = calendar.read(written, "at") if (written := _written_time(row)) else None
    # Row 1 of one file is not row 1 of another, so the file's place is part of the id.
    scope = short_hash(str(row.table.source.location or row["text"]))[:12]
    episode = without_blanks(
        id=row["id"] and f"row:{row['id'][:200]}:{scope}",
        occurred_at=at and iso(at),
        channel=row["channel"] or options.channel,
        thread=row["thread"],
        title=row["title"],
        tags=split_tags(row["tags"]),
        content=row["text"],
        metadata=row.other_than(_TEXT_FIELDS),
    )
    yield Record(row.table.source.name, row.line, episode)


def _chat(table: Table, calendar: Calendar, options: ReadOptions) -> Results:
    with sorter() as messages:
        for row in table.rows():
            if isinstance(row, Problem):
                yield row
            elif not row["text"]:
                yield Omission("empty")
            else:
                try:
                    messages.add(_message(row, calendar))
                    yield Omission("other_cells", len(row.other_than(_MESSAGE_FIELDS)))
                except InvalidInput as error:
                    yield Problem.of(error, table.source.name, row.line)
        chat = _chat_name(table, messages)
        yield from episodes(chat, messages.by_conversation(), options.channel or chat)


def _chat_name(table: Table, messages: Sorter) -> str:
    """What tells this file's chat from another's, and holds for a later export of it."""
    first = next(messages.by_time(), None)
    if first and isinstance(first.at, datetime):
        return "csv" if first.channel else f"csv:{fingerprint(messages.by_time())}"
    # With no times, the same opening words are no sign of the same chat.
    name = str(table.source.location or "")
    for message in () if name else messages.by_time():
        name = short_hash(name, message.key)
    return f"csv:{short_hash(name)[:12]}"


def _message(row: Row, calendar: Calendar) -> Said:
    at = calendar.read(written, "at") if (written := _written_time(row)) else None
    speaker = _speaker(row)
    thread = row["thread"] or row["title"][:MAX_NAME_LENGTH]
    return Said(
        source=row.table.source.name,
        line=row.line,
        key=key_of(row["channel"], thread, wall_clock(at), speaker, row["text"]),
        at=at,
        speaker=speaker,
        text=row["text"],
        channel=row["channel"],
        thread=thread,
        to=people(row["to"]),
        title=row["title"],
        tags=split_tags(row["tags"]),
    )


def _speaker(row: Row) -> Person:
    full_name = f"{row['first_name']} {row['last_name']}".strip()
    given = without_blanks(
        email=row["email"] if is_email(row["email"]) else "",
        phone=row["phone"] if is_phone(row["phone"]) else "",
        handle=row["handle"],
    )
    speaker = {**person(row["speaker"] or row["name"] or full_name or row["role"]), **given}
    if any(len(value) > MAX_NAME_LENGTH for value in speaker.values()):
        raise InvalidInput(f"is longer than {MAX_NAME_LENGTH} characters", "speaker")
    return speaker
