"""Commands that organise, correct and forget."""

import typer

from epigraph.cli import capacity, domains, forget, links, update


def register(app: typer.Typer) -> None:
    for topic in (update, forget, domains, links, capacity):
        topic.register(app)
