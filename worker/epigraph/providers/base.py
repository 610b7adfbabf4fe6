"""What the stages ask of an extractor and an embedder, and the ways these fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from epigraph.errors import EpigraphError
from epigraph.model.chunks import Chunk
from epigraph.model.extraction import Extraction
from epigraph.model.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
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

    def extract(self, chunk: Chunk, vocabulary: Vocabulary, *_: Any, **__: Any) -> Reply: ...


class Embedder(Protocol):
    """Safe to call from several threads. Making one loads no model."""

    name: str

    def embed(self, texts: Sequence[str]) -> Vectors: ...


class ProviderError(EpigraphError):
    """A call failed, and another attempt may work. `usage` is what it cost all the same."""

    usage = Usage()


class Rejected(ProviderError):
    """The provider refuses this very request, so sending it again cannot help."""


class TooLong(ProviderError):
    """The request or its reply did not fit the model."""


class RateLimited(ProviderError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"waiting {seconds:.1f} s for the provider's rate limit")
        self.seconds = seconds


class Suspended(ProviderError):
    """No request can work until someone acts: a bad key, a spent quota, a missing model."""
