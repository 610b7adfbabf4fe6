"""Settles a new reference that repeats a known one in another channel, without loading its block.

Someone who speaks in a channel for each conversation has a reference for each, so the block grows
with every episode. The conditions here are those under which clustering all of it would change
nothing but add the new reference.
"""

from collections.abc import Collection, Mapping, Sequence

from epigraph.identity.blocks import Blocks
from epigraph.identity.queries import references
from epigraph.identity.queries import repeats as queries
from epigraph.identity.queries.references import Stored
from epigraph.identity.rules.clusters import grouped
from epigraph.identity.rules.resolution import cluster
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

# In a channel with more references than this, the block is the smaller thing to load.
_MAX_NEIGHBOURS = 200


def find_repeats(
    tx: Transaction, domains: Mapping[int, Domain], new: Sequence[Stored], touched: Collection[int]
) -> dict[int, Blocks]:
    """For each new reference that is a repeat, a block of it and the one that it repeats."""
    plain = {
        stored.id: stored
        for stored in new
        for reference in [stored.reference]
        if reference.channel is not None
        and not (reference.births or reference.single or reference.unnamed)
    }
    keys = {
        number: min(references.hashed(stored.domain_id, stored.reference.name_keys))
        for number, stored in plain.items()
    }
    original_of = queries.originals(tx, keys, touched) if keys else {}
    if not original_of:
        return {}
    known = {stored.id: stored for stored in references.by_ids(tx, original_of.values())}
    channels = {_channel(plain[number]) for number in original_of}
    found = references.by_ids(tx, queries.in_channels(tx, channels, _MAX_NEIGHBOURS))
    in_channel = grouped(found, lambda stored: [_channel(stored)])
    repeats = {}
    for number, original_id in original_of.items():
        repeat, original = plain[number], known[original_id]
        if not _is_alone(repeat, in_channel[_channel(repeat)]):
            continue
        # A full name that fits several entities is in the second tier, with one for each channel.
        if original.is_second_tier and not original.reference.parsed.is_lone:
            continue
        pair = {number: repeat, original_id: original}
        settings = domains[repeat.domain_id].settings
        clustering = cluster({n: s.reference for n, s in pair.items()}, settings=settings)
        if len(clustering.groups) == 1 or all(g.is_second_tier for g in clustering.groups):
            repeats[number] = Blocks(pair, {repeat.domain_id: clustering})
    return repeats


def _channel(stored: Stored) -> tuple[int, str]:
    return stored.domain_id, stored.reference.channel or ""


def _is_alone(repeat: Stored, neighbours: Sequence[Stored]) -> bool:
    """A namesake in the same channel could be joined to it for that reason."""
    keys = repeat.reference.name_keys
    return len(neighbours) < _MAX_NEIGHBOURS and all(
        other.id == repeat.id or keys.isdisjoint(other.reference.name_keys) for other in neighbours
    )
