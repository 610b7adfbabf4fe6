"""Who is meant: by "I", "she", "my wife", a first name, or a verb with no subject of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.appositions import copula_of, is_addressed, is_in_list, names_after
from epigraph.extraction.local.given_names import PET_NAMES, has_given_name, is_womans_name
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.phrases import SUBJECT, skip_adverbs, stands_alone
from epigraph.extraction.local.places import known_places
from epigraph.extraction.local.words import Sentence, Word
from epigraph.model.vocabulary import TYPES, UNKNOWN_TYPE, Vocabulary

_FIRST_PERSON = words("i me my myself we us our")
_THIRD_PERSON = words("he him his she her")
_TELLING_APART = words("older younger elder eldest oldest youngest best other old former late")
_SOMEONE = (
    lexicon.RELATIVES
    | lexicon.PETS
    | words(
        """girl boy woman man lady guy person someone stranger veteran student teacher coach author
    player"""
    )
)
# How many turns back a pronoun may point.
_MEMORY = 2


@dataclass(eq=False, slots=True)
class Party:
    """An entity of this chunk."""

    name: str
    type: str = ""
    is_sure: bool = False
    is_speaker: bool = False
    is_female: bool | None = None
    # "Ann's daughter", for one that has a name. One with none is called that.
    described_as: str | None = None
    is_unnamed: bool = False

    @property
    def label(self) -> str:
        """Its name in a sentence."""
        return f"the {self.name}" if self.name.partition("'")[0] == lexicon.USER else self.name

    @property
    def known_type(self) -> str:
        """A wrong type keeps an entity from its other mentions, and an unknown one does not."""
        if self.type == "Location":
            is_trusted = self.name.lower().removesuffix(" city") in known_places()
        else:
            is_trusted = self.type == "Event" or (self.type == "Person" and " " in self.name)
        return self.type if self.type in TYPES and (self.is_sure or is_trusted) else UNKNOWN_TYPE

    @property
    def may_have_age(self) -> bool:
        return self.type in ("Person", "Pet") or not (self.is_sure or self.is_unnamed)

    def settle(self, entity_type: str, described_as: str | None = None) -> None:
        self.type, self.is_sure = entity_type, True
        self.described_as = self.described_as or described_as

    @property
    def is_someone(self) -> bool:
        return self.type == "Person" and (self.is_sure or has_given_name(self.name))

    def can_be(self, wanted: str) -> bool:
        return self.type == wanted or not self.is_sure


class Topic(NamedTuple):
    """What "it" or "they" would stand for."""

    text: str
    is_plural: bool
    raised_by: Party | None


class Conversation:
    """What has been named so far in one chunk, and who is speaking."""

    def __init__(self, speakers: Sequence[str], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._parties: dict[str, Party] = {}
        self.speakers = list(dict.fromkeys(map(self.speaker_called, speakers)))
        self.speaker: Party | None = None
        self.said = date.min
        self.topic: Topic | None = None
        # Whose relative or pet this turn last spoke of without a name, and by what noun.
        self.unnamed: tuple[list[Party], Word] | None = None
        self._named: dict[Word, Party] = {}
        self._relatives: dict[tuple[Party, str], Party] = {}
        # People mentioned, likeliest for a pronoun last. None is someone with no name.
        self._mentions: list[tuple[int, Party | None]] = []
        self._group: list[Party] = []
        self._turn = 0

    def speaker_called(self, name: str) -> Party:
        new = Party(name, "Person", is_sure=True, is_speaker=True)
        return self._parties.setdefault(name.casefold(), new)

    def begin_turn(self, speaker: str | None, said: date) -> None:
        self._turn += 1
        self._mentions = [each for each in self._mentions if each[0] >= self._turn - _MEMORY]
        self.said, self.unnamed, self._group = said, None, []
        if self.topic and self.topic.raised_by is not self.speaker:
            self.topic = None
        self.speaker = self._parties[speaker.casefold()] if speaker else None

    def remember(self, sentence: Sentence) -> None:
        """Notes the people in a sentence that has been read. Its subject is the likeliest."""
        if sentence.about:
            return
        for word in sorted(self._candidates(sentence.words), key=_is_subject):
            meant: Sequence[Party | None] = self.meant_by(word)
            self._mentions += [(self._turn, party) for party in meant or [None]]
        del self._mentions[:-20]
        people = [self.party(word) for word in self._candidates(sentence.words) if word.is_name]
        if people:
            self._group = people if len(people) == 2 else []

    @property
    def is_about_others(self) -> bool:
        """Whether this turn has named anyone but its speaker."""
        return any(turn == self._turn and who is not self.speaker for turn, who in self._mentions)

    def remember_relative(self, owner: Party, noun: Word, relative: Party) -> None:
        self._relatives[owner, noun.lemma] = relative
        if not relative.is_unnamed and not relative.is_speaker and noun.tag == "NN":
            relative.described_as = relative.described_as or f"{owner.name}'s {noun.lower}"
        if noun.lemma in lexicon.FEMALE | lexicon.MALE:
            relative.is_female = noun.lemma in lexicon.FEMALE

    def party(self, name: Word) -> Party:
        if name not in self._named:
            key = name.text.casefold()
            party = self._parties.get(key) or self._short_for(name)
            party = party or self._parties.setdefault(key, Party(name.text, name.type))
            if name.is_sure and not party.is_sure:
                party.type, party.is_sure = name.type, True
            self._named[name] = party
        return self._named[name]

    def _short_for(self, name: Word) -> Party | None:
        """The one person, already named, whose first name or surname this is."""
        short = name.text.casefold()
        if " " in short or (name.type in ("Company", "Location") and name.previous.tag == "IN"):
            return None
        fits = []
        for party in self._parties.values():
            parts = party.name.casefold().split()
            is_pet_name = party.is_speaker and len(short) > 2 and parts[0].startswith(short)
            if (
                party.type == "Person"
                and not party.is_unnamed
                and (short in (parts[0], parts[-1]) or is_pet_name)
            ):
                fits.append(party)
        is_namesake = fits == [self.speaker] and name.previous.lemma in lexicon.KIN
        return fits[0] if len(fits) == 1 and not is_namesake else None

    def meant_by(self, word: Word) -> list[Party]:
        if word.is_name:
            return [self.party(word)]
        if word.lower in _FIRST_PERSON:
            return [self.speaker] if self.speaker else []
        if word.lower in ("you", "your"):
            others = [party for party in self.speakers if party is not self.speaker]
            return others if self.speaker and len(others) == 1 else []
        if word.lower in _THIRD_PERSON:
            return self._antecedent(word)
        if word.lower == "its":
            named = [self.party(each) for each in word.before() if each.is_name]
            return [party for party in named if party.type == "Company"][-1:]
        if word.lower in ("they", "their"):
            return self._group if word.index < 3 else []
        if word.lower in ("who", "that", "which") and word.head and word.head.dep == "relcl":
            return self._described(word.head)
        if not word.is_noun:
            return []
        names = names_after(word) or [each for each in word.with_dep("appos") if each.is_name]
        if names and not is_in_list(names[0]):
            return [self.party(name) for name in names]
        if word.dep == "appos" and word.head and word.head.is_name:
            return [self.party(word.head)]
        if word.dep in ("attr", "conj") and (verb := copula_of(word)):
            return self.subjects(verb)
        known = (self._relatives.get((owner, word.lemma)) for owner in self.owners(word))
        return [party for party in known if party] or self._unnamed(word)

    def _unnamed(self, noun: Word) -> list[Party]:
        """The entity "Ann's daughter", where Ann says "my daughter"."""
        kinds = {"Person": lexicon.RELATIVES, "Pet": lexicon.PETS, "": lexicon.POSSESSIONS}
        kind = next((kind for kind, nouns in kinds.items() if noun.lemma in nouns), None)
        is_own = any(word.lower in ("my", "our") for word in noun.with_dep("poss"))
        if not self.speaker or kind is None or not is_own or noun.tag != "NN":
            return []
        # "My older sister" may not be "my younger sister".
        which = [word.lower for word in noun.with_dep("amod") if word.lower in _TELLING_APART]
        name = " ".join([f"{self.speaker.name}'s", *which, noun.lower])
        new = Party(name, kind, is_sure=True, is_unnamed=True)
        if noun.lemma in lexicon.FEMALE | lexicon.MALE:
            new.is_female = noun.lemma in lexicon.FEMALE
        return [self._parties.setdefault(name.casefold(), new)]

    def is_entity(self, name: Word) -> bool:
        """Whether a name is surely a name, even if no pattern has taken it for one."""
        party = self.party(name)
        if name.text.islower() or is_addressed(name):
            return party.is_sure and not is_addressed(name)
        if party.is_sure or (party.is_someone and (name.index or name.dep in (*SUBJECT, "poss"))):
            return True
        if name.text.casefold() in lexicon.TOOLS | lexicon.RANKS:
            return False
        # A sentence's first word has its capital anyway, so it must show more.
        is_odd = name.is_unknown or " " in name.text or name.index > 0
        is_odd |= name.text.lower() in PET_NAMES
        if name.dep in SUBJECT and name.head and name.head.is_verb and is_odd:
            return True
        if name.index == 0 or name.text.isupper():
            return False
        if party.type in ("Company", "") and name.previous.lower in ("at", "with", "from"):
            return stands_alone(name)
        if party.type == "Event":
            return lexicon.has_word(name.text, lexicon.EVENT_WORDS)
        if party.type == "Location":
            return name.previous.tag in ("IN", "TO")
        return party.type == "Person" and " " in name.text and name.previous.tag not in ("DT", "``")

    def owners(self, noun: Word) -> list[Party]:
        """Whose it is: "my old friend", "Ann's friend"."""
        word = noun.previous
        while word.tag in ("JJ", "JJS", "JJR", "CD", "RB") or word.dep in ("compound", "amod"):
            word = word.previous
        if word.tag == "POS":
            return self.meant_by(word.previous)
        if word.tag == "PRP$":
            return self.meant_by(word)
        return [party for owner in noun.with_dep("poss") for party in self.meant_by(owner)]

    def subjects(self, verb: Word) -> list[Party]:
        stated = verb.with_dep(*SUBJECT)
        before = skip_adverbs(verb.previous, -1)
        # The parser takes the opening of "Big news, joined Acme" for its subject.
        is_opening = stated and stated[-1].is_noun and stated[-1].next is before
        if stated and not (
            is_opening and before.form == "," and stated[-1].lemma not in lexicon.KIN
        ):
            return [party for word in _with_conjuncts(stated[-1]) for party in self.meant_by(word)]
        if before.lower in ("i", "we", "he", "she"):
            return self.meant_by(before)
        if verb.dep in ("acl", "relcl"):
            return self._described(verb)
        governor = next((word for word in verb.ancestors() if word.is_verb), None)
        if before.is_name and verb.tag in ("VBZ", "VBD", "VBP"):
            return [self.party(before)]
        if verb.dep == "conj" and verb.head and verb.head.dep in ("acl", "relcl"):
            return self.subjects(verb.head)
        if governor and (governor.index < verb.index or verb.tag in ("VBG", "VBN")):
            return self.subjects(governor)
        return self._unstated_subject(verb)

    def _described(self, verb: Word) -> list[Party]:
        """What a relative clause is about: the name just before it, or else its head."""
        opener = next((word for word in verb.with_dep(*SUBJECT) if word.index < verb.index), verb)
        before = opener.previous.previous if opener.previous.form == "," else opener.previous
        fits = before.is_name and (opener.lower != "who" or before.type == "Person")
        if fits and (verb.head is before or opener is not verb):
            return [self.party(before)]
        return self.meant_by(verb.head) if verb.head else []

    def _unstated_subject(self, verb: Word) -> list[Party]:
        """The speaker in "Moved to Oslo!", and no one in "Join Acme!"."""
        sentence, first = verb.sentence, verb.sentence.at(0)
        if sentence.about:
            return self.meant_by(sentence.about) if sentence.about.is_name else []
        is_described = first.next.next.tag in ("VBN", "VBZ", "RB", "DT")
        may_be_listener = self.speaker and is_addressed(first) and " " not in first.text
        if first.is_name and is_described and verb.tag != "VBG" and not may_be_listener:
            return [self.party(first)]
        opener = skip_adverbs(verb.previous, -1)
        if opener.kind != "word" or (opener.is_noun and opener.lower not in lexicon.NEVER_NAMES):
            return []
        for word in verb.before():
            is_other = word.is_name and word.previous.tag != "IN" and not is_addressed(word)
            if is_other or word.lemma in lexicon.KIN | _THIRD_PERSON:
                return []
        is_third_person = verb.tag in ("VBZ", "NNS")
        if is_third_person or sentence.source[: first.start].rstrip().endswith(";"):
            return [party for _, party in self._mentions[-1:] if party]
        is_order = verb.lower == verb.lemma and verb.lemma not in ("work", "live", "quit")
        return [self.speaker] if self.speaker and not is_order else []

    def _antecedent(self, pronoun: Word) -> list[Party]:
        is_female = pronoun.lower in lexicon.FEMALE
        earlier = [
            word
            for word in self._candidates(pronoun.before()[::-1])
            if word.lower not in _THIRD_PERSON and (word.is_name or not _depends_on(word, pronoun))
        ]
        # A possessive leans to the nearest person, and a subject to the subject before it.
        if pronoun.tag != "PRP$" or pronoun.previous.lower != "and":
            earlier.sort(key=_is_subject)
        here: list[Party | None] = []
        for word in earlier:
            is_other_sex = word.lemma in (lexicon.MALE if is_female else lexicon.FEMALE)
            if not is_other_sex:
                here += self.meant_by(word)[:1] or [None]
        before = [party for _, party in self._mentions]
        has_own_subject = any(_is_subject(word) for word in earlier)
        is_continued = not has_own_subject and any(
            w.lower in _THIRD_PERSON and w.dep in SUBJECT for w in pronoun.before()
        )
        for party in reversed(before if is_continued else before + here):
            if party is None:
                return []
            known = is_womans_name(party.name) if party.is_female is None else party.is_female
            if party is not self.speaker and known in (None, is_female):
                party.is_female = is_female
                return [party]
        return []

    def _candidates(self, among: Sequence[Word]) -> list[Word]:
        """The words that a later "he" or "she" may stand for."""
        found = []
        for word in among:
            if word.is_name:
                party = self.party(word)
                is_paired = word.next.lower == "and" and word.next.next.lower in ("his", "her")
                is_lone_subject = _is_subject(word) and (
                    party.type != "Company" or " " not in word.text
                )
                is_actor = (is_paired or is_lone_subject) and not party.is_sure
                if (party.type in ("Person", "Pet") or is_actor) and not is_addressed(word):
                    found.append(word)
            elif word.lower in ("he", "she") or (
                word.lemma in _SOMEONE
                and word.tag == "NN"
                and word.dep not in ("attr", "appos", "conj")
            ):
                found.append(word)
        return found


def _is_subject(word: Word) -> bool:
    if word.dep == "appos" and word.head:
        word = word.head
    return word.dep in SUBJECT


def _depends_on(noun: Word, pronoun: Word) -> bool:
    return pronoun.head is noun


def _with_conjuncts(word: Word) -> list[Word]:
    found = [word]
    for each in found:
        found += each.with_dep("conj")
        found += [more for name in each.with_dep("appos") for more in name.with_dep("conj")]
    # The parser takes "My friend Al and I moved" for two clauses.
    other = word.previous.previous
    is_pair = word.lower == "i" and word.previous.lower == "and" and other.is_name
    if is_pair and other not in found and not any(each.is_verb for each in other.before()):
        found.append(other)
    return found
