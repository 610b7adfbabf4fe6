"""Runs the patterns over a chunk's sentences, in order, and gathers what they find."""

from collections.abc import Iterator, Sequence

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.answers import answer_claims
from epigraph.extraction.local.appositions import is_addressed
from epigraph.extraction.local.being_patterns import being_claims
from epigraph.extraction.local.cards import Cards
from epigraph.extraction.local.claims import Claim
from epigraph.extraction.local.contact_patterns import contact_claims, introduced
from epigraph.extraction.local.given_names import PET_NAMES
from epigraph.extraction.local.kin_patterns import kin_claims
from epigraph.extraction.local.like_patterns import like_claims
from epigraph.extraction.local.mood import is_question, takes_back
from epigraph.extraction.local.noun_patterns import noun_claims
from epigraph.extraction.local.phrases import SUBJECT, stands_alone
from epigraph.extraction.local.places import known_places
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.role_patterns import role_claims
from epigraph.extraction.local.verb_patterns import verb_claims
from epigraph.extraction.local.words import Sentence, Word
from epigraph.model.chunks import Chunk
from epigraph.model.extraction import ExtractedEntity, ExtractedFact, Extraction
from epigraph.model.vocabulary import TYPES, UNKNOWN_TYPE

# Relatives come first, since a pattern that settles a type or a sex helps those after it.
_PATTERNS = (
    kin_claims,
    role_claims,
    noun_claims,
    verb_claims,
    being_claims,
    like_claims,
    contact_claims,
)


def read(chunk: Chunk, by_turn: Sequence[Sequence[Sentence]]) -> Extraction:
    labels = (turn.speaker_label for turn in chunk.turns)
    talk = Conversation(list({label.casefold(): label for label in labels if label}.values()))
    parties: list[Party] = []
    facts: list[ExtractedFact] = []
    asked: Sentence | None = None
    has_pets = False
    for number, (turn, sentences) in enumerate(zip(chunk.turns, by_turn, strict=True), 1):
        asker = talk.speaker
        talk.begin_turn(turn.speaker_label, turn.at.date())
        speaker = talk.speaker
        found: list[Claim] = []
        if asked and sentences and asker is not speaker:
            found += answer_claims(asked, sentences[0], talk, _claims)
        found += _turn_claims(sentences, talk)
        asked = sentences[-1] if sentences and is_question(sentences[-1]) else None
        written = [word for sentence in sentences for word in sentence.words]
        parties += (talk.party(word) for word in written if _is_entity(word, talk))
        has_pets |= any(word.lemma in lexicon.PETS for word in written)
        parties += (end for claim in found for end in claim[:3] if isinstance(end, Party))
        facts += _facts(found, number, speaker)
    entities = [
        ExtractedEntity(name=party.name, type=_type(party, has_pets))
        for party in dict.fromkeys(parties)
    ]
    return Extraction(entities=entities, facts=facts)


def _type(party: Party, has_pets: bool) -> str:
    """A wrong type would keep an entity from its other mentions, and an unknown one does not."""
    if party.type == "Person":
        may_be_pet = has_pets or party.name.lower() in PET_NAMES
        is_trusted = " " in party.name or (party.is_someone and not may_be_pet)
    elif party.type == "Location":
        is_trusted = party.name.lower().removesuffix(" city") in known_places()
    else:
        is_trusted = party.type == "Event"
    return party.type if party.type in TYPES and (party.is_sure or is_trusted) else UNKNOWN_TYPE


def _turn_claims(sentences: Sequence[Sentence], talk: Conversation) -> Iterator[Claim]:
    has_speaker, cards = talk.speaker is not None, Cards(talk)
    by_sentence: list[list[Claim]] = [[]]
    for sentence in sentences:
        if not has_speaker:
            _notice_narrator(sentence, talk)
        by_sentence.append([*_claims(sentence, talk), *cards.claims(sentence)])
        if joke := takes_back(sentence):
            by_sentence[-2 if joke.index <= 2 else -1].clear()
        talk.remember(sentence)
    return (claim for found in by_sentence for claim in found)


def _claims(sentence: Sentence, talk: Conversation) -> Iterator[Claim]:
    if not sentence.at(0).dep:
        return  # It was only skimmed.
    speaker = talk.speaker
    quotes = 0
    for word in sentence.words:
        if word.form == '"':
            # Inside a quotation, "I" is whoever is quoted.
            quotes += 1
            talk.speaker = _quoted(word, speaker, talk) if quotes % 2 else speaker
        for pattern in _PATTERNS:
            yield from pattern(word, talk)
    talk.speaker = speaker


def _quoted(mark: Word, speaker: Party | None, talk: Conversation) -> Party | None:
    if mark.next.lower not in ("i", "my", "we", "our"):
        return speaker
    verbs = (word for word in mark.sentence.words if word.lemma in ("say", "write", "tell"))
    return next((party for verb in verbs for party in talk.subjects(verb)), None)


def _notice_narrator(sentence: Sentence, talk: Conversation) -> None:
    """Text with no speaker may name one: "Ann: ..." in a transcript, or "My name is Ann"."""
    first = sentence.at(0)
    if first.next.form == ":" and sentence.source[first.start - 1 : first.start] in ("", "\n"):
        is_person = first.is_name and talk.party(first).can_be("Person")
        talk.speaker = talk.party(first) if is_person else None
    for word in filter(introduced, sentence.words):
        talk.speaker = talk.party(word)


def _facts(found: Sequence[Claim], number: int, speaker: Party | None) -> Iterator[ExtractedFact]:
    """One turn's facts. Where two patterns found the same one, that with a date wins."""
    dated = {claim[:3] for claim in found if claim.timing.valid_at or claim.timing.invalid_at}
    for claim in dict.fromkeys(found):
        if any(claim.timing) or claim[:3] not in dated:
            yield ExtractedFact(
                source=claim.source.name,
                relation=claim.relation,
                target=claim.target_text,
                fact=claim.wording,
                source_type="self_disclosed" if claim.source is speaker else "mentioned",
                message=number,
                **claim.timing._asdict(),
            )


def _is_entity(word: Word, talk: Conversation) -> bool:
    """Whether a name in no fact is surely a name."""
    if not word.is_name or word.text.islower() or is_addressed(word):
        return False
    party = talk.party(word)
    if party.is_sure or (party.is_someone and (word.index or word.dep == "nsubj")):
        return True
    if word.text.casefold() in lexicon.TOOLS | lexicon.RANKS:
        return False
    # A sentence's first word has its capital anyway, so it must show more.
    is_odd = word.is_unknown or " " in word.text
    if word.dep in SUBJECT and word.next.tag in ("VBD", "VBZ") and is_odd:
        return True
    if word.index == 0 or word.text.isupper():
        return False
    if party.type in ("Company", "") and word.previous.lower in ("at", "with", "from"):
        return stands_alone(word)
    if party.type == "Event":
        return lexicon.has_word(word.text, lexicon.EVENT_WORDS)
    if party.type == "Location":
        return word.previous.tag in ("IN", "TO")
    return party.type == "Person" and " " in word.text and word.previous.tag not in ("DT", "``")
