"""Cuts a sentence into the clauses that could each be a fact."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from epigraph.extraction.local.appositions import is_addressed
from epigraph.extraction.local.lexicon import PICTURES, words
from epigraph.extraction.local.phrases import SUBJECT
from epigraph.extraction.local.repairs import attach
from epigraph.extraction.local.times import is_duration
from epigraph.extraction.local.words import Sentence, Word

AUXILIARY = ("aux", "auxpass")
# Words that link a clause to the talk around it, and add nothing to the fact.
_LINKING = words(
    """so also too anyway anyways actually well plus honestly besides though however then just
    definitely totally basically seriously literally yeah oh wow like even btw sure please here
    absolutely obviously clearly luckily thankfully unfortunately sadly otherwise overall fyi
    especially already rn lol"""
)
# A clause that opens with one of these is taken for granted by the sentence around it.
_GIVING_REASON = words("because cause since although though")
_GRANTING = _GIVING_REASON | words("after when while as where why")
_REPORTING = words(
    """think know realize realise believe guess say tell mention share remember admit mean swear
    announce learn find glad happy grateful thankful lucky excited proud stoked thrilled turn"""
)
_OMITTED_IT = words("sound look seem feel turn remind thank agree tell know note understand")
_SUBJECTS = (*SUBJECT, "csubj")
_CHATTING = words("speak talk chat catch see")
_CIRCUMSTANCES = words("time day moment way reason place year week night")
_VOCATIVE = ("npadvmod", "appos", "dep", "conj", "nmod", "advmod")
_CLAUSAL = ("ccomp", "parataxis", "advcl", "dep", "conj")


@dataclass(slots=True)
class Clause:
    verb: Word
    subject: Word
    # In reading order, with the subject and auxiliaries that it shares with an earlier verb.
    words: list[Word] = field(default_factory=list)

    def of(self, head: Word, *deps: str) -> list[Word]:
        """The children of `head`, with these dependencies, that are in the clause."""
        return [child for child in head.with_dep(*deps) if child in self.words]

    def under(self, head: Word) -> list[Word]:
        below = set(head.subtree())
        return [word for word in self.words if word in below]

    def without(self, *heads: Word) -> "Clause":
        """The clause less those phrases, and less the "and" or comma before each."""
        gone = {word for head in heads for word in head.subtree()}
        for head in heads:
            link = head.subtree()[0].previous
            while link.dep in ("cc", "preconj") or link.form in (",", "-", "–", "—", ":"):
                gone.add(link)
                link = link.previous
        return Clause(self.verb, self.subject, _trimmed([w for w in self.words if w not in gone]))

    @property
    def helpers(self) -> list[Word]:
        """Auxiliaries, "not" and adverbs between the subject and the verb, or just after "be"."""
        found = self.words[: self.words.index(self.verb)]
        found = [word for word in found if word.head in self._verbs and word is not self.subject]
        return [*found, *self.of(self.verb, "neg")]

    @property
    def is_negated(self) -> bool:
        return any(word.lower in ("not", "never") for word in self.helpers)

    @property
    def finite(self) -> Word:
        """The word that carries the tense."""
        auxiliaries = (word for word in self.helpers if word.dep in AUXILIARY and word.is_verb)
        return next(auxiliaries, self.verb)

    @property
    def _verbs(self) -> list[Word]:
        return [self.verb, *(word for word in self.verb.ancestors() if self.verb.dep == "conj")]


def main_clauses(sentence: Sentence) -> Iterator[Clause]:
    for word in sentence.words:
        if _is_main(word) and (clause := _clause(word)):
            yield from _one_trait_each(clause)


def _one_trait_each(clause: Clause) -> list[Clause]:
    """Makes two clauses of "I'm vegan and allergic to nuts", so that each can change alone."""
    first = next(iter(clause.of(clause.verb, "acomp", "attr")), None)
    second = first and next(iter(clause.of(first, "conj")), None)
    if (
        not (first and second and second.tag == "JJ" and len(clause.words) < 10)
        or clause.is_negated
    ):
        return [clause]
    dropped = set(first.subtree()) - set(second.subtree())
    other = Clause(clause.verb, clause.subject, [w for w in clause.words if w not in dropped])
    one = clause.without(second)
    attach(second, "JJ", "acomp", clause.verb)
    return [one, other]


def inner_clauses(sentence: Sentence) -> Iterator[Clause]:
    """What a sentence takes for granted, or reports: worth reading if the whole is no fact."""
    for verb in sentence.words:
        if not (verb.is_verb and verb.head and verb.with_dep(*_SUBJECTS)) or _is_main(verb):
            continue
        opener, told = verb.subtree()[0], [verb.head, *verb.head.with_dep("acomp")]
        is_reported = verb.dep == "ccomp" and any(word.lemma in _REPORTING for word in told)
        is_granted = verb.dep in ("advcl", "ccomp", "relcl", "pcomp") and (
            opener.lower in _GIVING_REASON or (opener.lower in _GRANTING and verb.tag == "VBD")
        )
        if is_granted or (is_reported and not opener.tag.startswith("W")):
            clause = _clause(verb)
        else:
            clause = _relative_clause(verb) if verb.dep == "relcl" else None
        if clause:
            yield clause


def _is_main(verb: Word) -> bool:
    """Whether the verb heads a clause that depends on no other. Chat joins many with a comma."""
    if not verb.is_verb or verb.tag == "MD" or verb.dep in AUXILIARY:
        return False
    if verb.head is None:
        return True
    if not verb.with_dep(*_SUBJECTS):
        return verb.dep == "conj" and _is_main(verb.head) and verb.previous.lower != "to"
    first = verb.subtree()[0]
    if verb.dep not in _CLAUSAL or (first.tag.startswith("W") and verb.dep != "conj"):
        return False
    if verb.dep == "conj":
        return not any(_is_subordinate(each) for each in verb.ancestors()) or (
            first.previous.lower == "but" or first.previous.previous.form == ","
        )
    if marks := verb.with_dep("mark"):
        has_modal = any(word.tag == "MD" for word in verb.with_dep("aux"))
        return [mark.lower for mark in marks] == ["so"] and not has_modal
    return verb.index < verb.head.index or first.previous.form in (
        ",",
        "-",
        "–",
        "—",
        ":",
    )


def _is_subordinate(verb: Word) -> bool:
    return verb.is_verb and bool(verb.with_dep(*_SUBJECTS)) and not _is_main(verb)


def _clause(verb: Word) -> Clause | None:
    own = _own_words(verb)
    if subjects := verb.with_dep(*_SUBJECTS):
        subject = subjects[-1]
        if subject.index > verb.index:
            return _shown(verb, subject, own)
        # Of two subjects, the first is an opening remark.
        own = (
            own[own.index(subject.subtree()[0]) :]
            if subjects[1:] and subjects[0].dep != "csubj" and subject.subtree()[0] in own
            else own
        )
        return Clause(verb, subject, own) if subject in own else None
    if verb.with_dep("expl") and (things := verb.with_dep("attr")):
        return Clause(verb, things[0], own)  # "There was a power cut."
    if verb.dep != "conj" or not verb.head:
        return _with_speaker(verb, own)
    first = _clause(verb.head)
    if first is None:
        return None
    shared = first.under(first.subject) or [first.subject]
    is_parallel = verb.tag == first.verb.tag or {verb.tag, first.verb.tag} == {"VB", "VBP"}
    if is_parallel and not verb.with_dep(*AUXILIARY):
        is_either = any(word.lower in ("or", "nor") for word in first.verb.with_dep("cc"))
        negations = [word for word in first.helpers if word.dep == "neg"]
        if negations and not is_either:
            return None  # The "not" may cover both verbs, or only the first.
        shared += [word for word in first.helpers if word.dep in (*AUXILIARY, "neg")]
    elif verb.tag in ("VBG", "VBN", "VB") and not verb.with_dep(*AUXILIARY):
        if verb.tag != "VBN" or first.finite.tag != "VBD":
            return None
        verb.tag = "VBD"
    return Clause(verb, first.subject, list(dict.fromkeys([*shared, *_trimmed(own)])))


def _own_words(verb: Word) -> list[Word]:
    """A verb's words, less other main clauses, greetings, linking words and whom it is said to."""
    apart = [word for word in verb.subtree() if word is not verb and _is_main(word)]
    apart += [
        word
        for word in verb.subtree()
        if word.dep == "intj"
        or (word.lower == "since" and word.subtree()[-1].lemma in _CHATTING)
        or (
            word.dep == "advcl"
            and word.lemma in _CHATTING
            and word.subtree()[0].lower in ("since", "speaking")
        )
        or (
            word.is_name
            and is_addressed(word)
            and word.dep in _VOCATIVE
            and not word.previous.is_noun
        )
        or (word.head is verb and word.dep in ("cc", "mark", "dep", "meta"))
        or (word.dep == "punct" and word.is_noun and word.children != [])
        or (word.lower == "anymore" and word.dep == "conj")
        or (word.head is verb and _is_link(word, verb))
        or (word.head is verb and word.index < verb.index and _is_preamble(word))
    ]
    return Clause(verb, verb, verb.subtree()).without(*apart).words


def _is_link(word: Word, verb: Word) -> bool:
    is_manner = word.lower in ("well", "like", "so", "clearly") and word.index > verb.index
    is_manner |= word.previous.lower == "not"  # "Not just a hobby"
    return word.dep == "advmod" and word.lower in _LINKING | _GRANTING and not is_manner


def _is_preamble(word: Word) -> bool:
    """As in "Big news, ...", "By the way, ..." and "Speaking of which, ..."."""
    phrase = word.subtree()
    if word.dep in ("prep", "advcl"):
        return phrase[-1].lower in ("way", "fact", "honest", "far", "course")
    is_loose = word.dep in ("npadvmod", "ccomp", "amod", "acomp", "nmod", "appos")
    return is_loose and not any(
        (each.kind == "date" and not is_duration(each.text))
        or each.lemma == "day"
        or each.lower == "ago"
        for each in phrase
    )


def _with_speaker(verb: Word, own: list[Word]) -> Clause | None:
    """Supplies the "I" that chat leaves out: "Went hiking", "Been busy", "Still learning"."""
    own = _trimmed(own)
    before = own[: own.index(verb)] if verb in own else [verb]
    before = [word for word in before if word.lower != "been"]
    if verb.lemma in _OMITTED_IT or any(w.tag != "RB" and w.kind != "date" for w in before):
        return None
    if any(word.lower in ("me", "us") and verb in (word.head, word.previous) for word in own):
        return None  # "Took me ages" is said of a thing.
    is_under_way = verb.previous.lower in ("still", "just", "currently", "finally", "also")
    is_under_way |= any(word.lower == "my" or word.kind == "date" for word in own)
    has_clause = any(w.tag in ("VBD", "VBZ") and w.dep != "relcl" for w in own if w is not verb)
    if verb.lower in ("was", "were") or verb.with_dep("attr") or (has_clause and verb.tag == "VBG"):
        return None
    supplied = [_supplied("I", "i", "PRP", "nsubj", verb)]
    is_under_way |= (verb.lower, verb.next.lower) == (
        "going",
        "to",
    ) and verb.next.next.lower != "be"
    if "been" in (verb.lower, verb.previous.lower):
        supplied.append(_supplied("have", "have", "VBP", "aux", verb))
    elif verb.tag == "VBG" and is_under_way:
        supplied.append(_supplied("am", "be", "VBP", "aux", verb))
    elif verb.tag == "VBD" or (verb.tag == "VBN" and verb.with_dep("dobj")):
        verb.tag = "VBD"
    else:
        return None
    return Clause(verb, supplied[0], [*supplied, *own])


def _shown(verb: Word, thing: Word, own: list[Word]) -> Clause | None:
    """Makes "I shared a photo of my dog" of "Here's a photo of my dog"."""
    rest = [word for word in own if word.index > verb.index]
    if verb.previous.lower != "here" or not any(
        word.lower in ("i", "my", "we", "our") for word in rest
    ):
        return None
    if thing.lemma not in PICTURES and thing.next.lower != "of" and not thing.with_dep("poss"):
        return None
    speaker = _supplied("I", "i", "PRP", "nsubj", verb)
    verb.text, verb.form, verb.lemma, verb.tag, thing.dep = (
        "shared",
        "shared",
        "share",
        "VBD",
        "dobj",
    )
    return Clause(verb, speaker, [speaker, verb, *rest])


def _supplied(text: str, lemma: str, tag: str, dep: str, verb: Word) -> Word:
    word = Word(text, -1, -1, text, tag=tag, lemma=lemma, dep=dep, index=-2, head=verb)
    word.sentence = verb.sentence
    return word


def _relative_clause(verb: Word) -> Clause | None:
    """Makes "I painted a sunset" of "a sunset that I painted"."""
    noun, clause = verb.head, _clause(verb)
    if not (noun and clause and noun.is_noun and clause.subject.lower in ("i", "we")):
        return None
    own = [word for word in clause.words if word.index >= clause.subject.index]
    is_for_object = all(word.lower in ("that", "which") for word in clause.words[: -len(own)])
    has_object = any(word in own for word in verb.with_dep("dobj", "xcomp", "ccomp", "acomp"))
    is_telling = verb.tag in ("VBD", "VBN", "VBG") and verb.lemma != "be"
    if not is_for_object or has_object or not is_telling or noun.lemma in _CIRCUMSTANCES:
        return None
    stranded = (word for word in verb.with_dep("prep") if not word.with_dep("pobj", "pcomp"))
    gap = next(stranded, None) or next(iter(verb.with_dep("prt")), verb)
    phrase = [word for word in noun.subtree() if word.index <= noun.index]
    if gap not in own or any(word.tag in ("JJS", "RBS") for word in phrase):
        return None
    place = own.index(gap) + 1
    return Clause(verb, clause.subject, [*own[:place], *phrase, *own[place:]])


def _trimmed(found: list[Word]) -> list[Word]:
    """Without the punctuation and conjunctions at either end."""
    solid = [
        index
        for index, word in enumerate(found)
        if word.tag != "CC" and (word.form == '"' or any(map(str.isalnum, word.form)))
    ]
    return found[solid[0] : solid[-1] + 1] if solid else []
