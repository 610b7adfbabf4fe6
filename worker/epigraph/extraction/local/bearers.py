"""Whom a noun such as "nurse" or "wife" describes, and whether it still does."""

from typing import NamedTuple

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.appositions import copula_of, is_in_list, names_after
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_asserted
from epigraph.extraction.local.phrases import (
    SUBJECT,
    listed,
    phrase_start,
    skip_adverbs,
    stands_alone,
)
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import Change, Timing, timing
from epigraph.extraction.local.words import Word

_BECOMING = words("become appoint name elect promote make join hire start")
_LEAVING = words("resign retire step")
_BEING = _BECOMING | _LEAVING | words("be serve work remain act employ")


class Bearers(NamedTuple):
    """Whom a noun describes, and the verb that says so, if one does."""

    parties: list[Party]
    verb: Word | None = None


def is_head_noun(word: Word) -> bool:
    """Not "sister" in "sister company". The tagger takes "promoted to head" for two verbs."""
    is_promotion = word.previous.lower == "to" and word.previous.previous.lemma == "promote"
    is_modifier = word.next.is_noun and word.dep in ("compound", "amod", "nmod")
    is_modifier &= not word.next.lower.startswith("emerit")
    return word.kind == "word" and not is_modifier and (is_promotion or not word.is_verb)


def bearers_of(noun: Word, talk: Conversation) -> Bearers:
    if noun.next.tag == "POS" and noun.next.next.lower != "name":
        return Bearers([])
    names = names_after(noun)
    is_kin = noun.lemma in lexicon.KIN | lexicon.PETS
    if names and (is_kin or noun.next.form != "," or names[0].type == "Person"):
        return Bearers([talk.party(name) for name in names])
    first = phrase_start(noun)
    if first.previous.tag == "POS":
        first = phrase_start(first.previous.previous)
    opener = skip_adverbs(first.previous, -1)
    if opener.lemma in _BEING and opener.is_verb:
        return _said_by(opener, talk)
    is_as = opener.lower == "as" or (opener.lower == "to" and opener.previous.lemma == "promote")
    if is_as and (verb := next((word for word in opener.before() if word.is_verb), None)):
        return _said_by(verb, talk)
    # In "Ann, my husband is late" she is only spoken to.
    is_subject = is_kin and skip_adverbs(noun.next, 1).is_verb
    is_name = opener.previous.is_name and opener.previous.previous.lower not in ("a", "an")
    if opener.form == "," and is_name and not is_subject:
        party = talk.party(opener.previous)
        is_relative = noun.lemma in lexicon.SPOUSES | lexicon.CHILDREN and noun.next.lower == "of"
        is_apposed = party.type == "" and noun.head is opener.previous
        is_apposed |= is_kin and opener.previous.index == 0 and noun.next.form == ","
        if (
            party.type == "Person"
            or is_apposed
            or (is_relative and opener.previous.previous.lower != "in")
        ):
            return Bearers([party])
    if not opener and noun.sentence.about and noun.sentence.about.is_name:
        return Bearers([talk.party(noun.sentence.about)])
    is_second = first.tag == "PRP$" and noun.dep == "conj"
    if not is_second and (verb := copula_of(noun)):
        return _said_by(verb, talk)
    # "Happy for you and your wife" lists no things that one person is.
    may_be_listed = opener.lower in (",", "and") and first.tag != "PRP$"
    if may_be_listed and (found := _bearers_of_list(opener, talk)):
        return found
    is_fronted = not any(word.is_verb or word.is_name for word in noun.before()) and (
        opener.lower in ("", "as", "and", ",")
    )
    return _bearers_ahead(noun, talk) if is_fronted or noun.dep in SUBJECT else Bearers([])


def _said_by(verb: Word, talk: Conversation) -> Bearers:
    """The subject, or else the object of "Acme named Ann head of sales"."""
    if verb.lemma not in _BEING:
        return Bearers([])
    named = [talk.party(word) for word in verb.with_dep("dobj") if word.is_name]
    return Bearers(named if named and verb.lemma != "join" else talk.subjects(verb), verb)


def _bearers_of_list(link: Word, talk: Conversation) -> Bearers | None:
    """Those of the item before: "a partner at Acme and a trustee of Mercy"."""
    for word in link.before():
        if word.lemma in lexicon.ROLES and word.is_noun and not names_after(word):
            found = bearers_of(word, talk)
            return found if found.parties else None
        if word.lemma in ("be", "become") and word.is_verb:
            return Bearers(talk.subjects(word), word)
        if word.is_verb and word.dep not in ("amod", "acl"):
            break
    return None


def _bearers_ahead(noun: Word, talk: Conversation) -> Bearers:
    """As in "My boss is Ann", "My cat's name is Olive" and "A resident of Ely, Ann ..."."""
    for word in noun.after():
        if word.lemma == "be" and word.is_verb:
            name = skip_adverbs(word.next, 1)
            name = name.next if name.lower in ("called", "named") else name
            if name.is_name and stands_alone(name):
                return Bearers([talk.party(each) for each in listed(name)], word)
        if word.is_verb:
            break
        if word.previous.form == "," and word.lower in ("i", "he", "she"):
            return Bearers(talk.meant_by(word) if phrase_start(noun).tag != "PRP$" else [])
        if is_in_list(word):
            break
        may_be_person = word.type == "Person" or (word.dep in SUBJECT and word.next.is_verb)
        if word.previous.form == "," and word.is_name and may_be_person and word.next.form != "and":
            return Bearers([talk.party(word)])
    return Bearers([])


def noun_timing(
    noun: Word, bearers: Bearers, talk: Conversation, near: Word | None = None
) -> Timing | None:
    first = phrase_start(noun)
    modifiers = {word.lower for word in noun.sentence.words[first.index : noun.index]}
    modifiers.add(first.previous.lower)
    if any(word.lower == "old" and word.previous.lemma == "year" for word in noun.before()[:3]):
        modifiers.discard("old")  # "A 34 year old teacher"
    if modifiers & words("no future aspiring potential prospective would-be dream"):
        return None
    is_former = noun.lower.startswith("ex-") or bool(modifiers & {"formerly", "previously"})
    is_former |= bool(modifiers & lexicon.FORMER) and not (
        "old" in modifiers and noun.lemma in lexicon.KIN - lexicon.BOSSES | lexicon.PETS
    )
    verb = bearers.verb
    if verb is None:
        return Timing(ended=is_former or noun.lemma in ("widow", "widower"))
    if not is_asserted(verb):
        return None
    change: Change = "start" if verb.lemma in _BECOMING else "state"
    if verb.lemma in _LEAVING:
        change = "end"
    return timing(verb, "past" if is_former else change, talk.said, near)
