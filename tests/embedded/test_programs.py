import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from epigraph.embedded import programs
from epigraph.embedded.cache import cache_dir
from epigraph.errors import Misconfigured, Unavailable


@pytest.fixture
def cache(monkeypatch):
    """A cache with nothing installed. It borrows the real one's packages, to fetch them once."""
    real = programs.programs_dir().parents[1]
    with tempfile.TemporaryDirectory(dir="/tmp") as base:
        Path(base).chmod(0o755)
        monkeypatch.setenv("XDG_CACHE_HOME", base)
        cache_dir().chmod(0o755)
        for name in ("packages", "repodata"):
            (cache_dir() / name).symlink_to(real / name)
        yield cache_dir()


def test_an_interrupted_install_is_done_again_whatever_the_umask(cache):
    folder = programs.programs_dir()
    assert folder.is_relative_to(cache)
    (folder.parent / "complete").unlink()
    (folder / "postgres").unlink()
    (folder / "postgres").write_text("half a program")
    umask = os.umask(0o077)
    try:
        assert programs.programs_dir() == folder
    finally:
        os.umask(umask)
    user = "nobody" if os.geteuid() == 0 else None
    version = subprocess.check_output([folder / "postgres", "--version"], text=True, user=user)
    assert version.startswith("postgres (PostgreSQL) 18.")


def test_a_failed_download_gives_one_line(cache, monkeypatch):
    monkeypatch.setattr(programs, "_PACKAGES", ("postgresql=0",))
    with pytest.raises(Unavailable, match=r"\ACannot download .*postgresql.*own servers\.\Z"):
        programs.programs_dir()


def test_a_cache_that_cannot_be_made_names_the_setting(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(Misconfigured, match="XDG_CACHE_HOME"):
        cache_dir()
