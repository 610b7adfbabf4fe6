"""Facts that a role states: "a nurse at Mercy", "Acme's CEO, Ann Lee"."""

from collections.abc import Iterator

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.bearers import Bearers, bearers_of, is_head_noun, noun_timing
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.phrases import complements, phrase_start, reach
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import Timing
from epigraph.extraction.local.words import Word

_NO_TITLE = words("member employee")
_VAGUE_ALONE = words("worker fellow partner head lead leader owner player")
# "A terrible cook" need not cook for a living.
_JUDGEMENTS = words(
    """good great bad terrible awful better best worst decent avid keen amateur big amazing
    inspiring talented"""
)


def role_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    noun = word.lemma.removeprefix("ex-")
    is_praise = noun == "leader" and word.next.lower == "in"
    if not (noun in lexicon.ROLES or _follows_work_as(word)) or not is_head_noun(word) or is_praise:
        return
    owners = talk.owners(word)
    # "My dentist" tells of no job, but "our new designer" does.
    if any(party.is_someone for party in owners) and phrase_start(word).lower != "our":
        return
    is_of_a_work = noun in ("author", "writer", "producer") and word.next.lower == "of"
    employers = [] if is_of_a_work else _employers(word, talk)
    if noun in lexicon.TITLES - lexicon.KIN:
        employers += [party for party in owners if party.type != "Location"]
    bearers = bearers_of(word, talk)
    if not bearers.parties and employers:
        bearers = _name_after_employer(word, talk)
    when = noun_timing(word, bearers, talk)
    if noun in lexicon.FOUNDER_ROLES or (noun, word.previous.lower) == ("member", "founding"):
        yield from claims(bearers.parties, "FOUNDED", employers, when and Timing())
    relation = "MEMBER_OF" if noun in lexicon.MEMBER_ROLES else "WORKS_AT"
    yield from claims(bearers.parties, relation, employers, when)
    is_vague = noun in _VAGUE_ALONE or word.previous.lower in _JUDGEMENTS
    if noun not in _NO_TITLE and (employers or (bearers.verb and not is_vague)):
        yield from claims(bearers.parties, "HAS_ROLE", [role_text(word)], when)


def _follows_work_as(noun: Word) -> bool:
    if not noun.is_noun:
        return False
    first = phrase_start(noun)
    is_after_as = first.lower in ("a", "an") and first.previous.lower == "as"
    is_idiom = noun.lemma in ("team", "group", "unit", "pair", "couple", "family", "result")
    return is_after_as and first.previous.previous.lemma == "work" and not is_idiom


def _name_after_employer(role: Word, talk: Conversation) -> Bearers:
    """As in "the head of Acme, Ann Lee"."""
    names = [word for word in reach(role) if word.is_name][:2]
    if (
        len(names) == 2
        and names[1].type == "Person"
        and names[1].previous.previous is names[0]
        and names[1].previous.form == ","
    ):
        return Bearers([talk.party(names[1])])
    return Bearers([])


def _employers(role: Word, talk: Conversation) -> list[Party]:
    """The organisations after a role ("head of sales at Acme"), or else one before it."""
    names = _names_after_role(role, talk)
    before = next((word for word in role.before() if word.lower not in lexicon.RANKS), None)
    if not names and before and before.is_name and talk.party(before).type in ("Company", ""):
        names = [before]
    opening = role.sentence.at(1)
    if not names and opening.previous.lower == "at" and opening.is_name and role.dep == "attr":
        names = [opening]
    return [party for party in map(talk.party, names) if not _is_field(party)]


def _names_after_role(role: Word, talk: Conversation) -> list[Word]:
    own = _own_phrase(role)
    found = [each for each in complements(role) if each.names[0] in own]
    has_at = any(each.preposition == "at" for each in found)
    names: list[Word] = []
    for preposition, (first, *others) in found:
        party = talk.party(first)
        if preposition == "at":
            fits = True
        elif has_at:
            # In "professor of Ocean Engineering at Memorial", the first name is a subject.
            fits = party.type == "Company" and party.is_sure and not names
        elif preposition in ("of", "for", "with"):
            may_be_firm = party.type != "Location" and not party.is_someone
            is_close = first.index - role.index <= 3
            fits = party.type in ("Company", "") or (is_close and may_be_firm)
        else:
            # In "joins us as designer from Acme" that is the job before.
            is_linked = preposition in ("in", "to", "on") or (
                preposition == "from" and not any(word.lower == "as" for word in role.before())
            )
            fits = is_linked and party.type == "Company" and not names
        if fits and not _is_field(party):
            names += [first, *(name for name in others if name.type != "Location")]
    return names


def _own_phrase(role: Word) -> list[Word]:
    """In "president and CEO of Acme" both share it. In "a poet, and a clerk at Acme" they don't."""
    own: list[Word] = []
    for word in reach(role):
        is_next_item = word.lower in ("a", "an") and word.previous.lower in (",", "and")
        is_next_role = word.lemma in lexicon.ROLES or word.lower == "as"
        if is_next_item or (is_next_role and any(each.is_name for each in own)):
            break
        own.append(word)
    return own


def _is_field(party: Party) -> bool:
    parts = party.name.casefold().split()
    return parts[-1] in lexicon.FIELDS and (not party.is_sure or lexicon.RANKS.issuperset(parts))


def role_text(role: Word) -> str:
    first = last = role
    while first.previous.lower not in lexicon.FORMER and (
        first.previous.lower in lexicon.RANKS
        or (first.previous.is_noun and first.previous.dep == "compound")
    ):
        first = first.previous
    if role.next.lower == "of" and role.next.next.text.casefold() in lexicon.FIELDS:
        last = role.next.next
    return role.sentence.written(first, last)
