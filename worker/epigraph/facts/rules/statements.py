"""Turns a fact, as it was supplied or extracted, into what is stored as an assertion."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from epigraph.model.chunks import Turn
from epigraph.model.dates import date_literal
from epigraph.model.extraction import ExtractedFact
from epigraph.model.mention import Mention
from epigraph.model.supplied import SuppliedFact
from epigraph.model.text import digest, fold
from epigraph.model.vocabulary import (
    DATE_RELATIONS,
    PARTINGS,
    Vocabulary,
    relation_name,
    takes_literal,
)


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


def statement_of(
    fact: SuppliedFact | ExtractedFact,
    source: Mention,
    target: Mention | None,
    literal: str | None,
    turn: Turn,
    speaker: Mention | None,
    vocabulary: Vocabulary,
) -> Statement | None:
    """`speaker` is the mention of whoever says `turn`. A fact from a thing to itself is None."""
    relation, is_inverse, is_past = vocabulary.spelling(fact.relation)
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
    subject = source.name or next(iter(source.given.values()), "")
    verb = relation.replace("_", " ").lower()
    return Statement(
        source=source.slot,
        relation=relation,
        target=target.slot if target else None,
        literal=None if target else literal,
        wording=fact.fact or f"{subject} {verb} {target.name if target else literal}",
        valid_at=valid_at,
        invalid_at=invalid_at,
        ended=fact.ended or is_past,
        source_type=source_type,
        said_at=turn.at,
        speaker=turn.speaker_label,
        part=turn.part if is_extracted else None,
    )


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
    }
    return content | {
        "source_mention_id": id_of[said.source],
        "target_mention_id": None if said.target is None else id_of[said.target],
        "literal_hash": None if said.literal is None else digest(fold(said.literal)),
        "said_at": said.said_at,
        "tiebreak": digest([episode_key, said.source, said.target, *content.values()]),
    }
