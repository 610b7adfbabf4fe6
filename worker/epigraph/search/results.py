"""What callers get from searching and browsing."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from epigraph.identity.results import Alias, EntityView

_LABEL_LENGTH = 60


@dataclass(frozen=True, slots=True)
class EpisodeView:
    """The version that reads see: a later one takes its place once its facts are ready."""

    id: str
    number: int
    version: int
    state: str
    occurred_at: datetime
    title: str | None
    thread: str | None
    channel: str | None
    path: str | None
    tags: list[str]
    # One line a message. With no text of its own, what its producer supplied.
    text: str
    # Set only in a list of forgotten episodes.
    forgotten_at: datetime | None


@dataclass(frozen=True, slots=True)
class Page:
    episodes: list[EpisodeView]
    # None on the last page.
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class Version:
    version: int
    accepted_at: datetime
    published_at: datetime | None
    is_live: bool
    # As they came.
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Part:
    """An episode's record, its content or one of its messages."""

    # From 1. A fact's `message` is this number.
    number: int
    speaker: str | None
    role: str
    at: datetime
    text: str
    # Its index in the episode's `messages`, if it is one of those.
    message: int | None


@dataclass(frozen=True, slots=True)
class DroppedItem:
    # names, facts, identifiers or dates.
    kind: str
    text: str
    # A code, and a sentence.
    cause: str
    reason: str


@dataclass(frozen=True, slots=True)
class FactView:
    """Ids are None only under `known_at`, for what the graph holds no more."""

    id: str | None
    source: str | None
    source_name: str
    relation: str
    target: str | None
    target_name: str | None
    literal: str | None
    fact: str
    valid_at: str | None
    invalid_at: str | None
    # When it holds, from stated dates or else from when it was said. None is without bound.
    holds_from: datetime | None
    holds_until: datetime | None
    ended_by: str | None
    confidence: float
    # Its sources, most recently updated first.
    episodes: list[str]
    # state, preference, event, plan, instruction or tie.
    kind: str = "state"
    value: str | None = None
    # It says that something is not so. Its relation says that too: NOT_ALLERGIC_TO.
    denied: bool = False
    # It was taken back or cancelled, and so holds at no time.
    withdrawn: bool = False
    # The source that its wording comes from. Messages are counted from 1, after any `content`.
    episode: str | None = None
    message: int | None = None
    quote: str | None = None
    speaker: str | None = None
    source_type: str | None = None
    said_at: datetime | None = None
    # In how many episodes it was said, and when.
    times_said: int = 1
    first_said_at: datetime | None = None
    last_said_at: datetime | None = None

    def holds_at(self, moment: datetime) -> bool:
        has_begun = self.holds_from is None or self.holds_from <= moment
        return has_begun and (self.holds_until is None or moment < self.holds_until)


@dataclass(frozen=True, slots=True)
class EpisodeDetail(EpisodeView):
    # Why it failed, or is waiting.
    error: str | None
    # Of a record's canonical form.
    hash: str | None
    # Oldest first.
    versions: list[Version]
    entities: list[EntityView]
    facts: list[FactView]
    # What the extractor gave that its text does not bear out.
    dropped: list[DroppedItem]
    parts: list[Part]


@dataclass(frozen=True, slots=True)
class Context:
    text: str
    # Estimated, at four ASCII characters each.
    tokens: int
    episodes: list[str]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class EntityFacts:
    """Namesakes are all listed."""

    entities: list[EntityView]
    facts: list[FactView]


Kind = Literal["episode", "fact", "entity"]


@dataclass(frozen=True, slots=True)
class Quote:
    """The matching message, or of a long text the matching stretch."""

    episode: str
    text: str
    speaker: str | None
    at: datetime
    # Which of its episode's parts it is from, counted from 1.
    message: int | None = None

    @property
    def line(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True, slots=True)
class Hit:
    kind: Kind
    id: str
    text: str
    # From 0 to 1. It orders the hits of one search, and is no probability.
    score: float
    # Its sources, most recently updated first; at most 200.
    episodes: list[str]
    # None if no text holds it. A fact's quote states that fact.
    quote: Quote | None
    # An episode's.
    title: str | None = None
    thread: str | None = None
    occurred_at: datetime | None = None
    # An entity's type, or a fact's relation.
    type: str | None = None
    # A fact's: the name of its subject, and its dates.
    subject: str | None = None
    valid_at: str | None = None
    invalid_at: str | None = None
    holds_until: datetime | None = None
    # A fact's, as in `facts`.
    fact_kind: str | None = None
    value: str | None = None
    denied: bool = False
    withdrawn: bool = False
    # Of a fact's source, the one that is quoted if there is a quote.
    message: int | None = None
    speaker: str | None = None
    source_type: str | None = None
    said_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class EntityPage:
    entities: list[EntityView]
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class FactPage:
    """Each fact has its latest sources only."""

    facts: list[FactView]
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class Neighbour(EntityView):
    depth: int


def mermaid_label(text: str) -> str:
    """Mermaid reads quotes, HTML, Markdown and directives even inside a label."""
    line = " ".join(text.split())
    line = line if len(line) <= _LABEL_LENGTH else f"{line[: _LABEL_LENGTH - 1]}…"
    return re.sub(r"[^\w .,'…-]", lambda found: f"#{ord(found[0])};", line)


@dataclass(frozen=True, slots=True)
class Profile:
    id: str
    name: str
    type: str
    aliases: list[Alias]
    # Those that mention it, most recently updated first; at most MAX_SOURCES.
    episodes: list[str]
    # A page of its own facts, ended ones too, oldest first. Current ones are on the first pages.
    timeline: list[FactView]
    # Nearest first.
    neighbours: list[Neighbour]
    # The facts that lead to the neighbours, and the values of those on the way.
    edges: list[FactView]
    # The timeline or the edges had more facts than the limit.
    truncated: bool
    # However many are listed: all of its facts, those that hold, and the episodes that mention it.
    fact_count: int
    current_fact_count: int
    episode_count: int

    def mermaid(self) -> str:
        """A flowchart of the entity and its neighbours. A fact that has an end is dotted."""
        lines = ["flowchart LR", f'    e{self.id}(["{mermaid_label(self.name)}"])']
        lines += [f'    e{each.id}["{mermaid_label(each.name)}"]' for each in self.neighbours]
        for fact in self.edges:
            target = (
                f"e{fact.target}"
                if fact.target
                else f'v{fact.id}>"{mermaid_label(fact.literal or "")}"]'
            )
            arrow = "-.->" if fact.holds_until else "-->"
            lines.append(f'    e{fact.source} {arrow}|"{mermaid_label(fact.relation)}"| {target}')
        return "\n".join(lines)


@dataclass(frozen=True, slots=True)
class Results:
    results: list[Hit]
    # What the reader should know, such as that vectors played no part, and why.
    notes: list[str]
    # False if no word of the query matched, so that any hits are only near it in meaning or time.
    words_matched: bool = False


@dataclass(frozen=True, slots=True)
class Summary:
    text: str
    # Estimated, at four ASCII characters each.
    tokens: int
    # Those that it was made from.
    episodes: list[str]
    method: Literal["llm", "extractive"]
    notes: list[str]
