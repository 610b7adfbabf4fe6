import json
import sqlite3
from contextlib import closing

import pytest

from epigraph.pipeline.fleet.processes import environment_of
from tests.readers.reading import save, save_zip

THEN = "2023-01-10T10:20:30.456Z"
NO_DOMAIN = {"EPIGRAPH_DOMAIN": ""}


def node(key, content="A note.", **fields):
    return {key: {"id": key, "content": content, "timestamp": THEN, **fields}}


def edge(source, target, **fields):
    usual = {"type": "relates_to", "strength": 0.8, "timestamp": THEN}
    return {"source": source, "target": target, **usual, **fields}


def about(key, **fields):
    times = {"created": "2023-01-01T00:00:00.000Z", "lastAccess": THEN}
    return {key: {"id": key, "name": key.title(), "description": "Of note", **times, **fields}}


def plain_store():
    """What both forms can hold."""
    reference = {"domain": "home", "nodeId": "h1", "description": "why", "bidirectional": True}
    first = node("w1", "Zoë leads Atlas.", path="/a", tags=["b", "a"], domainRefs=[reference])
    return {
        "domains.json": about("work", colour="red") | about("home") | about("empty"),
        "persistence.json": {"currentDomain": "work", "lastAccess": THEN, "lastMemoryId": "w2"},
        "memories/work.json": {
            "nodes": first | node("w2", title="Two", summary="Short", keys={"k": [1]}, domain="x"),
            "edges": [edge("w1", "w2", why="so"), edge("w1", "w2"), edge("w2", "deleted")],
        },
        "memories/home.json": {"nodes": node("h1", ""), "edges": []},
    }


def odd_store():
    files = plain_store()
    twice = [{"domain": "far", "nodeId": "x"}, {"domain": "far", "nodeId": "x", "description": ""}]
    one_way = {"domain": "work", "nodeId": "w1", "bidirectional": False, "description": None}
    files["memories/home.json"] = {
        "nodes": node("w1", path="", tags=[], title=None, domainRefs=[], metadata=3)
        | node("h1", tags=["a", "", "a"], domainRefs=[*twice, one_way]),
        "edges": [edge("h1", "h1", strength=1, timestamp="2023-01-10T12:00:00+02:00")],
        "version": 2,
    }
    return files


def write(folder, files):
    for name, content in files.items():
        save(folder / name, json.dumps(content))
    return folder


def read(folder):
    paths = folder.rglob("*.json")
    return {path.relative_to(folder).as_posix(): json.loads(path.read_bytes()) for path in paths}


@pytest.fixture
def run(deployment, tmp_path):
    """Commands on a database and a home of their own, with no domain named and no worker."""
    env = environment_of(deployment.store) | NO_DOMAIN | {"EPIGRAPH_HOME": str(tmp_path / "home")}

    def run(*args, code=0):
        wait = ["--no-wait"] if args[0] == "ingest" else []
        result = deployment.memory.cli(*args, *wait, env=env)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.mark.parametrize("files", [plain_store(), odd_store()])
def test_a_folder_goes_in_and_out_unchanged(run, tmp_path, files):
    run("ingest", write(tmp_path / "in", files))
    assert json.loads(run("ingest", tmp_path / "in", "--json").stdout)["new"] == 0
    run("export", "--format", "memory-graph", "-o", tmp_path / "out")

    assert read(tmp_path / "out") == files
    assert json.loads(run("export").stdout)["domain"] == "work"


def test_a_store_passes_through_sqlite_unchanged(run, deployment, tmp_path):
    run("ingest", write(tmp_path / "in", plain_store()))
    run("export", "--format", "memory-graph-sqlite", "-o", tmp_path / "a.db")
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        found = "SELECT id, tags FROM memory_content_fts WHERE memory_content_fts MATCH 'leading'"
        assert [(i, sorted(t.split())) for i, t in database.execute(found)] == [("w1", ["a", "b"])]
        assert database.execute("SELECT * FROM DOMAIN_REFS").fetchall() == [
            ("w1", "work", "home", "h1", "why", 1)
        ]
    for name in plain_store()["domains.json"]:
        deployment.memory.client.delete_domain(name, confirm=True)

    run("ingest", save_zip(tmp_path / "a.zip", {"data/x": (tmp_path / "a.db").read_bytes()}))
    run("export", "--format", "memory-graph", "-o", tmp_path / "out")
    assert read(tmp_path / "out") == plain_store()


def test_a_live_sqlite_store_is_read_with_its_log(memory, provider, tmp_path):
    provider.script("Atlas", [("Zoë Hale", "Person"), ("Atlas", "Project")])
    with closing(sqlite3.connect(tmp_path / "memory-graph.db")) as database:
        database.executescript(
            f"""PRAGMA journal_mode = wal;
            CREATE TABLE DOMAINS (id, name, description, created, lastAccess);
            CREATE TABLE MEMORY_NODES (id, domain, content, timestamp, path, summary);
            CREATE TABLE MEMORY_TAGS (nodeId, tag);
            INSERT INTO DOMAINS VALUES ('work', 'Work', NULL, '{THEN}', '{THEN}');
            INSERT INTO MEMORY_NODES VALUES ('a', 'work', 'Zoë Hale, Atlas', '{THEN}', '/', 'So');
            INSERT INTO MEMORY_TAGS VALUES ('a', 'team'), ('deleted', 'old');"""
        )
        assert memory.json("ingest", tmp_path / "memory-graph.db")["new"] == 1
    document = memory.export()

    [episode] = document["episodes"]
    assert (episode["occurred_at"], episode["path"], episode["tags"]) == (THEN, "/", ["team"])
    assert episode["metadata"] == {"memory_graph": {"summary": "So"}}
    assert {each["name"] for each in document["entities"]} == {"Zoë Hale", "Atlas"}


@pytest.mark.parametrize("form", ["memory-graph", "memory-graph-sqlite"])
def test_episodes_of_any_shape_pass_through_a_store(memory, tmp_path, form):
    said = {"speaker": {"name": "Dana", "email": "d@example.com"}, "text": "Hi", "at": THEN}
    fact = {"source": "Dana", "relation": "LIVES_IN", "target": "Tallow"}
    memory.add(
        {"id": "chat", "channel": "c", "messages": [said], "metadata": {"url": "u"}},
        {"id": "crm", "occurred_at": "2024-03-04", "facts": [fact], "title": "T"},
        {"id": "record", "occurred_at": 1700000000, "topic": "Db", "content": "And", "tags": []},
    )
    assert memory.cli("export", "--format", form, "-o", tmp_path / "out").exit_code == 0
    copy = memory.another()

    assert copy.json("ingest", tmp_path / "out")["new"] == 3
    assert copy.export()["episodes"] == memory.export()["episodes"]


def test_an_edit_made_in_memory_graph_wins(memory, tmp_path):
    memory.add({"id": "a", "channel": "c", "messages": [{"speaker": "Dana", "text": "Hi"}]})
    memory.cli("export", "--format", "memory-graph", "-o", tmp_path / "out")
    file = tmp_path / "out" / "memories" / f"{memory.domain}.json"
    save(file, file.read_text().replace("Dana: Hi", "Hello"))

    assert memory.json("ingest", tmp_path / "out")["updated"] == 1
    [episode] = memory.export()["episodes"]
    assert (episode["content"], episode["channel"], "messages" in episode) == ("Hello", "c", False)


def test_a_named_domain_picks_one_and_never_mixes_several(run, tmp_path):
    folder = write(tmp_path / "in", plain_store())
    assert "several domains (home, work)" in run("ingest", folder, "--domain", "x", code=1).stderr
    assert json.loads(run("ingest", folder, "--domain", "home", "--json").stdout)["new"] == 1
    assert json.loads(run("export").stdout)["domain"] == "general"


def test_bad_records_are_named_and_the_rest_go_in(run, tmp_path):
    files = plain_store()
    files["domains.json"] |= about("../up")
    work = files["memories/work.json"]
    work["nodes"] |= {"n": 3} | node("late", timestamp="soon") | node("r", domainRefs=[{}])
    work["edges"] += [edge("w1", "w2", strength=2), None]
    result = run("ingest", write(tmp_path / "in", files), "--json", code=1)

    assert json.loads(result.stdout)["new"] == 4
    for place in ("'../up'", "node 'n'", "'late': timestamp", "edges[3]: strength", "'r': domainR"):
        assert place in result.stderr
    save(tmp_path / "in" / "memories" / "home.json", '{"nodes": ')
    assert "home.json:1: is not valid JSON" in run("ingest", tmp_path / "in", code=1).stderr


def test_forgotten_memories_stay_out(run, tmp_path):
    folder = write(tmp_path / "in", plain_store())
    run("ingest", folder)
    run("forget", "episode:w1", "--hard", "--yes")
    run("ingest", folder)
    run("export", "--format", "memory-graph", "-o", tmp_path / "out")

    assert "w1" not in json.dumps(read(tmp_path / "out"))


def test_nothing_is_written_over_or_left_half_written(run, tmp_path):
    folder = write(tmp_path / "in", odd_store())
    run("ingest", folder)

    assert "exists" in run("export", "--format", "memory-graph", "-o", folder, code=1).stderr
    clash = run("export", "--format", "memory-graph-sqlite", "-o", tmp_path / "a.db", code=1)
    assert "'w1' is in both" in clash.stderr
    assert sorted(each.name for each in tmp_path.iterdir()) == ["home", "in"]
    assert read(folder) == odd_store()
