"""What every command shares: two options, the store, and ways to print."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from epigraph.storage.store import Store

DomainOption = Annotated[
    str | None,
    typer.Option(
        "--domain",
        help="The domain. Default: EPIGRAPH_DOMAIN, else the selected one, else general.",
        show_default=False,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

running_command: ContextVar[str] = ContextVar("running_command", default="")

# Control characters steer a terminal, and direction overrides disguise what it shows.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def open_store() -> "Store":
    """Use it in a `with` block."""
    from epigraph.settings import load_settings
    from epigraph.storage.store import Store

    # Postgres shows this name for the connection, and `status` for whatever holds a domain's lock.
    return Store(load_settings(), f"epigraph {running_command.get()}".strip())


def domain_name(store: "Store", given: str | None) -> str:
    from epigraph.domains.current import current_domain

    return current_domain(store, given)


def plain(text: object) -> str:
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], str(text))


def one_line(text: object, width: int | None = None) -> str:
    line = plain(" ".join(str(text).split()))
    return line if width is None or len(line) <= width else f"{line[: width - 1]}…"


def say(text: object = "") -> None:
    print(plain(text), flush=True)


def warn(text: object) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def emit(value: object, indent: int | None = 2) -> None:
    from epigraph.model.plain_data import as_data

    print(json.dumps(as_data(value), indent=indent), flush=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints aligned columns. No cell is cut or wrapped, so the output suits `grep` too."""
    from rich.cells import cell_len

    lines = [["" if cell is None else one_line(cell) for cell in row] for row in (headers, *rows)]
    widths = [min(60, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (c + " " * (w - cell_len(c)) for c, w in zip(line, widths, strict=True))
        print("  ".join(padded).rstrip())
    sys.stdout.flush()


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
