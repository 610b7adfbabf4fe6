"""Finds whose it is, when an extractor says only "my daughter", "her daughter" or "daughter"."""

from collections.abc import Iterable, Sequence

from epigraph.extraction.rules.cast import USER, Cast, identity_of
from epigraph.extraction.rules.introductions import means_user
from epigraph.extraction.rules.nouns import FAMILY_NAMES, PRONOUNS, Noun, nouns_in, possessors_in
from epigraph.extraction.rules.participants import type_of
from epigraph.identity.rules.clusters import grouped
from epigraph.identity.rules.names import words_of
from epigraph.model.chunks import Turn
from epigraph.model.mention import Mention
from epigraph.model.vocabulary import UNKNOWN_TYPE

# How many turns before it a short answer may take its subject from.
_TURNS_BACK = 3


class Possessors:
    def __init__(self, cast: Cast, parts: Iterable[Turn], earlier: Iterable[Turn]) -> None:
        self._cast = cast
        parties = []
        for part in parts:
            parties += [part.speaker, *part.to] if part.role == "user" else []
        # Earlier turns give only a speaker's label.
        labels = {each.label for each in parties if each}
        parties += [
            t.speaker for t in earlier if t.role == "user" and t.speaker_label not in labels
        ]
        self._parties = {identity_of(each): each for each in parties if each and each.label}
        self._by_name = grouped(self._parties.values(), lambda each: [each.label])

    def party_named(self, name: str) -> Mention | None:
        """The one speaker of that name, who may have spoken only in an earlier episode."""
        found = [each for each in self._by_name.get(name, ()) if type_of(each) == "Person"]
        return self._cast.participant(found[0], "extracted") if len(found) == 1 else None

    def knows(self, name: str) -> bool:
        return bool(means_user(name) or self._bearers(name) or name in self._by_name)

    def owner_named(self, name: str, turn: Turn | None = None) -> Mention | None:
        """The mention of that name, which is made if need be. None if there are several."""
        if means_user(name):
            return self._cast.participant(USER, "speaker")
        if found := self._bearers(name):
            speaker = self._cast.known(turn.speaker) if turn else None
            return found[0] if len(found) == 1 else speaker if speaker in found else None
        if " and " in name:
            return self.owner_named(name.partition(" and ")[0], turn)
        if not name[0].islower():
            return self.party_named(name) or self._cast.mention(name, "Person", "extracted", {})
        return None

    def _bearers(self, name: str) -> list[Mention]:
        found = self._cast.named(name, UNKNOWN_TYPE) or self._cast.bearers_of(name)
        found = [each for each in found if each.type == "Person"] or found
        holder = self._cast.holder_of(name)
        return [holder] if holder else list({each.slot: each for each in found}.values())

    def in_text(
        self, pronoun: str, noun: Noun, wording: str, turns: Sequence[Turn]
    ) -> Mention | None:
        """By the fact's wording, its turn (the last of `turns`), and then the turns before it."""
        named = [each for each in possessors_in(wording, noun) if each not in PRONOUNS]
        if len(named) == 1 and (owner := self._meant(named[0], turns[-1])):
            return owner
        for turn in reversed(turns[-_TURNS_BACK - 1 :]):
            found = possessors_in(turn.text, noun)
            if pronoun in found or len(found) == 1:
                return self._meant(pronoun if pronoun in found else found[0], turn)
            if found or pronoun in ("my", "our", "your"):
                break
        if pronoun in ("my", "our", "your"):
            return self._meant(pronoun, turns[-1])
        is_called_so = any(
            each == noun and word[0].istitle() for each, word in nouns_in(turns[-1].text)
        )
        # "Mum is coming" is said of one's own.
        if not pronoun and noun.head in FAMILY_NAMES and is_called_so:
            return self._meant("my", turns[-1])
        return None

    def _meant(self, possessor: str, turn: Turn) -> Mention | None:
        if possessor in ("my", "our"):
            return self._cast.participant(turn.speaker or USER, "extracted")
        if possessor == "your":
            return self._addressee(turn)
        if possessor not in PRONOUNS:
            return self.owner_named(possessor, turn) if self.knows(possessor) else None
        spoken_of = {
            mention.slot: mention
            for word in set(words_of(turn.text))
            for mention in self._bearers(word)
            if mention.type == "Person" and mention is not self._cast.known(turn.speaker)
        }
        return next(iter(spoken_of.values())) if len(spoken_of) == 1 else None

    def _addressee(self, turn: Turn) -> Mention | None:
        others = [each for each in self._parties.values() if each.label != turn.speaker_label]
        if not others and turn.role == "assistant":
            others = [USER]
        if len(others) != 1:
            return None
        return self._cast.participant(others[0], "extracted")
