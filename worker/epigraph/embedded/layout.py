"""Where a home keeps its servers' files, and the paths by which clients reach the sockets."""

import hashlib
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from epigraph.errors import Misconfigured

POSTGRES_DATA = "postgres/data"
POSTGRES_SOCKET = ".s.PGSQL.5432"
REDIS_SOCKET = "r.sock"

_MAX_SOCKET_PATH = 103  # macOS; Linux allows 107.
# Safe without quoting in a URL, a shell and a .env file.
_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./-]+")
# Not TMPDIR: it may be long itself, and every command must arrive at the same path.
_LINKS_PARENT = Path("/tmp")


@dataclass(frozen=True)
class Layout:
    home: Path

    @property
    def folder(self) -> Path:
        """Closed to other users, which is what keeps the sockets private."""
        return self.home / "servers"

    @property
    def label(self) -> str:
        """Marks this home's processes, so they can be found even after the home is deleted."""
        return "epigraph-" + hashlib.sha256(os.fsencode(self.home)).hexdigest()[:16]

    @property
    def short_folder(self) -> Path:
        """`folder`, by way of a link if its own path is too long or odd for a socket's URL."""
        longest = str(self.folder / POSTGRES_DATA / POSTGRES_SOCKET)
        if len(longest) <= _MAX_SOCKET_PATH and _PLAIN_PATH.fullmatch(longest):
            return self.folder
        return _LINKS_PARENT / f"epigraph-{os.geteuid()}" / self.label

    def create(self) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.link()

    def link(self) -> None:
        """Makes `short_folder` lead to `folder`. Reboots and cleaners of /tmp remove the link."""
        if self.short_folder == self.folder:
            return
        links = self.short_folder.parent
        links.mkdir(mode=0o700, exist_ok=True)
        found = links.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
            raise Misconfigured(
                f"{links} is not a private folder of yours. "
                "Remove it, or set EPIGRAPH_HOME to a short, plain path."
            )
        with suppress(FileExistsError):
            self.short_folder.symlink_to(self.folder)

    def unlink(self) -> None:
        if self.short_folder != self.folder:
            self.short_folder.unlink(missing_ok=True)
