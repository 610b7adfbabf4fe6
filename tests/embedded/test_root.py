import logging
import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from epigraph.embedded import account
from epigraph.embedded.servers import down, up
from epigraph.errors import Misconfigured
from tests.embedded.clients import has_note, write_note

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root has to change user")


@pytest.fixture
def without_proc(monkeypatch):
    """As on macOS. Yields the folder that stands in for /var/lib/epigraph."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        system = Path(name).resolve()
        system.chmod(0o755)
        monkeypatch.setattr(account, "_OPEN_FILES", system / "no-proc")
        monkeypatch.setattr(account, "_SYSTEM_DATA", system / "epigraph")
        yield system / "epigraph"


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs /proc")
def test_data_stays_in_a_home_that_only_root_can_enter(new_home, tmp_path):
    tmp_path.chmod(0o700)
    home = new_home()
    write_note(up(home))
    assert (home / "servers/postgres/data/PG_VERSION").resolve().is_relative_to(home)
    for folder in (tmp_path, home, home / "servers"):
        assert (folder.owner(), stat.S_IMODE(folder.stat().st_mode)) == ("root", 0o700)


def test_without_proc_the_home_points_to_its_data(without_proc, new_home, caplog):
    home = new_home()
    with caplog.at_level(logging.INFO, "epigraph"):
        write_note(up(home))
    (data,) = without_proc.iterdir()
    assert (home / "servers/postgres").readlink() == data
    assert str(data) in caplog.text
    down(home)
    assert has_note(up(home))

    shutil.rmtree(home)
    assert not has_note(up(home))

    down(home)
    shutil.rmtree(without_proc)
    with pytest.raises(Misconfigured, match="which is gone"):
        up(home)
