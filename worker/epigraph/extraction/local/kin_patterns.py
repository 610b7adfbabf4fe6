"""Facts about relatives, friends and pets: "my wife Casey", "a dog named Rex"."""

from collections.abc import Iterator

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.bearers import Bearers, bearers_of, is_head_noun, noun_timing
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.mood import is_asserted, is_question
from epigraph.extraction.local.phrases import complements, phrase_start
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import Timing
from epigraph.extraction.local.words import Word

# The relation from the owner to the relative, and whether it runs the other way.
_KINSHIP = {
    noun: (relation, is_inverse)
    for nouns, relation, is_inverse in (
        (lexicon.ACQUAINTANCES, "KNOWS", False),
        (lexicon.SPOUSES, "SPOUSE_OF", False),
        (lexicon.SWEETHEARTS, "DATING", False),
        (lexicon.SIBLINGS, "SIBLING_OF", False),
        (lexicon.CHILDREN, "PARENT_OF", False),
        (lexicon.PARENTS, "PARENT_OF", True),
        (lexicon.FRIENDS, "FRIEND_OF", False),
        (lexicon.BOSSES, "REPORTS_TO", False),
        (lexicon.PETS, "HAS_PET", False),
    )
    for noun in nouns
}
_MUTUAL = lexicon.FRIENDS | lexicon.SIBLINGS | lexicon.ACQUAINTANCES - {"mentor", "partner"}


def kin_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    if word.lemma.removeprefix("ex-") in _KINSHIP and is_head_noun(word):
        owners, bearers = _owners(word, talk), bearers_of(word, talk)
        is_mutual = word.tag == "NNS" and word.lemma in _MUTUAL
        if is_mutual and not owners and bearers.verb and len(bearers.parties) == 2:
            owners, bearers = bearers.parties[:1], Bearers(bearers.parties[1:], bearers.verb)
        talk.unnamed = None if bearers.parties else (owners, word)
        yield from _related(owners, word, bearers, talk)
    elif word.lower == "marriage" and (found := next(complements(word), None)):
        verb = next((each for each in word.ancestors() if each.is_verb), None)
        if word.next.lower == "to" and verb and is_asserted(verb):
            spouse, is_over = talk.party(found.names[0]), verb.lemma == "end"
            yield from claims(talk.owners(word), "SPOUSE_OF", [spouse], Timing(ended=is_over))
    elif word.is_name and talk.unnamed and not is_question(word.sentence):
        # "I got a puppy. Her name is Coco."
        said = [each.lower for each in word.before()[:3]]
        if said[1:] in (["name", "his"], ["name", "her"], ["name", "its"]):
            yield from _related(*talk.unnamed, Bearers([talk.party(word)]), talk)


def _owners(noun: Word, talk: Conversation) -> list[Party]:
    if owners := talk.owners(noun):
        return owners
    if noun.next.lower in ("of", "with") and noun.lemma not in lexicon.BOSSES | {"partner"}:
        found = next(complements(noun), None)
        if noun.next.next.lower == "mine":
            return [talk.speaker] if talk.speaker else []
        if found and found.preposition == noun.next.lower:
            return [talk.party(name) for name in found.names]
    before = phrase_start(noun).previous
    if before.lemma in ("have", "adopt", "get", "rescue") and is_asserted(before):
        return talk.subjects(before)
    is_listed = before.lower == "and" and noun.dep == "conj"
    return talk.owners(noun.head) if is_listed and noun.head else []


def _related(
    owners: list[Party], noun: Word, bearers: Bearers, talk: Conversation
) -> Iterator[Claim]:
    relation, is_inverse = _KINSHIP[noun.lemma.removeprefix("ex-")]
    when = noun_timing(noun, bearers, talk)
    if when and relation in ("PARENT_OF", "SIBLING_OF"):
        when = Timing()
    sources, targets = (bearers.parties, owners) if is_inverse else (owners, bearers.parties)
    for claim in claims(sources, relation, targets, when):
        yield claim
        if len(owners) == len(bearers.parties) == 1:
            talk.remember_relative(owners[0], noun, bearers.parties[0])
