"""Reads DATABASE_URL and REDIS_URL as managed hosts print them.

Hosts add parameters for other languages' drivers, and spell TLS in those drivers' ways.
"""

import logging
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from psycopg.pq import Conninfo
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from epigraph.errors import Misconfigured

log = logging.getLogger("epigraph")

# For Prisma, node-postgres, asyncpg, JDBC and Supabase's own tools. They mean nothing to libpq.
_FOR_OTHER_DRIVERS = {
    *("pgbouncer", "schema", "connection_limit", "pool_timeout", "socket_timeout", "pool_mode"),
    *("supa", "workaround", "uselibpqcompat", "statement_cache_size", "preparethreshold"),
    *("prepared_statement_cache_size", "currentschema"),
}
# How those drivers ask for TLS, and libpq's `sslmode` for it.
_SSL_MODES = {
    ("ssl", "true"): "require",
    ("ssl", "1"): "require",
    ("ssl", "false"): "disable",
    ("ssl", "0"): "disable",
    ("ssl", "no-verify"): "require",
    ("sslmode", "no-verify"): "require",
    ("sslaccept", "accept_invalid_certs"): "require",
    ("sslaccept", "strict"): "verify-full",
    **{
        ("ssl", mode): mode for mode in ("disable", "prefer", "require", "verify-ca", "verify-full")
    },
}
_REDIS_SCHEMES = {"redis": "redis", "valkey": "redis", "rediss": "rediss", "valkeys": "rediss"}
_REDIS_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_check_hostname")


class RedisUrls(NamedTuple):
    """One address, as Celery spells it and as redis-py does."""

    celery: str
    redis: str


def postgres_url(written: str) -> URL:
    try:
        url = make_url(written.strip().removeprefix("jdbc:"))
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise Misconfigured("DATABASE_URL must look like postgresql://user:password@host/name")
    known = {option.keyword.decode() for option in Conninfo.get_defaults()}
    query: dict[str, str | tuple[str, ...]] = {}
    for name, value in url.query.items():
        if mode := _SSL_MODES.get((name, str(value).lower())):
            query.setdefault("sslmode", mode)
        elif name in known:
            query[name] = value
        elif name.lower().startswith(("ssl", "tls")):
            # To ignore it could send the password in the clear.
            raise Misconfigured(f"DATABASE_URL: Postgres has no parameter {name}={value}")
        elif name.lower() not in _FOR_OTHER_DRIVERS:
            log.warning("DATABASE_URL: Postgres has no parameter %r, so it is ignored", name)
    return url.set(drivername="postgresql+psycopg", query=query)


def redis_urls(written: str) -> RedisUrls:
    """Keeps the address, the database's number and TLS. Both clients settle the protocol alone."""
    try:
        parts = urlsplit(written.strip())
        scheme, _ = parts.scheme, parts.port
    except ValueError:
        scheme = ""
    if scheme not in (*_REDIS_SCHEMES, "redis+socket", "unix"):
        raise Misconfigured("REDIS_URL must look like redis://host:6379/0")
    query = dict(parse_qsl(parts.query))
    in_path = parts.path.strip("/") if scheme in _REDIS_SCHEMES else ""
    number = query.get("virtual_host") or query.get("db") or in_path or "0"
    if not (number.isascii() and number.isdecimal()):
        raise Misconfigured(f"REDIS_URL: the database must be a number, and is {number[:20]!r}")
    host = parts.netloc
    if "password" in query and "@" not in host:
        user, password = (quote(query.get(name, ""), safe="") for name in ("username", "password"))
        host = f"{user}:{password}@{host}"
    if scheme not in _REDIS_SCHEMES:
        path = f"{host}{parts.path}"
        return RedisUrls(
            f"redis+socket://{path}?virtual_host={number}", f"unix://{path}?db={number}"
        )
    asks_for_tls = any(query.get(name, "").lower() in ("true", "1") for name in ("ssl", "tls"))
    if _REDIS_SCHEMES[scheme] == "redis" and not asks_for_tls:
        return RedisUrls(f"redis://{host}/{number}", f"redis://{host}/{number}")
    url = f"rediss://{host}/{number}?{urlencode(_redis_tls(query))}"
    return RedisUrls(url, url)


def _redis_tls(query: dict[str, str]) -> dict[str, str]:
    # Celery checks no certificate unless it is told to.
    checking = query.get("ssl_cert_reqs", "required").lower().removeprefix("ssl.")
    checking = checking.removeprefix("cert_")
    if checking not in ("required", "optional", "none"):
        raise Misconfigured("REDIS_URL: ssl_cert_reqs must be required, optional or none")
    return {"ssl_cert_reqs": checking} | {n: query[n] for n in _REDIS_TLS_FILES if n in query}
