"""Gathers one episode's speakers, supplied facts and extractions into mentions and assertions."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.extraction.rules.cast import USER, Cast, given_by
from epigraph.extraction.rules.descriptions import Descriptions
from epigraph.extraction.rules.extracted import ExtractedMentions
from epigraph.extraction.rules.introductions import means_user, name_of_user
from epigraph.extraction.rules.nouns import PRONOUNS, parse_noun, parse_phrase
from epigraph.extraction.rules.participants import is_role
from epigraph.extraction.rules.possessors import Possessors
from epigraph.extraction.rules.ties import ties_of
from epigraph.extraction.rules.votes import add_votes, user_vote
from epigraph.facts.rules.statements import Statement, attribute_statements, statement_of
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.episode import Episode
from epigraph.model.extraction import ExtractedFact, Extraction
from epigraph.model.mention import Mention
from epigraph.model.roles import SPOKEN_ROLES
from epigraph.model.supplied import SuppliedEntity, SuppliedFact
from epigraph.model.text import fold
from epigraph.model.vocabulary import UNKNOWN_TYPE, Vocabulary

_OWNED_TYPES = (UNKNOWN_TYPE, "Person", "Pet")


class Reading(NamedTuple):
    mentions: list[Mention]
    statements: list[Statement]


def read_episode(
    episode: Episode,
    parts: Sequence[Turn],
    occurred_at: datetime,
    extractions: Sequence[tuple[Chunk, Extraction]],
    vocabulary: Vocabulary,
) -> Reading:
    """Messages are read from `parts`, so `episode` need not hold them."""
    reader = _Reader(episode, parts, occurred_at, extractions, vocabulary)
    reader.read_participants()
    name = reader.read_introduction()
    reader.read_supplied()
    reader.read_extracted()
    reader.read_ties()
    cast = reader.cast
    reader.descriptions.tell_apart(reader.statements)
    if (user := cast.known(USER)) and not user.given:
        user.origin, user.vote = "speaker", user_vote(episode.channel, name)
    add_votes(episode, cast.mentions, "\n".join(chunk.text for chunk, _ in extractions))
    return Reading(cast.mentions, reader.statements)


class _Reader:
    def __init__(
        self,
        episode: Episode,
        parts: Sequence[Turn],
        occurred_at: datetime,
        extractions: Sequence[tuple[Chunk, Extraction]],
        vocabulary: Vocabulary,
    ) -> None:
        self.cast = Cast()
        self.statements: list[Statement] = []
        self.descriptions = Descriptions(self.cast, episode, occurred_at)
        self._episode, self._parts, self._occurred_at = episode, parts, occurred_at
        self._extractions, self._vocabulary = extractions, vocabulary
        earlier = (turn for chunk, _ in extractions for turn in chunk.earlier)
        self._possessors = Possessors(self.cast, parts, earlier)

    def read_participants(self) -> None:
        messages = [part for part in self._parts if part.role in SPOKEN_ROLES]
        for message in messages:
            if message.speaker and message.speaker.label and not is_role(message.speaker):
                self.cast.participant(message.speaker, "speaker").count += 1
        for message in messages:
            for recipient in message.to:
                if recipient.label:
                    self.cast.participant(recipient, "recipient").count += 1

    def read_introduction(self) -> str:
        """Returns the name that the user gives, which then leads to the user's mention."""
        name = name_of_user(self._extractions)
        if not name or self.cast.named(name, "Person"):
            return ""
        self.cast.index(self.cast.participant(USER, "speaker"), name)
        return name

    def read_supplied(self) -> None:
        episode = self._episode
        turn = Turn("", episode.stated_time or self._occurred_at)
        handles: dict[str, Mention] = {}
        supplied = []
        # Owners go before what they own.
        for entity in sorted(episode.entities, key=lambda each: _is_unnamed(each.name, each.type)):
            mention = self._supplied(entity)
            mention.count += 1
            supplied.append((entity, mention))
            handles.setdefault(fold(entity.name), mention)
            if entity.key:
                handles[fold(entity.key)] = mention
        for mention in self.cast.mentions:
            handles.setdefault(fold(mention.name), mention)
        for entity, mention in supplied:
            self.statements += attribute_statements(entity, mention, turn, self._vocabulary)
            described_as = (entity.model_extra or {}).get("described_as")
            phrase = parse_phrase(described_as) if isinstance(described_as, str) else None
            if phrase and (owner := self._supplied_owner(phrase.possessor)):
                self.descriptions.describe(mention, owner, phrase.noun, is_over=False)
        for fact in episode.facts:
            if fold(fact.source) not in handles:
                handles[fold(fact.source)] = self._supplied(
                    SuppliedEntity(
                        name=fact.source,
                        type="Person" if fact.source == USER.name else UNKNOWN_TYPE,
                    )
                )
        for fact in episode.facts:
            source, target = handles[fold(fact.source)], handles.get(fold(fact.target))
            self._state(fact, source, target, fact.target, turn)

    def _supplied(self, entity: SuppliedEntity) -> Mention:
        kind = self._vocabulary.entity_type(entity.type)
        if _is_unnamed(entity.name, kind) and (phrase := parse_phrase(entity.name)):
            owner = self._supplied_owner(phrase.possessor)
            mention = self.descriptions.unnamed(owner, phrase.noun, kind, "supplied", None)
            mention.given |= given_by(entity)
            return mention
        if means_user(entity.name) and kind == "Person" and not (given_by(entity) or entity.key):
            return self.cast.participant(USER, "speaker")
        return self.cast.mention(entity.name, kind, "supplied", given_by(entity), entity.key)

    def _supplied_owner(self, possessor: str) -> Mention | None:
        if possessor in ("my", "our"):
            speakers = [m for m in self.cast.mentions if m.origin == "speaker"]
            only = speakers[0] if len(speakers) == 1 else None
            return only if speakers else self.cast.participant(USER, "speaker")
        return None if possessor in ("", *PRONOUNS) else self._possessors.owner_named(possessor)

    def read_extracted(self) -> None:
        extracted = ExtractedMentions(
            self.cast, self.descriptions, self._possessors, self._extractions, self._vocabulary
        )
        for n, (chunk, found) in enumerate(self._extractions):
            for fact in found.facts:
                source = extracted.mention(n, fact.source, fact)
                target = extracted.mention(n, fact.target, fact) if fact.target else None
                if not extracted.gives_name(fact, source, target):
                    turn = chunk.turns[(fact.message or 1) - 1]
                    self._state(fact, source, target, fact.literal, turn)

    def read_ties(self) -> None:
        for tie in ties_of(self._episode.channel, self._parts, self.cast):
            fact = SuppliedFact.model_construct(
                source=tie.source.label,
                relation=tie.relation,
                target=tie.target.label,
                fact=tie.wording,
            )
            self._state(fact, tie.source, tie.target, None, tie.turn)

    def _state(
        self,
        fact: SuppliedFact | ExtractedFact,
        source: Mention,
        target: Mention | None,
        literal: str | None,
        turn: Turn,
    ) -> None:
        speaker = self.cast.known(turn.speaker or (USER if turn.text else None))
        if stated := statement_of(fact, source, target, literal, turn, speaker, self._vocabulary):
            self.statements.append(stated)
            if not getattr(fact, "denied", False):
                is_withdrawn = getattr(fact, "withdrawn", False)
                self.descriptions.read(stated, turn.text, is_withdrawn)


def _is_unnamed(name: str, kind: str) -> bool:
    """A producer's names are taken as they are, unless one is plainly "someone's something"."""
    phrase = parse_phrase(name)
    if phrase is None or not phrase.possessor or phrase.name:
        return False
    is_person = kind == "Person" and phrase.noun.islower()
    return is_person or (kind in _OWNED_TYPES and parse_noun(phrase.noun).is_known)
