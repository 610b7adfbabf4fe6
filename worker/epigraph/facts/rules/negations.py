"""Finds a denial or a correction that only a fact's words show, and none of its fields."""

import re

from epigraph.facts.rules.values import Said
from epigraph.facts.rules.verbs import HAVE, Sense
from epigraph.facts.rules.words import content, stem, tokens

_NEGATED = re.compile(
    r"(?:\b(?P<over>no longer)|\bnot|n['’]t|\bnever|\bcannot) (?:(?:really|actually|an?) )?(\w+)"
)
NONE = re.compile(r"none$|no (?=[a-z]+$)")
_MISTAKE = re.compile(
    r"\b(?:(?:was|were|got (?:it|that)) (?:wrong|mistaken)|my (?:mistake|bad)|misspoke|correction"
    r"|turn(?:s|ed) out|scratch that|misdiagnosed|after all|(?:was|were) never"
    r"|never (?:was|been))\b",
    re.IGNORECASE,
)
_NOT = re.compile(r"\b(?:not|never)\b|n['’]t\b", re.IGNORECASE)
_CHANGED = re.compile(r"\b(?:any ?more|longer|used to)\b", re.IGNORECASE)
# With one of these, the negation may be of another clause or only of some occasions.
_QUALIFIED = re.compile(r"[,;]|\b(?:and|but|without|except|unless|when|on|before|after)\b")


def negation_in(said: Said, sense: Sense) -> str | None:
    """Returns "denied" or "ended" for "is not allergic", "no longer takes" and "no pets"."""
    if sense.stance != "holds" or sense.kind not in ("state", "preference"):
        return None
    if said.is_literal and sense.verb == HAVE and NONE.match(said.target):
        return "denied"
    found = _NEGATED.search(said.wording)
    verbs = {sense.verb, *content(said.relation.lower().split("_"))[:1]}
    if found is None or stem(found[2]) not in verbs or _QUALIFIED.search(said.wording):
        return None
    if not set(content(tokens(said.wording[found.end() :]))) >= set(content(tokens(said.target))):
        return None
    return "ended" if found["over"] or _CHANGED.search(said.wording) else "denied"


def is_correction(said: Said, quote: str) -> bool:
    """Whether a denial or an ending says that the fact never held: "I was wrong, I'm not"."""
    text = f"{said.wording} {quote}"
    return bool(_MISTAKE.search(text) and _NOT.search(text) and not _CHANGED.search(text))
