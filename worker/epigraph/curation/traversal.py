"""Walks from an episode along its links, and along references into other domains."""

from collections.abc import Collection

from epigraph.curation.queries import traversal as queries
from epigraph.curation.results import Reached, Step, Traversal
from epigraph.errors import InvalidInput
from epigraph.model.text import clean
from epigraph.storage import domains, episodes
from epigraph.storage.store import Store

MAX_DEPTH = 20
MAX_LIMIT = 10_000


def traverse(
    store: Store,
    domain: str,
    episode_id: str,
    *,
    depth: int = 2,
    types: Collection[str] = (),
    min_strength: float = 0.0,
    within: Collection[str] | None = None,
    limit: int = 100,
) -> Traversal:
    """Links are followed both ways. `within` names the only other domains that it may enter."""
    _check_bounds(depth=(depth, MAX_DEPTH), min_strength=(min_strength, 1))
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidInput(f"must be from 1 to {MAX_LIMIT:,}", "limit")
    kinds = [clean(each) for each in ([types] if isinstance(types, str) else types)]
    allowed = None if within is None else [domain, *map(domains.check_name, within)]
    with store.transaction(snapshot=True) as tx:
        start = episodes.require(tx, domains.find_or_empty(tx, domain), episode_id).id
        depth_of, frontier, truncated = {start: 0}, [start], False
        steps: dict[Step, None] = {}
        for distance in range(1, depth + 1):
            rows, frontier = queries.steps(tx, frontier, kinds, min_strength, allowed), []
            for row in rows:
                far_id = row.far_id
                if far_id not in depth_of:
                    if len(depth_of) >= limit:
                        truncated = True
                        continue
                    depth_of[far_id] = distance
                    frontier.append(far_id)
                steps[Step(*row[:-1])] = None
            if not frontier:
                break
        found = queries.episodes(tx, depth_of)
    reached = [
        Reached(found[number].domain, found[number].key, distance, *found[number][3:])
        for number, distance in depth_of.items()
    ]
    return Traversal(reached, list(steps), truncated)


def _check_bounds(**given: tuple[float, int]) -> None:
    for name, (value, most) in given.items():
        if not 0 <= value <= most:
            raise InvalidInput(f"must be from 0 to {most}", name)
