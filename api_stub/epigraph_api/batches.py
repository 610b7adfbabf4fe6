"""Lets requests that arrive together share one trip to Postgres."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, Sequence
from typing import Any, Generic, TypeVar

from starlette.concurrency import run_in_threadpool

Group = TypeVar("Group", bound=Hashable)
Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_BATCH = 64
# A call that takes longer is waiting on a lock, and must not hold up those behind it.
_PATIENCE_SECONDS = 0.5


class Batcher(Generic[Group, Item, Result]):
    """Runs `work` in a thread, on the items of a group that came while its last call ran.

    A lone item never waits. No item joins a call that has begun, so each sees all that was
    committed before it came. `work` gives one result or exception for each item, in order.
    """

    def __init__(self, work: Callable[[Group, list[Item]], Sequence[Result | Exception]]) -> None:
        self._work = work
        self._waiting: dict[Group, list[tuple[Item, asyncio.Future[Result]]]] = {}
        # The event loop holds only weak references to tasks.
        self._tasks: set[asyncio.Task[None]] = set()

    async def submit(self, group: Group, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        if group not in self._waiting:
            self._waiting[group] = []
            self._start(self._drain(group))
        self._waiting[group].append((item, future))
        return await future

    def _start(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _drain(self, group: Group) -> None:
        waiting = self._waiting[group]
        while batch := waiting[:_MAX_BATCH]:
            del waiting[:_MAX_BATCH]
            await asyncio.wait([self._start(self._run(group, batch))], timeout=_PATIENCE_SECONDS)
        del self._waiting[group]

    async def _run(self, group: Group, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            results = await run_in_threadpool(self._work, group, [item for item, _ in batch])
        except Exception as error:
            results = [error] * len(batch)
        for (_, future), result in zip(batch, results, strict=True):
            if future.cancelled():
                continue
            if isinstance(result, Exception):
                future.set_exception(result)
            else:
                future.set_result(result)
