"""Whose address, number, handle, other name or birthday something is."""

import re
from collections.abc import Iterator

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import is_question
from epigraph.extraction.local.phrases import phrase_start
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import Timing
from epigraph.extraction.local.times import has_year, is_duration, read_date
from epigraph.extraction.local.words import Word

RELATIONS = {"email": "HAS_EMAIL", "phone": "HAS_PHONE", "handle": "HAS_HANDLE"}
NOUNS = {
    "email": words("email e-mail mail address gmail"),
    "phone": words("number phone mobile cell cellphone landline telephone tel line whatsapp"),
    "handle": words("handle username twitter instagram insta github tiktok telegram account"),
}
_KINDS_OF_NUMBER = NOUNS["phone"] | words("home work office contact direct new old personal house")
_REACHING = words(
    "call text ring phone email e-mail mail reach contact message write ping dm follow find"
)
_PLATFORMS = words("twitter instagram github gitlab tiktok telegram slack discord bluesky mastodon")
_NOT_SO = words("not never if were maybe")
_LOOK_BACK = 14
_USERNAME = re.compile(r"\w[\w.-]*\w")


def contact_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    if word.kind in RELATIONS:
        yield from _identifier(word, talk)
    elif is_question(word.sentence):
        return
    elif word.lower in ("username", "handle", "nickname", "birthday", "birthdate", "dob", "birth"):
        yield from _attribute(word, talk)
    elif word.is_name:
        yield from _other_name(word, talk)


def _identifier(value: Word, talk: Conversation) -> Iterator[Claim]:
    sentence = value.sentence
    before = value.before()[:_LOOK_BACK]
    if is_question(sentence) and not any(word.lemma in _REACHING for word in before):
        return
    owners, is_old = _named_beside(value, talk), False
    for word in () if owners else before:
        if word.lower in _NOT_SO:
            return
        if (found := _owners(word, value, talk)) is not None:
            near = {each.lower for each in (*word.before()[:2], *before[:2])}
            if near & {"not", "never", "stop"}:
                return
            is_replaced = (value.previous.lower, value.next.lower) == ("from", "to")
            owners, is_old = found, is_replaced or bool(near & (lexicon.FORMER | {"was", "longer"}))
            break
    platform = next((word.text for word in sentence.words if word.text.lower() in _PLATFORMS), None)
    end = f" on {platform}." if platform and value.kind == "handle" else "."
    for claim in claims(owners, RELATIONS[value.kind], [value.text], Timing(ended=is_old)):
        yield claim._replace(wording=claim.wording[:-1] + end)


def _named_beside(value: Word, talk: Conversation) -> list[Party]:
    """As in "Ann (ann@example.com)", "Ann <ann@example.com>" and "555-0132 is my number"."""
    about = value.sentence.about
    is_bare_number = value.kind == "phone" and (value.index or value.text.isdigit())
    if about and about.is_name and not is_bare_number:
        return [talk.party(about)]
    if value.previous.is_name and value.sentence.source[value.start - 1] == "<":
        return [talk.party(value.previous)]
    is_explained = value.next.lemma == "be" and value.next.next.lower == "my"
    if is_explained and any(word.lower in NOUNS[value.kind] for word in value.after()[:5]):
        return talk.meant_by(value.next.next)
    return []


def _owners(word: Word, value: Word, talk: Conversation) -> list[Party] | None:
    """Whose the value is, if this word before it tells. An empty list is "nobody known"."""
    speaker = [talk.speaker] if talk.speaker else []
    if word.lower == "mine":
        return speaker
    if word.lemma in _REACHING and word.previous.tag not in ("PRP$", "POS", "JJ", "NN"):
        target = word.next.next if word.next.lower == "to" else word.next
        is_at = value.previous.lower in ("at", "on", "via", "or", ":")
        if target.tag == "PRP$":
            target = target.next
        if is_at and (target.is_name or target.tag == "PRP" or target.lemma in lexicon.KIN):
            return talk.meant_by(target)
        if word.tag == "VBN":
            return talk.subjects(word)
    if word.lower in NOUNS[value.kind]:
        kind = word.previous
        if word.lower in ("number", "line") and kind.is_noun and kind.lower not in _KINDS_OF_NUMBER:
            return []  # An order or account number.
        between = word.sentence.words[word.index + 1 : value.index]
        if (
            value.kind == "handle"
            and not any(each.lemma in ("be", ":") for each in between)
            and between
        ):
            return None
        if word.next.lower in ("for", "of") and word.next.next.is_name:
            return talk.meant_by(word.next.next)
        if owners := talk.owners(word):
            return owners
        first = phrase_start(word)
        if first.previous.lemma in ("get", "have", "share"):
            return talk.subjects(first.previous)
        # "New number: ...", or a line of a signature.
        is_heading = first.index == 0 and (first.lower == "new" or word.next.form == ":")
        if is_heading and first.tag != "DT" and not talk.is_about_others:
            return speaker
        return None if kind.lower in NOUNS[value.kind] else []
    is_at = word.next is value or (word.next.lower in ("at", "on") and word.next.next is value)
    if word.lemma == "be" and is_at and word.previous.lower in ("i", "he", "she"):
        return talk.meant_by(word.previous)
    return None


def _attribute(noun: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "My username is ann42", "Ann's birthday is 9 March 1990"."""
    owners = talk.owners(noun.previous.previous if noun.lower == "birth" else noun)
    link = next((word for word in noun.after()[:3] if word.lower in ("is", "'s", ":")), None)
    if link is None:
        return
    value = next((word for word in link.after() if word.lower not in ("on", "the", '"', "'")), None)
    if value is None:
        return
    if noun.lower == "nickname":
        yield from claims(owners, "ALSO_KNOWN_AS", [value.text] if value.is_name else [])
    elif noun.lower in ("username", "handle"):
        written = _USERNAME.match(value.sentence.source, value.start)
        is_plain = value.lower.isalpha() and value.tag in ("RB", "DT", "IN", "VBN", "JJ")
        if written and not is_plain:
            yield from claims(owners, "HAS_USERNAME", [written[0]])
    elif value.kind == "date" and has_year(value.text):
        born = read_date(value.text, talk.said, is_future=False)
        if born and born < str(talk.said.year):
            yield from claims(owners, "BORN_ON", [born])
    elif value.kind == "date" and re.search(r"\d", value.text) and not is_duration(value.text):
        yield from claims(owners, "BORN_ON", [value.text])


def _other_name(name: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "Call me Pri", "I go by Pri", "Priya, also known as Pri"."""
    before = [word for word in name.before() if word.form not in "\"'"][:6]
    lemmas = [word.lemma for word in before]
    if _NOT_SO.intersection(word.lower for word in before):
        return
    if lemmas[1:2] == ["call"] and before[0].lower in ("me", "him", "her"):
        yield from claims(talk.meant_by(before[0]), "ALSO_KNOWN_AS", [name.text])
    elif lemmas[:2] in (["by", "go"], ["as", "know"]) and before[1].next.next.lower != "the":
        is_passing = lemmas[0] == "by" and before[1].tag not in ("VBP", "VBZ")
        if not is_passing:
            yield from claims(talk.subjects(before[1]), "ALSO_KNOWN_AS", [name.text])


def introduced(word: Word) -> bool:
    """The name in "My name is Ann" or "I'm Ann"."""
    said = [each.lower for each in word.before()[:3]]
    is_whole = word.is_name and word.next.tag != "POS"
    return is_whole and (
        said == ["is", "name", "my"] or (said[:2] == ["am", "i"] and word.type == "Person")
    )
