"""Worker processes that another process starts, watches and stops."""

import os
import subprocess
import sys
import threading
from collections.abc import Collection
from pathlib import Path

from pydantic import SecretStr

from epigraph.pipeline.fleet.roles import Role
from epigraph.settings import Settings, variable_of
from epigraph.storage.store import Store

_DRAIN_SECONDS = 5.0


def environment_of(store: Store) -> dict[str, str]:
    """The variables under which another process has this store's servers and settings."""
    values = {name: getattr(store.settings, name) for name in Settings.model_fields}
    values |= {"database_url": store.database_url, "redis_url": store.redis_url}
    return {
        variable_of(name): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
        for name, value in values.items()
        if value is not None
    }


def start_worker(store: Store, roles: Collection[Role], log: Path) -> "subprocess.Popen[bytes]":
    """It stops when this process does, however that ends."""
    flags = [f"--role={role}" for role in roles]
    with log.open("ab") as output:
        return subprocess.Popen(
            # -P keeps a folder named epigraph in the working directory from being imported.
            [sys.executable, "-P", "-m", "epigraph", "worker", "--until-input-ends", *flags],
            env=os.environ | environment_of(store),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            # Ctrl-C is the starter's to handle.
            start_new_session=True,
        )


def stop_workers(workers: Collection["subprocess.Popen[bytes]"]) -> None:
    """One that is still in a model call is left to finish it, and then stops by itself."""
    for worker in workers:
        worker.terminate()
    for worker in workers:
        try:
            worker.wait(_DRAIN_SECONDS)
        except subprocess.TimeoutExpired:
            threading.Thread(target=worker.wait, daemon=True).start()
        if worker.stdin:
            worker.stdin.close()
