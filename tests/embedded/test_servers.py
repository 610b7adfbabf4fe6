import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest

from epigraph.embedded import layout
from epigraph.embedded.servers import down, running, up
from epigraph.errors import Misconfigured
from tests.embedded.clients import has_note, query, redis_pid, write_note
from tests.support import servers as faults

UP = """
import pathlib, sys
from epigraph.embedded.servers import up
s = up(pathlib.Path(sys.argv[1]))
"""


def up_command(home, then):
    return [sys.executable, "-c", f"{UP}\n{then}", home]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    home = tmp_path_factory.mktemp("started")
    yield home, up(home)
    down(home)


def test_a_second_up_finds_the_same_servers(started):
    home, first = started
    assert first.was_started
    assert up(home) == running(home) == replace(first, was_started=False)


def test_finding_running_servers_imports_nothing_heavy(started):
    heavy = {"rattler", "psutil", "psycopg", "redis", "pydantic"}
    command = up_command(started[0], f"print(sorted({heavy} & set(sys.modules)))")
    assert subprocess.check_output(command, text=True) == "[]\n"


def test_the_database_has_vectors_and_reads_every_script(started):
    _, servers = started
    query(servers, "CREATE EXTENSION vector")
    assert query(
        servers,
        "SELECT '[0,3]'::vector <-> '[4,0]', lower('ÉЖΩ'), to_tsvector('simple', 'ÉCOLE—«Жук»')",
    ) == [(5.0, "éжω", "'école':1 'жук':2")]


def test_commits_are_durable(started):
    for setting in ("fsync", "synchronous_commit", "full_page_writes"):
        assert query(started[1], f"SHOW {setting}") == [("on",)]


def test_the_servers_are_private(started):
    home, servers = started
    assert stat.S_IMODE((home / "servers").stat().st_mode) == 0o700
    assert query(servers, "SHOW listen_addresses") == [("",)]
    assert faults.main_process(home, "redis").net_connections("inet") == []
    assert faults.main_process(home, "postgres").uids().real != 0


def test_users_text_never_reaches_the_log(started):
    home, servers = started
    query(servers, "CREATE TABLE names (name text UNIQUE); INSERT INTO names VALUES ('Whitfield')")
    for statement, parameters in [
        ("SELECT 'Whitfield'::int", None),
        ("INSERT INTO names VALUES (%s)", ["Whitfield"]),
        ("SELECT pg_terminate_backend(pg_backend_pid()), 'Whitfield'", None),
    ]:
        with pytest.raises(psycopg.Error):
            query(servers, statement, parameters)
    log = (home / "servers/postgres.log").read_text()
    assert "terminating connection" in log
    assert "Whitfield" not in log


def test_down_keeps_the_data_and_spares_other_homes(new_home, started):
    home = new_home()
    assert (running(home), down(home), home.exists()) == (None, False, False)
    write_note(up(home))
    assert (down(home), down(home), running(home)) == (True, False, None)
    assert faults.processes(home, "postgres") == faults.processes(home, "redis") == []
    assert running(started[0])
    assert has_note(up(home))


@pytest.mark.parametrize("name", ["x" * 200, "a b'\"$(c),%20?#&\\é\n"], ids=["long", "odd"])
def test_any_path_can_be_a_home(new_home, name):
    home = new_home(name)
    servers = up(home)
    write_note(servers)
    layout.Layout(home.resolve()).short_folder.unlink()  # As a cleaner of /tmp would.
    assert up(home) == replace(servers, was_started=False)
    assert has_note(servers)
    assert redis_pid(servers) == faults.main_process(home, "redis").pid


def test_a_links_folder_that_others_can_write_to_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "_LINKS_PARENT", tmp_path)
    links = tmp_path / f"epigraph-{os.geteuid()}"
    links.mkdir()
    links.chmod(0o777)
    with pytest.raises(Misconfigured, match="not a private folder"):
        up(tmp_path / "odd home")


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(Misconfigured, match="EPIGRAPH_HOME must be a folder"):
        up(tmp_path / "home")


def test_commands_started_at_once_share_one_set(new_home):
    command = up_command(new_home(), "print(s.was_started, s.database_url)")
    with ThreadPoolExecutor(4) as pool:
        # Reading to the end also shows that the servers hold none of the command's pipes.
        outputs = pool.map(lambda _: subprocess.check_output(command, text=True), range(4))
    started, urls = zip(*(output.split() for output in outputs), strict=True)
    assert sorted(started) == ["False", "False", "False", "True"]
    assert len(set(urls)) == 1


def test_the_servers_outlive_ctrl_c_and_ignore_the_callers_variables(new_home):
    home = new_home()
    with subprocess.Popen(
        up_command(home, "print('up', flush=True); sys.stdin.read()"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        env=os.environ | {"PGPORT": "not a port", "PGDATA": str(home / "elsewhere")},
    ) as command:
        assert command.stdout.readline() == b"up\n"
        for server in ("postgres", "redis"):
            assert os.getsid(faults.main_process(home, server).pid) != command.pid
        os.killpg(command.pid, signal.SIGINT)
        command.communicate()
    assert query(running(home), "SELECT 1") == [(1,)]
