"""Whatever a command does, the client can do too, and so over HTTP."""

from typer.main import get_command

from epigraph import Client
from epigraph.cli.main import app

# They run processes, or read this machine's files and settings.
LOCAL = {"api", "mcp", "worker", "beat", "up", "down", "env", "migrate", "health", "doctor", "eval"}
METHODS = {
    "ingest": "add_many",
    "list": "list_episodes",
    "record": "add_record",
    "retention": "apply_retention",
    "audit": "audit_log",
    "configure": "change_domain",
    "metrics": "status",
    "domains create": "create_domain",
    "domains list": "list_domains",
    "domains describe": "describe_domain",
    "domains set": "change_domain",
    "domains select": "select_domain",
    "domains delete": "delete_domain",
    "domains template": "set_template",
    "correct fact": "correct_fact",
    "correct add": "add_fact",
    "correct entity": "correct_entity",
    "correct list": "corrections",
    "correct undo": "undo_correction",
    "keys create": "create_key",
    "keys list": "list_keys",
    "keys revoke": "revoke_key",
    "merges list": "candidates",
    "merges show": "compare",
    "merges history": "merge_history",
    **{f"merges {choice}": "decide" for choice in ("accept", "reject", "defer", "review")},
    **{f"imports {name}": "imports" for name in ("list", "show")},
    **{f"imports {name}": "steer_import" for name in ("pause", "resume", "cancel")},
}


def test_every_command_has_a_method_of_the_client():
    names = []
    for name, command in get_command(app).commands.items():
        names += [f"{name} {inner}" for inner in getattr(command, "commands", ())] or [name]
    methods = {name: METHODS.get(name, name.split()[-1]) for name in names if name not in LOCAL}

    assert {name for name, method in methods.items() if not hasattr(Client, method)} == set()
