"""Scores an extractor on labelled examples. It stores nothing."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from epigraph.extraction.labels import Example
from epigraph.extraction.rules.grounding import ground
from epigraph.extraction.rules.roles import as_evidence, for_extractor
from epigraph.extraction.splits import extract_whole
from epigraph.identity.rules.names import words_of
from epigraph.model.chunks import Chunk, chunk_at, cut, parts_of
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.extraction import ExtractedFact
from epigraph.model.supplied import SuppliedFact
from epigraph.model.vocabulary import Vocabulary, takes_literal
from epigraph.providers.base import (
    Extractor,
    ProviderError,
    RateLimited,
    Rejected,
    Suspended,
    TooLong,
    Usage,
)
from epigraph.storage import domains
from epigraph.storage.store import Store

_ATTEMPTS = 3
# A wait for a rate limit uses no attempt, but a provider that never relents must not hang us.
_WAITS = 20
_LONGEST_WAIT_SECONDS = 60


class Fact(NamedTuple):
    source: str
    relation: str
    target: str
    valid_at: str | None = None
    invalid_at: str | None = None
    ended: bool = False


@dataclass(slots=True)
class Score:
    """`right` of the `extracted` facts agree with a label; `found` of the `labelled` were met."""

    extracted: int = 0
    right: int = 0
    labelled: int = 0
    found: int = 0

    @property
    def precision(self) -> float | None:
        return self.right / self.extracted if self.extracted else None

    @property
    def recall(self) -> float | None:
        return self.found / self.labelled if self.labelled else None


class Mistake(NamedTuple):
    line: int
    # "wrong", "missed", or "mistimed": found, but with other dates or not as over.
    kind: str
    fact: Fact


class Failure(NamedTuple):
    """Why an example got no reply. Its labels count as missed."""

    line: int
    reason: str


@dataclass
class Evaluation:
    examples: int
    total: Score = field(default_factory=Score)
    relations: dict[str, Score] = field(default_factory=lambda: defaultdict(Score))
    # Of the labels that were found in episodes: how many, and how many with the right times.
    timed: int = 0
    timed_right: int = 0
    # Facts from episodes, of relations that no example is labelled with.
    unscored: int = 0
    mistakes: list[Mistake] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)


class _Outcome(NamedTuple):
    facts: list[Fact]
    usage: Usage
    failure: str | None = None


def settings_of(store: Store, domain: str) -> DomainSettings:
    with store.transaction() as tx:
        return domains.find_or_empty(tx, domain).settings


def spread(examples: list[Example], limit: int | None) -> list[Example]:
    """An even sample, as a labelled file is often sorted by relation."""
    if limit is None or limit >= len(examples):
        return examples
    return [examples[index * len(examples) // limit] for index in range(limit)]


def evaluate(
    examples: Sequence[Example],
    extractor: Extractor,
    domain: DomainSettings,
    concurrency: int = 1,
    on_progress: Callable[[], object] = lambda: None,
) -> Evaluation:
    """Scores what the pipeline would store. Raises Suspended when no call can work."""
    vocabulary, now = domain.vocabulary, datetime.now(UTC)
    labels = [[_folded(fact, vocabulary) for fact in each.expected] for each in examples]
    labelled = {fact.relation for facts in labels for fact in facts}
    labelled |= {vocabulary.spelling(each.relation).relation for each in examples if each.relation}
    evaluation = Evaluation(len(examples))
    pool = ThreadPoolExecutor(concurrency)
    try:
        chunks = [_chunks(each, domain.chunk_tokens, now) for each in examples]
        # A sentence that is labelled for several relations is paid for once.
        distinct = {chunk.input_hash: chunk for each in chunks for chunk in each}
        calls = {
            key: pool.submit(_extract, extractor, chunk, domain) for key, chunk in distinct.items()
        }
        for example, expected, own in zip(examples, labels, chunks, strict=True):
            outcomes = [calls[chunk.input_hash].result() for chunk in own]
            facts = [fact for outcome in outcomes for fact in outcome.facts]
            if failure := next((each.failure for each in outcomes if each.failure), None):
                evaluation.failures.append(Failure(example.line, failure))
                facts = []
            scored = _scored(facts, example, labelled, vocabulary)
            evaluation.unscored += 0 if example.relation else len(facts) - len(scored)
            _tally(evaluation, example, expected, scored, vocabulary)
            on_progress()
        evaluation.usage = sum((call.result().usage for call in calls.values()), Usage())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return evaluation


def _chunks(example: Example, max_tokens: int, now: datetime) -> list[Chunk]:
    parts = parts_of(example.episode, now)
    return [chunk_at(parts, spans) for spans in cut(parts, max_tokens)]


def _extract(extractor: Extractor, chunk: Chunk, domain: DomainSettings) -> _Outcome:
    vocabulary, shown = domain.vocabulary, for_extractor(chunk, domain)
    usage, attempts, waits = Usage(), 0, 0
    if shown is None:
        return _Outcome([], usage)
    while True:
        try:
            reply = extract_whole(extractor, shown, vocabulary)
            break
        except Suspended:
            raise
        except ProviderError as error:
            usage += error.usage
            if isinstance(error, RateLimited) and waits < _WAITS:
                waits += 1
                time.sleep(min(error.seconds, _LONGEST_WAIT_SECONDS))
                continue
            attempts += 1
            if attempts == _ATTEMPTS or isinstance(error, Rejected | TooLong):
                return _Outcome([], usage, str(error))
    kept = ground(reply.extraction, as_evidence(chunk, domain), vocabulary).extraction
    names = {entity.key: entity.name for entity in kept.entities if entity.key}
    facts = [
        _folded(fact, vocabulary) for fact in kept.facts if not (fact.denied or fact.withdrawn)
    ]
    facts = [
        fact._replace(
            source=names.get(fact.source, fact.source), target=names.get(fact.target, fact.target)
        )
        for fact in facts
    ]
    return _Outcome(facts, usage + reply.usage)


def _folded(fact: SuppliedFact | ExtractedFact, vocabulary: Vocabulary) -> Fact:
    """With synonyms and inverses turned into the relation's own name and direction."""
    spelling = vocabulary.spelling(fact.relation)
    ends = [fact.source, fact.target or getattr(fact, "literal", "")]
    source, target = reversed(ends) if spelling.is_inverse else ends
    ended = fact.ended or spelling.is_past or fact.invalid_at is not None
    return Fact(source, spelling.relation, target, fact.valid_at, fact.invalid_at, ended)


def _scored(
    facts: list[Fact], example: Example, labelled: set[str], vocabulary: Vocabulary
) -> list[Fact]:
    """The facts that the labels can judge."""
    wanted = {vocabulary.spelling(example.relation).relation} if example.relation else labelled
    if example.relation and "MEMBER_OF" not in labelled:
        # Such labels don't tell a job from a membership.
        facts = [
            fact._replace(relation="WORKS_AT") if fact.relation == "MEMBER_OF" else fact
            for fact in facts
        ]
    return [fact for fact in facts if fact.relation in wanted]


def _tally(
    evaluation: Evaluation,
    example: Example,
    expected: list[Fact],
    extracted: list[Fact],
    vocabulary: Vocabulary,
) -> None:
    for fact in {_identity(fact, vocabulary): fact for fact in extracted}.values():
        is_right = any(_agree(fact, label, vocabulary) for label in expected)
        for score in (evaluation.total, evaluation.relations[fact.relation]):
            score.extracted += 1
            score.right += is_right
        if not is_right:
            evaluation.mistakes.append(Mistake(example.line, "wrong", fact))
    for label in expected:
        matches = [fact for fact in extracted if _agree(fact, label, vocabulary)]
        for score in (evaluation.total, evaluation.relations[label.relation]):
            score.labelled += 1
            score.found += bool(matches)
        if not matches:
            evaluation.mistakes.append(Mistake(example.line, "missed", label))
        elif example.relation is None:
            evaluation.timed += 1
            if any(_times(fact) == _times(label) for fact in matches):
                evaluation.timed_right += 1
            else:
                evaluation.mistakes.append(Mistake(example.line, "mistimed", matches[0]))


def _times(fact: Fact) -> tuple[str | None, str | None, bool]:
    return fact.valid_at, fact.invalid_at, fact.ended


def _identity(fact: Fact, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Equal for restatements, which would be stored as one fact."""
    ends = [" ".join(words_of(name)) for name in (fact.source, fact.target)]
    return fact.relation, *(sorted(ends) if vocabulary.relation(fact.relation).symmetric else ends)


def _agree(fact: Fact, label: Fact, vocabulary: Vocabulary) -> bool:
    if fact.relation != label.relation:
        return False
    if takes_literal(fact.relation):
        is_same_value = _plain(fact.target) == _plain(label.target)
        return is_same_value and _same_name(fact.source, label.source)
    orders = [(fact.source, fact.target)]
    if vocabulary.relation(fact.relation).symmetric:
        orders.append((fact.target, fact.source))
    return any(_same_name(a, label.source) and _same_name(b, label.target) for a, b in orders)


def _plain(value: str) -> str:
    return re.sub(r"[\s()@+-]", "", value).casefold()


def _same_name(a: str, b: str) -> bool:
    """The words of one are all in the other."""
    fewer, more = sorted((set(words_of(a)), set(words_of(b))), key=len)
    return fewer <= more if fewer else a == b
