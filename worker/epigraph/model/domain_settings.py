"""A domain's settings: with its episodes and reviewers' decisions, they determine its graph."""

from pydantic import Field, field_validator

from epigraph.model.vocabulary_settings import VocabularySettings


class DomainSettings(VocabularySettings):
    region: str = "US"
    chunk_tokens: int = Field(default=2000, ge=50, le=100_000)
    context_episodes: int = Field(default=0, ge=0, le=20)
    token_budget: int | None = Field(default=None, ge=0, le=10**18)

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
