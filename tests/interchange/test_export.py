import json

import pytest

from tests.readers.reading import save, save_zip

MOVE = "Odile Varga moved to Tallow."
SECRET = "zanzibarine"


def crm(key, name, email=None, **fields):
    return {"id": key, "entities": [{"name": name, "type": "Person", "email": email}], **fields}


@pytest.fixture
def source(memory, provider):
    entities = [("Odile Varga", "Person"), ("Tallow", "Location")]
    provider.script(MOVE, entities, [("Odile Varga", "LIVES_IN", "Tallow")])
    return memory


def exported(memory, folder):
    return save(folder / "export.json", memory.cli("export").stdout)


def copy_of(memory, path):
    copy = memory.another()
    result = copy.cli("ingest", path)
    assert result.exit_code == 0, result.output
    return copy


def test_the_command_streams_what_the_client_returns(source):
    source.add({"id": "a", "occurred_at": "2024-03-04", "content": f"{MOVE} \x1b[2J\x9b\u202e"})
    printed = source.cli("export").stdout
    document = json.loads(printed)

    assert document == source.client.export()
    assert not set("\x1b\x9b\u202e") & set(printed)
    assert (document["format"], document["domain"]) == (1, source.domain)
    [episode], [fact] = document["episodes"], document["facts"]
    assert (episode["id"], episode["state"], episode["version"]) == ("a", "done", 1)
    names = {each["id"]: each["name"] for each in document["entities"]}
    assert (names[fact["source"]], names[fact["target"]]) == ("Odile Varga", "Tallow")
    assert (fact["literal"], fact["valid_at"], fact["episodes"]) == (None, None, ["a"])


def test_what_is_forgotten_replaced_or_merged_away_is_left_out(memory):
    memory.add(
        crm("a", "Sam Idris", "a@example.com"),
        crm("b", "Sam Idris", "b@example.com"),
        {"id": "gone", "content": SECRET},
        {"id": "edited", "content": SECRET},
    )
    memory.client.link("a", "gone")
    memory.client.decide(memory.export()["merge_candidates"][0]["id"], "accept")
    memory.client.forget("episode:gone")
    memory.add({"id": "edited", "content": "Nothing."})
    document = memory.export()

    assert SECRET not in json.dumps(document)
    assert [each["episodes"] for each in document["entities"]] == [["a", "b"]]
    assert document["merge_candidates"] == document["links"] == []


def test_an_export_comes_back_whole_with_no_model_call(source, provider, tmp_path):
    originals = [
        {"content": MOVE},
        {"id": "own", "content": "Hello", "state": "draft", "version": "v9", "stored": True},
        crm("crm", "Odile Varga", "odile@example.com", occurred_at="2020-01-01"),
    ]
    source.add(*originals)
    source.client.update("crm", title="Second")
    source.client.link("own", "crm", "supports", 0.25)
    source.settle()
    calls = len(provider.chat_calls)
    copy = copy_of(source, exported(source, tmp_path))

    assert copy.facts() == {("Odile Varga", "LIVES_IN", "Tallow", None, None)}
    assert copy.graph() == source.graph()
    for section in ("episodes", "links"):
        assert copy.export()[section] == source.export()[section]
    assert [each.outcome for each in copy.add(*originals[:2])] == ["unchanged"] * 2
    assert len(provider.chat_calls) == calls


def test_chunks_are_cut_as_they_were_whatever_the_size_is_now(source, provider, tmp_path):
    settings = "UPDATE epigraph.domains SET settings = %(new)s::jsonb WHERE name = %(name)s"
    source.client.create_domain(source.domain)
    source.sql(settings, new='{"chunk_tokens": 50}', name=source.domain)
    source.add({"id": "long", "content": "It rained all day. " * 30 + MOVE})
    source.sql(settings, new='{"region": "DE"}', name=source.domain)
    calls = len(provider.chat_calls)
    copy = copy_of(source, exported(source, tmp_path))

    assert len(provider.chat_calls) == calls > 1
    assert copy.graph() == source.graph()
    assert copy.export()["settings"] == {"region": "DE"}


def test_text_that_was_edited_in_the_file_is_read_again(source, tmp_path):
    source.add({"content": "Odile Varga moved to Galway."})
    path = save(tmp_path / "edited.json", source.cli("export").stdout.replace("Galway", "Tallow"))
    copy = copy_of(source, path)

    assert copy.facts() == {("Odile Varga", "LIVES_IN", "Tallow", None, None)}
    assert copy.export()["episodes"][0]["id"] == source.export()["episodes"][0]["id"]


def test_decisions_come_back_and_never_overrule_later_ones(memory, tmp_path):
    episodes = [
        crm("a", "Sam Idris", "a@example.com"),
        crm("b", "Sam Idris", "b@example.com"),
        *(crm(key, "Nadia Ferro") for key in "cde"),
    ]
    memory.add(*episodes)
    memory.client.decide(memory.export()["merge_candidates"][0]["id"], "accept", reviewer="Ada")
    memory.client.split("Nadia Ferro", episodes=["e"])
    memory.settle()
    path = exported(memory, tmp_path)
    earlier = memory.another()
    earlier.add(*episodes)
    assert earlier.cli("ingest", path).exit_code == 0
    copy = copy_of(memory, path)

    def groups(of):
        return sorted("".join(each["episodes"]) for each in of.export()["entities"])

    assert groups(copy) == groups(earlier) == ["ab", "cd", "e"]
    assert copy.graph() == memory.graph()
    assert copy.export()["decisions"] == memory.export()["decisions"]
    assert copy.cli("verify").exit_code == earlier.cli("verify").exit_code == 0

    copy.client.split("a@example.com", episodes=["b"])
    assert copy.json("ingest", path)["unchanged"] == 5
    assert groups(copy) == ["a", "b", "cd", "e"]


def test_what_was_erased_does_not_come_back(memory, tmp_path):
    memory.add(crm("a", "Sam Idris"), crm("b", f"Sol {SECRET}"))
    memory.client.merge("Sam Idris", f"Sol {SECRET}")
    memory.client.link("a", "b")
    path = exported(memory, tmp_path)
    memory.client.forget("episode:b", hard=True, confirm=True)

    assert memory.json("ingest", path)["forgotten"] == 1
    assert memory.export()["links"] == []
    held = "SELECT 1 FROM epigraph.entity_references WHERE name LIKE %(name)s"
    assert memory.sql(held, name=f"%{SECRET}") == []


def test_it_is_known_through_a_pipe_a_zip_and_other_tools(source, tmp_path):
    source.add({"id": "a", "content": MOVE})
    document = source.export()
    sorted_utf16 = json.dumps(document, indent=2, sort_keys=True).encode("utf-16")
    piped = source.another()
    assert piped.cli("ingest", "-", input=json.dumps(document)).exit_code == 0
    zipped = copy_of(source, save_zip(tmp_path / "a.zip", {"backup/a.txt": sorted_utf16}))

    assert piped.graph() == zipped.graph() == source.graph()


def test_with_no_domain_named_it_keeps_its_own(memory, tmp_path):
    other = memory.another()
    document = {"format": 1, "domain": other.domain, "episodes": [crm("a", "Sam Idris")]}
    path = save(tmp_path / "a.json", json.dumps(document))

    assert memory.cli("ingest", path, env={"EPIGRAPH_DOMAIN": ""}).exit_code == 0
    assert [each["name"] for each in other.export()["entities"]] == ["Sam Idris"]


@pytest.mark.parametrize(
    ("damage", "message", "kept"),
    [
        (lambda text: text[: text.index('"entities": [\n')], "ends before", 0),
        (lambda text: text + text, "goes on after", 0),
        (lambda text: text.replace('"format": 1', '"format": 2'), "upgrade Epigraph", 0),
        (lambda text: text.replace('"settings": {}', '"settings": {"x": 1}'), "settings.x", 0),
        (lambda text: text.replace('"2020-01-01"', '"soon"'), ":7: episodes: occurred_at", 1),
        (lambda text: text.replace('"links": [', '"links": [7'), "links: input should be", 2),
    ],
)
def test_damage_is_named(memory, tmp_path, damage, message, kept):
    memory.add(crm("a", "Sam Idris", occurred_at="2020-01-01"), crm("b", "Nadia Ferro"))
    copy = memory.another()
    result = copy.cli("ingest", save(tmp_path / "a.json", damage(memory.cli("export").stdout)))

    assert result.exit_code == 1
    assert message in result.stderr
    assert len(copy.export()["episodes"]) == kept


def test_output_is_written_whole_or_reported(memory, tmp_path):
    memory.add(crm("a", "Zoë Hale"))
    assert memory.cli("export", "-o", tmp_path / "a.json").exit_code == 0
    assert json.loads((tmp_path / "a.json").read_bytes()) == memory.export()
    assert [each.name for each in tmp_path.iterdir()] == ["a.json"]

    result = memory.cli("export", "-o", tmp_path / "missing" / "a.json")
    assert (result.exit_code, "cannot write" in result.stderr) == (1, True)
    assert memory.cli("export", "--format", "memory-graph").exit_code == 2
