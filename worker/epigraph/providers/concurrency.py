"""How many calls at once a server bears, learnt from the calls that it could not take."""

import threading
from dataclasses import dataclass

# While calls are slow, the limit rises this many times more slowly.
_CAUTION = 20


@dataclass(eq=False)
class Flight:
    """One call, from its start."""

    began_at: float
    answers_before: int
    # The most calls that were in flight during it, itself included.
    crowd: int = 1


class AdaptiveLimit:
    """Starts at the ceiling, drops when calls queue up in the server, and climbs back by steps."""

    def __init__(self, ceiling: int, timeout_seconds: float) -> None:
        self._ceiling, self._timeout_seconds = ceiling, timeout_seconds
        self._limit = float(ceiling)
        self._answers = 0
        self._flights: set[Flight] = set()
        self._lock = threading.Lock()

    @property
    def limit(self) -> int:
        return int(self._limit)

    def begin(self, now: float) -> Flight:
        with self._lock:
            flight = Flight(now, self._answers)
            self._flights.add(flight)
            for each in self._flights:
                each.crowd = max(each.crowd, len(self._flights))
        return flight

    def end(self, flight: Flight) -> None:
        with self._lock:
            self._flights.discard(flight)

    def answers_during(self, flight: Flight) -> int:
        return self._answers - flight.answers_before

    def answered(self, flight: Flight, now: float) -> None:
        # What the call would have taken behind one more, if the server takes one at a time.
        projected = (now - flight.began_at) * (1 + 1 / flight.crowd)
        step = 1 if projected < self._timeout_seconds / 2 else 1 / _CAUTION
        with self._lock:
            self._answers += 1
            self._limit = min(self._ceiling, self._limit + step / self._limit)

    def timed_out(self, flight: Flight) -> bool:
        """Lowers the limit, and returns True, if the call may have waited behind the others."""
        served = self.answers_during(flight)
        # The server answers `served` calls in one timeout, so half as many wait half as long.
        return flight.crowd > max(served, 1) and self._lower(served / 2)

    def turned_away(self, flight: Flight) -> bool:
        """Lowers the limit, and returns True, unless the call was alone."""
        return flight.crowd > 1 and self._lower(flight.crowd / 2)

    def _lower(self, limit: float) -> bool:
        with self._lock:
            self._limit = max(1, min(self._limit, limit))
        return True
