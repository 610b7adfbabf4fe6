"""Which of the entities in a reply the text bears out, named or unnamed."""

from epigraph.extraction.rules import nouns
from epigraph.extraction.rules.attribution import FIRST_PERSON, Conversation, Line, Unsupported
from epigraph.extraction.rules.words import Words, sounds_alike
from epigraph.identity.rules.names import words_of
from epigraph.model.extraction import ExtractedEntity
from epigraph.model.fields import MAX_NAME_LENGTH
from epigraph.model.text import fold
from epigraph.model.vocabulary import UNKNOWN_TYPE, Vocabulary

PRONOUNS = FIRST_PERSON | {"you", "he", "she", "we", "they", "him", "her", "them"}
_USER = ("user", "the user")
# Parents say these too, of a child.
_CHILDREN = {"girl": "daughter", "boy": "son", "toddler": "child", "baby": "child"}


class Entities:
    """The entities of one reply, by the names and keys that its facts use."""

    def __init__(self, talk: Conversation, listed: list[ExtractedEntity], vocabulary: Vocabulary):
        self._talk, self._vocabulary = talk, vocabulary
        self._spoken = [line for line in talk.lines if line.is_spoken]
        self._speakers = {fold(line.speaker.text): line for line in self._spoken}
        self._speakers.pop("", None)
        self._kept: list[ExtractedEntity] = []
        self._by_handle: dict[str, ExtractedEntity] = {}
        # Those that are unlisted, or named only in earlier turns, are kept if a fact needs them.
        self._unused: set[int] = set()
        self._refused: dict[str, str] = {}
        self.invented_people: list[str] = []
        # A word that is one entity's name is no inflection of another's.
        self._taken: set[str] = set()
        if any(line.words.is_foreign for line in talk.lines):
            written = (e.name for e in listed if any(x.words.count(e.name) for x in talk.lines))
            self._taken = set(words_of(" ".join(written)))

    def kept(self) -> list[ExtractedEntity]:
        return [each for each in self._kept if id(each) not in self._unused]

    def use(self, entity: ExtractedEntity) -> str:
        """Returns what a fact calls it."""
        self._unused.discard(id(entity))
        return entity.key or entity.name

    def listed(self, handle: str) -> ExtractedEntity | None:
        return self._by_handle.get(fold(handle))

    def refusal(self, handle: str) -> str | None:
        """The cause for which a name was dropped."""
        return self._refused.get(fold(handle))

    def means_speaker(self, handle: str) -> bool:
        """Whether it stands for whoever speaks, as "I" does, and is nobody's own label."""
        name = fold(handle)
        if name in self._speakers:
            return False
        return name in FIRST_PERSON or (name in _USER and name not in self._by_handle)

    def add(self, entity: ExtractedEntity) -> ExtractedEntity | None:
        """Raises Unsupported for a name that the text lacks. A mere word or pronoun gives None."""
        name = entity.name or entity.described_as or ""
        handle, kind = fold(entity.key or name), self._vocabulary.entity_type(entity.type)
        if handle in self._by_handle or self.means_speaker(name):
            return self._by_handle.get(handle)
        if self._talk.is_redacted(name):
            self._refused[handle] = "redacted"
            raise Unsupported("redacted")
        lines = self._lines_with(name, kind)
        if not lines and (speaker := self._transliterated_speaker(name, kind)):
            self._by_handle[handle] = self.speaker(speaker)
            return self._by_handle[handle]
        if not lines:
            if name.islower() and kind != "Person" and not _owned(name):
                return None  # It may still be the literal of a fact.
            is_hidden = any(line.words.count(name) for line in self._talk.own if not line.is_spoken)
            cause = "no_evidence" if is_hidden else "not_in_text"
            self._refused |= {handle: cause, fold(name): cause}
            if kind == "Person" and not is_hidden and not _owned(name):
                self.invented_people += [name] if fold(name) not in PRONOUNS else []
            raise Unsupported(cause)
        kept = ExtractedEntity(name=name, type=kind, key=entity.key)
        if entity.name and entity.described_as and self._fits(entity.described_as, kind):
            kept.described_as = entity.described_as
        if all(line.number < 1 for line in lines):
            self._unused.add(id(kept))
        self._keep(kept, handle)
        return kept

    def _keep(self, entity: ExtractedEntity, handle: str) -> None:
        self._kept.append(entity)
        self._by_handle[handle] = entity
        for other in filter(None, (entity.name, entity.described_as)):
            if fold(other) not in self._speakers or other == entity.name:
                self._by_handle.setdefault(fold(other), entity)

    def speaker(self, label: str) -> ExtractedEntity:
        if fold(label) not in self._by_handle:
            self._keep(ExtractedEntity(name=label, type="Person"), fold(label))
            self._unused.add(id(self._kept[-1]))
        return self._by_handle[fold(label)]

    def unlisted(self, handle: str, kind: str | None) -> ExtractedEntity | None:
        """Small models forget to list entities. With a `kind`, any name in the text will do."""
        if fold(handle) in self._speakers:
            return self.speaker(handle)
        described = _owned(handle)
        if described and len(described.noun.split()) <= 2:
            kind = kind or UNKNOWN_TYPE
        elif kind is None or self.refusal(handle):
            return None
        elif handle.islower():
            # A bare noun is someone only where the text says "my daughter".
            phrases = [f"{owner} {handle}" for owner in ("my", "our")]
            is_owned = any(line.words.count(each) for line in self._spoken for each in phrases)
            if kind not in ("Person", UNKNOWN_TYPE) or not is_owned:
                return None
        if not self._lines_with(handle, kind):
            return None
        added = self.add(ExtractedEntity(name=handle, type=kind))
        self._unused.add(id(added))
        return added

    def is_in(self, words: Words, name: str, kind: str) -> bool:
        if described := _owned(name):
            return bool(words.count(name)) or _has_noun(words, described.noun)
        if name.islower() and name.isascii() and kind != "Person" and words.has_phrase(name):
            return True
        return words.has_name(name, kind, self._taken)

    def _lines_with(self, name: str, kind: str) -> list[Line]:
        """The spoken lines that name it, or whose speaker it is."""
        if len(name) > MAX_NAME_LENGTH or fold(name) in PRONOUNS - self._speakers.keys():
            return []
        if lines := [line for line in self._spoken if line.concerns(name)]:
            return lines
        described = _owned(name)
        if described and not self._is_owner(described.possessor):
            return []
        if described and described.name:
            return self._lines_with(described.name, kind)
        if described and (lines := [x for x in self._spoken if _has_noun(x.words, described.noun)]):
            return lines
        if described:  # The noun may be translated, and no dictionary here can tell.
            return [line for line in self._spoken if line.words.is_foreign]
        return [line for line in self._spoken if self.is_in(line.words, name, kind)]

    def _is_owner(self, owner: str) -> bool:
        if owner in nouns.PRONOUNS or self.means_speaker(owner):
            return True
        return bool(self.listed(owner) or self._lines_with(owner, "Person"))

    def _fits(self, description: str, kind: str) -> bool:
        """That a Subaru is a car needs no saying. That Mia is a daughter does."""
        described = _owned(description)
        if described and kind != "Person":
            return len(description) <= MAX_NAME_LENGTH and self._is_owner(described.possessor)
        return bool(self._lines_with(description, kind))

    def _transliterated_speaker(self, name: str, kind: str) -> str | None:
        for line in self._speakers.values() if kind == "Person" and name.isascii() else ():
            if not line.speaker.text.isascii() and sounds_alike(words_of(name), line.speaker.words):
                return line.speaker.text
        return None


def _owned(name: str) -> nouns.Phrase | None:
    phrase = nouns.parse_phrase(name) if len(name) <= MAX_NAME_LENGTH else None
    return phrase if phrase and phrase.possessor else None


def _has_noun(words: Words, noun: str) -> bool:
    """Its last word decides, or a synonym of it: "Ana's older sister" for "my big sis"."""
    head = nouns.parse_noun(noun).head
    written = {each.head for each, _ in nouns.nouns_in(words.text)}
    written |= {_CHILDREN[word] for word in words.words if word in _CHILDREN}
    written |= {broader for each in written for broader in nouns.BROADER.get(each, ())}
    return head in written or bool(words.count(head) or words.count(f"{head}s"))
