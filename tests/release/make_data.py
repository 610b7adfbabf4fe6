"""Made the files in `data/`. They record cab9d7d, so run it only in a checkout of that commit.

pytest tests/release/make_data.py
"""

import json
import re
import subprocess
from pathlib import Path

from epigraph.embedded.programs import programs_dir
from tests.release import story, surface
from tests.release.story import DATA, DOMAIN, episode
from tests.support.memory import Memory
from tests.support.provider import refusal
from tests.support.waiting import until

SETTINGS = """region = "GB"
types = ["Boat"]
instructions = "Boats matter."
relations.SAILS = {exclusive = true, synonyms = ["SKIPPERS"]}
"""
# Keeps the episode `at-STAGE` waiting at that stage.
HOLD = """CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF (SELECT key FROM epigraph.episodes WHERE id = NEW.episode_id) = 'at-' || NEW.stage
    THEN NEW.due_at = now() + interval '1 day'; END IF; RETURN NEW; END $$;
CREATE TRIGGER hold BEFORE INSERT OR UPDATE ON epigraph.ledger
    FOR EACH ROW EXECUTE FUNCTION hold()"""
HELD = "SELECT FROM epigraph.ledger WHERE state = 'queued' AND due_at > now() + interval '1 hour'"


def write(name, entries):
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    (DATA / name).write_text("{" + ",\n".join(lines) + "}\n")


def test_make_database_and_export(deployment, provider):
    story.script(provider, [*story.FINISHED, story.FORGOTTEN, story.FAILED, *story.QUEUED])
    provider.intercept = lambda call: refusal(400) if "Brightwater" in call.text else None
    worker = deployment.start_worker()
    memory = Memory(deployment.store, DOMAIN)
    client = memory.client
    client.create_domain(DOMAIN, "Who lives where.")
    Path("settings.toml").write_text(SETTINGS)
    memory.json("configure", "settings.toml")
    client.change_domain(DOMAIN, retention_episodes=500)
    client.add_many(episode(*row) for row in [*story.FINISHED, story.FORGOTTEN, story.FAILED])
    client.add({"id": "note", "content": "Moving is hard work."}, domain="notes")
    client.wait(domain="notes")
    client.wait()
    for name, choice in (("Dana Whitfield", "accept"), ("Sam Idris", "reject")):
        (pair,) = [c for c in client.candidates().candidates if c.a_name == c.b_name == name]
        client.decide(pair.id, choice, reviewer="ada")
    client.forget("episode:denver")
    client.link("seattle", "portland", "follows", 0.5)
    client.refer("seattle", "notes", "note", "On moving")
    key = memory.json("keys", "create", "reader", "--domain", DOMAIN, "--access", "read")["key"]

    until(lambda: not client.status().vectors_to_make, "the vectors", seconds=10)
    memory.sql(HOLD)
    client.add_many(episode(*row) for row in story.QUEUED)
    until(lambda: len(memory.sql(HELD)) == len(story.STAGES), "an episode at every stage")
    client.sweep()
    worker.terminate()
    worker.wait()
    memory.sql("DROP FUNCTION hold CASCADE")
    for table in ("ledger", "backlog"):
        memory.sql(f"UPDATE epigraph.{table} SET due_at = '2020-01-01'")

    url = re.sub(r"\+\w+://", "://", deployment.store.database_url)
    flags = ("--no-owner", "--no-privileges", "--no-comments", "--rows-per-insert=1000")
    dump = subprocess.check_output([programs_dir() / "pg_dump", *flags, url], text=True)
    lines = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
    (DATA / "database.sql").write_text("\n".join(lines) + "\n", encoding="utf-8")
    shown = {"key": key, "settings": memory.json("configure")["settings"], **memory.graph()}
    write("shown.json", shown)

    provider.intercept = None
    deployment.start_worker()
    client.retry()
    assert not client.wait().failures
    memory.json("export", "--output", DATA / "export.json")
    memory.close()


def test_make_surface(upgraded, tmp_path):
    found = surface.python() | surface.commands() | surface.environment()
    found |= surface.running(upgraded, tmp_path)
    write("surface.json", {name: surface.packed(words) for name, words in found.items()})
