"""Databases and URLs as managed hosts give them."""

import socket
import subprocess

import pytest
from sqlalchemy import make_url

from epigraph import Misconfigured
from epigraph.embedded.programs import programs_dir
from epigraph.storage import schema
from epigraph.storage.broker import Broker
from epigraph.storage.urls import postgres_url
from tests.support.deployment import Deployment
from tests.support.waiting import until

NOTE = {"id": "a", "content": "The kiln is fired on Fridays."}


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("postgres://u:p@h:6543/d?pgbouncer=true&connection_limit=1", {}),
        ("postgres://u:p@h/d?sslmode=require&supa=base-pooler.x", {"sslmode": "require"}),
        ("postgresql://u:p@h/d?channel_binding=require", {"channel_binding": "require"}),
        ("postgresql+asyncpg://u:p@h/d?ssl=require", {"sslmode": "require"}),
        ("postgres://u:p@h/d?sslmode=no-verify&schema=public", {"sslmode": "require"}),
        ("postgres://u:p@h/d?ssl=true&sslmode=verify-full", {"sslmode": "verify-full"}),
        ("jdbc:postgresql://h/d?user=u&password=p\n", {"user": "u", "password": "p"}),
    ],
)
def test_a_postgres_url_keeps_what_libpq_knows(written, kept):
    assert postgres_url(written).query == kept


def test_a_mistyped_tls_parameter_is_refused_and_not_ignored():
    with pytest.raises(Misconfigured, match="no parameter sslmod=require"):
        postgres_url("postgres://h/d?sslmod=require")


@pytest.mark.parametrize(
    ("server", "fault"),
    [
        (("14.0", "UTF8", "0.8.0", "0.8.0"), None),
        (("18beta1 (Debian 18~1)", "UTF8", None, "0.10.1"), None),
        (("13.21 (Debian 13.21-1)", "UTF8", "0.8.0", "0.8.0"), "needs 14 or later"),
        (("16.4", "UTF8", "0.7.4", "0.8.1"), "0.8.0 or later: run `ALTER EXTENSION vector UPDATE`"),
        (("16.4", "UTF8", None, "0.7.4"), "0.8.0 or later: install a newer one"),
        (("16.4", "UTF8", None, None), "Install pgvector 0.8.0"),
    ],
)
def test_a_server_that_is_too_old_is_told_the_version_it_needs(server, fault):
    found = schema.fault_of(schema.Server(*server))
    assert fault in found if fault else found is None


def test_pgvector_in_another_schema_survives_a_restore_under_another_role(servers_home, provider):
    first, second = (Deployment(servers_home, provider, 2, is_migrated=False) for _ in range(2))
    try:
        with first.store.database.transaction() as tx:
            tx.run('CREATE SCHEMA "Extensions"; CREATE EXTENSION vector SCHEMA "Extensions"')
            tx.run("CREATE ROLE restorer LOGIN SUPERUSER")
        hosted = {"DATABASE_URL": f"{first.store.database_url}&pgbouncer=true"}
        assert first.memory.cli("migrate", env=hosted).exit_code == 0
        first.start_worker()
        first.memory.add(NOTE)

        url = make_url(second.store.database_url).set(username="restorer")
        restorer = url.render_as_string(hide_password=False)
        tools = programs_dir()
        dump = subprocess.check_output([tools / "pg_dump", "--no-owner", first.store.database_url])
        subprocess.run([tools / "psql", "-qvON_ERROR_STOP=1", restorer], input=dump, check=True)

        asked = ("search", "kiln", "--domain", first.memory.domain)
        found = second.memory.cli(*asked, env={"DATABASE_URL": restorer})
        assert (found.exit_code, found.stderr) == (0, "")
        assert NOTE["content"] in found.stdout
    finally:
        first.close()
        second.close()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def hosted_redis(tmp_path_factory):
    """With a password, on a plain port and on one with a self-signed certificate."""
    folder, tools = tmp_path_factory.mktemp("redis"), programs_dir()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"
    subprocess.run([tools / "openssl", *request.split()], cwd=folder, check=True)
    plain, tls = _free_port(), _free_port()
    flags = f"--bind 127.0.0.1 --port {plain} --tls-port {tls} --requirepass p@ss"
    flags += " --tls-cert-file cert --tls-key-file key --tls-auth-clients no"
    with subprocess.Popen([tools / "redis-server", *flags.split()], cwd=folder) as server:
        try:
            probe = Broker(f"redis://:p%40ss@127.0.0.1:{plain}")
            until(probe.is_reachable, "Redis")
            probe.close()
            yield {
                "plain": f"default:p%40ss@127.0.0.1:{plain}",
                "tls": f":p%40ss@127.0.0.1:{tls}",
                "port": plain,
                "cert": folder / "cert",
            }
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("redis://{plain}?db=3", 3),
        ("redis://{plain}/2?protocol=2&family=0&health_check_interval=2", 2),
        ("valkey://127.0.0.1:{port}/1?password=p%40ss", 1),
        ("rediss://{tls}?ssl_cert_reqs=CERT_NONE", 0),
        ("rediss://{tls}/4?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={cert}", 4),
        ("redis://{tls}/5?ssl=True&ssl_cert_reqs=none", 5),
    ],
)
def test_both_clients_reach_the_same_redis_database(hosted_redis, written, number):
    broker = Broker(written.format(**hosted_redis))
    try:
        assert broker.wake("extract")
        assert broker.redis.client_info()["db"] == number
        assert broker.redis.llen("epigraph.extract") == 1
    finally:
        broker.close()


def test_an_unknown_certificate_is_refused_with_what_to_change(hosted_redis):
    broker = Broker("rediss://{tls}".format(**hosted_redis))
    assert "ssl_cert_reqs=none" in broker.failure()
    broker.close()
