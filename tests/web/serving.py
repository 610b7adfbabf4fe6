"""The API on a real socket, in a thread of the test's process."""

import threading
from contextlib import contextmanager
from urllib.parse import quote

import httpx2

from epigraph_api.app import create_app
from epigraph_api.server import listen, server_for, url_of


@contextmanager
def served(store):
    """Yields its address."""
    server = server_for(create_app(store))
    with listen("127.0.0.1", 0) as listener:
        url = url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def client_of(url, domain=None):
    base = f"{url}/v1/domains/{quote(domain, safe='')}" if domain else url
    return httpx2.Client(base_url=base, timeout=60, trust_env=False, verify=False)


def bearer(key):
    return {"Authorization": f"Bearer {key.key}"}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refused(response, status):
    """The error, which has the one shape."""
    (error,) = ok(response, status).values()
    assert error.keys() == {"code", "message", "field"}
    assert error["code"] and error["message"]
    return error
