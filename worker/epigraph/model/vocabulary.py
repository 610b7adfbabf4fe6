"""Entity types and relations, and how a domain extends them."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from epigraph.model.vocabulary_types import Attribute, EntityType

SourceType = Literal["self_disclosed", "mentioned", "inferred"]
SOURCE_CONFIDENCE: dict[str, float] = {"self_disclosed": 0.95, "mentioned": 0.8, "inferred": 0.5}

FACT_KINDS = ("state", "preference", "event", "plan", "instruction")
# The kind of fact that headers give, and no extractor: who wrote to whom, and who talks where.
TIE = "tie"

UNKNOWN_TYPE = "Entity"
# A type's position is its number.
TYPES = (UNKNOWN_TYPE, "Person", "Company", "Project", "Location", "Event", "Document", "Pet")
_TYPE_SYNONYMS = {"organization": "Company", "organisation": "Company", "place": "Location"}

IDENTITY_RELATIONS = {
    "HAS_EMAIL": "email",
    "HAS_PHONE": "phone",
    "HAS_HANDLE": "handle",
    "HAS_USERNAME": "username",
    "ALSO_KNOWN_AS": "nickname",
}
CONTAINMENT = "LOCATED_IN"
DATE_RELATIONS = frozenset(
    {"BORN_ON", "ANNIVERSARY_ON", "OCCURRED_ON", "SCHEDULED_FOR", "STARTED_ON", "ENDED_ON"}
)


@dataclass(frozen=True)
class Relation:
    exclusive: bool = False
    symmetric: bool = False
    target_type: str | None = None
    synonyms: tuple[str, ...] = ()
    inverses: tuple[str, ...] = ()
    # Spellings that also say that it is over, such as WORKED_AT.
    past: tuple[str, ...] = ()
    # With None, the words of the relation's name decide. See `facts/rules/verbs.py`.
    kind: str | None = None
    ends: tuple[str, ...] | None = None
    opposites: tuple[str, ...] = ()


_UNLISTED = Relation()
_RELATIONS = {
    "WORKS_AT": Relation(
        exclusive=True,
        target_type="Company",
        synonyms=(
            "EMPLOYED_BY",
            "EMPLOYED_AT",
            "WORKS_FOR",
            "EMPLOYEE_OF",
            "WORK_AT",
            "WORKING_AT",
        ),
        inverses=("EMPLOYS", "EMPLOYER_OF", "HAS_EMPLOYEE", "HIRED"),
        past=("WORKED_AT", "WORKED_FOR", "RESIGNED_FROM"),
    ),
    "LIVES_IN": Relation(
        exclusive=True,
        target_type="Location",
        synonyms=(
            "RESIDES_IN",
            "LIVES_AT",
            "MOVED_TO",
            "RELOCATED_TO",
            "RESIDENT_OF",
            "LIVE_IN",
            "LIVING_IN",
        ),
        inverses=("HOME_OF",),
        past=("LIVED_IN", "MOVED_FROM"),
    ),
    "SPOUSE_OF": Relation(
        exclusive=True,
        symmetric=True,
        target_type="Person",
        synonyms=("MARRIED_TO", "MARRIED", "WIFE_OF", "HUSBAND_OF", "HAS_SPOUSE"),
        past=("DIVORCED_FROM", "DIVORCED"),
    ),
    "DATING": Relation(
        exclusive=True,
        symmetric=True,
        target_type="Person",
        synonyms=("DATES", "GIRLFRIEND_OF", "BOYFRIEND_OF"),
        past=("DATED", "BROKE_UP_WITH"),
    ),
    "FRIEND_OF": Relation(
        symmetric=True, target_type="Person", synonyms=("FRIENDS_WITH", "HAS_FRIEND")
    ),
    "SIBLING_OF": Relation(
        symmetric=True, target_type="Person", synonyms=("BROTHER_OF", "SISTER_OF", "HAS_SIBLING")
    ),
    "PARENT_OF": Relation(
        target_type="Person",
        synonyms=("MOTHER_OF", "FATHER_OF", "HAS_CHILD"),
        inverses=("CHILD_OF", "SON_OF", "DAUGHTER_OF", "HAS_PARENT"),
    ),
    "REPORTS_TO": Relation(target_type="Person", synonyms=("MANAGED_BY",)),
    "KNOWS": Relation(),
    "MEMBER_OF": Relation(inverses=("HAS_MEMBER",)),
    "FOUNDED": Relation(
        kind="event", synonyms=("FOUNDER_OF", "CO_FOUNDED"), inverses=("FOUNDED_BY",)
    ),
    "STUDIED_AT": Relation(synonyms=("STUDIES_AT", "EDUCATED_AT", "GRADUATED_FROM")),
    "WORKS_ON": Relation(),
    "HAS_ROLE": Relation(),
    "LOCATED_IN": Relation(target_type="Location", synonyms=("BASED_IN", "HEADQUARTERED_IN")),
    "BORN_IN": Relation(target_type="Location"),
    "HAS_PET": Relation(inverses=("PET_OF",)),
    "OWNS": Relation(inverses=("OWNED_BY",)),
    "SOLD": Relation(kind="event"),
    "QUIT": Relation(kind="event"),
    "LIKES": Relation(kind="preference", synonyms=("ENJOYS",)),
    "DISLIKES": Relation(kind="preference"),
    "TAKES": Relation(),
    "ALLERGIC_TO": Relation(),
    "HAS_AGE": Relation(),
    "HAS_BUDGET": Relation(),
    "ATTENDED": Relation(kind="event"),
    "PLANS": Relation(kind="plan"),
    "INSTRUCTS": Relation(kind="instruction"),
    "WROTE_TO": Relation(kind=TIE),
    "TALKS_IN": Relation(kind=TIE),
    "HAS_EMAIL": Relation(synonyms=("EMAIL", "HAS_EMAIL_ADDRESS")),
    "HAS_PHONE": Relation(synonyms=("PHONE", "HAS_PHONE_NUMBER")),
    "HAS_HANDLE": Relation(),
    "HAS_USERNAME": Relation(),
    "ALSO_KNOWN_AS": Relation(synonyms=("AKA", "KNOWN_AS", "HAS_NICKNAME", "GOES_BY")),
    **{name: Relation() for name in sorted(DATE_RELATIONS)},
    "BORN_ON": Relation(synonyms=("DATE_OF_BIRTH", "BIRTH_DATE", "HAS_BIRTHDAY")),
}

# The date of one of these is when the fact ended.
PARTINGS = frozenset({"RESIGNED_FROM", "MOVED_FROM", "DIVORCED_FROM", "DIVORCED", "BROKE_UP_WITH"})
_TENSE = re.compile(r"(?:IS|CURRENTLY|(?P<past>USED_TO|NO_LONGER|FORMERLY|FORMER|PREVIOUSLY|EX))_")


class Spelling(NamedTuple):
    """What a relation means as it was written."""

    relation: str
    is_inverse: bool = False
    is_past: bool = False


def relation_name(written: str) -> str:
    """UPPER_SNAKE_CASE, from spaces, hyphens or camelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", written))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").upper()


def attribute_relation(name: str) -> str:
    """The attribute `tonnage` is stated by facts of HAS_TONNAGE."""
    return "HAS_" + relation_name(name).removeprefix("HAS_")


def takes_literal(relation: str) -> bool:
    return relation in IDENTITY_RELATIONS or relation in DATE_RELATIONS


@dataclass(frozen=True)
class Vocabulary:
    types: tuple[str, ...] = TYPES
    relations: Mapping[str, Relation] = field(default_factory=lambda: _RELATIONS)
    instructions: str = ""
    # For the types that a domain describes.
    entity_types: Mapping[str, EntityType] = field(default_factory=dict)
    _spellings: dict[str, Spelling] = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        self._spellings.update({name: Spelling(name) for name in self.relations})
        for name, relation in self.relations.items():
            self._spellings.update({other: Spelling(name) for other in relation.synonyms})
            self._spellings.update({other: Spelling(name, True) for other in relation.inverses})
            self._spellings.update({other: Spelling(name, False, True) for other in relation.past})

    def entity_type(self, written: str | int) -> str:
        wanted = str(written).strip().casefold()
        for number, name in enumerate(self.types):
            if wanted in (name.casefold(), str(number)):
                return name
        return _TYPE_SYNONYMS.get(wanted, UNKNOWN_TYPE)

    def spelling(self, written: str) -> Spelling:
        name = written if written in self._spellings else relation_name(written)
        if name in self._spellings:
            return self._spellings[name]
        # IS_MARRIED_TO and USED_TO_WORK_AT are relations that we know, in a tense.
        if (tense := _TENSE.match(name)) and (plain := self._spellings.get(name[tense.end() :])):
            return plain._replace(is_past=plain.is_past or bool(tense["past"]))
        return Spelling(name)

    def relation(self, name: str) -> Relation:
        return self.relations.get(name, _UNLISTED)

    @property
    def exclusive(self) -> list[str]:
        return [name for name, relation in self.relations.items() if relation.exclusive]

    @property
    def symmetric(self) -> list[str]:
        return [name for name, relation in self.relations.items() if relation.symmetric]

    @property
    def extractable(self) -> list[str]:
        """The relations that an extractor should prefer."""
        return [name for name, relation in self.relations.items() if relation.kind != TIE]

    def attribute(self, entity_type: str, relation: str) -> Attribute | None:
        """The declared attribute that a fact of this relation gives a value to."""
        described = self.entity_types.get(entity_type)
        for name, attribute in described.attributes.items() if described else ():
            if attribute_relation(name) == attribute_relation(relation):
                return attribute
        return None

    def describe_types(self) -> str:
        """For a prompt: a line for each described type. Empty if there is none."""
        lines = []
        for name, described in self.entity_types.items():
            listed = [f"{attribute_relation(n)} ({a})" for n, a in described.attributes.items()]
            attributes = f"Attributes, each a fact: {', '.join(listed)}." if listed else ""
            lines.append(" ".join(filter(None, (f"{name}:", described.description, attributes))))
        return "\n".join(lines)

    def with_relation(self, name: str, relation: Relation) -> "Vocabulary":
        """Adds or replaces a relation. The spellings that it claims are taken from the others."""
        claimed = {name, *relation.synonyms, *relation.inverses}
        others = {
            other: replace(
                old,
                synonyms=tuple(word for word in old.synonyms if word not in claimed),
                inverses=tuple(word for word in old.inverses if word not in claimed),
                past=tuple(word for word in old.past if word not in claimed),
            )
            for other, old in self.relations.items()
            if other not in claimed
        }
        return replace(self, relations={**others, name: relation})
