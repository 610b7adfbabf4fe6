import unicodedata

import pytest

from tests.readers import samples
from tests.readers.reading import read_all, read_clean, save

ROWS = [
    ["2024-03-14 10:00", "Dana", "Hi"],
    ["2024-03-14 10:05", "Sam", "Hello"],
    ["2024-04-02 09:00", "Dana", "Later"],
]


def table(rows=ROWS, header=("date", "from", "text"), delimiter=","):
    return "".join(f"{delimiter.join(row)}\n" for row in [header, *rows])


def test_messages(tmp_path):
    reading = read_clean(save(tmp_path / "a.csv", samples.MESSAGES))
    assert reading.lines == [2, 5]
    assert reading.messages[1] == {
        "speaker": {"name": "Zoë Hale"},
        "text": "Well done!\nWhen?",
        "at": "2024-03-14T10:05:00Z",
    }


@pytest.mark.parametrize(
    "text",
    [
        table(delimiter=";"),
        table(delimiter="\t"),
        table(delimiter=" , "),
        "sep=|\n" + table(delimiter="|"),
        "Messages, March\nMessage,,\n,,\n\n" + table().replace("\n", "\n,,\n"),
        table(header=("Sent At (UTC)", " SENDER ", "Message_Text")),
        table(ROWS[::-1]),
        f"```csv\n{table()}```\n",
        table(ROWS[:1]) + table(ROWS[1:]),
        table([[*row[0].split(), *row[1:]] for row in ROWS], ("Date", "Time", "Name", "Body")),
        table().replace("2024-03-14", "14/03/2024").replace("2024-04-02", "02/04/2024"),
        table().replace("2024-03-14 10:00", "1710410400"),
    ],
)
def test_a_table_reads_the_same_however_it_is_laid_out(tmp_path, text):
    clean = read_clean(save(tmp_path / "a.csv", table())).episodes
    assert read_clean(save(tmp_path / "b.csv", text)).episodes == clean


def test_unknown_columns_need_the_flag(tmp_path):
    path = save(tmp_path / "a.csv", table(header=("Q1", "Q2", "Q3")))
    assert "among 'Q1', 'Q2', 'Q3': pass --column text=" in read_all(path).problem.reason
    assert read_all(path, columns={"text": "Q4"}).problem.field == "--column text"
    mapped = read_clean(path, columns={"at": "q1", "speaker": "Q2", "text": "Q3"})
    assert mapped.episodes == read_clean(save(path, table())).episodes


def test_a_column_can_be_ignored(tmp_path):
    path = save(tmp_path / "a.csv", "time,speaker,text\n00:01:23,Dana,Hi\n")
    assert read_all(path).problem.field == "at"
    assert read_clean(path, columns={"time": ""}).texts == ["Hi"]


def test_ambiguous_dates_are_one_problem(tmp_path):
    reading = read_all(save(tmp_path / "a.csv", table([["04/03/2024", "Dana", "Hi"]] * 3)))
    assert (reading.episodes, reading.problem.line) == ([], 2)
    assert "--date-order" in reading.problem.reason


@pytest.mark.parametrize(
    "row", ['2024-03-14,Kim,"open', "2024-03-14,Kim,a, b", "soon,Kim,a", "2024-03-14,Kim"]
)
def test_a_bad_row_costs_only_itself(tmp_path, row):
    reading = read_all(save(tmp_path / "a.csv", table([ROWS[0], [row], *ROWS[1:]])))
    assert (reading.texts, reading.problem.line) == (["Hi", "Hello", "Later"], 3)


def test_a_tsv_needs_no_quoting(tmp_path):
    path = save(tmp_path / "a.tsv", 'speaker\ttext\nDana\t"Hi" she said\n')
    assert read_clean(path).texts == ['"Hi" she said']


def test_threads_that_interleave_are_told_apart(tmp_path):
    text = "thread,from,to,text\na,Dana <d@x.org>,s@x.org; Kim,1\nb,+1 202 555 0143,,2\na,Sam,,3\n"
    reading = read_clean(save(tmp_path / "a.csv", text))
    assert reading.texts == ["1", "3", "2"]
    assert reading.messages[0]["speaker"] == {"name": "Dana", "email": "d@x.org"}
    assert reading.messages[0]["to"] == [{"email": "s@x.org"}, {"name": "Kim"}]
    assert reading.messages[2]["speaker"] == {"phone": "+1 202 555 0143"}


def test_a_longer_export_keeps_its_ids(tmp_path):
    short = read_clean(save(tmp_path / "a.csv", table(ROWS[:2])))
    assert read_clean(save(tmp_path / "b.csv", table())).episodes[:1] == short.episodes


@pytest.mark.parametrize(
    "text",
    ["id,text\n1,{}\n", "role,content\nuser,Hi\nassistant,{}\n", "id,name,city\n1,{},Oslo\n"],
)
def test_two_files_share_no_id(tmp_path, text):
    for name in ("one", "two"):
        save(tmp_path / name / "data.csv", text.format(name))
    assert len(read_clean(tmp_path).by_id) == 2


def test_rows_with_no_speaker_are_episodes(tmp_path):
    path = save(tmp_path / "a.csv", 'title,content,tags,url\nPlan,Ship it,"a, b",x.org\n')
    assert read_clean(path).episodes == [
        {"title": "Plan", "tags": ["a", "b"], "content": "Ship it", "metadata": {"url": "x.org"}}
    ]


def test_contacts_supply_their_facts(tmp_path):
    dana, zoe = read_clean(save(tmp_path / "a.csv", samples.CONTACTS)).episodes
    assert dana["entities"] == [
        {
            "name": "Dana Whitfield",
            "type": "Person",
            "email": "dana@example.com",
            "phone": "+1 202 555 0143",
        },
        {"name": "Norvale Labs, Inc.", "type": "Company"},
    ]
    assert [fact["relation"] for fact in dana["facts"]] == ["WORKS_AT", "BORN_ON"]
    assert zoe["facts"] == [{"source": "Zoë Hale", "relation": "BORN_ON", "target": "1985-11-02"}]


def test_an_address_book_export(tmp_path):
    text = (
        "First Name,Last Name,E-mail 1 - Label,E-mail 1 - Value,Mobile Phone,Company Main Phone,"
        "Organization Name,Birthday\n"
        "Dana,Whitfield,Home,a@x.org ::: b@x.org,N/A,555 0100,n/a,15/05/55\n"
        ",,,,'+12025550143,,Norvale,--05-15\n"
        "Sam,Idris,,,1.2025E+10,,,\n"
    )
    reading = read_all(save(tmp_path / "a.csv", text))
    dana, norvale = reading.episodes
    assert dana["entities"] == [{"name": "Dana Whitfield", "type": "Person", "email": "a@x.org"}]
    assert [fact["target"] for fact in dana["facts"]] == ["1955-05-15", "b@x.org"]
    assert dana["metadata"] == {"E-mail 1 - Label": "Home", "Company Main Phone": "555 0100"}
    assert norvale["entities"] == [{"name": "Norvale", "type": "Company", "phone": "+12025550143"}]
    assert norvale["metadata"] == {"Birthday": "--05-15"}
    assert (reading.problem.line, reading.problem.field) == (4, "phone")


@pytest.mark.parametrize(
    "written", ["--04-17", "--0417", "1604-04-17", "17.04.", "4/17", "17-Apr", "April 17th"]
)
def test_a_birthday_with_no_year(tmp_path, written):
    (contact,) = read_clean(save(tmp_path / "a.csv", f"Name,Birthday\nOla,{written}\n")).episodes
    assert contact["facts"] == [{"source": "Ola", "relation": "BORN_ON", "target": "17 April"}]


def test_an_unclear_birthday_is_counted_and_costs_no_contact(tmp_path):
    path = save(tmp_path / "a.csv", "Name,Birthday\nOla,04/03\n")
    unclear, settled = read_clean(path), read_clean(path, date_order="dmy")
    assert (unclear.left_out, "facts" in unclear.episodes[0]) == ({"birthdays": 1}, False)
    assert settled.episodes[0]["facts"][0]["target"] == "4 March"
    assert settled.by_id.keys() == unclear.by_id.keys()


def test_a_channel_is_one_in_any_case(tmp_path):
    rows = [[*ROWS[1], "SUPPORT"], [*ROWS[0], "support"]]
    path = save(tmp_path / "a.csv", table(rows, ("date", "from", "text", "channel")))
    (episode,) = read_clean(path).episodes
    assert (episode["channel"], len(episode["messages"])) == ("support", 2)
    texts = read_clean(save(path, "text,channel\na,support\nb,SUPPORT\n")).episodes
    assert [each["channel"] for each in texts] == ["support", "support"]


def test_empty_messages_and_unmatched_cells_are_counted(tmp_path):
    reading = read_clean(save(tmp_path / "a.csv", "from,text,mood\nDana,Hi,glad\nSam,,sad\n"))
    assert reading.left_out == {"empty": 1, "other_cells": 1}


def test_a_person_may_share_a_name_with_their_city(tmp_path):
    (contact,) = read_clean(save(tmp_path / "a.csv", "name,city\nParis,Paris\n")).episodes
    assert contact["facts"] == [
        {"source": "Person 0", "relation": "LIVES_IN", "target": "Location 1"}
    ]


def test_a_footer_is_no_contact(tmp_path):
    reading = read_all(save(tmp_path / "a.csv", samples.CONTACTS + "2 contacts exported\n"))
    assert (len(reading.episodes), reading.problem.line) == (2, 4)


@pytest.mark.parametrize("text", [samples.MESSAGES, samples.CONTACTS])
def test_ids_survive_other_forms_of_spaces_and_accents(tmp_path, text):
    clean = read_clean(save(tmp_path / "a.csv", text))
    resaved = unicodedata.normalize("NFD", text).replace(" ", "\xa0")
    assert read_clean(save(tmp_path / "a.csv", resaved)).by_id.keys() == clean.by_id.keys()
