"""The Postgres and Redis programs, installed once into the shared cache."""

import logging
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from epigraph.embedded.account import create_open_to_all, is_open_to_all
from epigraph.embedded.cache import cache_dir
from epigraph.embedded.locks import locked
from epigraph.errors import Misconfigured, Unavailable

logger = logging.getLogger("epigraph")

POSTGRES_MAJOR = "18"

_PACKAGES = (f"postgresql={POSTGRES_MAJOR}", "pgvector>=0.8", "redis-server>=7")
_SYSTEM_CACHE = Path("/var/cache/epigraph")
_DOWNLOAD_SECONDS = 1800


def programs_dir() -> Path:
    """The folder with `postgres`, `initdb` and `redis-server`, downloaded if need be."""
    cache = _reachable_cache()
    prefix = cache / f"servers-pg{POSTGRES_MAJOR}-{platform.machine()}"
    if not _is_complete(prefix):
        with locked(cache / "servers.lock", _DOWNLOAD_SECONDS) as lock:
            if not _is_complete(prefix):
                _install(prefix, cache, lock)
    return prefix / "bin"


def _reachable_cache() -> Path:
    cache = cache_dir()
    # Postgres looks for its libraries by their real path, which its user must be able to walk.
    if os.geteuid() != 0 or is_open_to_all(cache):
        return cache
    try:
        create_open_to_all(_SYSTEM_CACHE)
    except OSError as error:
        raise Misconfigured(
            f"Cannot create {_SYSTEM_CACHE}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that every user can enter."
        ) from error
    return _SYSTEM_CACHE


def _is_complete(prefix: Path) -> bool:
    needed = ("complete", "bin/postgres", "bin/initdb", "bin/redis-server")
    return all((prefix / name).exists() for name in needed)


def _install(prefix: Path, cache: Path, lock: int) -> None:
    logger.info("Downloading Postgres and Redis from conda-forge into %s (first run only)", cache)
    # The prefix is written into the programs, so they cannot be staged elsewhere and moved.
    if prefix.exists():
        shutil.rmtree(prefix)
    # A process of its own has its own umask and event loop, and leaves no threads in ours.
    download = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("download.py"), prefix, cache, *_PACKAGES],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        umask=0o022,
        pass_fds=(lock,),
    )
    if download.returncode != 0:
        reason = (download.stderr.strip() or "the download was stopped").splitlines()[-1]
        raise Unavailable(
            f"Cannot download Postgres and Redis from conda-forge: {reason.rstrip('.')}. "
            "Try again, or set DATABASE_URL and REDIS_URL to use your own servers."
        )
    (prefix / "complete").touch()
