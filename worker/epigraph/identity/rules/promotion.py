"""Identity promotion: which identifiers become aliases, and so which reference a mention is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.names import compare, parse_name
from epigraph.identity.rules.owner import OWNER_SPEAKER, Owner, parse_owner
from epigraph.identity.rules.promotion_votes import with_outcome
from epigraph.identity.rules.references import Reference
from epigraph.model.dates import as_period
from epigraph.model.mention import BOT_TYPE, CHANNEL_TYPE, THIS_EPISODE, Mention
from epigraph.model.text import digest, fold
from epigraph.model.vocabulary import IDENTITY_RELATIONS, UNKNOWN_TYPE

# In a larger episode, only mentions with a name or an identifier in common are compared.
_MAX_COMPARED = 60
# No one has two of these with the same name.
_CLOSE_NOUNS = {"child", "sibling", "partner", "pet"}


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
    outcomes: Mapping[int, str] | None = None,
    owner: str | None = None,
) -> list[Promoted]:
    """One result for each mention, in order.

    `singled_out` has the marks that decisions name, `outcomes` the outcome of each slot's vote,
    and `owner` is the domain's setting.
    """
    about: dict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        about[claim.source].append(claim)
    references = {}
    for mention in mentions:
        settled = with_outcome(mention, (outcomes or {}).get(mention.slot))
        references[mention.slot] = _reference(settled, about[mention.slot], channel, region)
    if owner:
        references |= _owners_references(parse_owner(owner), mentions, references, claims, region)
    named = [mention for mention in mentions if not mention.unnamed]
    references |= {m.slot: _with_owner(m, references) for m in named if m.descriptions}
    # The role `user` and a mention of the user by name are one person, and no namesakes.
    alike = Counter(_identity(references[m.slot]) for m in named if not m.is_user)
    by_slot = {mention.slot: mention for mention in mentions}
    # The unnamed go last, as their references are made of their owners'.
    for mention in sorted(mentions, key=lambda each: each.unnamed is not None):
        reference = references[mention.slot]
        if mention.unnamed:
            reference = _unnamed(episode_key, mention, by_slot, references)
        is_namesake = not (mention.unnamed or mention.is_user) and alike[_identity(reference)] > 1
        if is_namesake or singled_out:
            mark = single_mark(episode_key, mention)
            if is_namesake or mark in singled_out:
                reference = replace(reference, single=mark)
        references[mention.slot] = reference
    apart = _told_apart(named, references, claims)
    return [Promoted(references[m.slot], m.slot in apart) for m in mentions]


def _owners_references(
    owner: Owner,
    mentions: Sequence[Mention],
    references: Mapping[int, Reference],
    claims: Sequence[Claim],
    region: str,
) -> dict[int, Reference]:
    """For the role `user`, and for the owner's given name where it can mean no one else."""
    users = {mention.slot for mention in mentions if mention.is_user}
    name = parse_name(owner.name, "Person")
    namesakes = [
        mention
        for mention in mentions
        if mention.type == "Person"
        and not mention.unnamed
        and references[mention.slot].parsed.words[:1] == name.words[:1]
        and mention.slot not in users
    ]
    slots = set(users)
    if len(namesakes) == 1 and (users or name.is_lone):
        (other,) = namesakes
        is_related = any(
            {c.source, c.target} == {user, other.slot} for c in claims for user in users
        )
        is_second_speaker = bool(users) and other.origin == "speaker"
        is_bare = references[other.slot].parsed.is_lone and not (other.given or other.key)
        if is_bare and not (is_related or is_second_speaker):
            slots.add(other.slot)
    given = {ids.normalise(kind, value, region) for kind, value in owner.given.items()}
    # An owner who is known only by an email has no name, until the user gives one.
    nameless = {m.slot for m in mentions if any(given) and m.name == references[m.slot].name}
    return {
        slot: Reference(
            "Person",
            owner.name or ("" if slot in nameless else references[slot].name),
            tuple(sorted(filter(None, given.union(references[slot].identifiers)))),
            references[slot].births,
            speaker=OWNER_SPEAKER,
        )
        for slot in slots
    }


def _with_owner(mention: Mention, references: Mapping[int, Reference]) -> Reference:
    """A given name is one person in a channel, but Ana's child Mia is one in all channels."""
    own = references[mention.slot]
    if own.speaker or not own.parsed.is_lone:
        return own
    marks = []
    for slot, noun, role, _ in mention.descriptions:
        if slot is not None and role == "named" and noun in _CLOSE_NOUNS:
            owner = references[slot]
            known_by = sorted(ids.hard(owner.identifiers))
            if owner.speaker == OWNER_SPEAKER:
                marks.append([[OWNER_SPEAKER], noun, own.parsed.key, own.type])
            elif known_by:
                marks.append([[owner.parsed.key, *known_by], noun, own.parsed.key, own.type])
    return replace(own, speaker=min(map(digest, marks))) if marks else own


def _unnamed(
    episode_key: str,
    mention: Mention,
    mentions: Mapping[int, Mention],
    references: Mapping[int, Reference],
) -> Reference:
    """Two episodes share it only if they are sure to mean the same owner, whoever that is."""
    assert mention.unnamed
    slot, noun, _, scope = mention.unnamed
    own = replace(references[mention.slot], channel=None)
    if slot is None:
        return replace(own, unnamed=digest([episode_key, noun, scope]))
    owner = references[slot]
    # Context may place each mention of a bare name with another entity.
    is_one_owner = owner.speaker or ids.hard(owner.identifiers)
    episode = None if is_one_owner and not scope.startswith(THIS_EPISODE) else episode_key
    name = owner.label + mention.name.removeprefix(mentions[slot].label)
    return replace(own, name=name, unnamed=digest([owner.fingerprint, noun, scope, episode]))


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
    if mention.type in (CHANNEL_TYPE, BOT_TYPE):
        return Reference(mention.type, name, identifiers)
    reference = Reference(mention.type, name, identifiers, tuple(sorted(births)), channel)
    if mention.origin != "speaker":
        return reference
    speaker = digest([reference.parsed.key, sorted(filter(None, given)), channel])
    return replace(reference, speaker=speaker)


def _told_apart(
    mentions: Sequence[Mention], references: dict[int, Reference], claims: Sequence[Claim]
) -> set[int]:
    """Two speakers, two supplied entities, two keyed namesakes and the ends of a fact differ."""
    slots = {mention.slot for mention in mentions}
    pairs = {(c.source, c.target) for c in claims if c.source in slots and c.target in slots}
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
        if b is not None and _might_be_joined(references[a], references[b]):
            apart.update((a, b))
    return apart


def _might_be_joined(a: Reference, b: Reference) -> bool:
    if not ids.hard(a.identifiers).isdisjoint(b.identifiers):
        return True
    types_fit = a.type == b.type or UNKNOWN_TYPE in (a.type, b.type)
    return types_fit and compare(a.parsed, b.parsed).is_compatible
