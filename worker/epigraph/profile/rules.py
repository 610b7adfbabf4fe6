"""A profile's sections, and which of their lines fit a token budget."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from epigraph.model.text import estimate_tokens

# In the order in which they are printed.
TITLES = {
    "pinned": "Pinned",
    "identity": "Who they are",
    "instructions": "Standing instructions",
    "constraints": "Constraints",
    "preferences": "Preferences",
    "people": "People close to them",
    "plans": "Upcoming plans",
    "other": "Also true",
}
# Within a section, facts of these relations come first, and in this order.
IDENTITY_RELATIONS = (
    *("WORKS_AT", "HAS_ROLE", "LIVES_IN", "HAS_AGE", "BORN_ON", "BORN_IN", "STUDIED_AT"),
    *("SPEAKS", "LOCATED_IN"),
)
# Closest first. The constraints of the household, such as a child's allergy, are shown too.
HOUSEHOLD_RELATIONS = ("SPOUSE_OF", "DATING", "PARENT_OF", "HAS_PET")
PEOPLE_RELATIONS = (*HOUSEHOLD_RELATIONS, "SIBLING_OF", "REPORTS_TO", "FRIEND_OF")
CONSTRAINT_RELATIONS = ("ALLERGIC_TO", "NOT_EATS", "NOT_DRINKS", "NOT_DRIVES")
# How the words of a constraint begin, in a fact's wording or relation.
CONSTRAINT_STEMS = (
    *("allerg", "intoler", "vegetarian", "vegan", "pescatarian", "kosher", "halal", "gluten"),
    *("lactos", "celiac", "coeliac", "diabet", "asthma", "epilep", "wheelchair", "pregnan"),
    *("disabl", "diagnos", "prescri", "dietari", "restrict", "budget"),
)

# Which sections take turns in each round, and the share of the budget at which it stops. To miss
# an instruction or a constraint does harm, so they go in before the rest.
_ROUNDS = (
    (("pinned",), 1),
    (("instructions", "constraints"), 0.85),
    (tuple(TITLES)[:-1], 1),
    (("other",), 1),
)


class Line(NamedTuple):
    section: str
    fact_id: int
    text: str


def fit(name: str, offered: Mapping[str, Sequence[Line]], max_tokens: int) -> list[Line]:
    """In the order in which they are printed. A fact is in one section only."""
    taken: dict[int, Line] = {}
    begun: set[str] = set()
    used = estimate_tokens(_heading(name))
    for sections, share in _ROUNDS:
        for turn in zip_longest(*(offered.get(section, ()) for section in sections)):
            for line in filter(None, turn):
                title = "" if line.section in begun else f"\n{TITLES[line.section]}:"
                cost = estimate_tokens(f"{title}\n- {line.text}")
                if line.fact_id not in taken and used + cost <= max_tokens * share:
                    taken[line.fact_id] = line
                    begun.add(line.section)
                    used += cost
    listed = (line for section in TITLES for line in offered.get(section, ()))
    return [line for line in listed if taken.get(line.fact_id) is line]


def _heading(name: str) -> str:
    return f"About {' '.join(name.split())}"


def as_text(name: str, lines: Sequence[Line]) -> str:
    parts, section = [_heading(name)], None
    for line in lines:
        if line.section != section:
            section = line.section
            parts.append(f"{TITLES[section]}:")
        parts.append(f"- {line.text}")
    return "\n".join(parts) if lines else ""
