"""What callers get from asking for status."""

from dataclasses import dataclass

from epigraph.intake.results import Progress


@dataclass(frozen=True, slots=True)
class Status(Progress):
    """Here `usage` is all that the domain has ever cost."""

    domain: str
    workers: int
    extractor: str | None
    embedder: str | None
    # While a re-embedding runs, the embedder whose vectors it is replacing.
    old_embedder: str | None
    token_budget: int | None
    vectors_to_make: int
    pending_candidates: int
    # What the extractor found and grounding left out, by cause.
    dropped: dict[str, int]
