"""The settings by which a domain extends the vocabulary."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

from epigraph.model.supplied import MAX_RELATION_LENGTH
from epigraph.model.text import clean
from epigraph.model.vocabulary import (
    TYPES,
    Relation,
    Vocabulary,
    attribute_relation,
    relation_name,
    takes_literal,
)
from epigraph.model.vocabulary_types import EntityType


def _checked_name(written: str) -> str:
    name = relation_name(written)
    if not (written.isprintable() and 0 < len(name) <= MAX_RELATION_LENGTH):
        raise ValueError(f"{written[:60]!r} is no name for a relation")
    return name


class RelationSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    exclusive: bool | None = None
    symmetric: bool | None = None
    synonyms: list[str] = []
    inverses: list[str] = []
    kind: Literal["state", "preference", "event", "plan", "instruction"] | None = None
    # The relations that this one ends, and those that it ends and is ended by.
    ends: list[str] | None = None
    opposites: list[str] = []

    @field_validator("ends", "opposites")
    @classmethod
    def _relation_names(cls, names: list[str] | None) -> list[str] | None:
        return names and [_checked_name(name) for name in names]


class VocabularySettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    types: list[str] = []
    entity_types: dict[str, EntityType] = {}
    relations: dict[str, RelationSettings] = {}
    instructions: str = ""

    @field_validator("instructions")
    @classmethod
    def _storable(cls, instructions: str) -> str:
        return clean(instructions)

    @field_validator("types")
    @classmethod
    def _distinct_types(cls, types: list[str]) -> list[str]:
        distinct: dict[str, str] = {}
        for name in map(str.strip, types):
            if not (name[:1].isalpha() and name.isprintable() and len(name) <= 50):
                raise ValueError(f"{name[:60]!r} must begin with a letter, and be short")
            distinct.setdefault(name.casefold(), name)
        return list(distinct.values())

    @field_validator("entity_types")
    @classmethod
    def _named_well(cls, described: dict[str, EntityType]) -> dict[str, EntityType]:
        names = cls._distinct_types(list(described))
        if len(names) < len(described):
            raise ValueError("a type is described twice")
        for each in described.values():
            relations = {attribute_relation(_checked_name(name)) for name in each.attributes}
            if len(relations) < len(each.attributes):
                raise ValueError("an attribute is named twice")
        return dict(zip(names, described.values(), strict=True))

    @field_validator("relations")
    @classmethod
    def _one_meaning_each(
        cls, relations: dict[str, RelationSettings]
    ) -> dict[str, RelationSettings]:
        taken: set[str] = set()
        for written, given in relations.items():
            for word in (written, *given.synonyms, *given.inverses):
                name = _checked_name(word)
                if name in taken:
                    raise ValueError(f"{name} is named twice")
                if takes_literal(name) and word != written:
                    raise ValueError(f"{name} is built in, and cannot stand for {written}")
                taken.add(name)
        return relations

    @cached_property
    def vocabulary(self) -> Vocabulary:
        types: dict[str, str] = {}
        for name in (*TYPES, *self.types, *sorted(self.entity_types)):
            types.setdefault(name.casefold(), name)
        vocabulary = Vocabulary(
            types=tuple(types.values()),
            instructions=self.instructions,
            entity_types={types[n.casefold()]: t for n, t in sorted(self.entity_types.items())},
        )
        for written, given in sorted(self.relations.items()):
            name = relation_name(written)
            old = vocabulary.relation(name)
            relation = replace(
                old,
                exclusive=old.exclusive if given.exclusive is None else given.exclusive,
                symmetric=old.symmetric if given.symmetric is None else given.symmetric,
                synonyms=(*old.synonyms, *map(relation_name, given.synonyms)),
                inverses=(*old.inverses, *map(relation_name, given.inverses)),
                kind=given.kind or old.kind or ("event" if given.ends else None),
                ends=None if given.ends is None else tuple(given.ends),
                opposites=tuple(given.opposites),
            )
            vocabulary = vocabulary.with_relation(name, relation)
        # What can be ended lasts until then, even if its name reads like an event: BERTHED_AT.
        for given in self.relations.values():
            for other in (*(given.ends or ()), *given.opposites):
                if (name := vocabulary.spelling(other).relation) not in vocabulary.relations:
                    vocabulary = vocabulary.with_relation(name, Relation())
        return vocabulary
