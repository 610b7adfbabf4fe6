"""How a fact reads in a hit, a context or a summary."""

from datetime import datetime
from typing import NamedTuple

from epigraph.model.dates import format_day
from epigraph.search.rules.words import name_words, plain


class FactText(NamedTuple):
    wording: str
    subject: str
    kind: str
    value: str | None
    valid_at: str | None
    invalid_at: str | None
    withdrawn: bool
    holds_until: datetime | None

    @property
    def statement(self) -> str:
        """Its wording, made to stand alone: that may say "I", and leave out the value."""
        is_named = plain(self.subject) in plain(self.wording)
        is_named |= bool(name_words(self.subject) & name_words(self.wording.partition(" ")[0]))
        text = self.wording if is_named else f"{self.subject}: {self.wording}"
        if self.value and plain(self.value) not in plain(text):
            return f"{text.rstrip('.')}: {self.value}"
        return text

    def dated(self, now: datetime) -> str:
        when = self._when(now)
        return f"{self.statement} ({when})" if when else self.statement

    def _when(self, now: datetime) -> str | None:
        start, end = self.valid_at and self.valid_at[:10], self.invalid_at and self.invalid_at[:10]
        is_over = self.holds_until is not None and self.holds_until <= now
        if self.withdrawn:
            return "cancelled" if self.kind == "plan" else "withdrawn"
        if self.kind == "plan":
            return f"{'was ' * is_over}planned{f' for {start}' if start else ''}"
        if end:
            return f"{f'{start} to' if start else 'until'} {end}"
        if self.kind == "event":
            return start if start and start not in self.wording else None
        if is_over:
            return f"from {start}, no longer true" if start else "no longer true"
        return f"since {start}" if start else None

    def overturned(self, is_whole_quote: bool) -> str:
        """The note on a quote that states this fact, which holds no more."""
        if self.withdrawn:
            verdict = "later cancelled" if self.kind == "plan" else "later withdrawn"
        elif self.kind == "plan":
            return "[the planned date has passed]"
        else:
            end = self.invalid_at or (self.holds_until and format_day(self.holds_until)) or ""
            verdict = f"no longer true, ended {end[:10]}"
        return f"[{verdict}]" if is_whole_quote else f"[{verdict}: {self.statement.rstrip('.')}]"


def attribution(speaker: str | None, said_at: datetime, source_type: str) -> str:
    """Who said a fact and when, or nothing if its source has no speaker."""
    if source_type == "inferred":
        return f"[inferred{f' from {speaker}' if speaker else ''}, {format_day(said_at)}]"
    return f"[said by {speaker}, {format_day(said_at)}]" if speaker else ""
