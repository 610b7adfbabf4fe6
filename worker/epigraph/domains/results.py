"""What callers get from managing domains, keys and templates."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class DomainView:
    name: str
    description: str
    created_at: datetime
    episodes: int
    # Only a command or a client selects a domain, so over HTTP none is.
    selected: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class DeletedDomain:
    name: str
    episodes: int


Access = Literal["read", "write", "admin"]


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    name: str
    prefix: str
    domains: list[str] | None
    access: Access
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True, slots=True)
class NewKey(Key):
    """The only place where the secret, `key`, is ever shown."""

    key: str


@dataclass(frozen=True, slots=True)
class Reembedding:
    embedder: str | None
    vectors_to_make: int


@dataclass(frozen=True, slots=True)
class Reextraction:
    extractor: str
    episodes: int


@dataclass(frozen=True, slots=True)
class Template:
    """An empty `prefix` fits every name. Of several that fit, the longest is used."""

    prefix: str
    settings: dict[str, Any]
