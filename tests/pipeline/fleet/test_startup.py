"""Workers and beat that are started while Postgres is away."""

import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from sqlalchemy import make_url

from epigraph.errors import Unavailable
from epigraph.pipeline.fleet import startup as starting
from epigraph.settings import load_settings
from epigraph.storage.store import Store
from tests.support.waiting import until


@pytest.mark.parametrize("command", ["worker", "beat"])
def test_it_starts_once_postgres_is_back(deployment, command):
    url = make_url(deployment.store.database_url)
    # Not under tmp_path, which may be too long for a socket.
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as closing:
        address = Path(folder, ".s.PGSQL.5432")
        closing.bind(str(address))
        closing.listen()
        closing.settimeout(60)
        moved = url.update_query_dict({"host": folder}).render_as_string(hide_password=False)
        process = deployment.start(command, database_url=moved)
        first_try, _ = closing.accept()
        address.unlink()
        address.symlink_to(Path(url.query["host"], address.name))
        first_try.close()

        def is_up():
            assert process.poll() is None, deployment.log.read_text()
            return "is up" in deployment.log.read_text()

        until(is_up, f"the {command}")


def test_a_wrong_address_is_reported_in_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr(starting, "_PATIENCE_SECONDS", 0.3)
    urls = {
        "database_url": f"postgresql:///none?host={tmp_path}",
        "redis_url": f"unix://{tmp_path}",
    }
    with Store(load_settings(**urls)) as store, pytest.raises(Unavailable, match="cannot use"):
        starting.await_postgres(store)
