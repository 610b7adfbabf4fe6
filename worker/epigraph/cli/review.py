"""`epigraph merges`: the review queue, manual merges and splits, and their history."""

import getpass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from epigraph.cli import graph as settling
from epigraph.cli import review_output
from epigraph.cli.common import DomainOption, JsonOption, domain_name, emit, open_store

if TYPE_CHECKING:
    from epigraph.review.merges import Choice

merges = typer.Typer(no_args_is_help=True, help="Review likely duplicates; merge, split and undo.")

_Entity = Annotated[str, typer.Argument(help="An entity's name, identifier or id.")]
_Reviewer = Annotated[
    str | None, typer.Option("--reviewer", help="Who decides. Default: your login name.")
]
_Limit = Annotated[int, typer.Option(min=0, help="Show at most this many.")]
_Offset = Annotated[int, typer.Option(min=0, help="Skip this many.")]
_Least = Annotated[float | None, typer.Option(min=0, max=1, help="Only those this likely or more.")]
_Most = Annotated[float | None, typer.Option(min=0, max=1, help="Only those this likely or less.")]
_Reason = Annotated[str | None, typer.Option(help="Only those whose reason holds these words.")]
_Type = Annotated[str | None, typer.Option("--type", help="Only entities of this type.")]
_Side = Annotated[str | None, typer.Option("--entity", help="Only those with this entity.")]
_Part = Annotated[str | None, typer.Option("--search", "-q", help="Only names that hold this.")]
_Conflicts = Annotated[
    bool | None,
    typer.Option(
        "--conflicts/--no-conflicts",
        help="Only those with, or without, a conflict.",
        show_default=False,
    ),
]

_DECISIONS: dict["Choice", str] = {
    "accept": "Merge a candidate's two entities, or those of all that pass a filter.",
    "reject": "Keep a candidate's two entities apart, or those of all that pass a filter.",
    "defer": "Put a candidate aside for later, or all that pass a filter.",
}


def register(app: typer.Typer) -> None:
    app.add_typer(merges, name="merges")
    app.command()(explain)
    settling.register(app)


@merges.command("list")
def list_candidates(
    status: Literal["pending", "deferred", "rejected", "merged", "all"] = "pending",
    min_confidence: _Least = None,
    max_confidence: _Most = None,
    reason: _Reason = None,
    kind: _Type = None,
    entity: _Side = None,
    conflicts: _Conflicts = None,
    search: _Part = None,
    sort: Literal["impact", "confidence"] = "impact",
    limit: _Limit = 50,
    offset: _Offset = 0,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """List pairs of entities that may be one, those that matter most first."""
    from epigraph.review import candidates

    chosen = candidates.CandidateFilter(
        status, min_confidence, max_confidence, reason, kind, entity, conflicts, search
    )
    with open_store() as store:
        page = candidates.list_candidates(
            store, domain_name(store, domain), chosen, order=sort, limit=limit, offset=offset
        )
    (emit if as_json else review_output.print_candidates)(page)


@merges.command()
def show(
    candidate_id: Annotated[str, typer.Argument(metavar="ID", help="A candidate's id.")],
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put a candidate's two entities side by side, with their sources."""
    from epigraph.review.comparison import compare

    with open_store() as store:
        comparison = compare(store, domain_name(store, domain), candidate_id)
    (emit if as_json else review_output.print_comparison)(comparison)


def _add_decision(choice: "Choice") -> None:
    @merges.command(choice, help=_DECISIONS[choice])
    def decide(
        candidate_id: Annotated[
            str | None, typer.Argument(metavar="ID", help="A candidate's id.")
        ] = None,
        everything: Annotated[bool, typer.Option("--all", help="Every candidate.")] = False,
        status: Annotated[
            Literal["pending", "deferred"] | None,
            typer.Option(help="Only those in this state. Default: pending."),
        ] = None,
        min_confidence: _Least = None,
        max_confidence: _Most = None,
        reason: _Reason = None,
        kind: _Type = None,
        entity: _Side = None,
        conflicts: _Conflicts = None,
        dry_run: Annotated[
            bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")
        ] = False,
        version: Annotated[
            str | None,
            typer.Option("--if-version", help="Refuse if the pair is no longer as `show` gave it."),
        ] = None,
        reviewer: _Reviewer = None,
        domain: DomainOption = None,
        as_json: JsonOption = False,
    ) -> None:
        filters = (min_confidence, max_confidence, reason, kind, entity, conflicts)
        # An empty shell variable must not stand for "all of them".
        if any(isinstance(each, str) and not each.strip() for each in filters):
            raise typer.BadParameter("a filter is empty")
        is_bulk = everything or any(each is not None for each in (status, *filters))
        if is_bulk == (candidate_id is not None):
            raise typer.BadParameter("give a candidate's id, or else a filter or --all")
        if is_bulk and version is not None:
            raise typer.BadParameter("--if-version is for one candidate")

        from epigraph.review import merges as operations
        from epigraph.review.candidates import CandidateFilter

        how: dict[str, Any] = {"reviewer": _who(reviewer), "dry_run": dry_run}
        with open_store() as store:
            name = domain_name(store, domain)
            if candidate_id is None:
                chosen = CandidateFilter(status or "pending", *filters)
                decided = operations.decide_all(store, name, chosen, choice, **how)
                (emit if as_json else review_output.print_decided)(decided)
            elif as_json:
                emit(operations.decide(store, name, candidate_id, choice, version=version, **how))
            else:
                event = operations.decide(store, name, candidate_id, choice, version=version, **how)
                review_output.print_event(event, dry_run)


for _choice in _DECISIONS:
    _add_decision(_choice)


@merges.command()
def merge(
    entity: _Entity,
    into: Annotated[str, typer.Argument(help="The entity that it is the same as.")],
    reviewer: _Reviewer = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Merge any two entities."""
    from epigraph.review import merges as operations

    with open_store() as store:
        name = domain_name(store, domain)
        event = operations.merge(store, name, entity, into, reviewer=_who(reviewer))
    (emit if as_json else review_output.print_event)(event)


@merges.command()
def split(
    entity: _Entity,
    episodes: Annotated[
        list[str] | None,
        typer.Option("--episode", help="Its mentions in this episode leave. Can be repeated."),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", help="Its mentions under this name leave. Can be repeated."),
    ] = None,
    reviewer: _Reviewer = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make another entity of some of an entity's mentions. `epigraph explain` lists them."""
    if not episodes and not names:
        raise typer.BadParameter("say which mentions leave, with --episode or --name")

    from epigraph.review import merges as operations

    with open_store() as store:
        event = operations.split(
            store,
            domain_name(store, domain),
            entity,
            episodes=episodes or (),
            names=names or (),
            reviewer=_who(reviewer),
        )
    (emit if as_json else review_output.print_event)(event)


@merges.command()
def undo(
    event_id: Annotated[
        str, typer.Argument(metavar="ID", help="An event's id, such as m12, or a candidate's.")
    ],
    requeue: Annotated[
        bool, typer.Option("--requeue", help="Put an accepted pair back in the queue, unrejected.")
    ] = False,
    reviewer: _Reviewer = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back a merge, a split, a rejection or a deferral. An undone merge is not made again."""
    from epigraph.review import undo as operations

    with open_store() as store:
        name = domain_name(store, domain)
        event = operations.undo(store, name, event_id, reviewer=_who(reviewer), requeue=requeue)
    (emit if as_json else review_output.print_event)(event)


@merges.command()
def history(
    entity: Annotated[str | None, typer.Argument(help="Only this entity's events.")] = None,
    search: _Part = None,
    automatic: Annotated[
        bool | None,
        typer.Option(
            "--automatic/--by-reviewers", help="Only events of that kind.", show_default=False
        ),
    ] = None,
    limit: _Limit = 50,
    offset: _Offset = 0,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """List merges and reviewers' decisions, latest first: who, why, and on what evidence."""
    from epigraph.review import history as merge_history

    with open_store() as store:
        name = domain_name(store, domain)
        page = merge_history.history_page(
            store, name, entity, q=search, automatic=automatic, limit=limit, offset=offset
        )
    (emit if as_json else review_output.print_history)(page)


def explain(
    entity: _Entity,
    limit: _Limit = 50,
    offset: _Offset = 0,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say why each mention belongs to an entity."""
    from epigraph.review import explain as operations

    with open_store() as store:
        name = domain_name(store, domain)
        explanation = operations.explain(store, name, entity, limit=limit, offset=offset)
    (emit if as_json else review_output.print_explanation)(explanation)


def _who(given: str | None) -> str:
    try:
        return getpass.getuser() if given is None else given
    except (KeyError, OSError):  # A container's user may have no name.
        return "reviewer"
