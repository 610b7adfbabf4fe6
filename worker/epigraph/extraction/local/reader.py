"""Reads a chunk's sentences in order, and gathers their entities and facts."""

from collections.abc import Callable, Iterator, Sequence

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.addresses import address_claims
from epigraph.extraction.local.answers import spelled_out
from epigraph.extraction.local.being_patterns import being_claims
from epigraph.extraction.local.cards import Cards
from epigraph.extraction.local.claims import Claim
from epigraph.extraction.local.clauses import Clause, inner_clauses, main_clauses
from epigraph.extraction.local.contact_patterns import contact_claims, introduced
from epigraph.extraction.local.corrections import correction_in
from epigraph.extraction.local.instructions import instruction_in
from epigraph.extraction.local.kin_patterns import kin_claims
from epigraph.extraction.local.mood import corrects, is_question, takes_back
from epigraph.extraction.local.noun_patterns import noun_claims
from epigraph.extraction.local.predicates import Predicate, predicate_of
from epigraph.extraction.local.quotations import remark_in
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.role_patterns import role_claims
from epigraph.extraction.local.small_talk import is_small_talk
from epigraph.extraction.local.statements import statement_claims
from epigraph.extraction.local.tense import Timing
from epigraph.extraction.local.topics import notice_topic
from epigraph.extraction.local.verb_patterns import verb_claims
from epigraph.extraction.local.wording import sentence_of, standing_alone
from epigraph.extraction.local.words import Sentence, Word
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.extraction import ExtractedEntity, ExtractedFact, Extraction
from epigraph.model.vocabulary import Vocabulary

# Gives the parsed sentences of each text.
Parser = Callable[[Sequence[str]], list[list[Sentence]]]

# Relatives come first, since a pattern that settles a type or a sex helps those after it.
_PATTERNS = (
    kin_claims,
    role_claims,
    noun_claims,
    verb_claims,
    being_claims,
    contact_claims,
    address_claims,
)
# How many of the thread's earlier turns a question or a pronoun may come from.
_EARLIER = 2
# How many sentences back a correction may reach.
_CORRECTABLE = 3
# In characters.
_BRIEF = 80


def read(chunk: Chunk, vocabulary: Vocabulary, parse: Parser) -> Extraction:
    earlier = chunk.earlier[-_EARLIER:]
    turns = (*earlier, *chunk.turns)
    talk = Conversation([turn.speaker_label for turn in turns if turn.speaker_label], vocabulary)
    parties: list[Party] = []
    facts: list[ExtractedFact] = []
    last: list[Sentence] = []
    # Each speaker's latest turn, which their next may correct.
    latest: dict[Party | None, dict[Sentence, list[Claim]]] = {}
    parsed = parse([_text_to_read(turn) for turn in turns])
    for number, (turn, sentences) in enumerate(zip(turns, parsed, strict=True), 1 - len(earlier)):
        asker, topic = talk.speaker, talk.topic
        talk.begin_turn(turn.speaker_label, turn.at.date())
        if turn.role != "user":
            last, talk.topic = sentences, None
            if not sentences and len(turn.text) < _BRIEF:
                talk.speaker, talk.topic = asker, topic  # "Noted!" does not change the subject.
            continue
        speaker = talk.speaker
        is_to_person = bool(last) and turns[number + len(earlier) - 2].role == "user"
        before, last = last if speaker and speaker is not asker else [], sentences
        asked = next(filter(is_question, reversed(before[-2:])), None)
        if asked and sentences and (answer := spelled_out(asked, sentences[0])):
            sentences = [*parse([answer])[0], *sentences]
        stated = _turn_claims(sentences, latest.get(speaker, {}), talk, parse)
        latest[speaker], sentences = stated, list(stated)
        found = [claim for claims in stated.values() for claim in claims]
        found = found or list(remark_in(sentences, before, is_to_person, talk))
        if number > 0:
            names = (word for sentence in sentences for word in sentence.words if word.is_name)
            parties += (talk.party(name) for name in names if talk.is_entity(name))
            parties += (end for claim in found for end in claim[:3] if isinstance(end, Party))
            facts += _facts(found, number, speaker)
    entities = [
        ExtractedEntity(name=party.name, type=party.known_type, described_as=party.described_as)
        for party in dict.fromkeys(parties)
    ]
    return Extraction(entities=entities, facts=facts)


def _text_to_read(turn: Turn) -> str:
    """Of an assistant's turn, only the end matters: it may ask what the user then answers."""
    if turn.role == "user":
        return turn.text
    return turn.text[-300:] if "?" in turn.text[-300:] else ""


def _turn_claims(
    sentences: Sequence[Sentence],
    earlier: dict[Sentence, list[Claim]],
    talk: Conversation,
    parse: Parser,
) -> dict[Sentence, list[Claim]]:
    """The claims of each sentence. `earlier` has those of the speaker's turn before."""
    has_speaker, cards = talk.speaker is not None, Cards(talk)
    stated: dict[Sentence, list[Claim]] = {}
    is_correction = False
    for written in sentences:
        is_correction |= corrects(written)
        fix = correction_in(written, [*earlier, *stated][-_CORRECTABLE:])
        for sentence in parse([fix.text])[0] if fix else [written]:
            _notice_narrator(sentence, talk, has_speaker)
            found = stated[sentence] = [
                claim._replace(denied=False, withdrawn=True)
                if claim.withdrawn or (claim.denied and is_correction)
                else claim
                for claim in (*_sentence_claims(sentence, talk), *cards.claims(sentence))
            ]
            if fix and stated.pop(fix.corrected, None) is None and fix.withdraws:
                kept = {claim[:3] for claim in found}
                found += (
                    claim._replace(timing=Timing(), withdrawn=True)
                    for claim in earlier.get(fix.corrected, ())
                    if claim[:3] not in kept and not (claim.denied or claim.withdrawn)
                )
            if joke := takes_back(sentence):
                for meant in list(stated)[-2:-1] if joke.index <= 2 else [sentence]:
                    stated[meant].clear()
            talk.remember(sentence)
    return stated


def _sentence_claims(sentence: Sentence, talk: Conversation) -> Iterator[Claim]:
    if instruction := instruction_in(sentence, talk):
        yield instruction
        return
    matched = _pattern_claims(sentence.words, talk)
    valued = {claim[:3] for found in matched.values() for claim in found if claim.value}
    for found in matched.values():
        yield from (claim for claim in found if claim.value or claim[:3] not in valued)
    read: set[Word] = set()
    main = list(main_clauses(sentence))
    for whole in (*main, *inner_clauses(sentence)):
        clause = None if whole.verb in read and whole not in main else standing_alone(whole, talk)
        if clause and (stated := _clause_claims(clause, matched, talk)) is not None:
            read.update(clause.words)
            yield from stated
        if whole in main:
            notice_topic(whole, talk)


def _pattern_claims(words: Sequence[Word], talk: Conversation) -> dict[Word, list[Claim]]:
    """What the patterns find at each word."""
    speaker, matched = talk.speaker, {}
    for word in words:
        if word.form == '"':
            talk.speaker = _quoted(word, speaker, talk) if word.next.is_quoted else speaker
        matched[word] = [claim for pattern in _PATTERNS for claim in pattern(word, talk)]
    talk.speaker = speaker
    return matched


def _clause_claims(
    clause: Clause, matched: dict[Word, list[Claim]], talk: Conversation
) -> list[Claim] | None:
    """None if the clause is no fact. Empty if a pattern has already said all that it says."""
    said = predicate_of(clause, talk)
    if said is None:
        return None
    subject = clause.under(clause.subject)
    core = [said.verb, *clause.of(said.verb, "acomp", "attr", "dobj", "oprd"), *said.objects]
    core += [word for word in clause.words if said.is_being and word not in subject]
    if said.is_denied or said.is_cancelled:
        if denied := _denied_patterns(said, core, talk):
            return denied
    elif _is_covered(said, core, matched):
        return []
    return None if is_small_talk(said, talk) else list(statement_claims(said, talk)) or None


def _is_covered(said: Predicate, core: list[Word], matched: dict[Word, list[Claim]]) -> bool:
    """Whether patterns have said it. A second fact for one state would outlive the first."""
    words, is_light = said.clause.words, said.verb.lemma in ("be", "have", "call", "name")
    if any(word.kind in ("email", "phone", "handle") for word in words):
        return True
    if any(matched.get(word) for word in words if word.kind == "street"):
        return True
    # "I walked my dog Rex" says more than that there is a dog.
    told = [word for word in core if is_light or word.lemma not in lexicon.KIN | lexicon.PETS]
    covering = [claim for word in told for claim in matched.get(word, ())]
    named = {word.text for word in core if is_light and word.kind != "word"}
    for claim in (claim for word in words for claim in matched.get(word, ())):
        if claim.target_text in named or claim.source.name in named or claim.relation == "BORN_ON":
            covering.append(claim)
    if is_light and said.clause.subject.lemma == "name":
        return True
    nouns = {word for word in words if word.is_noun} - set(core)
    return bool(covering) and (said.kind != "event" or len(nouns) < 2)


def _denied_patterns(said: Predicate, core: list[Word], talk: Conversation) -> list[Claim]:
    """Reads "I don't work at Acme" with no "not", to deny the very fact that it would state."""
    sentence = said.verb.sentence
    sentence.affirmed = (said.clause.verb, said.verb)
    found = _pattern_claims([word for word in dict.fromkeys(core) if word.index >= 0], talk)
    sentence.affirmed = ()
    wording = sentence_of(said.clause, talk)
    return [
        claim._replace(timing=Timing(), wording=wording, denied=True, withdrawn=said.is_cancelled)
        for claims in found.values()
        for claim in claims[:1]
    ]


def _quoted(mark: Word, speaker: Party | None, talk: Conversation) -> Party | None:
    """Who "I" is inside a quotation."""
    if mark.next.lower not in ("i", "my", "we", "our"):
        return speaker
    verbs = (word for word in mark.sentence.words if word.lemma in ("say", "write", "tell"))
    return next((party for verb in verbs for party in talk.subjects(verb)), None)


def _notice_narrator(sentence: Sentence, talk: Conversation, has_speaker: bool) -> None:
    """Text with no speaker may name one: "Ann: ..." in a transcript, or "My name is Ann"."""
    first = sentence.at(0)
    opens_line = sentence.source[first.start - 1 : first.start] in ("", "\n")
    if not has_speaker and first.next.form == ":" and opens_line:
        is_person = first.is_name and talk.party(first).can_be("Person")
        talk.speaker = talk.party(first) if is_person else None
    for word in filter(introduced, sentence.words):
        if talk.speaker and talk.speaker.name == lexicon.USER:
            talk.party(word).settle("Person", described_as=lexicon.USER)
        talk.speaker = talk.speaker if has_speaker else talk.party(word)
    written = {
        word.lower for word in sentence.words if word.end > word.start and not word.is_quoted
    }
    if not talk.speaker and written & {"i", "my"}:
        talk.speaker = talk.speaker_called(lexicon.USER)


def _facts(found: Sequence[Claim], number: int, speaker: Party | None) -> Iterator[ExtractedFact]:
    """One turn's facts. Where two patterns found the same one, that with a date wins."""
    dated = {claim[:3] for claim in found if claim.timing.valid_at or claim.timing.invalid_at}
    # An answer is read twice, as it was spelled out and as it was said.
    distinct = {claim._replace(wording=""): claim for claim in reversed(found)}
    for claim in reversed(distinct.values()):
        if any(claim.timing) or claim[:3] not in dated:
            is_entity = isinstance(claim.target, Party) or claim.kind is None
            yield ExtractedFact(
                source=claim.source.name,
                relation=claim.relation,
                target=claim.target_text if is_entity else None,
                literal=None if is_entity else claim.target_text,
                value=claim.value,
                kind=claim.kind,
                fact=claim.wording.replace("the user", "The user", claim.wording[:8] == "the user"),
                denied=claim.denied,
                withdrawn=claim.withdrawn,
                source_type="self_disclosed" if claim.source is speaker else "mentioned",
                message=number,
                **claim.timing._asdict(),
            )
