"""Reads a fact's kind, value and meaning from its fields, its relation's name and its wording."""

import re
from dataclasses import replace
from typing import NamedTuple

from epigraph.facts.rules.amounts import BARE
from epigraph.facts.rules.meanings import Meaning
from epigraph.facts.rules.negations import NONE
from epigraph.facts.rules.things import Thing, thing_of
from epigraph.facts.rules.values import HAPPENINGS, Said, Value, found_value, given_value
from epigraph.facts.rules.verbs import CHANGE, HAVE, PLAN, POSSESSION, TAKE, Sense, sense_of
from epigraph.facts.rules.words import content, stem, stem_set
from epigraph.model.text import fold
from epigraph.model.vocabulary import TIE, Vocabulary, takes_literal

# With a date that lies ahead, these are plans: each is over once it has happened.
_OCCASIONS = stem_set(
    """trip fly flight go attend meet meeting see book booking reserve schedule host interview
    celebrate compete perform present concert party wedding exam surgery conference"""
)
# A number in the wording of these is about something else.
_UNMEASURED = Vocabulary().relations.keys() - {"OWNS", "TAKES", "HAS_AGE", "HAS_BUDGET", "SOLD"}
_PART = re.compile(r"\b(?:some|half|part|most|a few|one|a third|a quarter) (?:of|his|her|their)\b")


class Told(NamedTuple):
    """What is known of a fact besides its words."""

    kind: str | None = None
    value: str | None = None
    is_of_a_person: bool = False
    # Its start is after the time when it was said.
    is_ahead: bool = False


def sense_in(vocabulary: Vocabulary, relation: str) -> Sense:
    """What a domain declares goes before what the words suggest."""
    sense = sense_of(relation)
    plain = relation.removeprefix("NOT_")
    if plain not in vocabulary.relations:
        return sense
    declared = vocabulary.relation(plain)
    is_guessed = declared.ends is None and sense.stance == "ends" and not declared.exclusive
    is_lasting = sense.kind == "event" and not is_guessed
    sense = sense._replace(kind=declared.kind or ("state" if is_lasting else sense.kind))
    if plain != relation:
        return sense
    if not is_guessed:
        ends = tuple(vocabulary.spelling(name).relation for name in declared.ends or ())
        stance = "denies" if sense.stance == "denies" else "holds"
        sense = sense._replace(stance="ends" if ends else stance, ends=ends)  # type: ignore[arg-type]
    opposites = (vocabulary.spelling(name).relation for name in declared.opposites)
    return sense._replace(opposes=(*sense.opposes, *opposites))


def meaning_of(said: Said, told: Told, vocabulary: Vocabulary) -> tuple[Meaning, str | None]:
    """Returns the value too, as it is written."""
    sense = sense_in(vocabulary, said.relation)
    kind = _kind(said, told, sense, vocabulary)
    if kind == TIE or takes_literal(said.relation):
        return Meaning(kind), told.value
    value = _value(said, told, sense, kind)
    if (
        sense.verb == CHANGE
        and value
        and told.kind is None
        and said.relation not in vocabulary.relations
    ):
        is_result = said.relation.endswith("_TO") or re.search(r"\bto\W+\d", said.wording)
        kind = "state" if is_result else kind
    meaning = Meaning(kind, stance="denies" if sense.stance == "denies" else "holds")
    if value:
        meaning = replace(
            meaning,
            sizes=tuple(sorted(value.sizes.items())),
            quantity=value.quantity,
            qualifiers=value.qualifiers,
            is_update=value.is_update,
        )
    written = value.written if value else None
    is_partial = sense.stance == "ends" and _PART.search(said.wording)
    if is_partial or (kind == "event" and sense.stance == "holds" and not sense.opposes):
        # It neither ends another fact nor can be ended by one.
        return meaning, written
    thing = _thing(said, told, sense, kind, value)
    plain = vocabulary.relation(said.relation.removeprefix("NOT_"))
    return replace(
        meaning,
        verb=sense.verb,
        nouns=frozenset(sense.nouns),
        stance=sense.stance,
        ends=frozenset(sense.ends),
        opposes=frozenset(sense.opposes),
        is_symmetric=plain.symmetric,
        words=frozenset(thing.words),
        sorts=thing.sorts,
        names=thing.names,
        is_definite=thing.is_definite,
        is_plural=thing.is_plural and sense.ends == POSSESSION,
        age=thing.age,
    ), written


def attribute_meaning(relation: str, value: str) -> Meaning:
    """Whatever its name's words suggest, an attribute has one value at a time, and ends nothing."""
    name = frozenset(map(stem, relation.split("_")[1:]))
    return Meaning(verb=HAVE, nouns=name, words=name, sizes=((BARE, fold(value)),), quantity=name)


def _kind(said: Said, told: Told, sense: Sense, vocabulary: Vocabulary) -> str:
    if said.relation in vocabulary.relations:
        # "Joined Acme" and "will join Acme in June" both tell of a job.
        is_lasting = told.kind == "plan" or (told.kind == "event" and sense.verb != TAKE)
        is_fixed = is_lasting or sense.kind == TIE or vocabulary.relation(said.relation).exclusive
        kind = sense.kind if is_fixed else told.kind or sense.kind
        return "plan" if kind == "event" and told.is_ahead and sense.stance == "holds" else kind
    if told.kind:
        is_coming = told.kind == "event" and told.is_ahead and sense.stance == "holds"
        return "plan" if is_coming else told.kind
    is_occasion = sense.verb in _OCCASIONS or not _OCCASIONS.isdisjoint(sense.nouns)
    if told.is_ahead and sense.stance == "holds" and is_occasion:
        return "plan"
    return "event" if sense.verb in (*HAPPENINGS, "pay") and said.is_past else sense.kind


def _value(said: Said, told: Told, sense: Sense, kind: str) -> Value | None:
    if told.value:
        return given_value(told.value, said, sense)
    if said.relation.removeprefix("NOT_") in _UNMEASURED or kind not in ("state", "event"):
        return None
    return found_value(said, sense, kind)


def _thing(said: Said, told: Told, sense: Sense, kind: str, value: Value | None) -> Thing:
    if told.is_of_a_person:
        # Namesakes are different people, so only the entity counts.
        return Thing()
    target = value.target if value else said.target
    if sense.stance == "denies":
        target = NONE.sub("", target)
    thing = thing_of(target, said.subject, said.wording)
    if not thing.words or target.lower() in ("true", "yes"):
        # HAS_NO_PETS, HAS_RENT and STOPPED_SMOKING name their thing themselves.
        words = tuple(value.quantity) if value else sense.nouns or sense.ends[:1]
        thing = Thing(words, frozenset(words))
    is_former = "used to" in said.wording or said.relation.startswith(("USED_TO", "FORMERLY"))
    if is_former or "no longer" in said.wording:
        thing = thing._replace(is_definite=not is_former)
    if sense.stance == "ends":
        return thing
    sorts = {*thing.sorts, *sense.nouns, *(value.quantity - set(thing.words) if value else ())}
    if sorts & {"share", "pet"}:
        # Shares in Tesla are no car, and nor is a dog named Rover.
        sorts.discard("car")
    if kind == "plan":
        # The wording may have the noun: "plans a trip to Lisbon".
        sorts |= _OCCASIONS.intersection([sense.verb, *content(said.predicate)]) | {PLAN}
        sorts |= {stem("trip")} if sorts & stem_set("fly go") else set()
    elif said.relation == "WORKS_AT":
        sorts = {"job"}
    elif sense.verb == "drive" and thing.names:
        sorts.add("car")
    elif sense.verb not in (*POSSESSION, TAKE) and kind == "state":
        # "Quit smoking" refers to a habit by its verb.
        sorts.add(sense.verb)
    elif kind != "state":
        return thing._replace(sorts=frozenset(), names=frozenset())
    return thing._replace(sorts=frozenset(sorts))
