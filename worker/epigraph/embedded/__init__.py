"""Postgres and Redis that Epigraph downloads and runs when it is given none."""
