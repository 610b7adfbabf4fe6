"""Reads JSON a value at a time, and carries on after one that is broken or too large."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from epigraph.errors import InvalidInput
from epigraph.model.payload import MAX_DEPTH, MAX_EPISODE_BYTES
from epigraph.readers.results import Problem
from epigraph.readers.source import READ_ERRORS, TOO_LARGE, Source, failure
from epigraph.readers.text import has_bad_bytes, refuse_bad_bytes

# Not strict, so that a raw tab or NUL in a string gets through.
_DECODER = json.JSONDecoder(strict=False)
_NOT_SEPARATOR = re.compile(r"[^\s,\ufeff\x1a]")
_STRUCTURE = re.compile(r'["\[\]{}]')
_STRING_END = re.compile(r'["\n]|\\.?')
_WORD_END = re.compile(r"[\s,\]}]")


@dataclass(slots=True)
class Value:
    """`array` counts which top-level array holds it, and is None for a value that stands alone."""

    line: int
    value: Any
    array: int | None = None


def parse(text: str, source: str, line: int) -> Value | Problem:
    try:
        return Value(line, _DECODER.decode(refuse_bad_bytes(text)))
    except json.JSONDecodeError as error:
        reason = f"is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return Problem(source, line + error.lineno - 1, None, reason)
    except RecursionError:
        return Problem(source, line, None, f"is nested more than {MAX_DEPTH} levels deep")
    except ValueError:
        return Problem(source, line, None, "has a number with too many digits")
    except InvalidInput as error:
        return Problem.of(error, source, line)


def values_by_line(source: Source) -> Iterator[Value | Problem]:
    for number, line in enumerate(source.lines(), 1):
        if line is None:
            yield Problem(source.name, number, None, f"the line {TOO_LARGE}")
        # Files joined with `cat` keep their byte-order marks.
        elif text := line.lstrip("\ufeff").rstrip(" \t,\x1a\xa0"):
            yield parse(text, source.name, number)


def values(source: Source, limit: int = MAX_EPISODE_BYTES) -> Iterator[Value | Problem]:
    """Each top-level value; of an array, each element."""
    scanner = _Scanner(source, limit)
    arrays = 0
    in_array = False
    while character := scanner.next_character():
        if character == ("]" if in_array else "["):
            scanner.advance(1)
            in_array = not in_array
            arrays += in_array
            continue
        item = scanner.take_value()
        if isinstance(item, Value) and in_array:
            item.array = arrays
        yield item
        if isinstance(item, Problem) and not scanner.next_character():
            return
        if isinstance(item, Problem) and not in_array and not scanner.skip_to_next_object():
            return
    if in_array:
        yield Problem(source.name, scanner.line, None, "the file ends before its array is closed")


def objects(source: Source, limit: int = MAX_EPISODE_BYTES) -> Iterator[Value | Problem]:
    """Like `values`, for a file that must hold only objects. It raises none of the READ_ERRORS."""
    try:
        for item in values(source, limit):
            if isinstance(item, Value) and not isinstance(item.value, dict):
                yield Problem(source.name, item.line, None, "must be a JSON object")
            else:
                yield item
    except READ_ERRORS as error:
        yield failure(source.name, error)


def members(source: Source, limit: int) -> Iterator[tuple[str, Value | None]]:
    """Each key of a file's one object, with its value. An array gives None, then each element.

    A value may take `limit` characters. Raises InvalidInput at the first fault.
    """
    scanner = _Scanner(source, limit)

    def take() -> Value:
        if not scanner.next_character():
            raise InvalidInput("ends before its JSON is complete")
        item = scanner.take_value()
        if isinstance(item, Problem):
            raise InvalidInput(f"line {item.line} {item.reason}")
        return item

    def skip(character: str) -> bool:
        return scanner.next_character() == character and bool(scanner.advance(1))

    if not skip("{"):
        raise InvalidInput("is not a JSON object")
    while not skip("}"):
        key = take().value
        if not isinstance(key, str) or not skip(":"):
            raise InvalidInput(f"line {scanner.line} is not valid JSON: expecting a key")
        if skip("["):
            yield key, None
            while not skip("]"):
                yield key, take()
        else:
            yield key, take()
    if scanner.next_character():
        raise InvalidInput(f"goes on after its JSON ends, at line {scanner.line}")


class _Scanner:
    def __init__(self, source: Source, limit: int = MAX_EPISODE_BYTES) -> None:
        self._name = source.name
        self._limit = limit
        self._blocks = filter(None, source.blocks())
        self._block = ""
        self._at = 0
        self.line = 1

    def advance(self, count: int) -> str:
        passed = self._block[self._at : self._at + count]
        self._at += len(passed)
        self.line += passed.count("\n")
        return passed

    def next_character(self) -> str:
        while not (match := _NOT_SEPARATOR.search(self._block, self._at)):
            self.advance(len(self._block))
            if not self._next_block():
                return ""
        self.advance(match.start() - self._at)
        return match[0]

    def skip_to_next_object(self) -> bool:
        """Text that is not JSON at all gives one report, not one for each of its words."""
        while (character := self.next_character()) and character != "{":
            found = self._block.find("{", self._at)
            self.advance(len(self._block) if found < 0 else found - self._at)
        return bool(character)

    def take_value(self) -> Value | Problem:
        line = self.line
        if whole := self._whole_object_in_block():
            return whole
        pieces = []
        length = 0
        for piece in self._pieces_of_value():
            if (length := length + len(piece)) <= self._limit:
                pieces.append(piece)
        if length > self._limit:
            return Problem(self._name, line, None, TOO_LARGE)
        item = parse("".join(pieces), self._name, line)
        if isinstance(item, Problem) and self.line > (item.line or line) + 1:
            item.reason += f"; lines {line} to {self.line} were left out"
        return item

    def _whole_object_in_block(self) -> Value | None:
        """The quick way. Whatever fails here is tried again, and reported, the slow way."""
        if self._block[self._at] != "{":
            return None
        try:
            value, end = _DECODER.raw_decode(self._block, self._at)
        except (ValueError, RecursionError):
            return None
        if has_bad_bytes(self._block[self._at : end]):
            return None
        item = Value(self.line, value)
        self.advance(end - self._at)
        return item

    def _next_block(self) -> bool:
        self._block, self._at = next(self._blocks, ""), 0
        return bool(self._block)

    def _pieces_of_value(self) -> Iterator[str]:
        """Follows brackets and quotes only. A line's end closes a string that was left open."""
        first = self.advance(1)
        yield first
        depth, in_string = int(first in "[{"), first == '"'
        is_word = not depth and not in_string
        position = self._at
        while is_word or depth or in_string:
            pattern = _WORD_END if is_word else _STRING_END if in_string else _STRUCTURE
            match = pattern.search(self._block, position)
            if match is None or (match[0] == "\\" and match.end() == len(self._block)):
                yield self.advance(len(self._block))
                if not self._next_block():
                    return
                position = 1 if match else 0
            elif is_word:
                position = match.start()
                break
            else:
                position = match.end()
                if match[0] in '"\n':
                    in_string = not in_string
                elif not in_string:
                    depth += 1 if match[0] in "[{" else -1
        yield self.advance(position - self._at)
