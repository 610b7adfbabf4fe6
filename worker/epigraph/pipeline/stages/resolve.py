"""Resolve: settles who is who within each episode, and stages its mentions and assertions.

Who they are across episodes is settled when `contradict` publishes them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from epigraph.extraction.rules.mentions import Reading, read_episode
from epigraph.facts.rules.statements import assertion_row
from epigraph.model.chunks import Chunk, parts_of
from epigraph.model.episode import Episode
from epigraph.model.extraction import Extraction
from epigraph.pipeline.batches import drain, in_one_transaction
from epigraph.pipeline.runtime import Runtime
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.episodes import read_chunk
from epigraph.storage.ledger import Job


def run(runtime: Runtime) -> None:
    drain(runtime, "resolve", in_one_transaction(runtime, resolve, lock="none"))


def resolve(tx: Transaction, domain: Domain, jobs: Sequence[Job]) -> None:
    version_ids = [job.version_id for job in jobs]
    versions = tx.all(
        """SELECT v.id, v.episode_id, v.payload, v.occurred_at,
            (SELECT key FROM epigraph.episodes WHERE id = v.episode_id)
        FROM epigraph.episode_versions v WHERE v.id = ANY(%(ids)s::bigint[]) ORDER BY episode_id""",
        ids=version_ids,
    )
    chunks: dict[int, list[AnyRow]] = defaultdict(list)
    for row in tx.all(
        """SELECT c.version_id, c.text, c.turns, (
            SELECT extraction::text FROM epigraph.extractions
            WHERE episode_id = job.episode_id AND input_hash = c.input_hash)
        FROM unnest(%(versions)s::bigint[], %(episodes)s::bigint[]) job (version_id, episode_id),
        LATERAL (SELECT * FROM epigraph.chunks WHERE version_id = job.version_id OFFSET 0) c
        ORDER BY c.position""",
        versions=version_ids,
        episodes=[job.episode_id for job in jobs],
    ):
        chunks[row.version_id].append(row)
    _retire_staged(tx, [job.episode_id for job in jobs])
    _stage(tx, [(version, _read(version, chunks[version.id], domain)) for version in versions])


def _read(version: AnyRow, chunks: Sequence[AnyRow], domain: Domain) -> Reading:
    episode = Episode.model_validate(version.payload)
    parts = parts_of(episode, version.occurred_at)
    extractions = []
    for row in () if episode.is_supplied else chunks:
        turns = (replace(t, speaker=parts[t.part].speaker) for t in read_chunk(row).turns)
        extractions.append((Chunk(tuple(turns)), Extraction.model_validate_json(row.extraction)))
    return read_episode(episode, version.occurred_at, extractions, domain.vocabulary)


def _retire_staged(tx: Transaction, episode_ids: list[int]) -> None:
    """Rows of a run that was overtaken. Deleting them would strand their references."""
    where = "SET state = 'retired' WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'"
    tx.run(
        f"""WITH mentions AS (UPDATE epigraph.episode_entity_mentions {where})
        UPDATE epigraph.episode_relationship_mentions {where}""",
        ids=episode_ids,
    )


def _stage(tx: Transaction, readings: Sequence[tuple[AnyRow, Reading]]) -> None:
    count = sum(len(reading.mentions) for _, reading in readings)
    new_ids = iter(tx.new_ids("episode_entity_mentions", count))
    mentions, assertions = [], []
    for version, reading in readings:
        shared = {"episode_id": version.episode_id, "version_id": version.id, "state": "staged"}
        id_of = {mention.slot: next(new_ids) for mention in reading.mentions}
        mentions += [
            {
                **shared,
                "id": id_of[mention.slot],
                "slot": mention.slot,
                "name": mention.name,
                "type": mention.type,
                "origin": mention.origin,
                "key": mention.key,
                "given": mention.given,
                "count": max(mention.count, 1),
                "occurred_at": version.occurred_at,
            }
            for mention in reading.mentions
        ]
        assertions += [shared | assertion_row(version.key, s, id_of) for s in reading.statements]
    tx.insert("episode_entity_mentions", mentions)
    tx.insert("episode_relationship_mentions", assertions)
