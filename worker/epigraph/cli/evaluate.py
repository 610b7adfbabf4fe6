"""The command that scores an extractor."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli.common import JsonOption, counted, emit, one_line, open_store, say, table, warn
from epigraph.errors import InvalidInput, Unavailable

if TYPE_CHECKING:
    from epigraph.extraction.evaluation import Evaluation, Fact, Score
    from epigraph.extraction.labels import Example
    from epigraph.model.domain_settings import DomainSettings

_MAX_FAILURES_SHOWN = 10


def register(app: typer.Typer) -> None:
    app.command("eval")(score_extractor)


def score_extractor(
    file: Annotated[Path, typer.Argument(help="Labelled sentences or episodes, as JSON lines.")],
    limit: Annotated[
        int | None, typer.Option(min=1, help="Score only this many, spread evenly over the file.")
    ] = None,
    mistakes: Annotated[
        bool, typer.Option("--mistakes", help="List each wrong, missed or mistimed fact.")
    ] = False,
    domain: Annotated[
        str | None, typer.Option(help="Use this domain's vocabulary. Default: EPIGRAPH_DOMAIN.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score the configured extractor on labelled examples. Nothing is stored."""
    from rich.console import Console
    from rich.progress import Progress

    from epigraph.extraction.choice import extractor_for
    from epigraph.extraction.evaluation import evaluate, spread
    from epigraph.settings import load_settings

    settings = load_settings()
    examples, is_whole = _read(file)
    examples, extractor = spread(examples, limit), extractor_for(settings)
    domain_settings = _settings_of(domain or settings.domain)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Extracting", total=len(examples))
        result = evaluate(
            examples,
            extractor,
            domain_settings,
            settings.llm_concurrency,
            lambda: progress.advance(task),
        )
    if len(result.failures) == result.examples:
        raise Unavailable(f"no example got a reply: {result.failures[0].reason}")
    if as_json:
        emit(_as_json(extractor.name, result))
    else:
        _print(extractor.name, result, mistakes)
    for line, reason in result.failures[:_MAX_FAILURES_SHOWN]:
        warn(f"{file}:{line}: {one_line(reason)}")
    if result.failures:
        warn(f"No reply for {counted(len(result.failures), 'example')}; those labels are missed.")
    if result.failures or not is_whole:
        raise typer.Exit(1)


def _read(file: Path) -> tuple[list["Example"], bool]:
    """The examples, and whether every row gave one."""
    from epigraph.extraction.labels import Example, read_examples

    examples, is_whole = [], True
    for row in read_examples(file):
        if isinstance(row, Example):
            examples.append(row)
        else:
            warn(row)
            is_whole = False
    if not examples:
        raise InvalidInput(f"{file} holds no examples") if is_whole else typer.Exit(1)
    return examples, is_whole


def _settings_of(domain: str | None) -> "DomainSettings":
    from epigraph.extraction.evaluation import settings_of
    from epigraph.model.domain_settings import DomainSettings

    if domain is None:
        return DomainSettings()
    with open_store() as store:
        return settings_of(store, domain)


def _as_json(extractor: str, result: "Evaluation") -> dict[str, object]:
    def figures(score: "Score") -> dict[str, object]:
        names = ("precision", "recall", "extracted", "right", "labelled", "found")
        return {name: getattr(score, name) for name in names}

    return {
        "extractor": extractor,
        "examples": result.examples,
        **figures(result.total),
        "relations": {name: figures(score) for name, score in sorted(result.relations.items())},
        "timed": result.timed,
        "timed_right": result.timed_right,
        "unscored": result.unscored,
        "usage": result.usage,
        "mistakes": [
            {"line": line, "kind": kind, **fact._asdict()} for line, kind, fact in result.mistakes
        ],
        "failures": [failure._asdict() for failure in result.failures],
    }


def _print(extractor: str, result: "Evaluation", with_mistakes: bool) -> None:
    if with_mistakes and result.mistakes:
        rows = [(line, kind, _worded(fact)) for line, kind, fact in result.mistakes]
        table(["Line", "Mistake", "Fact"], rows)
        say()
    scores = [*sorted(result.relations.items()), ("all", result.total)]
    table(["Relation", "Precision", "Recall"], [(name, *_cells(score)) for name, score in scores])
    say()
    usage = result.usage
    say(
        f"{extractor} on {counted(result.examples, 'example')}: "
        f"{counted(usage.calls, 'model call')}, "
        f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out."
    )
    if result.timed:
        say(f"Times are right for {result.timed_right:,} of {counted(result.timed, 'fact')} found.")
    if result.unscored:
        say(f"Not scored: {counted(result.unscored, 'fact')} of relations that no label has.")


def _cells(score: "Score") -> Sequence[str]:
    shares = ((score.right, score.extracted), (score.found, score.labelled))
    return [f"{part / whole:.2f} ({part}/{whole})" if whole else "-" for part, whole in shares]


def _worded(fact: "Fact") -> str:
    start = fact.valid_at and f"from {fact.valid_at}"
    end = f"until {fact.invalid_at}" if fact.invalid_at else "(ended)" * fact.ended
    return " ".join(filter(None, (fact.source, fact.relation, fact.target, start, end)))
