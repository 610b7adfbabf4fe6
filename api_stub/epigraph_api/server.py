"""Runs the app under uvicorn, on a socket that is opened first so that failing to is one line."""

import socket

import uvicorn
from fastapi import FastAPI

from epigraph.errors import Misconfigured

_DRAIN_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError, ValueError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise Misconfigured(f"cannot listen on {host} port {port}: {cause}") from None


def url_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        # Addresses hold searches, names and ids, which are users' text.
        access_log=False,
        # Who may call without a key is judged by the true peer, not by what a header claims.
        proxy_headers=False,
        server_header=False,
        ws="none",
        lifespan="off",
        # Longer than load balancers keep an idle connection, so they never use a closed one.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    return uvicorn.Server(config)
