from typer.testing import CliRunner

from epigraph.cli.main import SECTIONS, app


def test_every_command_is_listed_under_a_task_with_the_everyday_ones_first():
    lines = CliRunner().invoke(app, ["--help"]).stdout.splitlines()
    headings = [line[:-1] for line in lines if line.endswith(":") and not line.startswith(" ")]

    assert headings == ["Options", *SECTIONS]
    assert lines[lines.index("Add and ask:") + 1].split()[0] == "ingest"
