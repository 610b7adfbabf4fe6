"""The options that narrow a search or a listing."""

from typing import Annotated

import typer


def _option(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help, show_default=False)


Since = Annotated[str | None, _option("TIME", "From this time on, such as 2024-03-04.")]
Until = Annotated[str | None, _option("TIME", "Up to the end of this day, month or year.")]
Thread = Annotated[str | None, _option("NAME", "Only this thread.")]
Channel = Annotated[str | None, _option("NAME", "Only this channel.")]
Under = Annotated[str | None, _option("/A/B", "Only this path, and those under it.")]
Type = Annotated[
    str | None, _option("NAME", "An entity type or a relation, such as Person or WORKS_AT.")
]
AsOf = Annotated[str | None, _option("TIME", "As things stood then.")]
History = Annotated[bool, typer.Option("--history", help="Include facts that have ended.")]
Tags = Annotated[
    list[str] | None,
    typer.Option("--tags", "--tag", metavar="A,B", help="Only with all of these tags."),
]


def split_tags(given: list[str] | None) -> list[str]:
    return [tag for each in given or () for tag in each.split(",")]
