"""When a worker leaves a stage alone, or one domain at a stage, and why."""

import logging
import time
from collections.abc import Iterable
from typing import NamedTuple

from epigraph.providers.base import Outage, RateLimited, Suspended
from epigraph.storage.ledger import Stage

log = logging.getLogger("epigraph")

_SUSPENSION_SECONDS = 5.0
# The waits between probes in an outage, and between tries at a busy domain: each doubles.
_FIRST_PROBE_SECONDS, _LAST_PROBE_SECONDS = 0.25, 10.0
_FIRST_SKIP_SECONDS, _LAST_SKIP_SECONDS = 0.05, 1.0
# A domain that was not found busy for this long starts again from the first wait.
_SKIP_MEMORY_SECONDS = 5.0


class _Skip(NamedTuple):
    until: float
    seconds: float


class Pauses:
    def __init__(self) -> None:
        # By stage, why it has stopped. `status` and `health` show these.
        self.notices: dict[str, str] = {}
        # The stages that an outage has stopped, and how long each last waited.
        self.outages: dict[str, float] = {}
        # Until then the heartbeat looks for due work more often, as a retry is coming.
        self.retry_expected_until = 0.0
        self._paused_until: dict[Stage, float] = {}
        self._skips: dict[Stage, dict[int, _Skip]] = {}

    def is_paused(self, stage: Stage) -> bool:
        return time.monotonic() < self._paused_until.get(stage, 0)

    def pause(self, stage: Stage, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._paused_until[stage] = max(until, self._paused_until.get(stage, 0))
        self.expect_retry(min(seconds, 10))

    def back_off(self, stage: Stage, error: RateLimited | Suspended) -> None:
        """A suspended stage says why, and tries one call after each pause."""
        if isinstance(error, RateLimited):
            self.pause(stage, error.seconds)
            return
        is_new, self.notices[stage] = stage not in self.notices, str(error)
        if is_new:
            log.error("%s is paused: %s", stage, error, extra={"stage": stage})
        if not isinstance(error, Outage):
            self.outages.pop(stage, None)
            self.pause(stage, _SUSPENSION_SECONDS)
        elif not self.is_paused(stage):  # Calls that fail together count once.
            doubled = max(2 * self.outages.get(stage, 0), _FIRST_PROBE_SECONDS)
            self.outages[stage] = min(doubled, _LAST_PROBE_SECONDS)
            self.pause(stage, self.outages[stage])
        else:
            self.outages.setdefault(stage, 0)

    def clear_notice(self, stage: Stage) -> None:
        """After work that went well, or when there is none. A pause that has begun since stands."""
        if not self.is_paused(stage) and self.notices.pop(stage, ""):
            self.outages.pop(stage, None)
            log.info("%s goes on", stage, extra={"stage": stage})

    def expect_retry(self, seconds: float) -> None:
        until = time.monotonic() + seconds + 1
        self.retry_expected_until = max(self.retry_expected_until, until)

    def skip_domains(self, stage: Stage, domain_ids: Iterable[int]) -> None:
        now = time.monotonic()
        known = self._skips.get(stage, {}).items()
        skips = {key: skip for key, skip in known if now < skip.until + _SKIP_MEMORY_SECONDS}
        for domain_id in domain_ids:
            seconds = 2 * skips[domain_id].seconds if domain_id in skips else _FIRST_SKIP_SECONDS
            if seconds < _LAST_SKIP_SECONDS:
                self.expect_retry(seconds)
            seconds = min(seconds, _LAST_SKIP_SECONDS)
            skips[domain_id] = _Skip(now + seconds, seconds)
        self._skips[stage] = skips

    def stop_skipping(self, stage: Stage, domain_ids: Iterable[int]) -> None:
        for domain_id in domain_ids:
            self._skips.get(stage, {}).pop(domain_id, None)

    def skipped_domains(self, stage: Stage) -> set[int]:
        now = time.monotonic()
        return {key for key, skip in dict(self._skips.get(stage, {})).items() if now < skip.until}
