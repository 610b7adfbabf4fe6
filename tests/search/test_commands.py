import pytest

from tests.search.samples import chat, stated


@pytest.fixture
def filled(memory):
    said = chat(
        "job", "Ana Ruiz: I joined Kiln Row \x1b[2Jlast year.", thread="t", tags=["hr", "x"]
    )
    memory.add(
        stated("job", "Ana Ruiz", "WORKS_AT", "Kiln Row", "2023") | said,
        chat("snake", "Luis: Ana keeps a python.", thread="t", at="2024-03-05"),
    )
    return memory


def test_search_prints_hits_as_text_and_as_json(filled):
    results = filled.json("search", "Kiln Row", "--kind", "fact", "--limit", 1)["results"]
    assert [(hit["kind"], hit["episodes"]) for hit in results] == [("fact", ["job"])]
    assert results[0].keys() >= {"text", "score"}
    printed = filled.cli("search", "where", "does", "Ana", "work", "--tags", "hr,x").stdout
    assert "Ana Ruiz works at Kiln Row (since 2023)" in printed
    assert "python" not in printed
    assert "\x1b" not in printed
    assert "python" not in filled.cli("search", "-python Ana", "--kind", "episode").stdout
    assert filled.cli("search", "zeppelin").stdout == "Nothing found.\n"


def test_the_other_commands_print_what_they_find(filled):
    page = filled.cli("list", "--limit", 1)
    assert "Luis: Ana keeps a python." in page.stdout
    assert "joined" in filled.cli("list", "--cursor", page.stderr.split()[-1]).stdout
    for command, expected in [
        (("show", "job"), "Ana Ruiz WORKS_AT Kiln Row"),
        (("thread", "t"), "2024-03-05 00:00 snake\n  Luis: Ana keeps a python."),
        (("entity", "Kiln Row"), "Ana Ruiz WORKS_AT Kiln Row"),
        (("entity", "Kiln Row", "--mermaid"), "flowchart LR"),
        (("context", "Who keeps a python?"), "[2024-03-05] Luis: Ana keeps a python."),
    ]:
        printed = filled.cli(*command).stdout
        assert expected in printed
        assert "\x1b" not in printed
        assert filled.json(*command)


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        (("search", "x", "--knd", "fact"), 2, "No such option: --knd"),
        (("search", "x", "--since", "lately"), 1, "since: 'lately' is not a time"),
        (("search", ""), 0, "Nothing"),
        (("search", "-h"), 0, "Usage"),
        (("show", "nope"), 1, "no episode 'nope'"),
        (("thread", "nope"), 1, "no thread 'nope'"),
        (("entity", "nope"), 1, "no entity 'nope'"),
        (("entity", "x", "--depth", "-1"), 1, "depth"),
        (("summarize",), 1, "what to summarise"),
    ],
)
def test_bad_input_gets_a_clear_answer(memory, command, code, message):
    result = memory.cli(*command)
    assert (result.exit_code, message in result.output) == (code, True), result.output
