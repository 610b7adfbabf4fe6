"""How candidates, comparisons and merge events look in a terminal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from epigraph.cli.common import counted, one_line, say, table, warn

if TYPE_CHECKING:
    from epigraph.identity.results import EntityView
    from epigraph.review.history import MergeHistory
    from epigraph.review.merges import Decided
    from epigraph.review.results import (
        Candidate,
        Candidates,
        Comparison,
        Explanation,
        MergeEvent,
        Preview,
        SideView,
        WeightView,
    )
    from epigraph.search.results import FactView

# As done, and as it would be done.
_OUTCOMES = {
    "merge": ("Merged {b} into {a}.", "Would merge {b} into {a}."),
    "reject": ("{a} and {b} stay apart.", "Would keep {a} and {b} apart."),
    "defer": ("Deferred {a} and {b}.", "Would defer {a} and {b}."),
    "split": ("Split {b} from {a}.", "Would split {b} from {a}."),
}
_PAST = {"accept": "Accepted", "reject": "Rejected", "defer": "Deferred"}


def _named(name: str | None, entity_id: str | None) -> str:
    return "(forgotten)" if name is None else f"{one_line(name, 50)} ({entity_id})"


def candidate_table(candidates: Iterable["Candidate"], with_ids: bool = True) -> None:
    table(
        ("ID", "A", "B", "MENTIONS", "CONFIDENCE", "STATUS", "REASON", "CONFLICTS"),
        (
            (
                each.id if with_ids else "-",
                *(_named(each.a_name, each.a), _named(each.b_name, each.b)),
                *(f"{each.a_mentions}+{each.b_mentions}", f"{each.confidence:.2f}", each.status),
                *(each.reason, ", ".join(each.conflicts)),
            )
            for each in candidates
        ),
    )


def print_candidates(page: "Candidates") -> None:
    if not page.total:
        say("No candidates.")
        return
    candidate_table(page.candidates)
    if len(page.candidates) < page.total:
        warn(f"{len(page.candidates):,} of {page.total:,}; see --limit and --offset.")


def print_comparison(comparison: "Comparison") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    candidate, sides = comparison.candidate, (comparison.a, comparison.b)
    say(
        f"Candidate {candidate.id} is {candidate.status}: {candidate.reason}, "
        f"confidence {candidate.confidence:.2f}. Version {candidate.version}."
    )
    grid = Table(box=box.SIMPLE_HEAD, expand=True, pad_edge=False, show_edge=False)
    grid.add_column(no_wrap=True)
    for side in sides:
        grid.add_column(Text(_named(side.name, side.id)), ratio=1, overflow="fold")

    def add(label: str, *cells: Sequence[str]) -> None:
        if any(cells):
            grid.add_row(label, *(Text("\n".join(map(one_line, cell))) for cell in cells))

    for each in comparison.matches:
        add(f"Match: {each.kind}", each.a, each.b)
    for each in comparison.conflicts:
        add(f"Conflict: {each.kind}", each.a, each.b)
    grid.add_section()
    add("Type", *([f"{side.type}, {counted(side.mentions, 'mention')}"] for side in sides))
    add("Written as", *(side.names for side in sides))
    add(
        "Aliases",
        *(
            [a.value + " (shared)" * a.shared + " (former)" * a.former for a in side.aliases]
            for side in sides
        ),
    )
    add("Facts", *([_fact(fact, side) for fact in side.facts] for side in sides))
    grid.add_section()
    add("Sources", *map(_quotes, sides))
    Console().print(grid)
    if comparison.weights:
        say("")
        _print_weights(comparison.weights)


def _print_weights(weights: Sequence["WeightView"]) -> None:
    rows = [(f"{each.bits:+5.1f}", each.evidence, one_line(each.value, 60)) for each in weights]
    total = (f"{sum(each.bits for each in weights):+5.1f}", "in all", "")
    table(("BITS", "EVIDENCE", "VALUE"), [*rows, total])


def _fact(fact: "FactView", side: "SideView") -> str:
    subject = "" if fact.source == side.id else f"{fact.source_name} "
    text = f"{subject}{fact.relation} {one_line(fact.target_name or fact.literal, 100)}"
    return f"{text} (until {fact.holds_until:%Y-%m-%d})" if fact.holds_until else text


def _quotes(side: "SideView") -> list[str]:
    lines = []
    for quote in side.quotes:
        where = filter(None, (quote.episode, f"{quote.occurred_at:%Y-%m-%d}", quote.channel))
        lines += [", ".join(where) + ":", f"“{quote.text}”"]
    return lines


def print_event(event: "MergeEvent", dry_run: bool = False) -> None:
    a, b = _named(event.a_name, event.a), _named(event.b_name, event.b)
    if event.action == "undo" and event.b_name is None:
        say(f"This {event.reason}.")
        return
    if event.action == "undo":
        state = "two entities" if event.a != event.b else "one entity"
        say(f"This {event.reason}. {a} and {b} are {state}.")
        return
    if event.action == "merge":
        b = one_line(event.b_name, 50)
    outcome = _OUTCOMES[event.action][dry_run].format(a=a, b=b)
    say(outcome if dry_run else f"{outcome} To take it back: epigraph merges undo {event.id}")


def print_events(events: Sequence["MergeEvent"]) -> None:
    if not events:
        say("No merges or decisions.")
        return
    table(
        ("ID", "WHEN", "ACTION", "BY", "A", "B", "WHY"),
        (
            (
                *(each.id, f"{each.at:%Y-%m-%d %H:%M}"),
                *(each.action + " (undone)" * bool(each.undone_at), each.actor),
                *(_named(each.a_name, each.a), _named(each.b_name, each.b)),
                each.reason + (f": {', '.join(each.evidence)}" if each.evidence else ""),
            )
            for each in events
        ),
    )


def print_history(page: "MergeHistory") -> None:
    print_events(page.events)
    if len(page.events) < page.total:
        warn(f"{len(page.events):,} of {page.total:,}; see --limit and --offset.")


def print_preview(preview: "Preview") -> None:
    def described(entity: "EntityView") -> str:
        aliases = (one_line(alias.value, 50) for alias in entity.aliases[:2])
        return " ".join([_named(entity.name, entity.id), *aliases])

    for entities in preview.merges:
        say(f"Would merge {', '.join(map(described, entities))}")
    for entity in preview.splits:
        say(f"Would split {described(entity)}")
    say(f"{counted(len(preview.merges), 'merge')} and {counted(len(preview.splits), 'split')}.")


def print_decided(decided: "Decided") -> None:
    if decided.outcomes:
        table(
            ("ID", "A", "B", "CONFIDENCE", "REASON", "OUTCOME"),
            (
                (
                    *(pair.id, _named(pair.a_name, pair.a), _named(pair.b_name, pair.b)),
                    *(f"{pair.confidence:.2f}", pair.reason),
                    f"skipped: {each.skipped}" if each.skipped else each.event or decided.choice,
                )
                for each in decided.outcomes
                for pair in [each.candidate]
            ),
        )
    verb = f"Would {decided.choice}" if decided.dry_run else _PAST[decided.choice]
    skipped = f"; {decided.skipped:,} skipped" if decided.skipped else ""
    say(f"{verb} {counted(decided.decided, 'candidate')}{skipped}.")


def print_explanation(explanation: "Explanation") -> None:
    entity, mentions = explanation.entity, explanation.mentions
    say(f"{_named(entity.name, entity.id)}, {entity.type}: {counted(explanation.total, 'mention')}")
    table(
        ("EPISODE", "DATE", "CHANNEL", "WRITTEN AS", "WHY"),
        ((m.episode, f"{m.occurred_at:%Y-%m-%d}", m.channel, m.name, m.reason) for m in mentions),
    )
    # Many mentions may rest on one join.
    for each in {(m.name, m.reason, *m.weights): m for m in mentions if m.weights}.values():
        where = f"{one_line(each.name, 50)} in {one_line(each.episode, 50)}"
        say(f"\n{where}, with confidence {each.confidence:.3f}:")
        _print_weights(each.weights)
    if explanation.could_be:
        say(f"It could be: {', '.join(_named(e.name, e.id) for e in explanation.could_be)}.")
    if len(mentions) < explanation.total:
        warn(f"{len(mentions):,} of {explanation.total:,}; see --limit and --offset.")
