"""Makes mentions of the entities that an extractor lists, chunk by chunk."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from epigraph.extraction.rules.cast import USER, Cast
from epigraph.extraction.rules.descriptions import OWNING_RELATIONS, Descriptions
from epigraph.extraction.rules.introductions import is_naming, means_user
from epigraph.extraction.rules.nouns import PRONOUNS, Phrase, parse_noun, parse_phrase
from epigraph.extraction.rules.participants import is_role
from epigraph.extraction.rules.possessors import Possessors
from epigraph.extraction.rules.words import Words
from epigraph.identity.rules.names import parse_name
from epigraph.identity.rules.promotion_votes import FIRM, settled_type
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.extraction import ExtractedEntity, ExtractedFact, Extraction
from epigraph.model.mention import Mention
from epigraph.model.text import fold
from epigraph.model.vocabulary import UNKNOWN_TYPE, Vocabulary


class ExtractedMentions:
    """A handle is what a chunk's facts call an entity: its key, or else its name."""

    def __init__(
        self,
        cast: Cast,
        descriptions: Descriptions,
        possessors: Possessors,
        extractions: Sequence[tuple[Chunk, Extraction]],
        vocabulary: Vocabulary,
    ) -> None:
        self._cast, self._descriptions, self._possessors = cast, descriptions, possessors
        self._extractions, self._vocabulary = extractions, vocabulary
        self._texts = [Words(" ".join(t.text for t in chunk.turns)) for chunk, _ in extractions]
        self._named: dict[tuple[int, str], Mention] = {}
        # Whose these are may depend on the turn, so each fact that uses one decides.
        self._phrases: dict[tuple[int, str], tuple[ExtractedEntity, Phrase]] = {}
        listed = [(n, each) for n, (_, found) in enumerate(extractions) for each in found.entities]
        # Full names go first, so that a later "Tyler" finds the episode's one Tyler Brandt.
        listed.sort(key=lambda item: len(item[1].name.split()) == 1)
        self._repeats = Counter((n, fold(entity.name)) for n, entity in listed)
        self._speakers = {fold(m.name): m for m in cast.mentions if m.origin == "speaker"}
        self._types: dict[str, set[str]] = defaultdict(set)
        for mention in self._speakers.values():
            self._types[_key(mention.name)].add(FIRM + mention.type)
        for n, entity in listed:
            self._types[_key(entity.name)].add(self._type_vote(n, entity))
        described = []
        for n, entity in listed:
            handle = (n, entity.key or entity.name)
            phrase = None if fold(entity.name) in self._speakers else parse_phrase(entity.name)
            if phrase and not phrase.name:
                self._phrases[handle] = entity, phrase
                continue
            self._named[handle] = self._add(n, entity, phrase.name if phrase else entity.name)
            if phrase := phrase or parse_phrase(entity.described_as or ""):
                described.append((n, self._named[handle], phrase))
        for n, mention, phrase in described:
            self._describe(n, mention, phrase)
        used = {(n, end) for n, (_, found) in enumerate(extractions) for end in _ends(found)}
        for (n, name), (entity, phrase) in self._phrases.items():
            if (n, name) not in used and not self._has_owner_and_noun(entity, phrase):
                self._add(n, entity, entity.name)

    def mention(self, n: int, handle: str, fact: ExtractedFact) -> Mention:
        chunk = self._extractions[n][0]
        turns = (*chunk.earlier, *chunk.turns[: fact.message or 1])
        if (n, handle) in self._named:
            return self._or_speaker(self._named[n, handle], turns[-1])
        entity, phrase = self._phrases[n, handle]
        noun = parse_noun(phrase.noun)
        owner = None
        if not phrase.possessor or self._has_owner_and_noun(entity, phrase):
            owner = self._owner(phrase, fact.fact or "", turns)
            is_vague = phrase.possessor in PRONOUNS or (
                noun.type == "Person" and not phrase.possessor
            )
            if owner is None and is_vague and phrase.noun.islower():
                owner = self._related_to(n, handle)
            if owner or phrase.possessor or (noun.type == "Person" and phrase.noun.islower()):
                key = self._key_of(n, entity)
                found = self._descriptions.unnamed(
                    owner, phrase.noun, entity.type, "extracted", key
                )
                found.count += 1
                return found
        return self._add(n, entity, entity.name)

    def gives_name(self, fact: ExtractedFact, source: Mention, target: Mention | None) -> bool:
        """Reads "my daughter is called Mia", which is no fact of its own. False for any other."""
        name = fact.target or fact.literal or ""
        is_alias = self._vocabulary.spelling(fact.relation).relation == "ALSO_KNOWN_AS"
        if not (is_naming(fact) or is_alias) or fact.denied or fact.withdrawn:
            return False
        if source is self._cast.known(USER):
            return source in self._cast.named(name, "Person")
        if not source.unnamed or source.unnamed.owner is None or (target and target.unnamed):
            return False
        named = target or self._cast.mention(name, source.type, "extracted", {})
        self._descriptions.describe_like(named, source)
        return True

    def _has_owner_and_noun(self, entity: ExtractedEntity, phrase: Phrase) -> bool:
        """False for a bare noun, and for "Crohn's disease", which is no one's."""
        if phrase.possessor in ("", *PRONOUNS):
            return bool(phrase.possessor)
        is_plain = entity.type == "Person" or parse_noun(phrase.noun).is_known
        if not phrase.noun.islower() and entity.type not in (UNKNOWN_TYPE, "Person", "Pet"):
            return False
        return is_plain or self._possessors.knows(phrase.possessor)

    def _owner(self, phrase: Phrase, wording: str, turns: Sequence[Turn]) -> Mention | None:
        if phrase.possessor in ("", *PRONOUNS):
            noun = parse_noun(phrase.noun)
            return self._possessors.in_text(phrase.possessor, noun, wording, turns)
        return self._possessors.owner_named(phrase.possessor, turns[-1])

    def _related_to(self, n: int, handle: str) -> Mention | None:
        """The one person whom a fact of kinship or ownership joins to it."""
        others = {
            other.slot: other
            for fact in self._extractions[n][1].facts
            if self._vocabulary.spelling(fact.relation).relation in OWNING_RELATIONS
            and handle in (fact.source, fact.target)
            for end in (fact.source, fact.target or "")
            if (other := self._named.get((n, end))) and other.type == "Person"
        }
        return next(iter(others.values())) if len(others) == 1 else None

    def _describe(self, n: int, mention: Mention, phrase: Phrase) -> None:
        chunk = self._extractions[n][0]
        said = (i for i, turn in enumerate(chunk.turns) if Words(turn.text).count(mention.name))
        turns = (*chunk.earlier, *chunk.turns[: next(said, 0) + 1])
        if owner := self._owner(phrase, "", turns):
            self._descriptions.describe(mention, owner, phrase.noun, is_over=False)

    def _add(self, n: int, entity: ExtractedEntity, name: str) -> Mention:
        mention = self._find(n, entity, name)
        mention.count += self._texts[n].count(name)
        return mention

    def _find(self, n: int, entity: ExtractedEntity, name: str) -> Mention:
        cast, key = self._cast, self._key_of(n, entity)
        # Among named speakers, "the user" is someone else's.
        turns = self._extractions[n][0].turns
        if means_user(name) and any(t.speaker is None or is_role(t.speaker) for t in turns):
            return cast.participant(USER, "speaker")
        if holder := cast.holder_of(name):
            return holder
        kind = settled_type(self._type_vote(n, entity), self._types[_key(entity.name)])
        speaker = self._speakers.get(fold(name))
        if speaker and speaker.type != "Person" and not key:
            return speaker
        if kind == "Person" and not key and not cast.named(name, kind):
            bearers = cast.bearers_of(name)
            if len(bearers) == 1 and not _are_related(entity, bearers[0], self._extractions[n][1]):
                return bearers[0]
            if party := self._possessors.party_named(name):
                return party
        return cast.mention(name, kind, "extracted", {}, key)

    def _key_of(self, n: int, entity: ExtractedEntity) -> str | None:
        """A key means something only where it tells two of one name apart."""
        return entity.key if self._repeats[n, fold(entity.name)] > 1 else None

    def _type_vote(self, n: int, entity: ExtractedEntity) -> str:
        return FIRM + entity.type if self._key_of(n, entity) else entity.type

    def _or_speaker(self, mention: Mention, turn: Turn) -> Mention:
        """Of two speakers with one name, the one who is speaking."""
        if turn.speaker is None or turn.speaker.name != mention.name or mention.key:
            return mention
        speaker = self._cast.speaker_of(turn)
        # A notice that is sent in someone's name speaks of that person.
        return speaker if speaker.name else mention


def _key(name: str) -> str:
    return parse_name(name, "Person").key


def _ends(found: Extraction) -> list[str | None]:
    return [end for fact in found.facts for end in (fact.source, fact.target)]


def _are_related(entity: ExtractedEntity, other: Mention, found: Extraction) -> bool:
    """In "Tyler Brandt's nephew Tyler" there are two of them."""
    pair = {fold(entity.key or entity.name), fold(other.name)}
    return any({fold(fact.source), fold(fact.target or "")} == pair for fact in found.facts)
