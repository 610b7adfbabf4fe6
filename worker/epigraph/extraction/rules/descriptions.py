"""Makes mentions of the unnamed ("my daughter"), and notes what named ones are to their owners."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.extraction.rules.cast import Cast
from epigraph.extraction.rules.nouns import (
    BROADER,
    PETS,
    POSSESSIONS,
    Noun,
    nouns_in,
    parse_noun,
    possessors_in,
)
from epigraph.facts.rules.statements import Statement
from epigraph.identity.rules.names import words_of
from epigraph.model.episode import Episode
from epigraph.model.mention import THIS_EPISODE, Description, Mention, Origin, Role
from epigraph.model.text import digest
from epigraph.model.vocabulary import UNKNOWN_TYPE


class _Ends(NamedTuple):
    """The nouns that a relation's source may be to its target, and its target to its source."""

    source: Sequence[str] = ()
    target: Sequence[str] = ()


# The first noun holds whatever the wording says.
_DIRECTED = {
    "PARENT_OF": _Ends(("parent", "mother", "father"), ("child", "daughter", "son", "baby")),
    "HAS_PET": _Ends(target=("pet", *PETS - {"pet"})),
    "REPORTS_TO": _Ends(target=("boss",)),
    "OWNS": _Ends(target=("", *PETS, *POSSESSIONS)),
    "SIBLING_OF": _Ends(*[("sibling", "sister", "brother", "twin")] * 2),
    "FRIEND_OF": _Ends(*[("friend",)] * 2),
}
# Someone has one at a time, so any of these nouns can only mean that one.
_COUPLES = {
    "SPOUSE_OF": ("spouse", "husband", "wife", "partner"),
    "DATING": ("boyfriend", "girlfriend", "partner"),
}
OWNING_RELATIONS = {*_DIRECTED, *_COUPLES}
# What may stand between a noun and the name of the one that it describes.
_LINK = re.compile(r"^(?:['’]s name)?,? (?:(?:is|was) )?(?:(?:named|called) )?(?:an? )?")


class Descriptions:
    def __init__(self, cast: Cast, episode: Episode, occurred_at: datetime) -> None:
        self._cast = cast
        self._unnamed: dict[Description, Mention] = {}
        # A thread may go on for years, so a conversation is a day of it.
        day = digest([episode.channel, episode.thread, occurred_at.date().isoformat()])
        self._conversation = day if episode.thread else THIS_EPISODE

    def unnamed(
        self, owner: Mention | None, written: str, kind: str, origin: Origin, key: str | None
    ) -> Mention:
        """The mention of the owner's `written` noun. `key` tells two of one episode apart."""
        noun = parse_noun(written)
        kind = noun.type if noun.type and kind in (UNKNOWN_TYPE, "Person") else kind
        description = self._description(owner, noun.text, noun.lasts(kind), "unnamed")
        if key:
            description = description._replace(scope=THIS_EPISODE + key)
        if description not in self._unnamed:
            written = written.lower() if written.istitle() else written
            name = f"{owner.label}'s {written}" if owner else written
            mention = self._unnamed[description] = self._cast.add(name, kind, origin, key)
            mention.descriptions.append(description)
            if owner and (key or noun.is_one_of_several):
                self._add(mention, owner, "rival", _plain_nouns(noun))
        return self._unnamed[description]

    def describe(self, mention: Mention, owner: Mention, written: str, is_over: bool) -> None:
        noun = parse_noun(written)
        if mention.unnamed or mention is owner:
            return
        plain = _plain_nouns(noun)
        if not (noun.is_former or is_over):
            self._add(mention, owner, "named", plain if noun.is_plural else [noun.text, *plain])
            self._add(mention, owner, "rival", plain if noun.is_one_of_several else [])
            return
        self._add(mention, owner, "former", plain)
        self._add(mention, owner, "named", [noun.text] if noun.is_former else [])

    def describe_like(self, mention: Mention, unnamed: Mention) -> None:
        """The mention is the one that was unnamed."""
        if (description := unnamed.unnamed) and description.owner is not None:
            owner = self._cast.mentions[description.owner]
            self.describe(mention, owner, description.noun, is_over=False)

    def read(self, said: Statement, text: str, is_over: bool) -> None:
        """Notes what a fact between two mentions makes of each. `text` is the turn that says it."""
        if said.target is None:
            return
        source, target = self._cast.mentions[said.source], self._cast.mentions[said.target]
        is_over |= said.ended or said.invalid_at is not None
        for mention, owner, noun in _nouns_of(said.relation, source, target, (said.wording, text)):
            self.describe(mention, owner, noun, is_over)

    def tell_apart(self, statements: Sequence[Statement]) -> None:
        """The two ends of a fact are two, though both are "Ana's daughter"."""
        mentions = self._cast.mentions
        for said in statements if self._unnamed else ():
            ends = [mentions[slot] for slot in (said.source, said.target) if slot is not None]
            for one, other in zip(ends, reversed(ends), strict=True):
                if one.unnamed and one.unnamed._replace(role="named") in other.descriptions:
                    one.descriptions.append(one.unnamed._replace(role="rival"))

    def _add(self, mention: Mention, owner: Mention, role: Role, texts: Sequence[str]) -> None:
        for text in texts:
            lasts = parse_noun(text).lasts(mention.type)
            description = self._description(owner, text, lasts, role)
            if description not in mention.descriptions:
                mention.descriptions.append(description)

    def _description(
        self, owner: Mention | None, noun: str, lasts: bool, role: Role
    ) -> Description:
        """What belongs to someone unnamed is filed under that one's owner: "daughter's teacher"."""
        scope = "" if lasts else self._conversation
        if owner and (above := owner.unnamed):
            return Description(above.owner, f"{above.noun}'s {noun}", role, above.scope or scope)
        return Description(owner.slot if owner else None, noun, role, scope)


def _plain_nouns(noun: Noun) -> list[str]:
    """An eldest daughter is a daughter and a child. A daughter's teacher is no one else's."""
    between = "".join(noun.text.rpartition("'s ")[:2])
    return [between + each for each in (noun.head, *BROADER.get(noun.head, ()))]


def _nouns_of(
    relation: str, source: Mention, target: Mention, texts: Sequence[str]
) -> Iterator[tuple[Mention, Mention, str]]:
    """Each end that the fact describes, with its owner and a noun."""
    for noun in _COUPLES.get(relation, ()):
        yield from ((source, target, noun), (target, source, noun))
    ends = _DIRECTED.get(relation, _Ends())
    for mention, owner, nouns in ((source, target, ends.source), (target, source, ends.target)):
        if nouns and not mention.unnamed:
            found = (_noun_for(mention, owner, nouns, text) for text in texts)
            if noun := next(filter(None, found), nouns[0]):
                yield mention, owner, noun
    if relation not in OWNING_RELATIONS:
        if (has := re.fullmatch("HAS_(.+)", relation)) and parse_noun(has[1]).is_known:
            yield target, source, has[1].lower()
        elif (of := re.fullmatch("(?:IS_)?(.+)_OF", relation)) and parse_noun(of[1]).is_known:
            yield source, target, of[1].lower()


def _noun_for(mention: Mention, owner: Mention, nouns: Sequence[str], text: str) -> str | None:
    """The noun beside the mention's name, or else the only one that can be the mention's."""
    found = [(noun, word) for noun, word in nouns_in(text) if noun.head in nouns[1:]]
    name = words_of(mention.name)[:1]
    for noun, word in found:
        after = _LINK.sub("", text[word.end() : word.end() + 100])
        if words_of(after)[:1] == name and not re.match(r"\S+(?: [A-Z]\S*)?['’]s", after):
            return noun.head
        if re.match(r"[A-Z]\w", after):
            found = [each for each in found if each[1] is not word]
    if len({noun.head for noun, _ in found}) != 1:
        return None
    noun, word = found[0]
    is_mutual = "sibling" in nouns
    possessors = {each for one in possessors_in(text, noun) for each in words_of(one)}
    following = words_of(text[word.end() : word.end() + 100])
    is_owners = not possessors.isdisjoint(words_of(owner.name))
    is_owners |= following[:2] == ["of", *words_of(owner.name)[:1]]
    is_owners |= "my" in possessors and owner.origin == "speaker" and mention.origin != "speaker"
    return noun.head if is_owners or not is_mutual else None
