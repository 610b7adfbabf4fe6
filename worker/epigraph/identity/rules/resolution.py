"""First-tier resolution: references and reviewers' decisions in, entities out.

The result depends on what the references say, never on their ids or their order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from epigraph.identity.rules.best_first import WeighedBlock
from epigraph.identity.rules.clusters import Clustering, Decision, grouped
from epigraph.identity.rules.joins import Block
from epigraph.identity.rules.records import is_weighed, keys_of, record_of, review_keys_of
from epigraph.identity.rules.references import Reference
from epigraph.model.domain_settings import DomainSettings


def cluster(
    references: Mapping[int, Reference],
    told_apart: Iterable[Collection[int]] = (),
    decisions: Iterable[Decision] = (),
    homes: Mapping[int, Collection[str]] | None = None,
    *,
    settings: DomainSettings,
) -> Clustering:
    """Each item of `told_apart` holds references that one episode shows to be distinct.

    `homes` has the places where references with a birth date are said to live.
    """
    standing = [
        decision._replace(a=a, b=b)
        for decision in sorted(decisions, reverse=True)
        if decision.verdict != "defer"
        and (a := frozenset(m for m in decision.a if m in references))
        and (b := frozenset(m for m in decision.b if m in references))
    ]
    block_of = _blocks(references, standing, settings)
    blocks: dict[int, Block] = defaultdict(
        lambda: (
            WeighedBlock(homes or {}, settings)
            if settings.matching == "weights"
            else Block(homes or {})
        )
    )
    for member in sorted(references, key=lambda each: references[each].fingerprint):
        blocks[block_of[member]].references[member] = references[member]
    for decision in standing:
        blocks[block_of[min(decision.a)]].decisions.append(decision)
    for occasion in told_apart:
        for block, members in grouped(occasion, lambda member: [block_of[member]]).items():
            if len(members) > 1:
                blocks[block].told_apart.add(frozenset(members))
    result = Clustering()
    for each in blocks.values():
        each.resolve(result)
    return result


def block_keys(reference: Reference, settings: DomainSettings) -> set[str]:
    """References can only be joined through a chain of these."""
    if settings.matching == "weights" and is_weighed(reference):
        return reference.block_keys | keys_of(record_of(reference))
    return reference.block_keys


def collision_keys(reference: Reference, settings: DomainSettings) -> set[str]:
    """Entities that share one of these are compared for review."""
    keys = reference.collision_keys
    if settings.matching == "weights" and is_weighed(reference):
        keys |= review_keys_of(reference)
    return {f"c{key}" for key in keys}


def _blocks(
    references: Mapping[int, Reference], decisions: Sequence[Decision], settings: DomainSettings
) -> dict[int, int]:
    """For each reference, a label that it shares with all that a chain of keys leads to."""
    parent = {member: member for member in references}

    def root(member: int) -> int:
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    linked = grouped(references, lambda member: block_keys(references[member], settings)).values()
    for first, *others in (*linked, *([*each.a, *each.b] for each in decisions)):
        for other in others:
            parent[root(other)] = root(first)
    return {member: root(member) for member in references}
