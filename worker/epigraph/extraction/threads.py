"""Thread context: the turns that an extractor is shown from before an episode.

They depend on event times alone, never on the order of arrival. Two checks keep every extraction
in step with them, and neither makes a producer wait:

- `resolve` sends an episode back to `extract` if its own context has changed since the call.
- Each new, updated, restored or forgotten episode requeues the successors whose context it changes.

An episode's check of its successors comes after its commit, so it finds each successor whose own
check came too soon to see the episode.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from epigraph.model.chunks import Turn
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.roles import SPOKEN_ROLES
from epigraph.model.text import digest
from epigraph.storage import extractions, ledger, threads
from epigraph.storage.chunks import read_chunk
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job
from epigraph.storage.threads import Predecessor

# What is shown of each earlier episode.
_TURNS = 2
_CHARACTERS = 800


class Context(NamedTuple):
    turns: tuple[Turn, ...] = ()
    # The episodes that the turns are from.
    saw: tuple[int, ...] = ()
    hash: str = digest([[], []])
    # A redaction replaces the chunks that the turns are from.
    chunk_ids: tuple[int, ...] = ()


NO_CONTEXT = Context()


class Requeued(NamedTuple):
    successors: set[int]
    # These must look again, as another transaction holds a successor that is out of step.
    blocked: set[int]


def contexts(tx: Transaction, settings_of: Mapping[int, DomainSettings]) -> dict[int, Context]:
    """Takes the settings for each version, and returns its context."""
    counts = {v: s.context_episodes for v, s in settings_of.items() if s.context_episodes}
    before = defaultdict(list)
    for row in threads.predecessors(tx, counts):
        before[row.of_version].append(row)
    return {
        version: _context(before[version], settings) for version, settings in settings_of.items()
    }


def _context(nearest_first: Sequence[Predecessor], settings: DomainSettings) -> Context:
    turns: list[Turn] = []
    sources = []
    shown = (*SPOKEN_ROLES, *settings.trusted_roles)
    for row in nearest_first:
        if row.is_unordered:  # An answer beside the wrong question would make a false fact.
            break
        if ending := _ending([turn for turn in read_chunk(row).turns if turn.role in shown]):
            turns[:0] = ending
            sources.append(row)
    if not sources:
        return NO_CONTEXT
    said = [(turn.speaker_label, turn.role, turn.text, turn.at.isoformat()) for turn in turns]
    keys, ids = [row.key for row in sources], [row.episode_id for row in sources]
    return Context(
        tuple(turns), tuple(ids), digest([keys, said]), tuple(r.chunk_id for r in sources)
    )


def _ending(turns: Sequence[Turn]) -> list[Turn]:
    ending: list[Turn] = []
    room = _CHARACTERS
    for turn in reversed(turns[-_TURNS:]):
        if len(turn.text) > room:
            tail = turn.text[len(turn.text) - room :]
            whole_words = tail.partition(" ")[2] or tail
            return [replace(turn, text=whole_words), *ending] if whole_words else ending
        ending.insert(0, turn)
        room -= len(turn.text)
    return ending


def requeue_successors(
    tx: Transaction, domains: Mapping[int, Domain], jobs: Sequence[Job]
) -> Requeued:
    """Queues again the successors that were extracted with another context than they have now.

    The caller holds rows of the ledger, so waiting for more could deadlock.
    """
    counts = {job.episode_id: domains[job.domain_id].settings.context_episodes for job in jobs}
    found = threads.extracted_successors(tx, {key: n for key, n in counts.items() if n})
    # The jobs themselves are checked by `resolve`.
    found = [each for each in found if each.episode_id not in counts]
    current = contexts(tx, {each.version_id: domains[each.domain_id].settings for each in found})
    stale = [each for each in found if each.context_hash != current[each.version_id].hash]
    states = threads.lock_states(tx, {each.episode_id for each in stale}, wait=False)
    # Whoever waits for one of the jobs finds its successors by this.
    extractions.note_seen(
        tx, {s.episode_id: current[s.version_id].saw for s in stale if s.episode_id in states}
    )
    queued = requeue(tx, states, is_bulk=all(job.is_bulk for job in jobs))
    return Requeued(queued, {each.of_episode for each in stale if each.episode_id not in states})


def requeue(tx: Transaction, states: Mapping[int, str], *, is_bulk: bool) -> set[int]:
    """Sends episodes back to `extract`, and returns those that are queued. Stopped ones stay so."""
    stopped = {key for key, state in states.items() if state in ("paused", "cancelled")}
    queued = {key for key, state in states.items() if state != "forgotten"} - stopped
    if stopped:
        ledger.step_back(tx, stopped, "extract")
    if queued:
        ledger.rewind(tx, queued, "extract", is_bulk=is_bulk)
    return queued
