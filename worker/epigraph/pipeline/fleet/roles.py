"""Which stages a worker of each role runs."""

from collections.abc import Collection
from enum import StrEnum


class Role(StrEnum):
    EXTRACT = "extract"
    GRAPH = "graph"
    EMBED = "embed"


def role_of(stage: str) -> Role:
    return Role(stage) if stage in (Role.EXTRACT, Role.EMBED) else Role.GRAPH


def serves(roles: Collection[Role], stage: str) -> bool:
    """A worker with no role takes them all."""
    return not roles or role_of(stage) in roles
