"""One episode's mentions so far, and which of them a name or a speaker is."""

from collections import defaultdict

from epigraph.extraction.rules.participants import USER_ROLES, name_of, type_of
from epigraph.identity.rules.identifiers import HARD_KINDS
from epigraph.identity.rules.names import best_name, parse_name
from epigraph.model.chunks import Turn
from epigraph.model.episode import Speaker
from epigraph.model.mention import Mention, Origin
from epigraph.model.supplied import SuppliedEntity
from epigraph.model.text import fold
from epigraph.model.vocabulary import UNKNOWN_TYPE

USER = Speaker(name="user")


def given_by(holder: Speaker | SuppliedEntity) -> dict[str, str]:
    return {kind: value for kind in HARD_KINDS if (value := getattr(holder, kind))}


def is_user(speaker: Speaker) -> bool:
    return (speaker.name or "").lower() in USER_ROLES and not given_by(speaker)


def identity_of(speaker: Speaker) -> tuple[str | None, ...]:
    speaker = USER if is_user(speaker) else speaker
    return speaker.name, speaker.email, speaker.phone, speaker.handle


class Cast:
    def __init__(self) -> None:
        self.mentions: list[Mention] = []
        self._by_name: dict[str, list[Mention]] = defaultdict(list)
        self._by_word: dict[str, list[Mention]] = defaultdict(list)
        self._by_identifier: dict[str, Mention] = {}
        self._participants: dict[tuple[str | None, ...], Mention] = {}

    def add(self, name: str, kind: str, origin: Origin, key: str | None = None) -> Mention:
        """A new mention, which no name leads to."""
        self.mentions.append(Mention(len(self.mentions), name, kind, origin, key))
        return self.mentions[-1]

    def participant(self, speaker: Speaker, origin: Origin) -> Mention:
        identity = identity_of(speaker)
        if identity not in self._participants:
            mention = self.mention(name_of(speaker), type_of(speaker), origin, given_by(speaker))
            self._participants[identity] = mention
        return self._participants[identity]

    def known(self, speaker: Speaker | None) -> Mention | None:
        return self._participants.get(identity_of(speaker)) if speaker else None

    def speaker_of(self, turn: Turn) -> Mention:
        """Text with no speaker is the user's."""
        mention = self.participant(turn.speaker or USER, "speaker")
        mention.origin = "speaker"
        return mention

    def mention(
        self, name: str, kind: str, origin: Origin, given: dict[str, str], key: str | None = None
    ) -> Mention:
        """The mention that this already is, or a new one."""
        name = " ".join(name.split())
        found = next((m for m in self.named(name, kind, given) if _agrees(m, given, key)), None)
        if found is None:
            found = self.add(name, kind, origin)
            self.index(found, name)
        elif name and name != found.name and origin == found.origin == "extracted":
            found.name = best_name((name, found.name), found.type)
        if found.type == UNKNOWN_TYPE:
            found.type = kind
        found.key = found.key or key
        found.given = given | found.given
        for value in given.values():
            self._by_identifier.setdefault(fold(value), found)
        return found

    def index(self, mention: Mention, name: str) -> None:
        """From now on the name leads to the mention."""
        for spelling in _spellings(name, mention.type):
            self._by_name[spelling].append(mention)
        parsed = parse_name(name, mention.type)
        if mention.type == "Person" and len(parsed.words) > 1:
            for word in {parsed.given, parsed.surname}:
                self._by_word[word].append(mention)

    def named(self, name: str, kind: str, given: dict[str, str] | None = None) -> list[Mention]:
        """Those of that name and type, or with no name the holders of the identifiers."""
        if not name:
            return [m for value in (given or {}).values() if (m := self.holder_of(value))]
        return [
            mention
            for spelling in _spellings(name, kind)
            for mention in self._by_name.get(spelling, ())[-100:]
            if UNKNOWN_TYPE in (kind, mention.type) or kind == mention.type
        ]

    def holder_of(self, identifier: str) -> Mention | None:
        return self._by_identifier.get(fold(identifier))

    def bearers_of(self, name: str) -> list[Mention]:
        """The people with full names whose given name or surname it is."""
        parsed = parse_name(name, "Person")
        is_plain = parsed.is_lone and parsed.key == parsed.given
        return self._by_word.get(parsed.given, []) if is_plain else []


def _spellings(name: str, kind: str) -> list[str]:
    kinds = (kind, "Person") if kind == UNKNOWN_TYPE else (kind,)
    return sorted({parse_name(name, each).key for each in kinds}) if name else []


def _agrees(mention: Mention, given: dict[str, str], key: str | None) -> bool:
    keys_differ = key and mention.key and fold(key) != fold(mention.key)
    shared = mention.given.keys() & given.keys()
    return not keys_differ and all(fold(mention.given[k]) == fold(given[k]) for k in shared)
