"""Finds the turn that states a fact, and refuses a fact that no user stands behind."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from epigraph.extraction.rules import language
from epigraph.extraction.rules.words import Words
from epigraph.identity.rules.names import words_of
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.extraction import ExtractedFact
from epigraph.model.redaction import REDACTED
from epigraph.model.roles import SPOKEN_ROLES
from epigraph.model.text import fold

FIRST_PERSON = frozenset({"i", "me", "myself", "speaker", "the speaker"})


class Unsupported(Exception):
    """The text does not bear something out. `cause` is one of `DROP_REASONS`."""

    def __init__(self, cause: str, reason: str | None = None) -> None:
        self.cause, self.reason = cause, reason


class Line:
    """A turn, read. `number` counts the chunk's own turns from 1, and is below 1 before them."""

    def __init__(self, turn: Turn, number: int) -> None:
        self.turn, self.number = turn, number
        self.words = Words(turn.text)
        self.speaker = Words(turn.speaker_label or "")
        self.is_user = turn.role == "user"
        self.is_spoken = turn.role in SPOKEN_ROLES

    @cached_property
    def sentences(self) -> list[Words]:
        return [Words(each) for each in language.sentences(self.turn.text)]

    @cached_property
    def stated(self) -> Words:
        """Its text without the questions."""
        said = language.sentences(self.turn.text)
        kept = [each for each in said if not language.is_question(each)]
        return self.words if len(kept) == len(said) else Words(" ".join(kept))

    def concerns(self, name: str) -> bool:
        return bool(self.speaker.count(name) or self.words.count(name))


@dataclass
class Claim:
    """A fact, with its ends as names. `is_in` tells whether a text holds its target."""

    fact: ExtractedFact
    source: str
    target: str
    is_in: Callable[[Words], bool]
    # Its target is a name or an identifier, which cannot be a paraphrase.
    is_exact: bool

    @cached_property
    def predicate(self) -> str:
        """The words that say what is so, apart from of whom and of what."""
        named = {*words_of(f"{self.source} {self.target}"), *language.FUNCTION_WORDS}
        words = words_of(f"{self.fact.relation.replace('_', ' ')} {self.fact.fact or ''}")
        return " ".join(dict.fromkeys(w for w in words if len(w) > 3 and w not in named))

    @property
    def is_negative(self) -> bool:
        fact = self.fact
        return bool(fact.ended or fact.denied or fact.withdrawn or fact.invalid_at)


class Conversation:
    def __init__(self, chunk: Chunk) -> None:
        first = 1 - len(chunk.earlier)
        turns = (*chunk.earlier, *chunk.turns)
        self.lines = [Line(turn, number) for number, turn in enumerate(turns, first)]
        self.own = self.lines[len(chunk.earlier) :]

    def is_redacted(self, name: str) -> bool:
        """Whether it stands for text that was taken out. A speaker's name may be in part."""
        if "redacted" not in name.lower() or any(name == line.speaker.text for line in self.lines):
            return False
        return any(REDACTED in line.turn.text for line in self.lines)

    def line_of(self, claim: Claim) -> Line:
        """The chunk's own line that says it. Raises Unsupported."""
        number = claim.fact.message or 0
        cited = self.own[number - 1] if 0 < number <= len(self.own) else None
        holders = [line for line in self.lines if claim.is_in(line.words)]
        is_held_here = any(line.number > 0 for line in holders)
        if holders and not is_held_here:
            reply = cited if cited and cited.is_user else self._next_user(0)
            if reply and self._takes_up(reply, holders[-1], claim):
                return reply
            raise Unsupported("said_earlier" if holders[-1].is_user else "assistant")
        if cited and cited.is_user and cited not in holders and self._fits(cited, holders, claim):
            return cited

        def likelihood(line: Line) -> tuple[int, ...]:
            return (
                line is cited,
                line.concerns(claim.source),
                line.words.echoes(f"{claim.target} {claim.fact.fact or ''}"),
                line.is_user,
                line.speaker.count(claim.source),
            )

        among = [line for line in holders if line.number > 0] or self.own
        best = among[0] if len(among) == 1 else max(among, key=likelihood)
        if not best.is_user:
            return self._confirming(best, best is cited, claim) or self._trusted(best, claim)
        # An instruction may be put as a question: "Can you always reply in French?"
        asked_for = claim.fact.value if claim.fact.kind == "instruction" else None
        if not (
            holders or best.stated.words or best.words.echoes(f"{claim.target} {asked_for or ''}")
        ):
            raise Unsupported("not_in_text")
        hidden = [line for line in holders if not line.is_spoken]
        if hidden and not claim.is_in(best.stated):
            # "Any pubs in Leeds?" does not bring back what a system prompt says of Leeds.
            most = max(line.words.echoes(claim.predicate) for line in hidden)
            if most > best.words.echoes(claim.predicate):
                raise Unsupported("no_evidence")
        return best

    def _next_user(self, after: int) -> Line | None:
        return next((line for line in self.own[after:] if line.is_user), None)

    def _fits(self, cited: Line, holders: list[Line], claim: Claim) -> bool:
        """Whether the line that the reply cites can say it, though it lacks the target."""
        by_users = [line for line in holders if line.is_user and line.number > 0]
        if by_users and fold(claim.source) in FIRST_PERSON:
            return True  # In "Yes, I do" the line alone tells who is meant.
        before = [line for line in holders if line.number < cited.number]
        if spoken := [line for line in before if line.is_spoken]:
            return self._takes_up(cited, spoken[-1], claim)
        return not (before or by_users or claim.is_exact) and bool(cited.stated.words)

    def _takes_up(self, reply: Line, holder: Line, claim: Claim) -> bool:
        """Whether `reply` says this of a target that only the earlier `holder` names."""
        said, value = reply.stated, claim.fact.value
        if not said.words:
            return False
        if value and said.count(value):
            return True
        is_changed = claim.fact.withdrawn or claim.fact.valid_at
        if is_changed and holder.is_user and said.has_any(language.CORRECTING):
            return True  # "Sorry, I meant Monday."
        echoes = said.echoes(claim.predicate) > 0
        refers = echoes or said.has_any(language.REFERRING) or said.is_foreign
        asked = self._asked(holder, reply, claim)
        if claim.is_negative:
            is_answer = asked is not None and language.is_question(asked.text)
            return is_answer or refers or said.has_any(language.ENDING)
        if holder.is_user and claim.is_in(holder.stated) and holder.concerns(claim.source):
            return echoes and not holder.stated.echoes(claim.predicate)  # Else it only repeats.
        if not asked:
            return refers and self._gap(holder, reply) <= 3
        if language.says_no(reply.turn.text):
            return False
        is_paraphrase = not claim.is_exact and said.has_any(language.FIRST_PERSON)
        is_open = asked.has_any(language.QUESTION_WORDS)
        return language.says_yes(reply.turn.text) or refers or is_open or is_paraphrase

    def _gap(self, first: Line, second: Line) -> int:
        return sum(
            line.is_spoken and first.number < line.number <= second.number for line in self.lines
        )

    def _asked(self, holder: Line, reply: Line, claim: Claim) -> Words | None:
        """The question or last sentence of `holder` that `reply` answers, if it has the target."""
        if self._gap(holder, reply) > 2:
            return None
        put = [s for s in holder.sentences if language.is_question(s.text)] or holder.sentences[-1:]
        return next((sentence for sentence in put if claim.is_in(sentence)), None)

    def _confirming(self, other: Line, is_cited: bool, claim: Claim) -> Line | None:
        """A user's line that says what an assistant, a system prompt or a tool says too."""
        for line in self.own:
            agrees = claim.is_negative or not language.says_no(line.turn.text)
            is_same = (other.is_spoken and not is_cited) or line.stated.echoes(claim.predicate)
            if line.is_user and agrees and is_same and claim.is_in(line.stated):
                return line
        reply = self._next_user(other.number)
        if reply and other.is_spoken and self._asked(other, reply, claim):
            confirms = language.says_no if claim.is_negative else language.says_yes
            if confirms(reply.turn.text):
                return reply
        if not claim.is_in(other.words):  # A paraphrase, for which the wrong line was cited.
            users = [line for line in self.own if line.is_user]
            words = f"{claim.target} {claim.predicate}"
            best = max(users, key=lambda line: line.stated.echoes(words), default=None)
            if best and best.stated.echoes(words) > other.words.echoes(words):
                return best
        return None

    def _trusted(self, line: Line, claim: Claim) -> Line:
        """An assistant is believed about the world and its own acts, but not about its users."""
        if not line.is_spoken:
            raise Unsupported("no_evidence")
        users = {"user", *(each.speaker.text for each in self.lines if each.is_user)} - {""}
        ends = Words(f"{claim.source} {claim.target}")
        is_about_user = any(ends.count(user) or Words(user).count(claim.source) for user in users)
        for sentence in [each for each in line.sentences if claim.is_in(each)]:
            if language.is_question(sentence.text) or language.is_guess(sentence.text):
                continue
            if is_about_user or sentence.has_any(language.SECOND_PERSON):
                is_plain = claim.fact.kind in ("event", "plan")
                is_plain &= language.tells_of_own_act(sentence.text)
            else:
                is_plain = True
            if is_plain and claim.fact.source_type != "inferred":
                return line
        raise Unsupported("assistant")
