"""Reads any clause as a fact: whom it is about, its kind, its relation, its target and value."""

import re
from collections.abc import Iterator
from dataclasses import replace

from epigraph.extraction.local import lexicon
from epigraph.extraction.local.amounts import DOSE, Amount, age_in, amount_in
from epigraph.extraction.local.claims import Claim, is_reserved
from epigraph.extraction.local.clauses import Clause
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.predicates import Predicate
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import is_new_date
from epigraph.extraction.local.times import is_duration
from epigraph.extraction.local.wording import SINGULAR, phrase_of, sentence_of, third_person
from epigraph.extraction.local.words import Word
from epigraph.model.vocabulary import relation_name

# "Go to Lisbon", "fly to Lisbon" and "a trip to Lisbon" are one plan, which one remark can cancel.
_TRAVELLING = words("go fly travel head visit drive")
_TRIPS = words("trip flight vacation holiday visit")
_HOLDING = words("go have take do attend host book plan make be cancel call scrap")
# The timeline knows these endings by other names.
_USUAL_NAMES = {"RID_OF": "GOT_RID_OF", "IS_OFF": "CAME_OFF", "DONE_WITH": "STOPPED"}
_MEASURES = words("dose dosage prescription amount")


def statement_claims(said: Predicate, talk: Conversation) -> Iterator[Claim]:
    """One for the clause, or one for each thing in "I love hiking and jazz"."""
    source = _source(said.clause, talk) or (talk.speaker if said.is_cancelled else None)
    if source is None:
        return
    is_denied_state = said.is_denied and said.kind == "state"
    is_each = said.kind == "preference" or said.is_about_having or is_denied_state
    things = said.objects if is_each else []
    for thing in things if len(things) > 1 else [said.object]:
        clause = _only(thing, things, said.clause) if thing and len(things) > 1 else said.clause
        claim = Claim(source, "", "", said.timing, sentence_of(clause, talk), said.kind)
        claim = claim._replace(denied=said.is_denied, withdrawn=said.is_cancelled)
        yield _RelationFinder(replace(said, clause=clause), thing, talk).completed(claim)


def _source(clause: Clause, talk: Conversation) -> Party | None:
    """The subject if it is an entity, or else its owner, or else the speaker if mentioned."""
    subject = clause.subject
    mentioned = [subject, *clause.under(subject)]
    if any(word.lower in ("i", "we") and word.dep != "relcl" for word in mentioned[:1]) or any(
        word.lower in ("i", "me") for word in subject.with_dep("conj")
    ):
        return talk.speaker
    for word in (subject, *subject.with_dep("poss")):
        for party in talk.meant_by(word):
            if not word.is_name or talk.is_entity(word):
                return party
    said = {word.lower for word in clause.words if not word.is_quoted}
    # In the present tense, "our" and "we" are often everyone: "Pets touch our hearts".
    is_ours = clause.finite.tag == "VBD" or any(word.lower == "our" for word in subject.children)
    # "The launch is on 3 May" is worth keeping, as something that the speaker said.
    is_exact = any(word.lower == "the" for word in subject.children) and any(
        not is_duration(word.text)
        if word.kind == "date"
        else word.tag == "CD" and word.text[-1].isdigit()
        for word in clause.words
    )
    is_exact |= subject.text.lower() in lexicon.OWN_FIGURES
    amount = amount_in(clause, clause.verb)
    is_exact |= bool(
        amount and DOSE.fullmatch(amount.value) and (amount.is_change or "now" in said)
    )
    is_told = said & {"i", "me", "my"} or (is_ours and said & {"we", "our"}) or is_exact
    return talk.speaker if is_told else None


def _only(thing: Word, things: list[Word], clause: Clause) -> Clause:
    """The clause with one item of its list."""
    items = {word for word in clause.under(things[0]) if word.index <= _end(things[-1], things)}
    own = set(_item(thing, things))
    return replace(
        clause, words=[word for word in clause.words if word in own or word not in items]
    )


def _item(thing: Word, things: list[Word]) -> list[Word]:
    later = {word for other in things if other.index > thing.index for word in other.subtree()}
    own = [word for word in thing.subtree() if word not in later]
    return [word for word in own if word.head is not thing or word.dep not in ("cc", "punct")]


def _end(thing: Word, things: list[Word]) -> int:
    return _item(thing, things)[-1].index


class _RelationFinder:
    """Gives a claim the relation and target by which a later remark can change it."""

    def __init__(self, said: Predicate, thing: Word | None, talk: Conversation) -> None:
        self._said, self._thing, self._talk = said, thing, talk
        self._clause, self._verb = said.clause, said.verb

    def completed(self, claim: Claim) -> Claim:
        said, clause = self._said, self._clause
        is_subject = clause.subject.lower in ("i", "we") or (
            claim.source in self._talk.meant_by(clause.subject)
            or any(word.lower in SINGULAR for word in clause.subject.with_dep("conj"))
        )
        amount = amount_in(clause, self._verb)
        if said.kind == "plan":
            return claim._replace(relation="PLANS", target=self._planned(is_subject))
        if is_subject and (age := age_in(clause, self._verb)) and claim.source.may_have_age:
            return claim._replace(relation="HAS_AGE", target=age, value=age, kind="state")
        if amount and (measured := self._measured(claim, amount, is_subject)):
            return measured
        if said.feeling and self._thing:
            return claim._replace(relation=said.feeling, target=self._bare(self._thing))
        if prescribed := self._prescribed(claim):
            return prescribed
        if not is_subject:
            return claim._replace(
                relation="SAYS", target=phrase_of(clause.words, clause, self._talk)
            )
        relation = self._relation()
        if self._thing is None or is_reserved(relation, self._talk.vocabulary):
            relation = relation_name(" ".join(self._verb_words()))
            if self._rest() and not is_reserved(relation, self._talk.vocabulary):
                return claim._replace(relation=relation, target=self._rest())
            relation = "DID" if said.kind == "event" else "IS" if said.is_passive else "DOES"
            return claim._replace(relation=relation, target=self._rest(with_verb=True))
        # Two events with one object differ in the rest. An ending must match what it ends.
        is_bare = said.kind != "event" or self._verb.lemma in lexicon.ENDING_VERBS
        rest = self._rest(after=self._thing.head if self._thing.dep == "pobj" else None)
        is_bare |= rest == self._text(clause.under(self._thing))
        target = self._bare(self._thing) if is_bare or not rest else rest
        return claim._replace(relation=relation, target=target)

    def _prescribed(self, claim: Claim) -> Claim | None:
        """As in "My doctor took me off statins", which is news of the speaker."""
        me, link = self._verb.next, self._verb.next.next
        relation = {("take", "off"): "TAKEN_OFF", ("put", "on"): "IS_ON"}.get(
            (self._verb.lemma, link.lower)
        )
        things = [
            word
            for word in self._clause.words
            if word.index > link.index and word.dep in ("pobj", "dobj")
        ]
        if not (me.lower == "me" and relation and things and self._talk.speaker):
            return None
        kind = "state" if relation == "IS_ON" else claim.kind
        return claim._replace(
            source=self._talk.speaker, relation=relation, target=self._bare(things[0]), kind=kind
        )

    def _verb_words(self) -> list[str]:
        verb, said = self._verb, self._said
        is_past = said.is_passive or (said.kind == "event" and verb.tag in ("VBD", "VBN"))
        particles = [word.lower for word in self._clause.of(verb, "prt")]
        return [verb.lower if is_past else third_person(verb.lemma), *particles]

    def _relation(self) -> str:
        """The verb with its particle and preposition: TAKES, GAVE_AWAY, ALLERGIC_TO."""
        verb, thing = self._verb, self._thing
        parts = self._verb_words()
        if thing and thing.dep in ("pobj", "pcomp") and (link := thing.head):
            if link.head and link.head is not verb:
                parts = [link.head.lower]
            parts.append(link.lower)
        elif verb.lemma == "get" and self._clause.finite.lemma == "have":
            parts = ["has"]
        elif verb.lower in ("gave", "given") and self._is_handed_on():
            parts = ["gave away"]
        relation = relation_name(" ".join(parts))
        return (
            "VISITED"
            if verb.lower == "been" and parts[-1] == "to"
            else _USUAL_NAMES.get(relation, relation)
        )

    def _is_handed_on(self) -> bool:
        thing = self._thing
        is_own = thing and thing.lemma in lexicon.POSSESSIONS and self._talk.owners(thing)
        return bool(is_own) and any(word.lower == "to" for word in self._clause.words)

    def _measured(self, claim: Claim, amount: Amount, is_subject: bool) -> Claim | None:
        """A state with a value, which the next value for the same thing replaces."""
        clause, thing = self._clause, self._thing
        subject = clause.subject
        if thing in amount.words or (thing and thing.kind == "date"):
            thing = None
        if amount.is_change or (self._said.is_being and (subject.is_noun or subject.is_name)):
            thing = next(iter(clause.of(self._verb, "dobj")), None) or subject
            if not (thing.is_noun or thing.is_name or (thing.lower, thing.dep) == ("it", "dobj")):
                thing = amount.thing
            if thing is None or thing.lemma in lexicon.RELATIVES:
                return None
            is_own = thing.with_dep("poss") or thing.text.lower() in lexicon.OWN_FIGURES
            if not (amount.is_change or is_own or DOSE.fullmatch(amount.value)):
                return None
            # In "My landlord raised the rent", the rent is the speaker's.
            is_mine = thing.text.lower() in lexicon.OWN_FIGURES and self._is_done_to_speaker(thing)
            implied = (self._talk.speaker if is_mine else None) or claim.source
            owner = next(iter(self._talk.owners(thing)), implied)
            claim = claim._replace(source=owner, kind="state", value=amount.value)
            if self._verb.lower in ("was", "were"):
                claim = claim._replace(timing=claim.timing._replace(ended=True))
            if thing.lemma in _MEASURES and thing.next.lower == "of":
                thing = next(iter(clause.of(thing.next, "pobj")), thing)
            named = self._bare(thing, amount)
            if DOSE.fullmatch(amount.value):
                return claim._replace(relation="TAKES", target=named)
            name = named if isinstance(named, str) else named.name
            relation = relation_name(f"has {name}")
            if is_reserved(relation, self._talk.vocabulary):
                return None
            return claim._replace(relation=relation, target=amount.value)
        if claim.kind != "state" or not is_subject:
            return None
        thing = amount.thing or thing
        self._thing = None if self._thing is None or self._thing.dep == "pobj" else self._thing
        is_on_dose = self._said.is_being and DOSE.fullmatch(amount.value)
        relation = "TAKES" if is_on_dose else self._relation()
        if is_reserved(relation, self._talk.vocabulary) or relation == "IS":
            return None
        target = self._bare(thing, amount) if thing else amount.value
        return claim._replace(relation=relation, target=target, value=amount.value)

    def _is_done_to_speaker(self, thing: Word) -> bool:
        doer = self._clause.subject
        is_acquaintance = doer is not thing and doer.lemma in ("landlord", "landlady", "boss")
        return is_acquaintance and any(word.lower in ("my", "our") for word in doer.children)

    def _planned(self, is_subject: bool) -> Party | str:
        verb, clause = self._verb, self._clause
        thing = self._thing if is_subject and self._thing else clause.subject
        if thing.lemma in _TRIPS or (verb.lemma in _TRAVELLING and thing.is_name):
            near = [*clause.under(thing), *(w for w in clause.words if w.previous.lower == "to")]
            if place := next((word for word in near if word.is_name), None):
                return f"trip to {place.text}"
        if thing is clause.subject:
            if thing.is_noun and (self._said.is_cancelled or not self._rest()):
                return self._bare(thing)
            return self._rest(with_verb=not self._said.is_being or is_subject) or verb.lemma
        is_held = verb.lemma in _HOLDING or any(map(is_new_date, clause.words))
        return self._bare(thing) if is_held else self._rest(with_verb=True)

    def _bare(self, thing: Word, amount: Amount | None = None) -> Party | str:
        """The thing's entity, or its words with no article, owner, amount or date."""
        if thing.is_name and not thing.text[:2].isupper() and self._talk.is_entity(thing):
            return self._talk.party(thing)
        own = self._clause.under(thing)
        if thing.next.is_name and len(thing.next.text) < 4 and thing.next not in own:
            own.append(thing.next)  # "Vitamin D"
        asides = [
            word
            for word in self._clause.of(thing, "relcl", "appos", "advcl", "npadvmod")
            if word.index > thing.index and not (word is thing.next and word.is_name)
        ]
        if self._verb.lemma == "switch":
            asides += self._clause.of(thing, "prep")
        if amount:
            asides += self._clause.of(thing, "prep", "nummod")
        gone = {word for aside in asides for word in aside.subtree()}
        gone |= {
            word for word in own if amount and (word in amount.words or word.lemma in _MEASURES)
        }
        own = [word for word in own if word not in gone]
        while own and (own[0].dep in ("det", "predet", "advmod") or own[0].tag == "PRP$"):
            own = own[1:]
        return self._text(own).removeprefix("the ") or thing.text

    def _rest(self, with_verb: bool = False, after: Word | None = None) -> str:
        """What follows the verb."""
        found = self._clause.words
        start = found.index(after if after in found and after else self._verb) + 1
        if not with_verb:
            return self._text([w for w in found[start:] if w not in self._verb.with_dep("prt")])
        rest, is_past = (
            self._text(found[start:]),
            self._said.kind == "event" or self._said.is_passive,
        )
        return f"{self._verb.lower if is_past else self._verb.lemma} {rest}".strip()

    def _text(self, phrase: list[Word]) -> str:
        """With no date, since the fact has its own, and no word for how it stands."""
        undated = [
            word
            for word in phrase
            if word.kind != "date"
            and not (word.next.kind == "date" and word.tag == "IN")
            and word.lower not in ("not", "no", "anymore", "longer", "now")
        ]
        text = phrase_of(undated, self._clause, self._talk).strip(" ,-")
        return re.sub(r" (?:too|so|very) much$", "", text)
