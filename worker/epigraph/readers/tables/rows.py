"""Finds the delimiter, the header and the rows of a CSV or TSV file."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph.readers.columns import Columns, match_columns
from epigraph.readers.options import ReadOptions
from epigraph.readers.results import Problem
from epigraph.readers.source import NOT_TEXT, TOO_LARGE, Source
from epigraph.readers.text import BAD_BYTES, has_bad_bytes

_DELIMITERS = ",\t;|"
_ROWS_ABOVE_HEADER = 30
_CONTACT_DETAILS = {"email", "phone", "handle", "company", "city", "birthday", "last_name"}
_PADDING = " \t\n\xa0\u200b\ufeff\x1a\0"
_AS_TEXT_FORMULA = re.compile(r'="([^"]*)"')

csv.field_size_limit(max(csv.field_size_limit(), MAX_EPISODE_BYTES))


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    table: "Table"

    def __getitem__(self, field: str) -> str:
        return next(iter(self.all(field)), "")

    def all(self, field: str) -> list[str]:
        return [self.cells[i] for i in self.table.columns.get(field, ()) if self.cells[i]]

    def other_than(self, fields: Iterable[str]) -> dict[str, str]:
        used = {index for field in fields for index in self.table.columns.get(field, ())}
        others: dict[str, str] = {}
        for index, (heading, cell) in enumerate(zip(self.table.headings, self.cells, strict=True)):
            if cell and index not in used:
                others[heading if heading not in others else f"{heading} {index + 1}"] = cell
        return others


@dataclass(frozen=True)
class Table:
    source: Source
    delimiter: str
    header_line: int
    headings: list[str]
    columns: Columns

    def rows(self) -> Iterator[Row | Problem]:
        width = len(self.headings)
        # Empty cells at the end may be left off, but a lone cell is a footer or a broken row.
        needed = max(self.columns.get("text", [0])[0] + 1, min(width, 2))
        for line, cells in _split(self.source.lines(), self.delimiter):
            if line <= self.header_line or cells == self.headings:
                continue
            if isinstance(cells, str):
                reason = cells
            elif cells[0].startswith(("#", "```")) and not any(cells[1:]) and width > 1:
                continue
            elif any(cells[width:]) or len(cells) < needed:
                reason = (
                    f"the header has {width} cells, and this row {len(cells)}; "
                    f"a cell with {self.delimiter!r} or a line break in it needs quotes"
                )
            elif any(map(has_bad_bytes, cells)):
                reason = BAD_BYTES
            else:
                yield Row(line, (cells + [""] * width)[:width], self)
                continue
            yield Problem(self.source.name, line, None, reason)

    def looks_regular(self) -> bool:
        """Prose can start with "Name, email", but does not go on in rows of the same width."""
        rows = islice(_split(self.source.head.split("\n"), self.delimiter), 50)
        widths = [len(cells) for _, cells in rows if isinstance(cells, list)]
        fitting = widths.count(len(self.headings))
        return len(self.columns) > 1 and fitting > 1 and fitting * 2 > len(widths)


def find_table(source: Source, options: ReadOptions) -> Table:
    """The header is the row near the top that names the most fields. Raises InvalidInput."""
    if source.is_binary:
        raise InvalidInput(NOT_TEXT)
    lines = source.first_lines
    widest: list[str] = []
    tables = []
    for delimiter in _DELIMITERS:
        for line, cells in islice(_split(lines, delimiter), _ROWS_ABOVE_HEADER):
            if isinstance(cells, str):
                continue
            widest = max(widest, cells, key=lambda row: sum(map(bool, row)))
            try:
                columns = match_columns(cells, options.columns)
            except InvalidInput:
                continue  # Not the header. If no row is, that is reported below.
            if _is_enough(columns, options):
                tables.append(Table(source, delimiter, line, cells, columns))
                if len(columns) > 1:
                    break
    # A title or a cell that happens to say "Message" is no header in a wider table.
    tables = [each for each in tables if len(each.headings) > 1 or _is_first(each, lines)]
    if tables:
        return max(tables, key=lambda table: (len(table.columns), -table.header_line))
    if any(map(has_bad_bytes, widest)):
        raise InvalidInput(BAD_BYTES)
    found = ", ".join(repr(cell[:30]) for cell in widest[:20])
    try:
        match_columns(widest, options.columns)
    except InvalidInput as error:
        raise InvalidInput(f"{error.reason} among {found}", error.field) from None
    raise InvalidInput(
        f"no column of messages or of contacts among {found}: "
        "pass --column text=HEADING or --column name=HEADING"
    )


def _is_first(table: Table, lines: list[str]) -> bool:
    return not any(line.strip() for line in lines[: table.header_line - 1])


def _is_enough(columns: Columns, options: ReadOptions) -> bool:
    has_name = bool(columns.keys() & {"name", "first_name", "email"})
    has_details = len(columns.keys() & {"name", "first_name", *_CONTACT_DETAILS}) > 1
    return "text" in columns or (has_name and (has_details or "name" in options.columns))


def _split(lines: Iterable[str | None], delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """Each row that is not empty: its line, and its cells or what is wrong with it."""
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    while True:
        line = feed.start_row()
        try:
            cells = next(reader, None)
        except InvalidInput as error:
            feed.take_back_all_but_first()
            yield line, error.reason
            continue
        except csv.Error:
            cells = _leniently(feed.take_back_all_but_first(), delimiter)
            if cells is None:
                yield line, "has a quote that is not closed, or not doubled inside a quoted cell"
                continue
        if cells is None:
            return
        cells = [_cell(cell) for cell in cells]
        if any(cells):
            yield line, cells


def _leniently(line: str, delimiter: str) -> list[str] | None:
    """A TSV often has no quoting at all, and a CSV that was typed has spaces after its quotes."""
    if delimiter == "\t":
        return line.split("\t")
    tidied = re.sub(rf'" +(?=[{delimiter}\n])', '"', line)
    try:
        return next(csv.reader([tidied], delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        return None


def _cell(written: str) -> str:
    cell = written.strip(_PADDING)
    return match[1] if (match := _AS_TEXT_FORMULA.fullmatch(cell)) else cell


class _Feed:
    """Hands lines to the csv module, and takes back those that a stray quote swallowed."""

    def __init__(self, lines: Iterable[str | None]) -> None:
        self._lines = iter(lines)
        self._taken_back: deque[str | None] = deque()
        self._row: list[str | None] = []
        self._length = 0
        self._number = 0
        # Without a bound, a file of stray quotes would be read once for each of its lines.
        self._allowance = 4 * MAX_EPISODE_BYTES

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self._taken_back.popleft() if self._taken_back else next(self._lines)
        self._number += 1
        self._row.append(line)
        self._length += len(line or "") + 64  # What a line costs beside its characters.
        if line is None or self._length > MAX_EPISODE_BYTES:
            raise InvalidInput(f"the row {TOO_LARGE}, or has a quote that is not closed")
        return f"{line}\n"

    def start_row(self) -> int:
        if self._allowance < 0:
            raise InvalidInput(f"has too many broken rows to read on from line {self._number + 1}")
        self._row, self._length = [], 0
        return self._number + 1

    def take_back_all_but_first(self) -> str:
        first, *others = self._row
        self._taken_back.extendleft(reversed(others))
        self._number -= len(others)
        self._allowance -= self._length if others else 0
        return f"{first or ''}\n"
