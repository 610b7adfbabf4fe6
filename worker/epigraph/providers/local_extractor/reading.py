"""Runs the patterns over a chunk's sentences, in order, and gathers what they find."""

from collections.abc import Iterator, Sequence

from epigraph.providers.local_extractor import contact_patterns, lexicon
from epigraph.providers.local_extractor.claims import Claim, claims
from epigraph.providers.local_extractor.contact_patterns import contact_claims, introduced
from epigraph.providers.local_extractor.kin_patterns import kin_claims
from epigraph.providers.local_extractor.like_patterns import like_claims
from epigraph.providers.local_extractor.mood import is_question
from epigraph.providers.local_extractor.noun_patterns import noun_claims
from epigraph.providers.local_extractor.reference import Conversation, Party, is_addressed
from epigraph.providers.local_extractor.role_patterns import role_claims
from epigraph.providers.local_extractor.timing import timing
from epigraph.providers.local_extractor.verb_patterns import verb_claims
from epigraph.providers.local_extractor.words import Sentence, Word
from epigraph.rules.chunking import Chunk
from epigraph.rules.extraction import ExtractedEntity, ExtractedFact, Extraction
from epigraph.rules.vocabulary import TYPES, UNKNOWN_TYPE

# Relatives come first, since a pattern that settles a type or a sex helps those after it.
_PATTERNS = (kin_claims, role_claims, noun_claims, verb_claims, like_claims, contact_claims)


def read(chunk: Chunk, by_turn: Sequence[Sequence[Sentence]]) -> Extraction:
    labels = (turn.speaker_label for turn in chunk.turns)
    talk = Conversation(list({label.casefold(): label for label in labels if label}.values()))
    parties: list[Party] = []
    facts: list[ExtractedFact] = []
    asked: Sentence | None = None
    has_pets = False
    for number, (turn, sentences) in enumerate(zip(chunk.turns, by_turn, strict=True), 1):
        talk.begin_turn(turn.speaker_label, turn.at.date())
        speaker = talk.speaker
        found = list(_answer(asked, sentences[0], talk)) if asked and sentences else []
        for sentence in sentences:
            if speaker is None:
                _notice_narrator(sentence, talk)
            found += _claims(sentence, talk)
            talk.remember(sentence)
            parties += (talk.party(word) for word in sentence.words if _is_entity(word, talk))
            asked = sentence if is_question(sentence) else None
            has_pets |= any(word.lemma in lexicon.PETS for word in sentence.words)
        parties += (end for claim in found for end in claim[:3] if isinstance(end, Party))
        facts += _facts(found, number, speaker)
    entities = [
        ExtractedEntity(name=party.name, type=_type(party, has_pets))
        for party in dict.fromkeys(parties)
    ]
    return Extraction(entities=entities, facts=facts)


def _type(party: Party, has_pets: bool) -> str:
    may_be_pet = has_pets and party.type == "Person" and not party.is_sure and " " not in party.name
    return party.type if party.type in TYPES and not may_be_pet else UNKNOWN_TYPE


def _claims(sentence: Sentence, talk: Conversation) -> Iterator[Claim]:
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


def _answer(asked: Sentence, answer: Sentence, talk: Conversation) -> Iterator[Claim]:
    """As in "Where do you live?" followed by "In Oslo"."""
    question = {word.lemma for word in asked.words}
    if not talk.speaker or is_question(answer) or question.isdisjoint(("you", "your")):
        return
    value = next((word for word in answer.words[:3] if word.kind != "word"), None)
    if value is None or any(
        (word.is_verb and word.lemma != "be") or word.lower == "not" for word in answer.words
    ):
        return
    if value.is_name and "where" in question and not any(word.is_verb for word in answer.words):
        for verbs, relation in (({"work"}, "WORKS_AT"), ({"live", "base"}, "LIVES_IN")):
            if question & verbs and not any(word.lower in ("did", "would") for word in asked.words):
                when = timing(value, "state", talk.said)
                yield from claims([talk.speaker], relation, [talk.party(value)], when)
    elif question & contact_patterns.NOUNS.get(value.kind, frozenset()):
        yield from claims([talk.speaker], contact_patterns.RELATIONS[value.kind], [value.text])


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
    """Whether a name in no fact is surely a name, and its type can be trusted."""
    if not word.is_name or word.text.islower() or is_addressed(word):
        return False
    party = talk.party(word)
    if party.is_sure or (party.is_someone and (word.index or word.dep == "nsubj")):
        return True
    if word.index == 0 or word.text.casefold() in lexicon.TOOLS or word.text.isupper():
        return False
    if party.type == "Event":
        return lexicon.has_word(word.text, lexicon.EVENT_WORDS)
    if party.type == "Location":
        return word.previous.tag in ("IN", "TO")
    return party.type == "Person" and " " in word.text and word.previous.tag not in ("DT", "``")
