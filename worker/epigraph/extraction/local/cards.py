"""Facts in lines that are no sentences: a signature, a contact card, "Ann Lee - CTO, Acme"."""

from collections.abc import Iterator

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.contact_patterns import NOUNS, RELATIONS
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.role_patterns import role_text
from epigraph.extraction.local.words import Sentence, Word

_EMPLOYER_LABELS = words("company employer organization organisation")
_PLAIN_LABELS = words("name title role work direct m t e p mob ph at of")
_LABELS = _EMPLOYER_LABELS | _PLAIN_LABELS | NOUNS["email"] | NOUNS["phone"]
_NO_EMPLOYERS = _LABELS | lexicon.RANKS
_CARD_WORDS = _NO_EMPLOYERS | lexicon.ROLES


class Cards:
    """Reads one turn. A line that opens with a person's name begins a card, and prose ends it."""

    def __init__(self, talk: Conversation) -> None:
        self._talk = talk
        self._holder: Party | None = None

    def claims(self, line: Sentence) -> Iterator[Claim]:
        if line.about or line.at(0).text.lower() == "fax":
            return
        content = [word for word in line.words if word.form[0].isalnum() or word.kind != "word"]
        if not content or not all(map(_is_card_word, content)) or "?" in line.words[-1].form:
            self._holder = None
            return
        is_labelled = content[0].text.lower() == "name" and len(content) > 1
        first = content[is_labelled]
        if first.is_name and (is_labelled or self._opens_card(first)):
            self._holder, content = self._talk.party(first), content[is_labelled + 1 :]
        if any(word.is_name and self._talk.party(word).is_someone for word in content):
            self._holder = None
        for word in content if self._holder else ():
            yield from self._field(word, [self._holder] if self._holder else [])

    def _opens_card(self, name: Word) -> bool:
        """A first name alone, unless the writer's own, is someone spoken to."""
        party = self._talk.party(name)
        return party is self._talk.speaker or (party.type == "Person" and " " in name.text)

    def _field(self, word: Word, holders: list[Party]) -> Iterator[Claim]:
        label = word.previous.previous if word.previous.form in ",:-–—" else word.previous
        if word.kind in ("email", "phone"):
            yield from claims(holders, RELATIONS[word.kind], [word.text])
        elif word.lower in lexicon.ROLES and word.next.lower not in lexicon.ROLES:
            yield from claims(holders, "HAS_ROLE", [role_text(word)])
        elif word.is_name and word.type != "Location" and word.text.lower() not in _NO_EMPLOYERS:
            has_role = any(each.lower in lexicon.ROLES for each in word.before())
            is_firm = word.type == "Company" and word.is_sure
            is_first = not any(each.is_name and each.index > 1 for each in word.before())
            if label.text.lower() in _EMPLOYER_LABELS or (is_first and (has_role or is_firm)):
                yield from claims(holders, "WORKS_AT", [self._talk.party(word)])


def _is_card_word(word: Word) -> bool:
    if word.is_name:
        return word.text.lower() != "fax"
    return word.kind not in ("word", "date") or word.lower in _CARD_WORDS
