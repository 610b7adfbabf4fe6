"""The second tier: finds each doubtful mention's fits and their context, and places it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from epigraph.identity.queries import placement as queries
from epigraph.identity.queries import references
from epigraph.identity.queries.placement import Ambiguity, DoubtfulMention
from epigraph.identity.queries.references import Stored
from epigraph.identity.rules.clusters import grouped
from epigraph.identity.rules.owner import OWNER_SPEAKER
from epigraph.identity.rules.placement import (
    AROUND_THAT_TIME,
    MAX_FITS,
    MAX_REVIEWED_FITS,
    Context,
    choose,
    could_mean,
)
from epigraph.model.vocabulary import TIE, UNKNOWN_TYPE, Vocabulary
from epigraph.storage import backlog
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction

# More than this is left to the sweep, which keeps the work for one episode bounded.
_REFERENCES_AT_ONCE = 200
_MENTIONS_AT_ONCE = 200

# The entities that a doubtful reference could mean, each with its references that fit.
Fits = dict[int, list[Stored]]


def revise_touched(change: Change) -> None:
    entity_ids = change.entities | change.mentioned
    domain_of = queries.touched_references(
        change.tx,
        change.domains,
        change.episodes,
        change.references,
        entity_ids,
        change.offered_keys,
    )
    ids = sorted(domain_of)
    if not change.postpones:
        for start in range(0, len(ids), _REFERENCES_AT_ONCE):
            revise(change, ids[start : start + _REFERENCES_AT_ONCE])
        return
    by_domain = grouped(ids, lambda number: [domain_of[number]]).values()
    now = {number for own in by_domain for number in own[:_REFERENCES_AT_ONCE]}
    postponed = revise(change, now, _MENTIONS_AT_ONCE)
    backlog.add(change.tx, "placement", {*postponed, *domain_of.keys() - now})


def revise(change: Change, ids: Collection[int], max_mentions: int | None = None) -> list[int]:
    """Places these references' mentions. Returns the references that have too many mentions."""
    tx = change.tx
    doubtful = [stored for stored in references.by_ids(tx, ids) if stored.sought_keys is not None]
    if not doubtful:
        return []
    fits = _fits(tx, doubtful)
    mentions = _mentions(tx, fits, max_mentions)
    postponed = [i for i, own in mentions.items() if max_mentions and len(own) > max_mentions]
    doubtful = [stored for stored in doubtful if stored.id not in postponed]
    with_fits = [stored for stored in doubtful if fits[stored.id]]
    contexts = _contexts(change, with_fits, fits, mentions)
    ruled_out = ruled_out_entities(tx, with_fits)
    moves = []
    scores: dict[tuple[int, int], float] = {}
    for stored in doubtful:
        for mention in mentions[stored.id]:
            weighed = contexts[mention.id]
            chosen = choose(weighed, ruled_out[stored.id])
            score = weighed[chosen].score if chosen else None
            entity_id = chosen or stored.entity_id
            if (entity_id, score) != (mention.entity_id, mention.placed_by):
                moves.append({"id": mention.id, "entity_id": entity_id, "placed_by": score})
                change.mentions_moved += entity_id != mention.entity_id
                change.repointed.add(mention.episode_id)
                change.entities.update(filter(None, [stored.entity_id]))
            for fit, context in weighed.items() if chosen is None else ():
                if context.score or len(weighed) <= MAX_REVIEWED_FITS:
                    scores[stored.id, fit] = max(context.score, scores.get((stored.id, fit), 0))
    tx.update("episode_entity_mentions", moves)
    _write_ambiguities(change, doubtful, {Ambiguity(*pair, s) for pair, s in scores.items()})
    return postponed


def _fits(tx: Transaction, doubtful: Sequence[Stored]) -> dict[int, Fits]:
    keys = {key for stored in doubtful for key in stored.sought_keys or ()}
    found = queries.offers(tx, keys, MAX_FITS + 1)
    by_key = grouped(found, lambda offer: [offer.key])
    by_id = {s.id: s for s in references.by_ids(tx, {offer.reference_id for offer in found})}
    fits: dict[int, Fits] = {stored.id: defaultdict(list) for stored in doubtful}
    # The domain's owner is no one else, however little the owner's name says.
    for stored in (each for each in doubtful if each.reference.speaker != OWNER_SPEAKER):
        offers = {offer.reference_id for key in stored.sought_keys or () for offer in by_key[key]}
        wanted = stored.resolved
        for other in map(by_id.__getitem__, offers) if len(offers) <= MAX_FITS else ():
            offer = other.resolved
            if (
                other.entity_id
                and wanted.type in (offer.type, UNKNOWN_TYPE)
                and could_mean(wanted.parsed, [offer.parsed, *offer.nicknames])
            ):
                fits[stored.id][other.entity_id].append(other)
    return fits


def ruled_out_entities(tx: Transaction, doubtful: Sequence[Stored]) -> dict[int, set[int]]:
    """By reference, the entities that a reviewer said it does not mean.

    A decision on a reference holds for its repeats; one on a single mention, for that alone.
    """
    ruled_out: dict[int, set[int]] = defaultdict(set)
    by_entity: dict[int | None, set[int]] = defaultdict(set)
    entity_ids = {stored.entity_id for stored in doubtful if stored.entity_id}
    for each in queries.rulings(tx, entity_ids) if entity_ids else ():
        held = ruled_out[each.reference_id] if each.is_single else by_entity[each.entity_id]
        held.add(each.other_entity_id)
    for stored in doubtful:
        if not stored.reference.single:
            ruled_out[stored.id] |= by_entity[stored.entity_id]
    return ruled_out


def _mentions(
    tx: Transaction, fits: Mapping[int, Fits], limit: int | None
) -> dict[int, list[DoubtfulMention]]:
    """By reference. With no fits, only mentions that were placed before can move."""
    with_fits, without_fits = [i for i in fits if fits[i]], [i for i in fits if not fits[i]]
    found = queries.movable_mentions(tx, with_fits, without_fits, limit + 1 if limit else None)
    return grouped(found, lambda mention: [mention.reference_id])


def _contexts(
    change: Change,
    doubtful: Sequence[Stored],
    fits: Mapping[int, Fits],
    mentions: Mapping[int, Sequence[DoubtfulMention]],
) -> dict[int, dict[int, Context]]:
    """By mention, what speaks for each fit. Only first-tier mentions count as context."""
    found: dict[int, dict[int, Context]] = defaultdict(dict)
    if not doubtful:
        return found
    tx = change.tx
    episode_ids = {mention.episode_id for stored in doubtful for mention in mentions[stored.id]}
    around = queries.mentions_in(tx, episode_ids)
    by_episode = grouped(around, lambda mention: [mention.episode_id])
    present = {mention.entity_id for mention in around if mention.is_first_tier}
    every_fit = {fit for stored in doubtful for fit in fits[stored.id]}
    related, tied = _neighbours(tx, change.vocabulary, every_fit, present)
    seen = _seen(tx, doubtful, fits)
    for stored in doubtful:
        repeated = _repeated(stored, fits[stored.id])
        seen.update((mention.id, fit) for fit in repeated for mention in mentions[stored.id])
        for mention in mentions[stored.id]:
            others = [other for other in by_episode[mention.episode_id] if other.id != mention.id]
            distinct = [other for other in others if other.told_apart and mention.told_apart]
            # Two doubtful mentions that are known to differ must not end in one place.
            is_stuck = any(not other.is_first_tier for other in distinct)
            beside = {other.entity_id for other in others if other.is_first_tier}
            found[mention.id] = {
                fit: Context()
                if is_stuck
                else Context(
                    is_related=not beside.isdisjoint(related[fit]),
                    was_seen=(mention.id, fit) in seen,
                    is_tied=not beside.isdisjoint(tied[fit]),
                )
                for fit in fits[stored.id].keys() - {other.entity_id for other in distinct}
            }
        if stored.reference.speaker:
            _pool(found, [mention.id for mention in mentions[stored.id]])
    return found


def _repeated(stored: Stored, fits: Fits) -> list[int]:
    """A lone name with no channel has seen each fit that uses the same name with no channel."""
    name = stored.resolved.parsed
    if stored.reference.channel is not None or not name.is_lone:
        return []
    return [
        fit
        for fit, offers in fits.items()
        if any(o.reference.channel is None and o.resolved.parsed.key == name.key for o in offers)
    ]


def _pool(found: dict[int, dict[int, Context]], mention_ids: Sequence[int]) -> None:
    """A speaker is one person, so all of a speaker's mentions are placed together."""
    pooled = dict(found[mention_ids[0]]) if mention_ids else {}
    for weighed in map(found.__getitem__, mention_ids):
        pooled = {fit: context | weighed[fit] for fit, context in pooled.items() if fit in weighed}
    found.update(dict.fromkeys(mention_ids, pooled))


def _neighbours(
    tx: Transaction, vocabulary: Vocabulary, fits: set[int], present: set[int]
) -> tuple[dict[int, set[int]], dict[int, set[int]]]:
    """Each fit's neighbours among those present: by stated facts, and by ties."""
    related: dict[int, set[int]] = defaultdict(set)
    tied: dict[int, set[int]] = defaultdict(set)
    for a, relation, b in queries.relations_between(tx, fits, present):
        neighbours = tied if vocabulary.relation(relation).kind == TIE else related
        neighbours[a].add(b)
        neighbours[b].add(a)
    return related, tied


def _seen(
    tx: Transaction, doubtful: Sequence[Stored], fits: Mapping[int, Fits]
) -> set[tuple[int, int]]:
    """The mentions and fits such that the fit was in the mention's channel around that time."""
    asked = [
        {"reference_id": stored.id, "channel": stored.reference.channel, "fit": fit}
        for stored in doubtful
        if stored.reference.channel is not None
        for fit in fits[stored.id]
    ]
    return set(queries.sightings(tx, asked, AROUND_THAT_TIME))


def _write_ambiguities(change: Change, doubtful: Sequence[Stored], new: set[Ambiguity]) -> None:
    entity_of = {stored.id: stored.entity_id for stored in doubtful}
    old = queries.ambiguities(change.tx, set(entity_of))
    if changed := {each.reference_id for each in new.symmetric_difference(old)}:
        kept = sorted(each for each in new if each.reference_id in changed)
        queries.replace_ambiguities(change.tx, changed, kept)
        change.colliding.update(filter(None, map(entity_of.get, changed)))
