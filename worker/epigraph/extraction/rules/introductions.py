"""The name that a chat's `user` gives: "My name is Dana Whitfield"."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from epigraph.extraction.rules.cast import USER, is_user
from epigraph.identity.rules.promotion_votes import users_name
from epigraph.model.chunks import Chunk
from epigraph.model.extraction import ExtractedFact, Extraction
from epigraph.model.supplied import SuppliedFact
from epigraph.model.text import fold
from epigraph.model.vocabulary import relation_name

_NAMING = {"HAS_NAME", "NAME", "NAME_IS", "NAMED", "IS_NAMED", "CALLED", "IS_CALLED"}
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”|```.*?```', re.DOTALL)
_INTRODUCTION = re.compile(
    r"(?:^|[.!?,;—]\s*|\b(?:and|but|hi|hello|hey|btw|oh)\s+)"
    r"(?:(?P<plainly>my (?:full |first )?name(?: is|['’]s))|i['’]?m|i am) (?=(?P<rest>.{1,100}))",
    re.IGNORECASE | re.MULTILINE,
)
_NAME_WORD = re.compile(r"(?:[A-Z]\.|(?:Dr|Mrs?|Ms|Prof)\.|[^\W\d][\w'’-]*)(?: |$)?")
_PARTICLES = {"de", "da", "del", "della", "di", "van", "von", "der", "den", "la", "le", "bin", "al"}


def is_naming(fact: SuppliedFact | ExtractedFact) -> bool:
    return relation_name(fact.relation) in _NAMING


def means_user(name: str | None) -> bool:
    return fold(name or "").removeprefix("the ") == USER.name


def name_of_user(extractions: Sequence[tuple[Chunk, Extraction]]) -> str:
    """Empty if the user gives none, or two that differ."""
    return users_name({name for chunk, found in extractions for name in _names(chunk, found)})


def _names(chunk: Chunk, found: Extraction) -> Iterator[str]:
    yield from (each.name for each in found.entities if means_user(each.described_as))
    for fact in found.facts:
        if means_user(fact.source) and is_naming(fact) and not (fact.denied or fact.withdrawn):
            yield fact.target or fact.literal or ""
    people = [each.name for each in found.entities if each.type == "Person"]
    for turn in chunk.turns:
        if turn.speaker and is_user(turn.speaker):
            for match in _INTRODUCTION.finditer(_QUOTED.sub("", turn.text)):
                # "I'm Vegan" names no one, so after "I'm" only the extractor's word counts.
                listed = [name for name in people if _begins_with(match["rest"], name)]
                written = _capitalised(match["rest"]) if match["plainly"] else ""
                yield max([*listed, written], key=len)


def _begins_with(text: str, name: str) -> bool:
    pattern = rf"{re.escape(fold(name))}(?![\w'’-])(?! \w+['’]s\b)"
    return not means_user(name) and re.match(pattern, fold(text)) is not None


def _capitalised(text: str) -> str:
    """The name that the text begins with."""
    words: list[str] = []
    position = 0
    while len(words) < 6 and (word := _NAME_WORD.match(text, position)):
        words.append(word[0].strip())
        position = word.end()
    kept = list(takewhile(_is_part_of_name, words))
    while kept and kept[-1] in _PARTICLES:
        kept.pop()
    return " ".join(kept)


def _is_part_of_name(word: str) -> bool:
    return word in _PARTICLES or (word[0].isupper() and not re.fullmatch(r"I(?:['’]\w+)?", word))
