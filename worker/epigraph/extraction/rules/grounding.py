"""Holds an extractor's reply against the text. What the text does not bear out is dropped."""

import re
from collections import Counter
from typing import NamedTuple

from epigraph.identity.rules.names import words_of
from epigraph.model.chunks import Chunk
from epigraph.model.dates import as_period, date_literal
from epigraph.model.extraction import ExtractedEntity, ExtractedFact, Extraction
from epigraph.model.fields import MAX_NAME_LENGTH
from epigraph.model.supplied import MAX_LITERAL_LENGTH, MAX_RELATION_LENGTH, ends_before_it_starts
from epigraph.model.text import UNSPACED, fold
from epigraph.model.vocabulary import (
    DATE_RELATIONS,
    IDENTITY_RELATIONS,
    UNKNOWN_TYPE,
    Vocabulary,
    takes_literal,
)

_FIRST_PERSON = {"i", "me", "myself", "speaker", "the speaker"}
_PRONOUNS = _FIRST_PERSON | {"you", "he", "she", "we", "they", "him", "her", "them"}
_HANGUL = re.compile("[\uac00-\ud7af]")


class Grounded(NamedTuple):
    """In `extraction`, each fact has its `message`, and either a listed `target` or a `literal`."""

    extraction: Extraction
    dropped: dict[str, int]


class Words:
    """A text, ready to be asked whether it holds a name."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)
        self._spaced = f" {' '.join(words_of(text))} "

    def count(self, name: str) -> int:
        words = words_of(name)
        if not words:
            return self.folded.count(fold(name)) if name.strip() else 0
        if UNSPACED.search(name + self._spaced) or _HANGUL.search(name):
            # Words run together here, so only a Latin letter beside a Latin name is no boundary.
            edge = "[a-z0-9]" if name.isascii() else "(?!)"
            pattern = rf"(?<!{edge}){re.escape(' '.join(words))}(?!{edge})"
            return len(re.findall(pattern, self._spaced))
        surname_first = " ".join([words[-1], *words[:-1]])
        return self._spaced.count(f" {' '.join(words)} ") or self._spaced.count(
            f" {surname_first} "
        )

    def echoes(self, phrase: str) -> int:
        """How many of its words begin a word here, whatever their endings."""
        words = words_of(phrase)
        stems = [word[: max(3, len(word) - 4)] for word in words if len(word) > 3] or words
        return sum(f" {stem}" in self._spaced for stem in stems) or self.count(phrase)

    def has_identifier(self, kind: str, written: str) -> bool:
        if kind == "phone":
            digits = re.sub(r"\D", "", fold(written))
            runs = (re.sub(r"\D", "", run) for run in re.findall(r"\d[\d ().\-/]*", self.folded))
            # The model may add a country code, and drop the national prefix.
            return len(digits) >= 5 and any(
                digits in run or (len(run) >= 7 and digits.endswith(run.lstrip("0") or run))
                for run in runs
            )
        value = fold(written).rpartition(":")[2].removeprefix("@")
        # Part of an address is someone else's address.
        inside = "[a-z0-9_.+-]" if kind == "email" else "[a-z0-9_.]"
        pattern = rf"(?<!{inside}){re.escape(value)}(?![a-z0-9_]|\.[a-z0-9])"
        return bool(value) and re.search(pattern, self.folded) is not None


def ground(extraction: Extraction, chunk: Chunk, vocabulary: Vocabulary) -> Grounded:
    check = _Check(chunk, vocabulary)
    claimed = list(extraction.facts)
    for entity in extraction.entities:
        if check.add_entity(entity):
            claimed += [
                ExtractedFact(source=entity.key or entity.name, relation=relation, literal=value)
                for relation, kind in IDENTITY_RELATIONS.items()
                if (value := getattr(entity, kind, None))
            ]
    facts = [kept for fact in claimed if (kept := check.fact(fact))]
    return Grounded(Extraction(entities=check.entities, facts=facts), dict(check.dropped))


class _Check:
    def __init__(self, chunk: Chunk, vocabulary: Vocabulary) -> None:
        self.entities: list[ExtractedEntity] = []
        self.dropped: Counter[str] = Counter()
        self._vocabulary = vocabulary
        self._turns = [Words(turn.text) for turn in chunk.turns]
        self._labels = [turn.speaker_label for turn in chunk.turns]
        self._speakers = {label: Words(label) for label in self._labels if label}
        self._speaker_names = set(map(fold, self._speakers))
        self._listed: dict[str, ExtractedEntity] = {}
        self._invented: set[str] = set()

    def add_entity(self, entity: ExtractedEntity) -> ExtractedEntity | None:
        handle = fold(entity.key or entity.name)
        if handle in self._listed or fold(entity.name) in _FIRST_PERSON - self._speaker_names:
            return self._listed.get(handle)
        if not self._is_written(entity.name):
            self.dropped["names"] += 1
            self._invented |= {handle, fold(entity.name)}
            return None
        kept = ExtractedEntity(
            name=entity.name, type=self._vocabulary.entity_type(entity.type), key=entity.key
        )
        self.entities.append(kept)
        self._listed[handle] = kept
        self._listed.setdefault(fold(entity.name), kept)
        return kept

    def _is_written(self, name: str) -> bool:
        if len(name) > MAX_NAME_LENGTH or fold(name) in _PRONOUNS - self._speaker_names:
            return False
        return any(words.count(name) for words in (*self._turns, *self._speakers.values()))

    def fact(self, fact: ExtractedFact) -> ExtractedFact | None:
        relation = self._vocabulary.spelling(fact.relation).relation
        written = (fact.literal or fact.target) if takes_literal(relation) else fact.target
        written = (written or fact.literal or "")[:MAX_LITERAL_LENGTH]
        if not written or not 0 < len(relation) <= MAX_RELATION_LENGTH:
            self.dropped["facts"] += 1
            return None
        turn = self._locate(fact, relation, written)
        if turn is None:
            self.dropped["identifiers"] += 1
            return None
        source = self._entity(fact.source, turn)
        target = literal = None
        if source is not None and not takes_literal(relation):
            target = self._entity(written, turn) or self._unlisted_target(fact, written)
        if target is None:
            literal = self._literal(relation, written) or self._spare_literal(fact, relation)
        if source is None or source is target or not (target or literal):
            self.dropped["facts"] += 1
            return None
        valid_at, invalid_at = self._date(fact.valid_at), self._date(fact.invalid_at)
        if ends_before_it_starts(valid_at, invalid_at):
            self.dropped["dates"] += 1
            invalid_at = None
        return ExtractedFact(
            source=source.key or source.name,
            relation=fact.relation,
            target=(target.key or target.name) if target else None,
            literal=literal,
            fact=fact.fact[:MAX_LITERAL_LENGTH] if fact.fact else None,
            valid_at=valid_at,
            invalid_at=invalid_at,
            ended=fact.ended,
            source_type="inferred" if fact.source_type == "inferred" else "mentioned",
            message=turn + 1,
        )

    def _locate(self, fact: ExtractedFact, relation: str, target: str) -> int | None:
        """The turn that says it. None for an identifier that no turn holds."""
        turns = list(range(len(self._turns)))
        if kind := IDENTITY_RELATIONS.get(relation):
            turns = [n for n in turns if self._turns[n].has_identifier(kind, target)]
        if len(turns) <= 1:
            return turns[0] if turns else None
        if fold(fact.source) in _FIRST_PERSON and (fact.message or 0) - 1 in turns:
            # In "Yes, I do" the turn alone tells who is meant.
            return (fact.message or 0) - 1
        source, target = self._name(fact.source), self._name(target)

        def likelihood(turn: int) -> tuple[int, ...]:
            words, label = self._turns[turn], self._labels[turn]
            speaks = bool(label and self._speakers[label].count(source))
            return (
                bool(words.count(target)),
                fact.message == turn + 1,
                speaks or bool(words.count(source)),
                words.echoes(f"{target} {fact.fact or ''}"),
                speaks,
            )

        return max(turns, key=likelihood)

    def _name(self, handle: str) -> str:
        entity = self._listed.get(fold(handle))
        return entity.name if entity else handle

    def _entity(self, handle: str, turn: int) -> ExtractedEntity | None:
        if fold(handle) in _FIRST_PERSON - self._speaker_names:
            handle = self._labels[turn] or ""
        if listed := self._listed.get(fold(handle)):
            return listed
        if fold(handle) in self._speaker_names:
            return self.add_entity(ExtractedEntity(name=handle, type="Person"))
        return None

    def _unlisted_target(self, fact: ExtractedFact, written: str) -> ExtractedEntity | None:
        """Small models forget to list an employer or a town; as a literal it would be a rival."""
        spelling = self._vocabulary.spelling(fact.relation)
        expected = self._vocabulary.relation(spelling.relation).target_type
        if expected is None or not fact.target or written.islower():
            return None
        if not self._is_written(written):
            return None
        kind = UNKNOWN_TYPE if spelling.is_inverse else expected
        return self.add_entity(ExtractedEntity(name=written, type=kind))

    def _literal(self, relation: str, written: str) -> str | None:
        if relation in IDENTITY_RELATIONS:
            return written if len(written) <= MAX_NAME_LENGTH else None
        if relation in DATE_RELATIONS:
            try:
                return date_literal(written)
            except ValueError:
                self.dropped["dates"] += 1
                return None
        if fold(written) in self._invented or fold(written) in _PRONOUNS:
            return None
        # A literal may be reworded ("hiking" for "I hike"), but not a name.
        is_name = self._vocabulary.relation(relation).target_type or written.istitle()
        found = (
            words.count(written) if is_name else words.echoes(written) for words in self._turns
        )
        return written if any(found) else None

    def _spare_literal(self, fact: ExtractedFact, relation: str) -> str | None:
        if takes_literal(relation) or not (fact.target and fact.literal):
            return None
        return self._literal(relation, fact.literal[:MAX_LITERAL_LENGTH])

    def _date(self, written: str | None) -> str | None:
        period = as_period(written)
        if written and period is None:
            self.dropped["dates"] += 1
        return period.text if period else None
