"""Redis, and the messages that wake workers.

A message names a stage and holds nothing else: the worker asks the ledger what is due. So one that
is lost, late or doubled does no harm, and no backlog piles up in Redis.
"""

import logging
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from epigraph.storage.urls import redis_urls

if TYPE_CHECKING:
    import redis

log = logging.getLogger("epigraph")

_TIMEOUT_SECONDS = 1.0
# With this many messages unread, one more would wake nobody.
_MAX_UNREAD = 4
_MAX_UNREAD_CHORES = 100


def task_name(stage: str) -> str:
    """Also the name of the task's queue."""
    return f"epigraph.{stage}"


class Broker:
    def __init__(self, url: str) -> None:
        self._celery_url, self._redis_url = redis_urls(url)
        self._quiet_until = 0.0
        self._is_down = False

    @cached_property
    def redis(self) -> "redis.Redis":
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        return redis.Redis.from_url(
            self._redis_url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1),
        )

    def celery_app(self, *, socket_timeout: float) -> Any:
        from celery import Celery

        app = Celery("epigraph", set_as_current=False, backend="disabled")
        app.conf.update(
            # Unlike `broker_url`, a host application's CELERY_BROKER_URL does not override these.
            broker_read_url=self._celery_url,
            broker_write_url=self._celery_url,
            broker_url=self._celery_url,
            broker_transport_options={
                # The ledger redelivers. Celery's own way makes 5.7.0 exit when Redis restarts.
                "ack_emulation": False,
                "socket_timeout": socket_timeout,
                "socket_connect_timeout": _TIMEOUT_SECONDS,
                "priority_steps": [0],
            },
            task_ignore_result=True,
            task_publish_retry=False,
            task_default_queue=task_name("upkeep"),
        )
        return app

    @cached_property
    def _producer(self) -> Any:
        app = self.celery_app(socket_timeout=_TIMEOUT_SECONDS)
        app.conf.broker_transport_options["max_retries"] = 0
        return app

    def wake(self, *stages: str) -> bool:
        """False if Redis is down. The work is safe in the ledger, and runs once Redis is back."""
        return self._send({stage: stage for stage in stages}, _MAX_UNREAD)

    def ask_for(self, chore: str) -> bool:
        return self._send({chore: "upkeep"}, _MAX_UNREAD_CHORES)

    def _send(self, queue_of: dict[str, str], max_unread: int) -> bool:
        from kombu.exceptions import KombuError
        from redis.exceptions import RedisError

        if time.monotonic() < self._quiet_until:
            return False
        try:
            for task, queue in queue_of.items():
                if self.redis.llen(task_name(queue)) < max_unread:
                    self._producer.send_task(
                        task_name(task), queue=task_name(queue), ignore_result=True
                    )
        except (RedisError, KombuError, OSError) as error:
            if not self._is_down:
                log.warning("cannot reach Redis; episodes are kept, and run later (%s)", error)
            self._is_down, self._quiet_until = True, time.monotonic() + _TIMEOUT_SECONDS
            return False
        self._is_down = False
        return True

    def failure(self) -> str | None:
        """Why Redis cannot be used, if it cannot."""
        from redis.exceptions import RedisError

        try:
            self.redis.ping()
        except RedisError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                return f"{error} Add ssl_ca_certs=FILE, or ssl_cert_reqs=none, to REDIS_URL."
            return str(error)
        return None

    def is_reachable(self) -> bool:
        return self.failure() is None

    def close(self) -> None:
        if "redis" in self.__dict__:
            self.redis.close()
        if "_producer" in self.__dict__:
            self.__dict__.pop("_producer").close()
