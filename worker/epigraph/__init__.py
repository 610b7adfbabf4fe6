"""Epigraph: the ingestion engine for agent memory. The names listed here are its Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from epigraph.errors import (
    Conflict,
    CursorExpired,
    EpigraphError,
    InvalidInput,
    Misconfigured,
    NotFound,
    Unavailable,
)

if TYPE_CHECKING:
    from epigraph.client import Client
    from epigraph.client.asynchronous import AsyncClient
    from epigraph.model.episode import Episode, Message, Speaker

__all__ = [
    "AsyncClient",
    "Client",
    "Conflict",
    "CursorExpired",
    "EpigraphError",
    "Episode",
    "InvalidInput",
    "Message",
    "Misconfigured",
    "NotFound",
    "Speaker",
    "Unavailable",
]

# Imported on first use, which keeps `import epigraph` and `epigraph --help` quick.
_HOMES = {
    "AsyncClient": "client.asynchronous",
    "Client": "client",
    "Episode": "model.episode",
    "Message": "model.episode",
    "Speaker": "model.episode",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'epigraph' has no attribute {name!r}")
        return getattr(import_module(f"epigraph.{_HOMES[name]}"), name)
