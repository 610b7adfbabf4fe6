"""The settings by which a domain extends the vocabulary."""

from dataclasses import replace
from functools import cached_property

from pydantic import BaseModel, ConfigDict, field_validator

from epigraph.model.supplied import MAX_RELATION_LENGTH
from epigraph.model.text import clean
from epigraph.model.vocabulary import TYPES, Vocabulary, relation_name, takes_literal


class RelationSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    exclusive: bool | None = None
    symmetric: bool | None = None
    synonyms: list[str] = []
    inverses: list[str] = []


class VocabularySettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    types: list[str] = []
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

    @field_validator("relations")
    @classmethod
    def _one_meaning_each(
        cls, relations: dict[str, RelationSettings]
    ) -> dict[str, RelationSettings]:
        taken: set[str] = set()
        for written, given in relations.items():
            for word in (written, *given.synonyms, *given.inverses):
                name = relation_name(word)
                if not (word.isprintable() and 0 < len(name) <= MAX_RELATION_LENGTH):
                    raise ValueError(f"{word[:60]!r} is no name for a relation")
                if name in taken:
                    raise ValueError(f"{name} is named twice")
                if takes_literal(name) and word != written:
                    raise ValueError(f"{name} is built in, and cannot stand for {written}")
                taken.add(name)
        return relations

    @cached_property
    def vocabulary(self) -> Vocabulary:
        built_in = {name.casefold() for name in TYPES}
        added = (name for name in self.types if name.casefold() not in built_in)
        vocabulary = Vocabulary(types=(*TYPES, *added), instructions=self.instructions)
        for written, given in sorted(self.relations.items()):
            name = relation_name(written)
            old = vocabulary.relation(name)
            relation = replace(
                old,
                exclusive=old.exclusive if given.exclusive is None else given.exclusive,
                symmetric=old.symmetric if given.symmetric is None else given.symmetric,
                synonyms=(*old.synonyms, *map(relation_name, given.synonyms)),
                inverses=(*old.inverses, *map(relation_name, given.inverses)),
            )
            vocabulary = vocabulary.with_relation(name, relation)
        return vocabulary
