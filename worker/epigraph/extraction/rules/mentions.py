"""Gathers one episode's speakers, supplied facts and extractions into mentions and assertions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.extraction.rules.grounding import Words
from epigraph.facts.rules.statements import Statement, statement_of
from epigraph.identity.rules.identifiers import HARD_KINDS
from epigraph.identity.rules.names import best_name, parse_name
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.episode import Episode, Speaker
from epigraph.model.extraction import ExtractedEntity, ExtractedFact, Extraction
from epigraph.model.mention import Mention, Origin
from epigraph.model.supplied import SuppliedEntity, SuppliedFact
from epigraph.model.text import fold
from epigraph.model.vocabulary import (
    UNKNOWN_TYPE,
    Vocabulary,
)

# A chat API's roles are no one, until something is said of them.
_ROLES = {"user", "assistant", "system", "developer", "tool", "function", "human", "model"}


class Reading(NamedTuple):
    mentions: list[Mention]
    statements: list[Statement]


def read_episode(
    episode: Episode,
    occurred_at: datetime,
    extractions: Sequence[tuple[Chunk, Extraction]],
    vocabulary: Vocabulary,
) -> Reading:
    reader = _Reader(vocabulary)
    for message in episode.messages:
        if message.speaker and (label := message.speaker.label) and label.lower() not in _ROLES:
            reader.participant(message.speaker, "speaker").count += 1
    for message in episode.messages:
        for recipient in message.to:
            if recipient.label:
                reader.participant(recipient, "recipient").count += 1
    reader.read_supplied(episode, episode.stated_time or occurred_at)
    reader.read_extracted(extractions)
    return Reading(reader.mentions, reader.statements)


def _given(holder: Speaker | SuppliedEntity) -> dict[str, str]:
    return {kind: value for kind in HARD_KINDS if (value := getattr(holder, kind))}


def _disagree(a: dict[str, str], b: dict[str, str]) -> bool:
    return any(fold(a[kind]) != fold(b[kind]) for kind in a.keys() & b.keys())


class _Reader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.mentions: list[Mention] = []
        self.statements: list[Statement] = []
        self._vocabulary = vocabulary
        self._by_name: dict[str, list[Mention]] = defaultdict(list)
        self._by_word: dict[str, list[Mention]] = defaultdict(list)
        self._by_identifier: dict[str, Mention] = {}
        self._participants: dict[tuple[str | None, ...], Mention] = {}

    def participant(self, speaker: Speaker, origin: Origin) -> Mention:
        identity = (speaker.name, speaker.email, speaker.phone, speaker.handle)
        if identity not in self._participants:
            given = _given(speaker)
            name = "" if speaker.name is None or speaker.name in given.values() else speaker.name
            self._participants[identity] = self._mention(name, "Person", origin, given)
        return self._participants[identity]

    def _mention(
        self, name: str, kind: str, origin: Origin, given: dict[str, str], key: str | None = None
    ) -> Mention:
        """The mention that this already is, or a new one."""
        name = " ".join(name.split())
        found = next((m for m in self._named(name, kind, given) if _agrees(m, given, key)), None)
        if found is None:
            found = Mention(len(self.mentions), name, kind, origin)
            self.mentions.append(found)
            for spelling in _spellings(name, kind):
                self._by_name[spelling].append(found)
            parsed = parse_name(name, kind)
            if kind == "Person" and len(parsed.words) > 1:
                for word in {parsed.given, parsed.surname}:
                    self._by_word[word].append(found)
        elif name and name != found.name and origin == found.origin == "extracted":
            found.name = best_name((name, found.name), found.type)
        if found.type == UNKNOWN_TYPE:
            found.type = kind
        found.key = found.key or key
        found.given = given | found.given
        for value in given.values():
            self._by_identifier.setdefault(fold(value), found)
        return found

    def _named(self, name: str, kind: str, given: dict[str, str]) -> list[Mention]:
        if not name:
            return [m for value in given.values() if (m := self._by_identifier.get(fold(value)))]
        return [
            mention
            for spelling in _spellings(name, kind)
            for mention in self._by_name.get(spelling, ())[-100:]
            if UNKNOWN_TYPE in (kind, mention.type) or kind == mention.type
        ]

    def read_supplied(self, episode: Episode, said_at: datetime) -> None:
        handles: dict[str, Mention] = {}
        for entity in episode.entities:
            kind = self._vocabulary.entity_type(entity.type)
            mention = self._mention(entity.name, kind, "supplied", _given(entity), entity.key)
            mention.count += 1
            handles.setdefault(fold(entity.name), mention)
            if entity.key:
                handles[fold(entity.key)] = mention
        for mention in self.mentions:
            handles.setdefault(fold(mention.name), mention)
        for fact in episode.facts:
            if fold(fact.source) not in handles:
                handles[fold(fact.source)] = self._mention(fact.source, "Entity", "supplied", {})
        for fact in episode.facts:
            source, target = handles[fold(fact.source)], handles.get(fold(fact.target))
            self._state(fact, source, target, fact.target, Turn("", said_at))

    def read_extracted(self, extractions: Sequence[tuple[Chunk, Extraction]]) -> None:
        # Full names go first, so that a later "Tyler" finds the episode's one Tyler Brandt.
        listed = [(n, e) for n, (_, found) in enumerate(extractions) for e in found.entities]
        listed.sort(key=lambda item: len(item[1].name.split()) == 1)
        repeats = Counter((n, fold(entity.name)) for n, entity in listed)
        handles: dict[tuple[int, str], Mention] = {}
        texts = [Words(" ".join(turn.text for turn in chunk.turns)) for chunk, _ in extractions]
        for n, entity in listed:
            key = entity.key if repeats[n, fold(entity.name)] > 1 else None
            mention = self._extracted(entity, key, extractions[n][1])
            mention.count += texts[n].count(entity.name)
            handles[n, entity.key or entity.name] = mention
        for n, (chunk, found) in enumerate(extractions):
            for fact in found.facts:
                turn = chunk.turns[(fact.message or 1) - 1]
                source = self._or_speaker(handles[n, fact.source], turn)
                target = self._or_speaker(handles[n, fact.target], turn) if fact.target else None
                self._state(fact, source, target, fact.literal, turn)

    def _extracted(self, entity: ExtractedEntity, key: str | None, found: Extraction) -> Mention:
        if holder := self._by_identifier.get(fold(entity.name)):
            return holder
        name = parse_name(entity.name, entity.type)
        is_new = not self._named(entity.name, entity.type, {})
        if entity.type == "Person" and name.is_lone and name.key == name.given and is_new:
            bearers = self._by_word.get(name.given, [])
            if len(bearers) == 1 and not key and not _are_related(entity, bearers[0], found):
                return bearers[0]
        return self._mention(entity.name, entity.type, "extracted", {}, key)

    def _or_speaker(self, mention: Mention, turn: Turn) -> Mention:
        """Of two speakers with one name, the one who is speaking."""
        if turn.speaker is None or turn.speaker.name != mention.name or mention.key:
            return mention
        speaker = self.participant(turn.speaker, "speaker")
        speaker.origin = "speaker"
        return speaker

    def _state(
        self,
        fact: SuppliedFact | ExtractedFact,
        source: Mention,
        target: Mention | None,
        literal: str | None,
        turn: Turn,
    ) -> None:
        speaker = self._speaker_of(turn)
        if stated := statement_of(fact, source, target, literal, turn, speaker, self._vocabulary):
            self.statements.append(stated)

    def _speaker_of(self, turn: Turn) -> Mention | None:
        if (who := turn.speaker) is None:
            return None
        return self._participants.get((who.name, who.email, who.phone, who.handle))


def _spellings(name: str, kind: str) -> list[str]:
    kinds = (kind, "Person") if kind == UNKNOWN_TYPE else (kind,)
    return sorted({parse_name(name, each).key for each in kinds}) if name else []


def _agrees(mention: Mention, given: dict[str, str], key: str | None) -> bool:
    keys_differ = key and mention.key and fold(key) != fold(mention.key)
    return not keys_differ and not _disagree(mention.given, given)


def _are_related(entity: ExtractedEntity, other: Mention, found: Extraction) -> bool:
    """In "Tyler Brandt's nephew Tyler" there are two of them."""
    pair = {fold(entity.key or entity.name), fold(other.name)}
    return any({fold(fact.source), fold(fact.target or "")} == pair for fact in found.facts)
