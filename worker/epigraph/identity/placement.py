"""The second tier: finds each doubtful mention's fits and their context, and places it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from epigraph.identity import references
from epigraph.identity.references import Stored
from epigraph.identity.rules.placement import (
    AROUND_THAT_TIME,
    MAX_FITS,
    MAX_REVIEWED_FITS,
    Context,
    choose,
    could_mean,
)
from epigraph.model.vocabulary import UNKNOWN_TYPE
from epigraph.storage import backlog
from epigraph.storage.change import Change
from epigraph.storage.database import AnyRow, Transaction, as_json

# More than this is left to the sweep, which keeps the work for one episode bounded.
_PROMPT_REFERENCES = 200
_PROMPT_MENTIONS = 200

# For each fit, its first-tier references.
Fits = dict[int, list[Stored]]


def revise_touched(change: Change) -> None:
    doubtful = sorted(_touched(change))
    if not change.postpones:
        for start in range(0, len(doubtful), _PROMPT_REFERENCES):
            revise(change, doubtful[start : start + _PROMPT_REFERENCES])
        return
    postponed = revise(change, doubtful[:_PROMPT_REFERENCES], _PROMPT_MENTIONS)
    backlog.add(
        change.tx, change.domain.id, "placement", [*postponed, *doubtful[_PROMPT_REFERENCES:]]
    )


def _touched(change: Change) -> list[int]:
    """Second-tier references in the touched episodes, and those that seek anyone in them."""
    return change.tx.column(
        """WITH present AS MATERIALIZED (
            SELECT reference_id, entity_id FROM epigraph.episode_entity_mentions
            WHERE episode_id = ANY(%(episodes)s::bigint[]) AND state = 'live'
        ), seekers AS (
            SELECT id FROM epigraph.entity_references WHERE seeks IS NOT NULL AND (
                id = ANY(ARRAY(SELECT reference_id FROM present) || %(references)s::bigint[])
                OR entity_id = ANY(%(entities)s::bigint[]))
            UNION
            SELECT seeker.id FROM (
                SELECT key FROM epigraph.reference_keys WHERE reference_id = ANY(ARRAY(
                    SELECT id FROM epigraph.entity_references WHERE seeks IS NULL
                    AND entity_id = ANY(
                        ARRAY(SELECT entity_id FROM present) || %(entities)s::bigint[])))
                UNION SELECT unnest(%(keys)s::bigint[])
            ) offered, LATERAL (
                SELECT id FROM epigraph.entity_references
                WHERE seeks IS NOT NULL AND seeks @> ARRAY[offered.key] OFFSET 0) seeker
        )
        SELECT id FROM seekers WHERE EXISTS (
            SELECT FROM epigraph.entity_references
            WHERE domain_id = %(domain)s AND seeks IS NOT NULL)""",
        domain=change.domain.id,
        episodes=change.episodes,
        references=change.references,
        entities=change.entities | change.mentioned,
        keys=change.offered_keys,
    )


def revise(change: Change, ids: Collection[int], max_mentions: int | None = None) -> list[int]:
    """Places these references' mentions. Returns those left, for having too many mentions."""
    tx = change.tx
    seekers = [stored for stored in references.by_ids(tx, ids) if stored.seeks is not None]
    if not seekers:
        return []
    fits = _fits(tx, seekers)
    mentions = _mentions(tx, {each.id: bool(fits[each.id]) for each in seekers}, max_mentions)
    postponed = [i for i, own in mentions.items() if max_mentions and len(own) > max_mentions]
    seekers = [seeker for seeker in seekers if seeker.id not in postponed]
    found = _contexts(tx, seekers, fits, mentions)
    ruled_out = _ruled_out(tx, [seeker for seeker in seekers if fits[seeker.id]])
    moves = []
    doubts: dict[tuple[int, int], float] = {}
    for seeker in seekers:
        for mention in mentions[seeker.id]:
            weighed = found[mention.id]
            chosen = choose(weighed, ruled_out[seeker.id])
            score = weighed[chosen].score if chosen else None
            entity_id = chosen or seeker.entity_id
            if (entity_id, score) != (mention.entity_id, mention.placed_by):
                moves.append({"id": mention.id, "entity_id": entity_id, "placed_by": score})
                change.mentions_moved += entity_id != mention.entity_id
                change.repointed.add(mention.episode_id)
                change.entities.update(filter(None, [seeker.entity_id]))
            for fit, context in weighed.items() if chosen is None else ():
                if context.score or len(weighed) <= MAX_REVIEWED_FITS:
                    doubts[seeker.id, fit] = max(context.score, doubts.get((seeker.id, fit), 0))
    tx.update("episode_entity_mentions", moves)
    _write_doubts(change, seekers, doubts)
    return postponed


def _fits(tx: Transaction, seekers: Sequence[Stored]) -> dict[int, Fits]:
    """By seeker, the first-tier entities that it could mean."""
    offering: dict[int, list[Stored]] = defaultdict(list)
    for row in tx.all(
        f"""SELECT offer.*, sought.key FROM unnest(%(keys)s::bigint[]) sought (key), LATERAL (
            SELECT {references.COLUMNS} FROM epigraph.reference_keys k
            JOIN epigraph.entity_references r ON r.id = k.reference_id
            WHERE k.key = sought.key AND r.seeks IS NULL LIMIT {MAX_FITS + 1}) offer""",
        keys={key for seeker in seekers for key in seeker.seeks or ()},
    ):
        offering[row.key].append(Stored.of(row))
    fits: dict[int, Fits] = {seeker.id: defaultdict(list) for seeker in seekers}
    for seeker in seekers:
        offers = {stored.id: stored for key in seeker.seeks or () for stored in offering[key]}
        wanted = seeker.resolved
        for stored in offers.values() if len(offers) <= MAX_FITS else ():
            offer = stored.resolved
            if (
                stored.entity_id
                and wanted.type in (offer.type, UNKNOWN_TYPE)
                and could_mean(wanted.parsed, [offer.parsed, *offer.nicknames])
            ):
                fits[seeker.id][stored.entity_id].append(stored)
    return fits


def _ruled_out(tx: Transaction, seekers: Sequence[Stored]) -> dict[int, set[int]]:
    """A decision on a reference holds for its repeats; one on a single mention, for that alone."""
    ruled_out: dict[int, set[int]] = defaultdict(set)
    if not seekers:
        return ruled_out
    rows = tx.all(
        """SELECT own.id, own.entity_id, own.single IS NOT NULL, other.entity_id
        FROM epigraph.entity_references own
        JOIN epigraph.decision_references here ON here.reference_id = own.id
        JOIN epigraph.decisions d ON d.id = here.decision_id AND d.verdict = 'apart'
        JOIN epigraph.decision_references there
            ON there.decision_id = d.id AND there.side <> here.side
        JOIN epigraph.entity_references other ON other.id = there.reference_id
        WHERE own.entity_id = ANY(%(ids)s::bigint[])""",
        ids={seeker.entity_id for seeker in seekers},
    )
    by_entity: dict[int | None, set[int]] = defaultdict(set)
    for reference_id, entity_id, is_single, other in rows:
        (ruled_out[reference_id] if is_single else by_entity[entity_id]).add(other)
    for seeker in seekers:
        if not seeker.reference.single:
            ruled_out[seeker.id] |= by_entity[seeker.entity_id]
    return ruled_out


def _mentions(
    tx: Transaction, has_fits: Mapping[int, bool], limit: int | None
) -> dict[int, list[AnyRow]]:
    """With no fits, only mentions that were placed before can move, and those all must."""
    select = """SELECT id, reference_id, episode_id, occurred_at, told_apart, entity_id,
        placed_by FROM epigraph.episode_entity_mentions WHERE state = 'live'"""
    found: dict[int, list[AnyRow]] = defaultdict(list)
    for row in tx.all(
        f"""SELECT m.* FROM unnest(%(fitting)s::bigint[]) seeker (id),
            LATERAL ({select} AND reference_id = seeker.id LIMIT %(limit)s) m
        UNION ALL {select} AND placed_by IS NOT NULL
            AND reference_id = ANY(%(others)s::bigint[])""",
        fitting=[identity for identity, has in has_fits.items() if has],
        others=[identity for identity, has in has_fits.items() if not has],
        limit=limit + 1 if limit else None,
    ):
        found[row.reference_id].append(row)
    return found


def _contexts(
    tx: Transaction,
    seekers: Sequence[Stored],
    fits: Mapping[int, Fits],
    mentions: Mapping[int, Sequence[AnyRow]],
) -> dict[int, dict[int, Context]]:
    """By mention, what speaks for each fit. Only first-tier mentions count as context."""
    found: dict[int, dict[int, Context]] = defaultdict(dict)
    seekers = [seeker for seeker in seekers if fits[seeker.id]]
    if not seekers:
        return found
    company: dict[int, list[AnyRow]] = defaultdict(list)
    for row in tx.all(
        """SELECT m.id, m.episode_id, m.entity_id, m.told_apart, (
            SELECT seeks IS NULL FROM epigraph.entity_references WHERE id = m.reference_id
        ) AS is_first_tier FROM epigraph.episode_entity_mentions m
        WHERE m.episode_id = ANY(%(ids)s::bigint[]) AND m.state = 'live'""",
        ids={mention.episode_id for seeker in seekers for mention in mentions[seeker.id]},
    ):
        company[row.episode_id].append(row)
    present = {row.entity_id for rows in company.values() for row in rows if row.is_first_tier}
    related = _related(tx, {fit for seeker in seekers for fit in fits[seeker.id]}, present)
    seen = _seen(tx, seekers, fits)
    for seeker in seekers:
        repeated = _repeated(seeker, fits[seeker.id])
        seen.update((mention.id, fit) for fit in repeated for mention in mentions[seeker.id])
        for mention in mentions[seeker.id]:
            others = [row for row in company[mention.episode_id] if row.id != mention.id]
            distinct = [row for row in others if row.told_apart and mention.told_apart]
            # Two doubtful mentions that are known to differ must not end in one place.
            is_stuck = any(not row.is_first_tier for row in distinct)
            beside = {row.entity_id for row in others if row.is_first_tier}
            found[mention.id] = {
                fit: Context()
                if is_stuck
                else Context(not beside.isdisjoint(related[fit]), (mention.id, fit) in seen)
                for fit in fits[seeker.id].keys() - {row.entity_id for row in distinct}
            }
        if seeker.reference.speaker:
            _pool(found, [mention.id for mention in mentions[seeker.id]])
    return found


def _repeated(seeker: Stored, fits: Fits) -> list[int]:
    """With no channel, a fit counts as seen if it goes by this very lone name with none too."""
    name = seeker.resolved.parsed
    if seeker.reference.channel is not None or not name.is_lone:
        return []
    return [
        fit
        for fit, offers in fits.items()
        if any(o.reference.channel is None and o.resolved.parsed.key == name.key for o in offers)
    ]


def _pool(found: dict[int, dict[int, Context]], mention_ids: Sequence[int]) -> None:
    """A speaker is one person, so all of its mentions go one way."""
    pooled = dict(found[mention_ids[0]]) if mention_ids else {}
    for weighed in map(found.__getitem__, mention_ids):
        pooled = {fit: context | weighed[fit] for fit, context in pooled.items() if fit in weighed}
    found.update(dict.fromkeys(mention_ids, pooled))


def _related(tx: Transaction, fits: set[int], present: set[int]) -> dict[int, set[int]]:
    """Counts only facts that some assertion makes between two first-tier mentions."""
    related: dict[int, set[int]] = defaultdict(set)
    for a, b in tx.all(
        """SELECT DISTINCT f.source_id, f.target_id FROM epigraph.relationships f
        WHERE (f.source_id = ANY(%(fits)s::bigint[]) AND f.target_id = ANY(%(present)s::bigint[])
            OR f.target_id = ANY(%(fits)s::bigint[]) AND f.source_id = ANY(%(present)s::bigint[]))
        AND (SELECT true FROM epigraph.episode_relationship_mentions a WHERE a.fact_id = f.id
            AND NOT EXISTS (
                SELECT FROM epigraph.episode_entity_mentions m
                JOIN epigraph.entity_references r ON r.id = m.reference_id
                WHERE m.id IN (a.source_mention_id, a.target_mention_id) AND r.seeks IS NOT NULL
                OFFSET 0)
            LIMIT 1)""",
        fits=fits,
        present=present,
    ):
        related[a].add(b)
        related[b].add(a)
    return related


def _seen(
    tx: Transaction, seekers: Sequence[Stored], fits: Mapping[int, Fits]
) -> set[tuple[int, int]]:
    """The mentions and fits such that the fit was in the mention's channel around that time."""
    asked = [
        {"seeker": seeker.id, "channel": seeker.reference.channel, "fit": fit}
        for seeker in seekers
        if seeker.reference.channel is not None
        for fit in fits[seeker.id]
    ]
    rows = tx.all(
        """SELECT m.id, asked.fit
        FROM json_to_recordset(%(asked)s::json) asked (seeker bigint, channel text, fit bigint),
        LATERAL (SELECT id FROM epigraph.entity_references
            WHERE entity_id = asked.fit AND channel = asked.channel OFFSET 0) there,
        LATERAL (SELECT id, occurred_at FROM epigraph.episode_entity_mentions
            WHERE reference_id = asked.seeker AND state = 'live' OFFSET 0) m,
        LATERAL (SELECT FROM epigraph.episode_entity_mentions
            WHERE reference_id = there.id AND state = 'live'
            AND occurred_at BETWEEN m.occurred_at - %(span)s AND m.occurred_at + %(span)s LIMIT 1
        ) sighting""",
        asked=as_json(asked),
        span=AROUND_THAT_TIME,
    )
    return {(mention_id, fit) for mention_id, fit in rows}


def _write_doubts(
    change: Change, seekers: Sequence[Stored], doubts: Mapping[tuple[int, int], float]
) -> None:
    entity_of = {seeker.id: seeker.entity_id for seeker in seekers}
    where = "FROM epigraph.ambiguities WHERE reference_id = ANY(%(ids)s::bigint[])"
    rows = change.tx.all(f"SELECT reference_id, entity_id, score {where}", ids=list(entity_of))
    stored = {(reference_id, entity_id): score for reference_id, entity_id, score in rows}
    changed = {reference_id for (reference_id, _), _ in stored.items() ^ doubts.items()}
    if changed:
        change.tx.run(f"DELETE {where}", ids=changed)
        change.tx.insert(
            "ambiguities",
            [
                {"reference_id": reference_id, "entity_id": entity_id, "score": score}
                for (reference_id, entity_id), score in doubts.items()
                if reference_id in changed
            ],
        )
        change.colliding.update(filter(None, map(entity_of.get, changed)))
