"""Decides which facts and sentences are about something that is to be forgotten."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.model.chunks import parts_of
from epigraph.model.episode import Episode
from epigraph.model.redaction import REDACTED
from epigraph.search.rules.small_talk import telling_words
from epigraph.search.rules.words import sentences, stems_in

# People ask by a noun that the fact does not have: "my address" for "lives in Portland".
_RELATIONS_BY_NOUNS = {
    "address home location": "LIVES_IN HAS_ADDRESS",
    "job work employer employment career": "WORKS_AT HAS_ROLE",
    "medication medicine meds prescription": "TAKES",
    "allergy": "ALLERGIC_TO",
    "birthday birth": "BORN_ON",
    "age": "HAS_AGE",
    "phone number": "HAS_PHONE",
    "email": "HAS_EMAIL",
    "spouse wife husband marriage": "SPOUSE_OF",
    "girlfriend boyfriend": "DATING",
    "children kids": "PARENT_OF",
    "siblings": "SIBLING_OF",
    "pets": "HAS_PET",
    "education school": "STUDIED_AT",
}
_VAGUE = "details information info history"
# They add nothing to another noun: "my email address", "my phone number".
_QUALIFIERS = "number address date"


class Said(NamedTuple):
    """Where an episode states something. With no `quote`, somewhere in the part."""

    part: int
    quote: str | None
    # Stems of what it says, which pick the sentence out of a longer quote.
    stems: set[str]


class Excerpt(NamedTuple):
    # Counted from 1, as a fact's source is.
    part: int
    sentences: list[str]
    # Its number among the messages, if it is all of one. The content is 0.
    whole_message: int | None
    # What the episode's producer supplied as the facts' targets, which must go with the text.
    supplied: Collection[str] = ()


def telling_stems(text: str) -> set[str]:
    return stems_in(" ".join(telling_words(text)))


def core_stems(asked: set[str]) -> set[str]:
    """The query "my email address" is about an email, and "Ana's address" about an address."""
    asked = asked - stems_in(_VAGUE) or asked
    core = asked - stems_in(_QUALIFIERS)
    return core if core & stems_in(" ".join(_RELATIONS_BY_NOUNS)) else asked


def relations_asked(asked: set[str]) -> list[str]:
    """The relations that these stems mean, if they say nothing else."""
    nouns = core_stems(asked)
    for words, relations in _RELATIONS_BY_NOUNS.items():
        if nouns and nouns <= stems_in(words):
            return relations.split()
    return []


def excerpts(
    episode: Episode, occurred_at: datetime, said: Collection[Said], names: Sequence[set[str]]
) -> Iterator[Excerpt]:
    """The sentences in `said`, and those that have all the stems of one of `names`."""
    has_record = bool(episode.topic or episode.context or episode.decisions or episode.rationale)
    first_message = has_record + bool(episode.content)
    for index, part in enumerate(parts_of(episode, occurred_at)):
        own = [each for each in sentences(part.text) if stems_in(each.replace(REDACTED, ""))]
        stating = {_stating(own, each) for each in said if each.part == index}
        chosen = [
            sentence
            for sentence in own
            if sentence in stating or any(name <= stems_in(sentence) for name in names if name)
        ]
        number = index + 1 - first_message
        is_message = 0 < number <= len(episode.messages) or (number == 0 and bool(episode.content))
        if chosen:
            yield Excerpt(index + 1, chosen, number if is_message and chosen == own else None)


def _stating(own: Sequence[str], said: Said) -> str | None:
    quoted = [each for each in own if not said.quote or each in said.quote or said.quote in each]
    return max(quoted, key=lambda each: len(said.stems & stems_in(each)), default=None)
