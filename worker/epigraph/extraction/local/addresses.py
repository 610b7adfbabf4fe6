"""Street addresses. With a town, one is the value of a home there, so that a move ends it."""

from collections.abc import Iterator

from epigraph.extraction.local.claims import Claim, claims
from epigraph.extraction.local.mood import is_asserted
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.tense import Change, timing
from epigraph.extraction.local.words import Word

_VERBS: dict[str, Change] = {"live": "state", "move": "start"}
_HOMES = ("my", "our", "'s", "home", "new", "current", "mailing", "postal", "street")


def address_claims(word: Word, talk: Conversation) -> Iterator[Claim]:
    """As in "I live at 12 Elm Street in Portland" and "My address is 48 Birch Lane"."""
    if word.kind != "street":
        return
    before = [each for each in word.before()[:5] if each.kind != "date" and each.tag != "RB"]
    if len(before) < 2 or not is_asserted(verb := next((w for w in before if w.is_verb), word)):
        return
    link, head = before[:2]
    if link.lower in ("at", "to", "into") and head.lemma in _VERBS:
        residents, when = talk.subjects(head), timing(head, _VERBS[head.lemma], talk.said)
    elif link.lemma == "be" and head.lower == "address" and head.previous.lower in _HOMES:
        residents, when = talk.owners(head), timing(verb, "state", talk.said)
    else:
        return
    town = word.next.next if word.next.lower in (",", "in") else word.next
    if town.is_name:
        for claim in claims(residents, "LIVES_IN", [talk.party(town)], when):
            wording = claim.wording.replace(f" in {town.text}", f" at {word.text}, {town.text}")
            yield claim._replace(value=word.text, wording=wording)
    else:
        for claim in claims(residents, "HAS_ADDRESS", [word.text], when):
            yield claim._replace(kind="state", value=word.text)
