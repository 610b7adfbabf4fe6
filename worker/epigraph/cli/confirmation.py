"""Asks before a command does what is large or cannot be undone."""

import getpass
import shlex
import sys
from typing import Annotated

import typer

from epigraph.cli.common import plain, warn
from epigraph.errors import Conflict

YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]


def require_consent(question: str) -> None:
    """Raises Conflict unless the user, at a terminal, says yes."""
    if not _has_terminal():
        raise Conflict(f"{question} There is no terminal to ask on: confirm with --yes")
    if not typer.confirm(plain(question), err=True):
        raise Conflict("not confirmed; nothing was changed")


def offer_undo(arguments: list[str], domain: str | None) -> None:
    where = ["--domain", domain] if domain else []
    warn(f"To undo: {shlex.join(['epigraph', *arguments, *where])}")


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def actor() -> str | None:
    """Who is at the terminal, for the audit log."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return None
