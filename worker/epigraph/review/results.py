"""What callers get from reviewing merges."""

from dataclasses import dataclass, field
from datetime import datetime

from epigraph.identity.results import Alias, EntityView
from epigraph.search.results import FactView


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    a: str
    a_name: str
    a_mentions: int
    b: str
    b_name: str
    b_mentions: int
    type: str
    status: str
    confidence: float
    # The confidence times the geometric mean of the two sides' mentions.
    impact: float
    reason: str
    # Kinds of evidence, such as "email" or "birth date".
    matches: list[str]
    conflicts: list[str]
    # Opaque. It changes when either side gains or loses a way of being named.
    version: str = ""
    # Tells a side from its namesakes: an identifier, or else a channel.
    a_detail: str | None = None
    b_detail: str | None = None


@dataclass(frozen=True, slots=True)
class Candidates:
    # How many pass the filter, on all pages.
    total: int
    candidates: list[Candidate]


@dataclass(frozen=True, slots=True)
class Quote:
    episode: str
    occurred_at: datetime
    channel: str | None
    # The words around the name. For an episode with no text, what it states of the entity.
    text: str


@dataclass(frozen=True, slots=True)
class SideView:
    id: str
    name: str
    type: str
    mentions: int
    # Every way in which it is written.
    names: list[str]
    aliases: list[Alias]
    births: list[str]
    # Current ones first.
    facts: list[FactView]
    # Most recent first.
    quotes: list[Quote]


@dataclass(frozen=True, slots=True)
class Evidence:
    """One kind of match or conflict, with each side's values. For "told apart", the episodes."""

    kind: str
    a: list[str]
    b: list[str]


@dataclass(frozen=True, slots=True)
class WeightView:
    """One piece of evidence. Each bit doubles the odds that the two sides are one person."""

    evidence: str
    value: str
    bits: float


@dataclass(frozen=True, slots=True)
class Comparison:
    candidate: Candidate
    a: SideView
    b: SideView
    matches: list[Evidence]
    conflicts: list[Evidence]
    # They add up to the candidate's confidence. Empty where a rule gave that.
    weights: list[WeightView] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class EntityCorrection:
    # Its event in the history of merges, for `undo`. None in a dry run.
    id: str | None
    dry_run: bool
    before: EntityView
    # If another entity already has the new name and type, the two may have become one.
    after: EntityView


@dataclass(frozen=True, slots=True)
class ExplainedMention:
    episode: str
    occurred_at: datetime
    channel: str | None
    # As written.
    name: str
    # A rule of resolution; or "first" for the reference that the others were joined to.
    rule: str
    confidence: float
    reason: str
    # Empty where a rule decided.
    weights: list[WeightView] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Explanation:
    entity: EntityView
    # How many mentions it has, on all pages.
    total: int
    mentions: list[ExplainedMention]
    # If only a name says who it is: the entities that the name could also mean.
    could_be: list[EntityView]


@dataclass(frozen=True, slots=True)
class MergeEvent:
    id: str
    # merge, undo, split, reject, defer or correct.
    action: str
    at: datetime
    # A reviewer, or "automatic".
    actor: str
    rule: str
    reason: str
    confidence: float
    # What the two sides have in common, such as "email dana@example.com".
    evidence: list[str]
    # The entity that each side is today. None, as is its name, if its episodes are gone.
    a: str | None
    a_name: str | None
    b: str | None
    b_name: str | None
    undone_at: datetime | None
    # Tells a side from its namesakes: an identifier, or else a channel.
    a_detail: str | None = None
    b_detail: str | None = None


@dataclass(frozen=True, slots=True)
class Preview:
    # Each list holds entities of today that would be one.
    merges: list[list[EntityView]]
    # Entities of today that would be several.
    splits: list[EntityView]


@dataclass(frozen=True, slots=True)
class SweepReport:
    dry_run: bool
    entities_compared: int
    # Second-tier mentions that went to another entity.
    mentions_moved: int
    candidates_raised: int
    candidates_withdrawn: int
    # Waiting for a reviewer afterwards.
    candidates_pending: int
    # Episodes still on their way, whose merges are made as each is published.
    episodes_waiting: int
    # The first hundred of each. In a dry run, their ids are not kept.
    merges: list[MergeEvent]
    raised: list[Candidate]
