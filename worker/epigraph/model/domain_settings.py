"""A domain's settings: with its episodes and reviewers' decisions, they determine its graph."""

from typing import Any, Literal

from pydantic import Field, field_validator

from epigraph.model.fields import OptionalName
from epigraph.model.text import clean
from epigraph.model.vocabulary_settings import VocabularySettings

# What a domain or an export had before these settings existed, or had another default. A graph
# rests on them, so only its owner changes them.
FORMER_DEFAULTS: dict[str, Any] = {"matching": "rules", "context_episodes": 0}


class DomainSettings(VocabularySettings):
    region: str = "US"
    chunk_tokens: int = Field(default=2000, ge=50, le=100_000)
    context_episodes: int = Field(default=2, ge=0, le=20)
    # Messages of these roles count as evidence, like a user's.
    trusted_roles: list[Literal["assistant", "system", "tool"]] = Field(default_factory=list)
    token_budget: int | None = Field(default=None, ge=0, le=10**18)

    # How references are joined: by weighing evidence, or by fixed rules with vetoes.
    matching: Literal["weights", "rules"] = "weights"
    # Two records of one name mean more in a team than in a country.
    expected_people: int = Field(default=2_000, ge=2, le=10**10)
    # How sure an automatic merge must be.
    merge_confidence: float = Field(default=0.95, gt=0.5, lt=1)

    # Whom the role `user` and "I" in a note stand for: a name, an email or "Name <email>".
    owner: OptionalName = None

    # These say what is taken in and kept, and have no other bearing on the graph.
    curated: bool = False
    soft_delete: bool = True
    retention_days: int | None = Field(default=None, ge=1, le=365_000)
    retention_episodes: int | None = Field(default=None, ge=1, le=10**15)
    retention_erases: bool = False

    @field_validator("region")
    @classmethod
    def _known_region(cls, region: str) -> str:
        import phonenumbers

        if region.upper() not in phonenumbers.SUPPORTED_REGIONS:
            raise ValueError(f"{region!r} is not a two-letter country code, such as US or GB")
        return region.upper()

    @field_validator("owner")
    @classmethod
    def _storable_owner(cls, owner: str | None) -> str | None:
        return owner and clean(owner)
