"""Holds an extractor's reply against the text. What the text does not bear out is dropped."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from epigraph.extraction.rules import language
from epigraph.extraction.rules.attribution import Claim, Conversation, Line, Unsupported
from epigraph.extraction.rules.entities import PRONOUNS, Entities
from epigraph.extraction.rules.words import Words
from epigraph.identity.rules.given_names import is_given_name
from epigraph.model.chunks import Chunk
from epigraph.model.dates import as_period, date_literal
from epigraph.model.extraction import (
    DROP_REASONS,
    Dropped,
    ExtractedEntity,
    ExtractedFact,
    Extraction,
)
from epigraph.model.fields import MAX_NAME_LENGTH
from epigraph.model.supplied import MAX_LITERAL_LENGTH, MAX_RELATION_LENGTH, ends_before_it_starts
from epigraph.model.text import fold
from epigraph.model.vocabulary import (
    DATE_RELATIONS,
    FACT_KINDS,
    IDENTITY_RELATIONS,
    UNKNOWN_TYPE,
    Vocabulary,
    takes_literal,
)

_SHOWN_CHARACTERS = 300


class Grounded(NamedTuple):
    """In `extraction`, each fact has its `message`, and either a listed `target` or a `literal`."""

    extraction: Extraction
    items: list[Dropped]

    @property
    def dropped(self) -> dict[str, int]:
        return dict(Counter(each.kind for each in self.items))


def ground(extraction: Extraction, chunk: Chunk, vocabulary: Vocabulary) -> Grounded:
    if not extraction.entities and not extraction.facts:
        return Grounded(extraction, [])
    check = _Check(extraction, chunk, vocabulary)
    claimed = list(extraction.facts)
    for entity in extraction.entities:
        claimed += check.entity(entity)
    facts = [kept for fact in claimed if (kept := check.fact(fact))]
    return Grounded(Extraction(entities=check.entities.kept(), facts=facts), check.dropped)


class _Check:
    def __init__(self, extraction: Extraction, chunk: Chunk, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._talk = Conversation(chunk)
        self.entities = Entities(self._talk, extraction.entities, vocabulary)
        self.dropped: list[Dropped] = []

    def _drop(self, kind: str, text: str, why: Unsupported) -> None:
        reason = why.reason or DROP_REASONS[why.cause]
        self.dropped.append(Dropped(kind, text[:_SHOWN_CHARACTERS], why.cause, reason))

    def entity(self, entity: ExtractedEntity) -> list[ExtractedFact]:
        """Returns its identifiers, as facts that are still to be checked."""
        try:
            kept = self.entities.add(entity)
        except Unsupported as why:
            self._drop("names", entity.name or entity.described_as or "", why)
            return []
        speakers = [line.turn.speaker for line in self._talk.own if line.turn.speaker]
        return [
            ExtractedFact(source=kept.key or kept.name, relation=relation, literal=value)
            for relation, kind in IDENTITY_RELATIONS.items()
            if kept and (value := getattr(entity, kind, None))
            # The producer gave this one, so it is neither new nor invented.
            if all(getattr(speaker, kind, None) != value for speaker in speakers)
        ]

    def fact(self, fact: ExtractedFact) -> ExtractedFact | None:
        relation = self._vocabulary.spelling(fact.relation).relation
        written = (fact.literal or fact.target) if takes_literal(relation) else fact.target
        written = (written or fact.literal or fact.value or "")[:MAX_LITERAL_LENGTH]
        try:
            return self._grounded(fact, relation, written)
        except Unsupported as why:
            kind = "identifiers" if relation in IDENTITY_RELATIONS and written else "facts"
            self._drop(kind, fact.fact or f"{fact.source} {fact.relation} {written}", why)
            return None

    def _grounded(self, fact: ExtractedFact, relation: str, written: str) -> ExtractedFact:
        if not written or not 0 < len(relation) <= MAX_RELATION_LENGTH:
            raise Unsupported("incomplete")
        if any(map(self._talk.is_redacted, (fact.source, written, fact.value or ""))):
            raise Unsupported("redacted")
        entities = self.entities
        source = self._source(fact.source)
        attribute = source and self._vocabulary.attribute(source.type, relation)
        is_plain = bool(attribute) or takes_literal(relation)
        target = None if is_plain else self._target(fact, written)
        if fact.fact and any(map(Words(fact.fact).count, entities.invented_people)):
            raise Unsupported("unknown_entity")

        literal = None
        if attribute:
            try:
                literal = attribute.checked(written)
            except ValueError as error:
                raise Unsupported("bad_attribute", str(error)) from None
        elif target is None and (is_plain or not entities.means_speaker(written)):
            written, literal = self._literal(fact, relation, written)
        is_exact = bool(target and not target.name.islower()) or relation in IDENTITY_RELATIONS
        claim = Claim(
            fact,
            source.name if source else "I",
            target.name if target else written,
            self._finder(relation, written, target),
            is_exact or (not attribute and self._is_name(fact, relation, written)),
        )
        line = self._talk.line_of(claim)
        source = source or self._speaker(line)
        target = target or (None if literal else self._speaker(line))
        if source is target:
            raise Unsupported("incomplete", "it relates something to itself")
        is_number = attribute and attribute.type in ("number", "integer")
        self._check_amount(fact.value or (literal if is_number else None), line)
        valid_at, invalid_at = self._dates(fact)
        return ExtractedFact(
            source=entities.use(source),
            relation=fact.relation,
            target=entities.use(target) if target else None,
            literal=literal,
            value=fact.value[:MAX_NAME_LENGTH] if fact.value else None,
            kind=fold(fact.kind) if fact.kind and fold(fact.kind) in FACT_KINDS else None,
            fact=fact.fact[:MAX_LITERAL_LENGTH] if fact.fact else None,
            valid_at=valid_at,
            invalid_at=invalid_at,
            ended=fact.ended,
            denied=fact.denied,
            withdrawn=fact.withdrawn,
            source_type="inferred" if fact.source_type == "inferred" else "mentioned",
            message=line.number,
        )

    def _source(self, handle: str) -> ExtractedEntity | None:
        """None stands for the speaker, who is known once the line is."""
        if self.entities.means_speaker(handle):
            return None
        if found := self.entities.listed(handle) or self.entities.unlisted(handle, UNKNOWN_TYPE):
            return found
        is_hidden = self.entities.refusal(handle) == "no_evidence"
        raise Unsupported("no_evidence" if is_hidden else "unknown_entity")

    def _speaker(self, line: Line) -> ExtractedEntity:
        is_note = line.words.has_any(language.FIRST_PERSON) or line.words.is_foreign
        if label := line.turn.speaker_label or ("user" if is_note else None):
            return self.entities.speaker(label)
        raise Unsupported("unknown_entity")

    def _target(self, fact: ExtractedFact, written: str) -> ExtractedEntity | None:
        if listed := self.entities.listed(written):
            return listed
        if not fact.target or self.entities.means_speaker(written):
            return None
        # An employer or a town that was left a literal would be a rival of the entity.
        spelling = self._vocabulary.spelling(fact.relation)
        expected = self._vocabulary.relation(spelling.relation).target_type
        kind = UNKNOWN_TYPE if expected and spelling.is_inverse else expected
        return self.entities.unlisted(written, kind)

    def _literal(self, fact: ExtractedFact, relation: str, written: str) -> tuple[str, str]:
        """The literal as it was written, and as it is stored."""
        if relation in DATE_RELATIONS:
            try:
                return written, date_literal(written)
            except ValueError:
                raise Unsupported("bad_date") from None
        try:
            self._check_literal(fact, relation, written)
        except Unsupported:
            if takes_literal(relation) or not (fact.target and fact.literal):
                raise
            written = fact.literal[:MAX_LITERAL_LENGTH]
            self._check_literal(fact, relation, written)
        return written, written

    def _check_literal(self, fact: ExtractedFact, relation: str, written: str) -> None:
        """Words may be paraphrased or translated. A name or an identifier must be in the text."""
        lines = self._talk.lines
        if kind := IDENTITY_RELATIONS.get(relation):
            is_there = any(line.words.has_identifier(kind, written) for line in self._talk.own)
            if not is_there or len(written) > MAX_NAME_LENGTH:
                raise Unsupported("not_in_text")
        elif cause := self.entities.refusal(written):
            raise Unsupported("unknown_entity" if cause == "not_in_text" else cause)
        elif fold(written) in PRONOUNS:
            raise Unsupported("unknown_entity")
        elif self._is_name(fact, relation, written) and not any(
            line.words.has_name(written, UNKNOWN_TYPE) for line in lines
        ):
            raise Unsupported("not_in_text")

    def _is_name(self, fact: ExtractedFact, relation: str, written: str) -> bool:
        is_foreign = any(line.words.is_foreign for line in self._talk.own if line.is_user)
        if expected := self._vocabulary.relation(relation).target_type:
            return expected == "Person" or not (is_foreign and written.islower())
        if not written.istitle() or relation == "HAS_ROLE" or written.lower() in (fact.fact or ""):
            return False
        if written[0].isdigit() or takes_literal(relation):
            return False
        # "German" may stand for "Deutsch".
        return not is_foreign or " " in written or is_given_name(fold(written))

    def _finder(
        self, relation: str, written: str, target: ExtractedEntity | None
    ) -> Callable[[Words], bool]:
        if target:
            return lambda words: self.entities.is_in(words, target.name, target.type)
        if kind := IDENTITY_RELATIONS.get(relation):
            return lambda words: words.has_identifier(kind, written)
        return lambda words: words.has_phrase(written)

    def _check_amount(self, amount: str | None, line: Line) -> None:
        near = [x for x in self._talk.lines if x.is_spoken and abs(x.number - line.number) <= 2]
        if amount and not any(each.words.may_give(amount) for each in near):
            raise Unsupported("not_in_text", "its number is not in the text")

    def _dates(self, fact: ExtractedFact) -> tuple[str | None, str | None]:
        """A date that cannot be goes, and its fact stays."""
        dates = []
        for written in (fact.valid_at, fact.invalid_at):
            period = as_period(written)
            if written and period is None:
                self._drop("dates", written, Unsupported("bad_date"))
            dates.append(period.text if period else None)
        valid_at, invalid_at = dates
        if invalid_at and ends_before_it_starts(valid_at, invalid_at):
            self._drop("dates", invalid_at, Unsupported("bad_date", "it ends before it begins"))
            invalid_at = None
        return valid_at, invalid_at
