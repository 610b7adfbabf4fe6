"""Rewrites a clause as a sentence that stands alone: third person, with names and dates."""

from epigraph.extraction.local.clauses import AUXILIARY, Clause
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.phrases import SUBJECT
from epigraph.extraction.local.reference import Conversation, Party
from epigraph.extraction.local.tense import is_new_date
from epigraph.extraction.local.times import worded_date
from epigraph.extraction.local.words import Word

SINGULAR = words("i me my myself mine")
PLURAL = words("we us our ourselves ours")
_HE_OR_SHE = words("he him his she her")
LISTENER = words("you your yours yourself y'all ya")
_THEY = words("they them their")
_POINTING = words("this that these those")
_AS_THEY = {
    **dict.fromkeys(("i", "we"), "they"),
    **dict.fromkeys(("me", "us"), "them"),
    **dict.fromkeys(("my", "our"), "their"),
    **dict.fromkeys(("mine", "ours"), "theirs"),
    **dict.fromkeys(("myself", "ourselves"), "themselves"),
}
_IDIOMS_WITH_IT = words("get do appreciate keep mean know believe have feel")
_OPTIONAL = ("advcl", "relcl", "acl", "conj", "appos", "parataxis", "npadvmod")


def third_person(verb: str) -> str:
    """The form that follows "she", from the form that follows "I"."""
    if irregular := {"am": "is", "be": "is", "have": "has"}.get(verb):
        return irregular
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


def standing_alone(clause: Clause, talk: Conversation) -> Clause | None:
    """The clause less each phrase that points outside it. None if it cannot do without one."""
    while word := next((w for w in clause.words if _points_outside(w, clause, talk)), None):
        above = [word, *word.ancestors()]
        above = above[: above.index(clause.verb)] if clause.verb in above else []
        phrase = next((each for each in above if _is_optional(each, clause)), None)
        if phrase is None or clause.is_negated:
            return None
        clause = clause.without(phrase)
    return clause if {clause.verb, clause.subject} <= set(clause.words) else None


def _is_optional(word: Word, clause: Clause) -> bool:
    head = word.head
    if word.dep == "prep" and head:
        if word.index < head.index or (word.lower == "like" and head.is_noun):
            return True
        if word.lower == "about" and head.is_noun and head.dep in ("pobj", "conj"):
            return True
        others = [each for each in clause.of(head, "dobj", "prep") if each is not word]
        is_needed = head.lemma in (
            "put",
            "give",
            "bring",
            "keep",
            "have",
            "make",
            "get",
            "take",
            "rely",
        )
        return head.is_verb and bool(others) and not is_needed
    is_purpose = word.dep == "xcomp" and head is not None and bool(clause.of(head, "dobj"))
    is_place = word.lower in ("here", "there") and head is not None and head.lemma != "be"
    return word.dep in _OPTIONAL or is_purpose or is_place


def _points_outside(word: Word, clause: Clause, talk: Conversation) -> bool:
    if word.is_quoted:
        return False
    if word.lower in SINGULAR | PLURAL:
        is_elliptic = word.lower in ("mine", "ours") and word.previous.lower != "of"
        return talk.speaker is None or is_elliptic
    if word.lower in _HE_OR_SHE:
        return not talk.meant_by(word)
    if (word is clause.subject and _is_anyone(word)) or _topic_of(word, clause, talk):
        return False
    if word.lower in _THEY or word.lower in ("it", "its", "there"):
        earlier = clause.words[: clause.words.index(word)]
        tags = ("NNS",) if word.lower in _THEY else ("NN", "NNP")
        # In "I bought a bike and ride it daily", the noun comes before the pronoun's own verb.
        verb = next((each for each in word.ancestors() if each.is_verb), clause.verb)
        has_noun = verb.dep != "relcl" and any(
            each.tag in tags
            and each.kind != "date"
            and (each.index < verb.index or word.lower == "their")
            and (each is not clause.subject or verb is not clause.verb or word.tag == "PRP$")
            for each in earlier
        )
        return not (
            (has_noun and word.lower != "there") or word.dep == "expl" or _is_placeholder(word)
        )
    if word.lower in _POINTING:
        return word.tag == "DT" and word.dep not in ("det", "mark") and not word.children
    is_one = word.lemma == "one" and (word.is_noun or word.dep in ("dobj", "pobj", "attr"))
    is_one &= word.previous.lower not in ("loved", "little", "no")
    return word.lower in LISTENER or word.lower == "here" or (is_one and word.next.lower != "of")


def _topic_of(word: Word, clause: Clause, talk: Conversation) -> str | None:
    """What a pronoun stands for, where it is the subject, or the object of what "I" did."""
    topic, verb = talk.topic, clause.verb
    if topic is None or word.lower not in (("they", "them") if topic.is_plural else ("it",)):
        return None
    if word is clause.subject:
        is_personal = any(each.lower in ("me", "my") or each.tag == "CD" for each in clause.words)
        # "It's great to ..." and "It feels like ..." are about nothing earlier.
        is_empty = verb.lemma in ("be", "feel", "seem", "take", "look", "sound", "turn", "mean")
        is_fresh = topic.raised_by is talk.speaker
        return topic.text if is_personal and is_fresh and not is_empty else None
    is_object = word.dep == "dobj" and word.head is verb and clause.subject.lower in ("i", "we")
    is_object |= word.dep == "dobj" and (
        _is_anyone(clause.subject) or verb.lemma in ("stop", "quit")
    )
    return topic.text if is_object and verb.lemma not in _IDIOMS_WITH_IT else None


def _is_anyone(word: Word) -> bool:
    """In "They raised my rent to $900" it does not matter who did."""
    after = word.after()
    has_amount = any(each.tag == "CD" and each.previous.lower == "to" for each in after)
    return (
        word.lower == "they"
        and has_amount
        and after[0].tag == "VBD"
        and after[1].lower in ("my", "it")
    )


def _is_placeholder(word: Word) -> bool:
    """The "it" of "It is important to me to stay fit" stands for what follows."""
    verb = word.head
    if word.lower != "it" or word.dep != "nsubj" or verb is None or verb.lemma != "be":
        return False
    heads = [verb, *verb.with_dep("acomp", "attr")]
    return any(
        each.tag in ("VB", "VBG")
        and not each.with_dep(*SUBJECT)
        and each.previous.form != ","
        and (each.dep == "xcomp" or (each.tag == "VBG" and each.previous.tag == "JJ"))
        for head in heads
        for each in head.with_dep("xcomp", "advcl")
    )


def sentence_of(clause: Clause, talk: Conversation) -> str:
    text = phrase_of(clause.words, clause, talk)
    text += '"' * (text.count('"') % 2)
    first = clause.words[0]
    is_name = (
        first.is_name and not first.text.islower()
    ) or first.lower in SINGULAR | PLURAL | _HE_OR_SHE
    return (text if is_name else text[0].upper() + text[1:]).removesuffix(".") + "."


def reported(clause: Clause, talk: Conversation) -> str:
    """The clause as it goes on after "Ann said that"."""
    return _joined(clause.words, _Rewriter(clause, talk, is_reported=True).shown)


def phrase_of(phrase: list[Word], clause: Clause, talk: Conversation) -> str:
    return _joined(phrase, _Rewriter(clause, talk).shown)


def _joined(phrase: list[Word], shown: dict[Word, str]) -> str:
    text, last = "", None
    for word in phrase:
        if not shown[word]:
            continue
        is_attached = last and last.end == word.start and last.next is word
        is_clitic = shown[word][0].isalpha() and last and last.form[-1].isalnum()
        is_closing = shown[word][0] in ",;:" or word.tag == "POS"
        text += ("" if (is_attached and not is_clitic) or is_closing else " ") + shown[word]
        last = word
    return text.strip().replace("can not", "cannot")


class _Rewriter:
    """Decides how each word is shown. The speaker is named once, and is then "they"."""

    def __init__(self, clause: Clause, talk: Conversation, is_reported: bool = False) -> None:
        self.shown: dict[Word, str] = {}
        self._clause, self._talk = clause, talk
        self._named: set[Party] = set()
        self._is_shared_subject = any(word.lower == "i" for word in clause.subject.with_dep("conj"))
        # "They" is clear only if it can mean nobody but the subject.
        subject = clause.subject
        is_thing = subject.tag in ("NN", "VBG") or (subject.is_name and not talk.is_entity(subject))
        is_thing &= subject.is_name or not talk.meant_by(subject)
        is_thing &= not any(word.tag == "NNS" for word in clause.under(subject))
        self._may_say_they = (
            is_reported or is_thing or subject.lower in ("i", "we") or self._is_shared_subject
        ) and not any(word.lower in _THEY for word in clause.words)
        self._is_speaker_named = self._is_reported = is_reported
        for word in clause.words:
            self.shown.setdefault(word, word.text if word.is_quoted else self._word(word))
            if word.is_name or word.is_noun:
                self._named.update(talk.meant_by(word))

    def _word(self, word: Word) -> str:
        if word.lower in SINGULAR | PLURAL:
            return self._speaker(word)
        if self._is_reported and word.lower in _HE_OR_SHE | _THEY | _POINTING | {"it"}:
            return word.lower
        if word.lower in _HE_OR_SHE:
            (party, *_) = self._talk.meant_by(word)
            if party not in self._named:
                self._named.add(party)
                return party.label + ("'s" if word.tag == "PRP$" else "")
        if topic := _topic_of(word, self._clause, self._talk):
            self._is_speaker_named |= "'s " in topic
            return topic
        if _is_anyone(word):
            return "someone"
        if word.kind == "date":
            return self._date(word)
        if word.is_name:
            return word.sentence.written(word, word)
        if word.lower in _POINTING and word.dep == "det":
            return self._article(word)
        if word.lower == "'d":
            return "had" if word.head and word.head.tag == "VBN" else "would"
        if word.lower == "'s" and word.is_verb:
            return "has" if word.next.lower in ("got", "been") else "is"
        is_opening = word.index == 0 and word.text.istitle()
        return word.text.lower() if is_opening and word.kind == "word" else word.text

    def _speaker(self, word: Word) -> str:
        name = self._talk.speaker.label if self._talk.speaker else ""
        is_first = not self._is_speaker_named or (
            word.previous.lower == "and" and word.lower == "i"
        )
        is_new_group = word.lower in ("we", "us") and (
            self._clause.subject.lower == "i" or self._is_reported
        )
        self._is_speaker_named = True
        if word.lower.endswith(("self", "selves")) or (
            self._may_say_they and not is_first and not is_new_group
        ):
            self._agree(word, is_singular=False)
            return _AS_THEY[word.lower]
        if word.lower in ("we", "us"):
            if word.next.lower in ("all", "both"):
                self.shown[word.next] = ""
            return f"{name} and others"
        self._agree(word, is_singular=word.dep != "conj" and not word.with_dep("conj"))
        return name + ("'s" if word.lower in ("my", "our", "mine", "ours") else "")

    def _agree(self, pronoun: Word, is_singular: bool) -> None:
        """Makes the verbs that follow "I" fit what is shown in its place."""
        if pronoun.lower != "i" or pronoun.dep not in SUBJECT or not pronoun.head:
            return
        if pronoun is self._clause.subject:
            finite = [self._clause.finite]
        else:
            verbs = [pronoun.head, *pronoun.head.with_dep("conj")]
            finite = [
                next(iter(verb.with_dep(*AUXILIARY)), verb)
                for verb in verbs
                if verb is pronoun.head or (verb.tag == "VBP" and not verb.with_dep(*SUBJECT))
            ]
        for verb in finite:
            if not is_singular and verb.lower in ("am", "was"):
                self.shown[verb] = "are" if verb.lower == "am" else "were"
            elif is_singular and verb.tag in ("VBP", "VB"):
                self.shown[verb] = third_person(verb.lower)

    def _article(self, word: Word) -> str:
        """With nothing to point at, "this painting" is "a painting"."""
        if word.next.lower == "days":
            return word.lower
        if word.lower != "this" or not word.head or word.head.dep != "dobj":
            return "the"
        return "an" if word.next.text[:1].lower() in tuple("aeiou") else "a"

    def _date(self, word: Word) -> str:
        verb = next((each for each in word.ancestors() if each.is_verb), self._clause.verb)
        finite = self._clause.finite if verb.tag != "VBD" else verb
        is_past = finite.tag == "VBD" or (finite.lemma == "have" and finite.dep == "aux")
        is_past = (is_past or word.previous.lower == "since") and not is_new_date(word)
        is_habit = word.previous.lower in ("every", "each", "a", "per")
        is_habit |= self._clause.subject.lemma in ("birthday", "anniversary")
        worded = None if is_habit else worded_date(word.text, self._talk.said, not is_past)
        if worded is None:
            return word.text.lower() if word.index == 0 else word.text
        preposition, when = worded
        if word.previous.lower in ("in", "on") and word.previous in self.shown:
            self.shown[word.previous] = ""
        elif (word.previous.tag in ("IN", "TO") and word.dep == "pobj") or word.dep in (
            "poss",
            "attr",
            *SUBJECT,
        ):
            return when
        return f"{preposition} {when}".strip()
