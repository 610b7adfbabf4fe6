"""What a clause says of its subject: a state, a preference, an event or a plan, and when."""

from dataclasses import dataclass

from epigraph.extraction.local.clauses import Clause
from epigraph.extraction.local.lexicon import words
from epigraph.extraction.local.mood import has_stopped, is_supposed
from epigraph.extraction.local.reference import Conversation
from epigraph.extraction.local.tense import Change, Timing, is_new_date, timing_from
from epigraph.extraction.local.times import is_duration, read_date
from epigraph.extraction.local.words import Word

_FEELINGS = {
    **dict.fromkeys(words("love like enjoy adore prefer"), "LIKES"),
    **dict.fromkeys(words("hate dislike detest loathe despise"), "DISLIKES"),
}
_FONDNESS = words("fan passionate fond keen obsessed crazy into")
_INTENDING = words("plan want hope intend aim go need have think consider look like love")
# These only say how the next verb stands: "used to smoke", "stopped taking".
_PHASES = words("use start begin stop quit keep continue give manage")
_AIMS = words("goal plan dream aim")
_CANCELLING = words("cancel scrap")
_OCCASIONS = words(
    """trip flight vacation holiday visit appointment appt plan reservation booking party wedding
    meeting"""
)
_STATIVE = words("be have own live feel know want need like love hate enjoy believe")
_ABILITIES = words("speak play read eat drink drive swim stand afford spend have walk tolerate")
_GOING = words("go fly travel head leave")


@dataclass(slots=True)
class Predicate:
    clause: Clause
    # The verb that says what is done: "run" in "I plan to run".
    verb: Word
    kind: str
    timing: Timing
    # What the verb acts on, or else what its first preposition points at.
    object: Word | None
    # LIKES or DISLIKES.
    feeling: str | None = None
    is_denied: bool = False
    is_cancelled: bool = False

    @property
    def objects(self) -> list[Word]:
        found = [self.object] if self.object else []
        for each in found:
            found += self.clause.of(each, "conj")
        return found

    @property
    def is_over(self) -> bool:
        return self.timing.ended or self.timing.invalid_at is not None

    @property
    def is_being(self) -> bool:
        return self.verb.lemma == "be"

    @property
    def is_passive(self) -> bool:
        return bool(self.clause.of(self.verb, "auxpass"))

    @property
    def is_about_having(self) -> bool:
        is_allergy = any(word.lower == "allergic" for word in self.clause.of(self.verb, "acomp"))
        return self.kind == "state" and (self.verb.lemma in ("take", "own", "have") or is_allergy)


def predicate_of(clause: Clause, talk: Conversation) -> Predicate | None:
    """None for what is only asked, supposed or possible."""
    head, helpers = clause.verb, {word.lower for word in clause.helpers}
    is_negated = clause.is_negated
    if is_supposed(head) or head.is_quoted or not _is_actual(clause, helpers, is_negated):
        return None
    chain = [head]
    while (inner := _inner_verb(chain[-1], clause)) is not None:
        chain.append(inner)
    verb, thing = chain[-1], _object(chain[-1], clause)
    is_negated |= any(word.lower == "no" for word in (clause.of(thing, "det") if thing else ()))
    is_past = clause.finite.tag == "VBD"
    dates = [word for word in clause.words if word.kind == "date" and _dates(word, chain, clause)]
    is_over = any(map(has_stopped, chain)) or (head.lemma == "give" and len(chain) > 1)

    if changed := _changed_plan(clause, verb, is_negated, talk):
        return changed
    if is_past and head.lemma in _INTENDING and head.lemma != "have":
        verb, thing = head, _object(head, clause)  # To have wanted to go is not to have gone.
    if not is_past and _is_plan(clause, chain, dates, talk):
        day = next((read_date(word.text, talk.said, True) for word in dates), None)
        is_cancelled = is_negated and (is_over or (head.tag == "VBG" and len(chain) == 1))
        when = Timing(None if is_negated else day)
        return Predicate(clause, verb, "plan", when, thing, None, is_negated, is_cancelled)

    feeling, liked = _feeling(clause, verb, is_negated and not is_over)
    is_phase = head.lemma in _PHASES - {"manage"} and len(chain) > 1
    if feeling and not (is_past and not is_phase):
        thing, is_negated = liked or thing, is_negated and feeling == "LIKES"
        if thing is None or any(
            word.tag == "DT" and word.lower.startswith("th") and word.lower != "the"
            for word in (thing, *thing.children)
        ):
            return None  # "I love that picture!"
        kind = "preference"
    else:
        is_perfect = clause.finite.lemma == "have" and head.tag == "VBN" and head.lower != "got"
        is_lasting = any(is_duration(w.text) or w.previous.lower == "since" for w in dates)
        is_event = is_past or (is_perfect and head.lemma not in _STATIVE and not is_lasting)
        is_event |= head.tag == "VBG" and any(word.text.lower() == "today" for word in dates)
        is_never = "never" in helpers
        kind, feeling = "event" if is_event and not (is_phase or is_never) else "state", None
    change: Change = "start" if kind == "event" or head.lemma in ("start", "begin") else "state"
    if is_over or (head.lemma == "use" and is_phase):
        change = "end" if is_over else "past"
    when = timing_from(dates, head, change, talk.said) or Timing()
    if kind == "event" or (is_negated and not is_over):
        when = Timing(when.valid_at or when.invalid_at)
    elif change == "state":
        when = when._replace(ended=False)
    return Predicate(clause, verb, kind, when, thing, feeling, is_negated and not is_over)


def _changed_plan(
    clause: Clause, verb: Word, is_negated: bool, talk: Conversation
) -> Predicate | None:
    """One that is cancelled, moved, or decided against."""
    thing = _object(verb, clause)
    if _is_cancellation(clause, verb):
        return Predicate(clause, verb, "plan", Timing(), thing, is_cancelled=not is_negated)
    if not is_negated and (new := next(filter(is_new_date, clause.words), None)):
        day = read_date(new.text, talk.said, is_future=True)
        moved = next(iter(clause.of(verb, "dobj")), None)
        return Predicate(clause, verb, "plan", Timing(day), moved)
    for inner in clause.of(verb, "xcomp") if verb.lemma == "decide" else ():
        if inner.lemma in _GOING and inner.previous.previous.lower == "not":
            place = _object(inner, clause)
            return Predicate(clause, inner, "plan", Timing(), place, is_cancelled=True)
    return None


def _is_actual(clause: Clause, helpers: set[str], is_negated: bool) -> bool:
    """Of the modal verbs, only "will", "would like to" and the "can" of an ability state a fact."""
    if clause.words[0].lower == "how":
        return False  # "How I felt alone" is part of something else.
    if is_negated and clause.verb.lemma == "manage":
        return False  # To fail at something denies no state.
    if any(word.lower in ("neither", "nor") for word in clause.verb.sentence.words):
        return False  # It is unclear how far the denial reaches.
    if clause.finite.tag not in ("VBD", "VBP", "VBZ", "VB", "MD"):
        return False
    if clause.finite.tag in ("VB", "VBP") and clause.subject.tag in ("NN", "NNP"):
        return bool(clause.subject.with_dep("conj"))  # Else it is an order: "Ann, call me".
    if helpers & {"would", "'d"} and clause.verb.tag != "VBN":
        wished = clause.verb.next.lower
        return (clause.verb.lemma in ("love", "like") and wished == "to") or (
            clause.verb.lemma == "prefer"
        )
    if "can" in helpers:
        return clause.verb.lemma in (_ABILITIES if is_negated else ("speak", "spend", "afford"))
    return not helpers & words("would could might may should must shall")


def _inner_verb(verb: Word, clause: Clause) -> Word | None:
    if verb.lemma not in _INTENDING | _PHASES:
        return None
    for inner in clause.of(verb, "xcomp"):
        is_infinitive = any(word.lower == "to" for word in inner.with_dep("aux"))
        is_enjoyed = verb.lemma in _FEELINGS and not {"would", "'d"} & {
            w.lower for w in clause.helpers
        }
        is_outing = verb.lemma == "go" and not is_infinitive  # "Went hiking."
        if inner.is_verb and not (is_enjoyed or is_outing or clause.of(verb, "dobj")):
            return inner
    for link in clause.of(verb, "prep") if verb.tag == "VBG" or verb.lemma == "plan" else ():
        if link.lower in ("of", "about", "on", "into") and verb.lemma != "go":
            return next((word for word in clause.of(link, "pcomp") if word.tag == "VBG"), None)
    return None


def _object(verb: Word, clause: Clause) -> Word | None:
    for word in clause.of(verb, "dobj", "attr"):
        if word.kind != "date" and word.index > verb.index:
            return word
    for head in (*clause.of(verb, "acomp"), verb):
        for link in clause.of(head, "prep"):
            found = [word for word in clause.of(link, "pobj") if word.kind != "date"]
            if found and link.index > verb.index:
                return found[0]
        if head is not verb:
            return None
    return None


def _dates(date: Word, chain: list[Word], clause: Clause) -> bool:
    """Whether it dates the clause itself, and no verb inside it."""
    is_habit = date.previous.lower in ("every", "each", "a", "per")
    is_habit |= is_duration(date.text) and not {"for", "in"} & {w.lower for w in date.before()[:3]}
    is_habit |= clause.subject.lemma in ("birthday", "anniversary")
    is_count = date.text.isdigit() and (date.previous.tag != "IN" or date.previous.lower == "to")
    verb = next((word for word in date.ancestors() if word.is_verb), None)
    return not (is_habit or is_count) and (
        verb in chain or (verb is not None and verb.tag == "VBG")
    )


def _is_cancellation(clause: Clause, verb: Word) -> bool:
    particle = verb.next.lower
    is_called_off = (verb.lemma, particle) in (("call", "off"), ("fall", "through"))
    is_off = (verb.lemma, particle) == ("be", "off") and clause.words[-1] is verb.next
    if verb.lemma in _CANCELLING:
        things = (*clause.of(verb, "dobj"), clause.subject)
        # These go on until they are cancelled, and so did hold.
        return not any(
            word.lemma in ("subscription", "membership", "card")
            or (word.dep == "dobj" and word.with_dep("poss") and word.lemma not in _OCCASIONS)
            for word in things
        )
    return (
        is_called_off
        or (is_off and clause.subject.is_noun)
        or (verb.lower == "happening" and verb.previous.lower == "not")
    )


def _is_plan(clause: Clause, chain: list[Word], dates: list[Word], talk: Conversation) -> bool:
    head = clause.verb
    if clause.finite.lower == "will" or (head.lemma == "be" and clause.subject.lemma in _AIMS):
        return True
    if head.lemma in _INTENDING and len(chain) > 1:
        return head.lemma != "go" or head.tag == "VBG"
    if head.lemma == "plan" or (head.lemma == "consider" and head.tag == "VBG"):
        return True
    is_present = clause.finite.lemma != "have" or clause.finite is head
    if is_present and head.tag == "VBG" and head.lemma in _GOING and head.next.lower == "to":
        return True
    days = (
        read_date(word.text, talk.said, is_future=True)
        for word in dates
        if word.previous.lower not in ("since", "for", "until", "from")
        and (not is_duration(word.text) or word.previous.lower == "in")
    )
    today = talk.said.isoformat()
    is_next = any(word.text.lower().startswith(("next", "this week")) for word in dates)
    is_scheduled = head.tag == "VBG" or head.lemma in ("have", "be", "start", "leave", "fly")
    return is_present and is_scheduled and (is_next or any(day and day > today for day in days))


def _feeling(clause: Clause, verb: Word, is_negated: bool) -> tuple[str | None, Word | None]:
    """LIKES or DISLIKES, and the thing if it is not the verb's object."""
    feeling, thing = _FEELINGS.get(verb.lemma), None
    if feeling and not clause.of(verb, "dobj"):
        thing = next(iter(clause.of(verb, "xcomp")), None)
        if thing is None:
            return feeling, None
    elif verb.lemma == "stand" and is_negated:
        return "DISLIKES", None
    elif (verb.lower, verb.next.lower) == ("gone", "off") and verb.next.next.is_noun:
        return "DISLIKES", verb.next.next
    elif verb.lemma == "be":
        for word in clause.of(verb, "attr", "acomp", "prep"):
            links = [word] if word.dep == "prep" else clause.of(word, "prep")
            if word.lemma in _FONDNESS and links and clause.of(links[0], "pobj", "pcomp"):
                feeling, thing = "LIKES", clause.of(links[0], "pobj", "pcomp")[0]
        ends = [clause.subject, *clause.of(verb, "attr", "acomp")]
        for favourite, other in zip(ends, ends[::-1], strict=True):
            said = {word.lower for word in (favourite, *favourite.children)}
            if "my" in said and said & {"favorite", "favourite", "fave", "fav"} and len(ends) == 2:
                return "LIKES", other
    return ("DISLIKES" if feeling == "LIKES" and is_negated else feeling), thing
