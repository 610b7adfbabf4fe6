"""Lets a pipe be read more than once, without waiting for its end."""

import io
from typing import IO, Any

from epigraph.readers.text import BLOCK_BYTES


class Replay:
    """Copies a pipe into a scratch file, as far as its readers have come."""

    def __init__(self, pipe: IO[bytes], scratch: IO[bytes]) -> None:
        self._pipe = pipe
        self._scratch = scratch
        self._size = 0
        self._ended = False

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Cursor(self))

    def read_at(self, position: int, count: int) -> bytes:
        while position >= self._size and not self._ended:
            self._copy_block()
        self._scratch.seek(position)
        return self._scratch.read(count)

    def size(self) -> int:
        while not self._ended:
            self._copy_block()
        return self._size

    def _copy_block(self) -> None:
        block = self._pipe.read(BLOCK_BYTES)
        self._scratch.seek(self._size)
        self._size += self._scratch.write(block)
        # A terminal would wait for a second Ctrl-D if it were asked again.
        self._ended = len(block) < BLOCK_BYTES


class _Cursor(io.RawIOBase):
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence != io.SEEK_SET:
            offset += self._position if whence == io.SEEK_CUR else self._replay.size()
        if offset < 0:
            raise OSError("seek before the start")
        self._position = offset
        return offset

    def readinto(self, buffer: Any, /) -> int:
        data = self._replay.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
