"""Running Postgres, which refuses root, as a user who may be unable to enter the home."""

import logging
import os
import pwd
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from epigraph.errors import Misconfigured

logger = logging.getLogger("epigraph")

_OPEN_FILES = Path("/proc/self/fd")
_SYSTEM_DATA = Path("/var/lib/epigraph")


@dataclass(frozen=True)
class Account:
    """Whom a program runs as, and how it reaches its folder. By default, the caller."""

    folder: Path
    user: pwd.struct_passwd | None = None
    descriptors: tuple[int, ...] = ()

    def process_options(self, lock: int) -> dict[str, Any]:
        options: dict[str, Any] = {
            "cwd": self.folder,
            "pass_fds": (lock, *self.descriptors),
            # The caller's PG* variables would redirect a server, and its secrets are not needed.
            "env": {"PATH": os.defpath, "LC_ALL": "C"},
            "umask": 0o077,
        }
        if self.user:
            options |= {"user": self.user.pw_uid, "group": self.user.pw_gid, "extra_groups": []}
        return options


@contextmanager
def unprivileged_account(folder: Path) -> Iterator[Account]:
    """Creates `folder` if missing, and yields an account that owns it and is not root."""
    if folder.is_symlink() and not folder.exists():
        raise Misconfigured(
            f"{folder} points to {folder.readlink()}, which is gone. "
            "Restore that folder, or delete the link to start with an empty database."
        )
    if os.geteuid() != 0:
        folder.mkdir(mode=0o700, exist_ok=True)
        yield Account(folder)
        return
    user = _nobody()
    if not folder.exists():
        _create_for_root(folder)
    _hand_over(folder.resolve(), user)
    if not _OPEN_FILES.is_dir():
        yield Account(folder.resolve(), user)
        return
    # A path through an inherited descriptor skips the permission checks on the folders above it.
    # That opens this one folder to Postgres, with no mount, capability or change of mode.
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield Account(_OPEN_FILES / str(descriptor), user, (descriptor,))
    finally:
        os.close(descriptor)


def is_open_to_all(folder: Path) -> bool:
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))


def create_open_to_all(folder: Path) -> None:
    """Creates what is missing of `folder` as mode 755, whatever the umask."""
    for step in (*reversed(folder.parents), folder):
        if not step.exists():
            step.mkdir(exist_ok=True)
            step.chmod(0o755)


def _nobody() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("nobody")
    except KeyError:
        raise Misconfigured(
            "Postgres cannot run as root, and this system has no user 'nobody' to run it as."
        ) from None


def _create_for_root(folder: Path) -> None:
    if _OPEN_FILES.is_dir():
        folder.mkdir(mode=0o700)
        return
    # A new name each time, so that a home made again at the same path starts empty.
    create_open_to_all(_SYSTEM_DATA)
    folder.symlink_to(tempfile.mkdtemp(prefix="postgres-", dir=_SYSTEM_DATA))
    logger.info("Postgres cannot run as root, so its data is kept in %s", folder.readlink())


def _hand_over(folder: Path, user: pwd.struct_passwd) -> None:
    """Also mends a home that root has copied or restored from a backup."""
    owner = folder.stat().st_uid
    if owner == user.pw_uid:
        return
    if owner != 0:
        raise Misconfigured(
            f"{folder} belongs to user {owner}. Run as that user, or set another EPIGRAPH_HOME."
        )
    # The top folder comes last, so an interrupted hand-over is taken up again.
    for path in (*folder.rglob("*"), folder):
        os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
