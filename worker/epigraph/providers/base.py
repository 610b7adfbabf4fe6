"""What the stages ask of an extractor and an embedder, and the ways these fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from epigraph.errors import EpigraphError
from epigraph.model.chunks import Chunk
from epigraph.model.extraction import Extraction
from epigraph.model.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # The part of the input that the provider had cached.
    cached_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
        )

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True)
class Reply:
    extraction: Extraction
    usage: Usage


@dataclass(frozen=True, slots=True)
class Vectors:
    vectors: list[list[float]]
    usage: Usage


class Extractor(Protocol):
    """Safe to call from several threads. Making one loads no model."""

    name: str
    prompt_version: str

    def extract(self, chunk: Chunk, vocabulary: Vocabulary) -> Reply: ...


class Embedder(Protocol):
    """Safe to call from several threads. Making one loads no model."""

    name: str

    def embed(self, texts: Sequence[str]) -> Vectors: ...


@dataclass(frozen=True, slots=True)
class Refusal:
    """An error as the server sent it."""

    status: int
    codes: frozenset[str]
    # One line, fit to show.
    reason: str
    body: str
    retry_after: float | None


class ProviderError(EpigraphError):
    """A call failed, and another attempt may work. `usage` is what it cost all the same."""

    usage = Usage()
    refusal: Refusal | None = None


class Rejected(ProviderError):
    """The provider refuses this very request, so sending it again cannot help."""


class TooLong(ProviderError):
    """The request or its reply did not fit the model."""


class TooSlow(TooLong):
    """A working server did not finish this batch in time."""


class ServerError(ProviderError):
    """The server failed or gave no answer. The cause may be the request, or an outage."""


class TimedOut(ServerError):
    """The whole answer had not come when the timeout ended."""


class Overloaded(ServerError):
    """The server says that it has more calls than it can take."""


class RateLimited(ProviderError):
    """No call should be made for some seconds."""

    def __init__(self, seconds: float, message: str | None = None) -> None:
        super().__init__(message or f"waiting {seconds:.1f} s for the provider's rate limit")
        self.seconds = seconds


class Suspended(ProviderError):
    """No request can work until someone acts: a bad key, a spent quota, a missing model."""


class Outage(Suspended):
    """The server fails every request. This may pass by itself."""
