"""Turns a fact, as it was supplied or extracted, into what is stored as an assertion."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from epigraph.facts.rules.interpretation import Told, attribute_meaning, meaning_of, sense_in
from epigraph.facts.rules.meanings import Meaning
from epigraph.facts.rules.negations import is_correction, negation_in
from epigraph.facts.rules.values import Said
from epigraph.facts.rules.verbs import PLAN
from epigraph.facts.rules.words import content, tokens
from epigraph.model.chunks import Turn
from epigraph.model.dates import date_literal, parse_period
from epigraph.model.extraction import ExtractedFact
from epigraph.model.mention import Mention
from epigraph.model.supplied import SuppliedEntity, SuppliedFact, attribute_facts, value_text
from epigraph.model.text import digest, fold
from epigraph.model.vocabulary import (
    DATE_RELATIONS,
    FACT_KINDS,
    IDENTITY_RELATIONS,
    PARTINGS,
    Vocabulary,
    attribute_relation,
    relation_name,
    takes_literal,
)

_MAX_QUOTE_LENGTH = 300
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


@dataclass(slots=True)
class Statement:
    """An assertion, before its mentions have entities. `source` and `target` are slots."""

    source: int
    relation: str
    target: int | None
    literal: str | None
    wording: str
    valid_at: str | None
    invalid_at: str | None
    ended: bool
    source_type: str
    said_at: datetime
    speaker: str | None
    part: int | None
    value: str | None = None
    withdrawn: bool = False
    quote: str | None = None
    meaning: Meaning = field(default_factory=Meaning)


def statement_of(
    fact: SuppliedFact | ExtractedFact,
    source: Mention,
    target: Mention | None,
    literal: str | None,
    turn: Turn,
    speaker: Mention | None,
    vocabulary: Vocabulary,
) -> Statement | None:
    """`speaker` is the mention of whoever says `turn`.

    None for a fact from a thing to itself, and for a value that does not fit its attribute.
    """
    relation, is_inverse, is_past = vocabulary.spelling(fact.relation)
    value, kind = value_text(fact.value), fact.kind if fact.kind in FACT_KINDS else None
    if attribute := vocabulary.attribute(source.type, relation):
        try:
            value = literal = attribute.checked(value or literal or (target and target.name))
        except ValueError:
            return None
        relation, target, kind = attribute_relation(relation), None, "state"
    if takes_literal(relation):
        target = None
    if is_inverse and target is not None:
        source, target = target, source
    elif is_inverse:
        # A literal cannot be a subject, so the relation stays as it was written.
        relation = relation_name(fact.relation)
    if source is target:
        return None
    if relation in DATE_RELATIONS and literal:
        with suppress(ValueError):  # Intake does not know a domain's own synonyms.
            literal = date_literal(literal)
    valid_at, invalid_at = fact.valid_at, fact.invalid_at
    if is_past and invalid_at is None and relation_name(fact.relation) in PARTINGS:
        valid_at, invalid_at = None, valid_at
    source_type: str = fact.source_type
    is_extracted = isinstance(fact, ExtractedFact)
    if is_extracted and source_type != "inferred" and source is speaker:
        source_type = "self_disclosed"
    statement = Statement(
        source=source.slot,
        relation=relation,
        target=target.slot if target else None,
        literal=None if target else literal,
        wording=fact.fact or "",
        valid_at=valid_at,
        invalid_at=invalid_at,
        ended=fact.ended or is_past,
        source_type=source_type,
        said_at=turn.at,
        speaker=turn.speaker_label,
        part=turn.part if is_extracted else None,
        value=value,
        withdrawn=fact.withdrawn is True,
    )
    subject = source.name or next(iter(source.given.values()), "")
    said = Said(
        subject, relation, target.name if target else literal or "", not target, fact.fact or ""
    )
    if is_extracted:
        statement.quote = _quote(turn.text, f"{said.target} {said.wording}")
    is_of_a_person = target is not None and target.type == "Person"
    _interpret(statement, said, Told(kind, value, is_of_a_person), fact.denied is True, vocabulary)
    if attribute and value and statement.relation == relation:
        statement.meaning = attribute_meaning(relation, value)
    return statement


def _interpret(
    statement: Statement, said: Said, told: Told, is_denied: bool, vocabulary: Vocabulary
) -> None:
    """Settles what the statement does, in whichever of the many ways it was put."""
    sense = sense_in(vocabulary, said.relation)
    valid = parse_period(statement.valid_at) if statement.valid_at else None
    told = told._replace(is_ahead=valid is not None and valid.start > statement.said_at)
    if said.relation in IDENTITY_RELATIONS:
        statement.ended |= is_denied or statement.withdrawn
    elif sense.stance == "ends":
        # Its date is when the other fact ended, and it stays true itself.
        statement.valid_at = statement.invalid_at or statement.valid_at
        statement.invalid_at, statement.ended = None, False
        statement.withdrawn &= PLAN not in sense.ends
    elif not (statement.ended or statement.withdrawn or told.value or told.kind == "instruction"):
        negation = negation_in(said, sense)
        statement.ended = negation == "ended"
        is_denied |= negation == "denied"
    if statement.ended and told.is_ahead and (not statement.invalid_at or told.kind == "plan"):
        statement.withdrawn = True
    if statement.ended or is_denied or sense.stance == "denies":
        statement.withdrawn |= is_correction(said, statement.quote or "")
    is_positive = not (statement.ended or statement.withdrawn or sense.stance == "denies")
    is_state = said.relation in vocabulary.relations and sense.kind not in ("plan", "event")
    # Under its own relation, a denial or a mere intention would be read as the fact itself.
    if is_positive and is_denied:
        statement.relation = f"NOT_{said.relation}"
    elif is_positive and is_state and told.kind == "plan" and not told.is_ahead:
        statement.relation = f"PLANS_{said.relation}"
    if not statement.wording:
        verb = statement.relation.replace("_", " ").lower()
        value = f" ({told.value})" if told.value and told.value not in said.target else ""
        statement.wording = f"{said.subject} {verb} {said.target}{value}"
    said = said._replace(relation=statement.relation, wording=statement.wording)
    statement.meaning, statement.value = meaning_of(said, told, vocabulary)


def _quote(text: str, about: str) -> str:
    """The whole message, or of a long one the sentence that has most of the fact's words."""
    if len(text) > _MAX_QUOTE_LENGTH:
        wanted = set(content(tokens(about)))
        sentences = _SENTENCE_END.split(text)
        text = max(sentences, key=lambda each: len(wanted.intersection(content(tokens(each)))))
    text = text.strip()
    return text if len(text) <= _MAX_QUOTE_LENGTH else text[: _MAX_QUOTE_LENGTH - 1] + "…"


def attribute_statements(
    entity: SuppliedEntity, mention: Mention, turn: Turn, vocabulary: Vocabulary
) -> list[Statement]:
    stated = (
        statement_of(fact, mention, None, fact.target, turn, None, vocabulary)
        for fact in attribute_facts(entity)
    )
    return [
        replace(each, meaning=attribute_meaning(each.relation, each.value))
        for each in stated
        if each and each.value
    ]


def assertion_row(episode_key: str, said: Statement, id_of: dict[int, int]) -> dict[str, Any]:
    """`id_of` gives the id of the mention in each slot."""
    content = {
        "relation": said.relation,
        "literal": said.literal,
        "wording": said.wording,
        "valid_at": said.valid_at,
        "invalid_at": said.invalid_at,
        "ended": said.ended,
        "source_type": said.source_type,
        "speaker": said.speaker,
        "part": said.part,
        "kind": said.meaning.kind,
        "value": said.value,
        "withdrawn": said.withdrawn,
    }
    return content | {
        "source_mention_id": id_of[said.source],
        "target_mention_id": None if said.target is None else id_of[said.target],
        "literal_hash": None if said.literal is None else digest(fold(said.literal)),
        "said_at": said.said_at,
        "quote": said.quote,
        "meaning": said.meaning.as_json(),
        "tiebreak": digest([episode_key, said.source, said.target, *content.values()]),
    }
