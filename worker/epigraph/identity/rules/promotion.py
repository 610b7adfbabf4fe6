"""Identity promotion: which identifiers become aliases, and so which reference a mention is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.names import compare
from epigraph.identity.rules.references import Reference
from epigraph.model.dates import as_period
from epigraph.model.mention import Mention
from epigraph.model.text import digest, fold
from epigraph.model.vocabulary import IDENTITY_RELATIONS, UNKNOWN_TYPE

# In a larger episode, only mentions with a name or an identifier in common are compared.
_MAX_COMPARED = 60


class Claim(NamedTuple):
    """What promotion needs of an assertion. `source` and `target` are slots."""

    source: int
    relation: str
    target: int | None
    literal: str | None
    source_type: str
    wording: str
    is_over: bool


class Promoted(NamedTuple):
    reference: Reference
    # The episode shows that it is not some other mention there, which it might be taken for.
    told_apart: bool


def single_mark(episode_key: str, mention: Mention) -> str:
    """Names one mention of one episode, and stays the same in the episode's later versions."""
    local = mention.key or mention.name
    return digest([episode_key, fold(local), mention.type, sorted(mention.given.values())])


def promote(
    episode_key: str,
    channel: str | None,
    mentions: Sequence[Mention],
    claims: Sequence[Claim],
    region: str,
    singled_out: Collection[str] = (),
) -> list[Promoted]:
    """One result for each mention, in order. `singled_out` has the marks that decisions name."""
    about: dict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        about[claim.source].append(claim)
    references = {m.slot: _reference(m, about[m.slot], channel, region) for m in mentions}
    alike = Counter(map(_identity, references.values()))
    for mention in mentions:
        reference = references[mention.slot]
        is_namesake = alike[_identity(reference)] > 1
        if is_namesake or singled_out:
            mark = single_mark(episode_key, mention)
            if is_namesake or mark in singled_out:
                references[mention.slot] = replace(reference, single=mark)
    apart = _told_apart(mentions, references, claims)
    return [Promoted(references[m.slot], m.slot in apart) for m in mentions]


def _identity(reference: Reference) -> tuple[object, ...]:
    return reference.type, reference.parsed.key, reference.identifiers, reference.births


def _reference(
    mention: Mention, claims: Sequence[Claim], channel: str | None, region: str
) -> Reference:
    given = {
        ids.normalise(kind, value, region, ids.platform_of(channel))
        for kind, value in mention.given.items()
    }
    disclosed = {
        ids.normalise(kind, claim.literal, region, ids.platform_of(channel, claim.wording))
        for claim in claims
        if (kind := IDENTITY_RELATIONS.get(claim.relation))
        and claim.literal
        and claim.source_type == "self_disclosed"
        and not claim.is_over
    }
    births = {
        born.text
        for claim in claims
        if claim.relation == "BORN_ON" and (born := as_period(claim.literal))
    }
    identifiers = tuple(sorted(filter(None, given | disclosed)))
    name = mention.name or ("" if any(given) else min(mention.given.values()))
    reference = Reference(mention.type, name, identifiers, tuple(sorted(births)), channel)
    if mention.origin != "speaker":
        return reference
    speaker = digest([reference.parsed.key, sorted(filter(None, given)), channel])
    return replace(reference, speaker=speaker)


def _told_apart(
    mentions: Sequence[Mention], references: dict[int, Reference], claims: Sequence[Claim]
) -> set[int]:
    """Two speakers, two supplied entities, two keyed namesakes and the ends of a fact differ."""
    pairs = {(claim.source, claim.target) for claim in claims if claim.target is not None}
    apart: set[int] = set()
    for group in (
        [m.slot for m in mentions if m.origin == "speaker"],
        [m.slot for m in mentions if m.origin == "supplied" or m.key],
    ):
        if len(group) <= _MAX_COMPARED:
            pairs.update(combinations(group, 2))
            continue
        holders = Counter(key for slot in group for key in references[slot].block_keys)
        apart.update(s for s in group if any(holders[key] > 1 for key in references[s].block_keys))
    for a, b in pairs:
        if _might_be_joined(references[a], references[b]):
            apart.update((a, b))
    return apart


def _might_be_joined(a: Reference, b: Reference) -> bool:
    if not ids.hard(a.identifiers).isdisjoint(b.identifiers):
        return True
    types_fit = a.type == b.type or UNKNOWN_TYPE in (a.type, b.type)
    return types_fit and compare(a.parsed, b.parsed).is_compatible
