import shutil
import subprocess

import psutil
import psycopg
import pytest

from epigraph.embedded.locks import wait_until
from epigraph.embedded.servers import down, running, up
from epigraph.errors import Unavailable
from tests.embedded.clients import has_note, query, redis_pid, write_note
from tests.support import servers as faults


@pytest.fixture
def home(new_home):
    home = new_home()
    write_note(up(home))
    return home


def all_have_ended(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


@pytest.mark.parametrize(("victim", "other"), [("postgres", "redis"), ("redis", "postgres")])
def test_only_the_server_that_died_is_started_again(home, victim, other):
    survivor = faults.main_process(home, other)
    faults.kill(home, victim)
    assert running(home) is None
    servers = up(home)
    assert servers.was_started
    assert faults.main_process(home, other) == survivor
    assert has_note(servers)
    assert redis_pid(servers) == faults.main_process(home, "redis").pid


def test_a_frozen_server_is_not_replaced_but_can_be_stopped(home):
    with faults.frozen(home, "redis"):
        assert not up(home).was_started
        assert down(home)
    assert faults.processes(home, "redis") == []


def test_a_pid_that_has_gone_to_another_process_is_left_alone(home):
    owner = faults.main_process(home, "postgres").uids().real
    faults.kill(home, "postgres")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=owner) as bystander:
        for name in ("postmaster.pid", ".s.PGSQL.5432.lock"):
            file = home / "servers/postgres/data" / name
            _, rest = file.read_text().split("\n", 1)
            file.write_text(f"{bystander.pid}\n{rest}")
        assert has_note(up(home))
        down(home)
        assert bystander.poll() is None


def test_a_busy_backend_that_outlives_its_server_is_ended(home):
    servers = up(home)
    with psycopg.connect(servers.database_url, autocommit=True) as connection:
        backend = psutil.Process(connection.info.backend_pid)
        connection.pgconn.send_query(b"DO $$ BEGIN LOOP END LOOP; END $$")
        state = f"SELECT state FROM pg_stat_activity WHERE pid = {backend.pid}"
        assert wait_until(lambda: query(servers, state) == [("active",)], 30)
        faults.main_process(home, "postgres").kill()
        assert wait_until(lambda: running(home) is None, 30)
        assert has_note(up(home))
        assert all_have_ended([backend])
        connection.close()


def test_a_deleted_home_starts_empty_and_its_old_servers_end(home):
    old = faults.processes(home, "postgres") + faults.processes(home, "redis")
    shutil.rmtree(home)
    assert running(home) is None
    assert not has_note(up(home))
    assert all_have_ended(old)


def test_down_stops_the_servers_of_a_deleted_home(home):
    old = faults.processes(home, "postgres") + faults.processes(home, "redis")
    shutil.rmtree(home)
    assert down(home)
    assert all_have_ended(old)
    assert not home.exists()


def test_a_home_can_be_moved_while_it_runs_and_then_copied(home, new_home):
    old = faults.processes(home, "postgres") + faults.processes(home, "redis")
    moved = home.rename(new_home("moved"))
    assert down(moved)
    assert all_have_ended(old)
    assert has_note(up(shutil.copytree(moved, new_home("copied"), symlinks=True)))


def test_a_half_made_database_is_made_again(new_home):
    home = new_home()
    draft = home / "servers/postgres/draft"
    draft.mkdir(parents=True)
    (draft / "PG_VERSION").write_text("18\n")
    assert query(up(home), "SELECT current_database()") == [("epigraph",)]


def test_a_server_that_cannot_start_gives_its_reason_in_one_line(home):
    down(home)
    (home / "servers/postgres/data/PG_VERSION").write_text("9.6\n")
    with pytest.raises(Unavailable, match=r"\AThe embedded Postgres .*incompatible.*\.log\)\Z"):
        up(home)
