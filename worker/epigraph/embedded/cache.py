"""The download cache that all homes share."""

import os
from pathlib import Path

from epigraph.errors import Misconfigured


def cache_dir() -> Path:
    """The folder for downloads, made if missing. Whatever is in it can be fetched again."""
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(base).expanduser().resolve() / "epigraph"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Misconfigured(
            f"Cannot create the download cache {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder you can write to."
        ) from error
    return folder
