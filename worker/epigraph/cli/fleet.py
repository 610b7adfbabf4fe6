"""Commands that run and check the long-running parts."""

from typing import Annotated, Literal

import typer

from epigraph.cli.common import DomainOption, JsonOption, counted, emit, open_store, say
from epigraph.pipeline.fleet.roles import Role


def register(app: typer.Typer) -> None:
    for command in (doctor, worker, beat, health, metrics):
        app.command()(command)


def doctor(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Try Postgres, pgvector, Redis and the models, and say what to change."""
    from epigraph.pipeline.doctor import diagnose
    from epigraph.settings import load_settings

    checks = []
    for check in diagnose(load_settings()):
        checks.append(check)
        if not as_json:
            say(f"{'ok' if check.ok else 'FAILED':6}  {check.name}: {check.detail}")
    is_ok = all(check.ok for check in checks)
    if as_json:
        emit({"ok": is_ok, "checks": checks})
    raise typer.Exit(0 if is_ok else 1)


def worker(
    role: Annotated[
        list[Role] | None, typer.Option(help="Run only this role's stages. Can be repeated.")
    ] = None,
    until_input_ends: Annotated[bool, typer.Option("--until-input-ends", hidden=True)] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the pipeline's stages, for all domains, until stopped."""
    from epigraph.pipeline.fleet.worker import work
    from epigraph.settings import load_settings

    raise typer.Exit(work(load_settings(), role or [], until_input_ends=until_input_ends))


def beat(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Schedule rescues, merge sweeps and retention, until stopped."""
    from epigraph.pipeline.fleet import beat as scheduler

    with open_store() as store:
        scheduler.beat(store)


def health(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Check this machine's workers. Exits 0 if they are alive and making progress."""
    from epigraph.pipeline.health import check_workers

    with open_store() as store:
        found = check_workers(store)
    if as_json:
        emit(found)
    else:
        say("\n".join(found.problems) or f"Healthy: {counted(found.workers, 'worker')} here.")
    raise typer.Exit(0 if found.healthy else 1)


def metrics(
    scope: Annotated[
        Literal["domain", "fleet"], typer.Option(help="A series for each domain, or totals.")
    ] = "domain",
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the Prometheus metrics. They are of all domains, unless one is named."""
    from epigraph.pipeline.metrics import render

    with open_store() as store:
        text = render(store, None if domain is None else [domain], scope)
    if as_json:
        emit({"metrics": text})
    else:
        say(text.rstrip())
