"""Reads the phrases around a word by their order, which is surer than the parser's attachments."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.given_names import has_given_name
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.words import Word

SUBJECT = ("nsubj", "nsubjpass")
_CLAUSE_OPENERS = words(
    "who whom whose which where when while because although though but if unless before after so :"
)
_MODIFIER_TAGS = words("DT JJ JJR JJS PRP$ CD HYPH `` ''")
# "the city of Oslo" and "the Acme team" stand for the name in them.
_KINDS_OF = words("town city village suburb state island province board director staff faculty")
_PARTS = words("team family office area group board staff faculty branch headquarters project")
_ANDS = words("and & / well")
_LINKS = _ANDS | words(", the then later as")
_PEOPLE = lexicon.ROLES | lexicon.KIN


class Complement(NamedTuple):
    # Empty for a direct object.
    preposition: str
    names: list[Word]


def reach(word: Word) -> list[Word]:
    """The rest of a word's clause. "Lives and works in Oslo" gives both verbs the same."""
    if word.is_verb and word.next.lower == "and" and word.next.next.is_verb:
        word = word.next.next
    return list(takewhile(lambda each: not _starts_clause(each), word.after()))


def _starts_clause(word: Word) -> bool:
    if word.is_verb:
        is_field = word.tag == "VBG" and word.previous.lemma in ("study", "teach", "as")
        return not (is_field or _is_naming(word) or word.dep in ("amod", "compound"))
    # The verb is left out in "Tom works at Acme and Ann at Globex".
    is_gapped = word.is_name and is_someone(word) and word.next.lower in ("at", "for")
    is_new_subject = (word.dep in SUBJECT or is_gapped) and word.previous.lower in ("and", ",", "-")
    return is_new_subject or word.lower in _CLAUSE_OPENERS


def complements(word: Word) -> Iterator[Complement]:
    """The names in the rest of a word's clause, each list with the preposition before it."""
    rest = reach(word)
    taken: set[Word] = set()
    preposition: str | None = None
    for each in rest:
        if not each.is_name or each in taken or not stands_alone(each):
            continue
        names = [name for name in listed(each) if name in rest]
        taken.update(names)
        opener = _opener(each, rest[0].previous)
        if opener.index < rest[0].index or _follows_aside(opener, word):
            preposition = ""
        elif opener.tag in ("IN", "TO", "RP") and opener.previous.lower not in ("not", "than"):
            is_out_of = (opener.previous.lower, opener.lower) == ("out", "of")
            preposition = "from" if is_out_of else opener.lower
        elif not (opener.lower == "and" and opener.previous.kind == "date"):
            # Otherwise it shares the last one: "at Acme in 2019 and Globex in 2021".
            preposition = None
        if preposition is not None:
            yield Complement(preposition, names)


def _follows_aside(comma: Word, verb: Word) -> bool:
    """As in "married, secondly, Ann"."""
    is_aside = comma.previous.lower.endswith("ly") and comma.index == verb.index + 3
    return is_aside and comma.form == verb.next.form == ","


def stands_alone(name: Word) -> bool:
    """Not "Ann's house" or "the Oslo marathon"."""
    following = name.next
    if following.tag == "POS":
        return name.type == "Company" and (following.next.is_name or following.next.lemma in _PARTS)
    if following.lower in ("owned", "backed", "funded") and following.next.is_name:
        return False  # "The Ohio owned Acme"
    if name.previous.lower in ("several", "many", "various", "numerous"):
        return False  # It names a kind.
    is_modifier = following.is_noun and name.dep in ("compound", "nmod", "amod")
    return not is_modifier or following.lemma in _PARTS or following.lower in lexicon.NEVER_NAMES


def _opener(name: Word, governor: Word) -> Word:
    """The word before a name's whole phrase: "to" in "to the small town of Ely"."""
    word = name.previous
    is_described = word.is_noun
    while word.index > governor.index:
        before = word.previous
        is_kind_of = word.lower == "of" and before.lemma in _KINDS_OF and before is not governor
        is_title = word.is_noun and (is_described or word.lemma in _PEOPLE)
        is_kin_comma = word.form == "," and before.lemma in lexicon.KIN
        # Names may stand inside a description: "the Ohio and Utah bank Acme".
        is_inside = is_described and word.dep in ("nmod", "cc", "conj", "amod")
        if is_kind_of or _is_naming(word):
            word = before.previous
        elif is_title or is_kin_comma or is_inside or _is_modifier(word):
            word = before
        else:
            break
    return word


def _is_modifier(word: Word) -> bool:
    return word.tag in _MODIFIER_TAGS or word.dep == "compound"


def _is_naming(word: Word) -> bool:
    return word.lower in ("called", "named") and word.previous.is_noun


def listed(first: Word) -> list[Word]:
    """The list that a name opens. Without an "and", only places go on: "Reno, Nevada"."""
    names, closed = [first], 1
    may_be_town = first.type == "Location" or not (
        first.is_sure or is_someone(first) or first.previous.lower in ("at", "for")
    )
    while True:
        after = names[-1].after()
        links = [word.lower for word in takewhile(lambda word: word.lower in _LINKS, after)]
        name = first.sentence.at(names[-1].index + len(links) + 1)
        has_and = not _ANDS.isdisjoint(links)
        is_subject = name.next.is_verb and name.dep in SUBJECT
        if not (name.is_name and stands_alone(name) and (has_and or "," in links)) or is_subject:
            return names[:closed]
        is_region = may_be_town and name.type == "Location"
        is_unlike = (name.type == "Person") != (first.type == "Person")
        if is_unlike and (name.is_sure or is_someone(name)) and not is_region:
            return names[:closed]
        names.append(name)
        if has_and or is_region:
            closed = len(names)


def is_someone(name: Word) -> bool:
    """Whether more than the tagger says that it is a person."""
    return name.type == "Person" and (name.is_sure or has_given_name(name.text))


def phrase_start(noun: Word) -> Word:
    """The first word of "my very old friend", from its last."""
    first = noun
    while True:
        word = first.previous
        is_modifier = _is_modifier(word) or word.dep in ("amod", "nmod")
        if not (is_modifier or word.lower in lexicon.RANKS) or first.tag in ("DT", "PRP$"):
            return first
        first = word


def skip_adverbs(word: Word, step: int) -> Word:
    while word.tag == "RB" or word.kind == "date" or "longer" in (word.lower, word.next.lower):
        word = word.sentence.at(word.index + step)
    return word
