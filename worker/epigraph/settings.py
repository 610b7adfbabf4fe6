"""Settings of one process, from the environment and `.env`. A domain's own are in its row."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from epigraph.errors import Misconfigured

_UNPREFIXED = ("database_url", "redis_url", "openai_api_key", "openai_base_url")


def variable_of(name: str) -> str:
    return (name if name in _UNPREFIXED else f"epigraph_{name}").upper()


def _default_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "epigraph"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        alias_generator=lambda name: variable_of(name).lower(),
    )

    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False)
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None

    home: Path = Field(default_factory=_default_home)
    domain: str | None = None
    extractor: Literal["openai", "local"] | None = None
    embedder: Literal["openai", "local", "none"] | None = None
    model: str = "gpt-6-luna"
    embedding_model: str | None = None
    llm_concurrency: int = Field(default=16, ge=1, le=1024)
    llm_timeout_seconds: float = Field(default=120, gt=0)
    requests_per_minute: int | None = Field(default=None, ge=1)
    tokens_per_minute: int | None = Field(default=None, ge=1)
    batch_poll_seconds: float = Field(default=30, gt=0, le=3600)
    batch_max_requests: int = Field(default=50_000, ge=1, le=1_000_000)
    batch_max_bytes: int = Field(default=200_000_000, ge=1)
    # Prices are for a million tokens, in any one currency.
    input_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    cached_input_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    output_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    embedding_price: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    batch_discount: float = Field(default=0.5, ge=0, le=1)
    lease_seconds: float = Field(default=30, ge=1)
    max_attempts: int = Field(default=5, ge=1)
    retry_seconds: float = Field(default=1, gt=0)
    sweep_seconds: float = Field(default=60, ge=1)
    max_backlog: int = Field(default=100_000, ge=1)
    change_retention_days: int = Field(default=30, ge=1, le=365_000)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @property
    def is_embedded(self) -> bool:
        return self.database_url is None

    @property
    def chosen_extractor(self) -> Literal["openai", "local"]:
        return self.extractor or self._default_provider

    @property
    def chosen_embedder(self) -> Literal["openai", "local", "none"]:
        return self.embedder or self._default_provider

    @property
    def _default_provider(self) -> Literal["openai", "local"]:
        return "openai" if self.openai_api_key or self.openai_base_url else "local"


def load_settings(**overrides: Any) -> Settings:
    """Reads the settings. `overrides` go by field name, and beat the environment."""
    given = {
        variable_of(name).lower(): value for name, value in overrides.items() if value is not None
    }
    try:
        settings = Settings(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise Misconfigured(f"{str(problem['loc'][0]).upper()}: {problem['msg']}") from None
    if (settings.database_url is None) != (settings.redis_url is None):
        present, missing = "DATABASE_URL", "REDIS_URL"
        if settings.database_url is None:
            present, missing = missing, present
        raise Misconfigured(
            f"{present} is set but {missing} is missing. "
            "Set both to use your own servers, or neither to use the embedded ones."
        )
    return settings
