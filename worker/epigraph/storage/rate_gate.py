"""Paces a fleet's requests to a provider, through Redis."""

import threading
import time

from redis.exceptions import RedisError

from epigraph.storage.broker import Broker

# Each key holds the time before which no request may go: by Retry-After, by the limit on requests
# and by the limit on tokens. A request takes the next free moment unless that is too far off.
_RESERVE = """
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local start = now
for _, key in ipairs(KEYS) do start = math.max(start, tonumber(redis.call('GET', key) or 0)) end
if start - now <= tonumber(ARGV[1]) then
    for n = 2, #KEYS do
        redis.call('SET', KEYS[n], string.format('%.6f', start + ARGV[n]), 'EX', 86400)
    end
end
return tostring(start - now)
"""
_HOLD = """
local clock = redis.call('TIME')
local resume = clock[1] + clock[2] / 1e6 + ARGV[1]
if resume > tonumber(redis.call('GET', KEYS[1]) or 0) then
    redis.call('SET', KEYS[1], string.format('%.6f', resume), 'PX', math.ceil(ARGV[1] * 1000))
end
"""
_MAX_SLEEP_SECONDS = 5.0
_WITHOUT_REDIS_SECONDS = 1.0


class RateGate:
    def __init__(
        self,
        broker: Broker,
        scope: str,
        stopping: threading.Event,
        requests_per_minute: int | None = None,
        tokens_per_minute: int | None = None,
    ) -> None:
        self._broker = broker
        self._stopping = stopping
        self._prefix = f"epigraph:gate:{scope}:"
        self._request_seconds = 60 / requests_per_minute if requests_per_minute else 0
        self._token_seconds = 60 / tokens_per_minute if tokens_per_minute else 0
        self._held_until = 0.0

    def admit(self, tokens: int) -> float:
        """Waits briefly for a turn and returns 0, or else the seconds after which to ask again."""
        if (held := self._held_until - time.monotonic()) > 0:
            return held
        costs = {"requests": self._request_seconds, "tokens": self._token_seconds * tokens}
        costs = {self._prefix + name: cost for name, cost in costs.items() if cost}
        try:
            wait = self._reserve(costs)
            if wait == 0 or not costs or wait > _MAX_SLEEP_SECONDS:
                return wait - _MAX_SLEEP_SECONDS / 2 if costs and wait else wait
            # A Retry-After may come while this one sleeps.
            return wait if self._stopping.wait(wait) else self._reserve({})
        except RedisError:
            # A limit that cannot be shared cannot be kept. With none set, nothing is at stake.
            return _WITHOUT_REDIS_SECONDS if costs else 0

    def _reserve(self, costs: dict[str, float]) -> float:
        keys = [self._prefix + "hold", *costs]
        values = [_MAX_SLEEP_SECONDS, *costs.values()]
        return float(self._broker.redis.eval(_RESERVE, len(keys), *keys, *values))

    def settle(self, estimated: int, used: int) -> None:
        """Charges the tokens that a call used beyond its estimate."""
        if self._token_seconds and used != estimated:
            try:
                extra = (used - estimated) * self._token_seconds
                self._broker.redis.incrbyfloat(self._prefix + "tokens", extra)
            except RedisError:
                self._held_until = time.monotonic() + (used - estimated) * self._token_seconds

    def hold(self, seconds: float) -> None:
        """Stops every worker's requests; or, with Redis down, this worker's."""
        self._held_until = max(self._held_until, time.monotonic() + seconds)
        try:
            self._broker.redis.eval(_HOLD, 1, self._prefix + "hold", seconds)
        except RedisError:
            return
