"""Moved to `queries.references`."""

from epigraph.identity.queries.references import *  # noqa: F403
