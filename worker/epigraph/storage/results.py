"""What callers get from enqueueing and from the ledger."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Outcome = Literal["new", "updated", "unchanged", "forgotten"]


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of an episode that was handed in."""

    id: str
    version: int
    state: str
    outcome: Outcome


class Spending(NamedTuple):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    embedding_tokens: int = 0
    # The part of the input that the provider had cached.
    cached_tokens: int = 0
    # The parts of the input, cached and output tokens that went through the Batch API.
    batch_input_tokens: int = 0
    batch_cached_tokens: int = 0
    batch_output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.embedding_tokens


@dataclass(frozen=True, slots=True)
class Failure:
    id: str
    stage: str
    attempts: int
    reason: str
