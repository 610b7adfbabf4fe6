from datetime import UTC, datetime, timedelta

import pytest

from tests.readers import samples
from tests.readers.reading import read_all, read_clean, save, save_zip


def long_chat(count):
    start = datetime(2024, 3, 14, tzinfo=UTC)
    times = (start + timedelta(minutes=n // 120 * 500) for n in range(count))
    return "".join(f"{at:%d/%m/%Y, %H:%M} - {'AB'[n % 2]}: ok\n" for n, at in enumerate(times))


def test_messages_are_grouped_by_gap(tmp_path):
    reading = read_clean(save(tmp_path / "WhatsApp Chat with Zoë.txt", samples.WHATSAPP))
    assert [len(episode["messages"]) for episode in reading.episodes] == [2, 1]
    assert reading.episodes[0]["channel"] == "whatsapp:Zoë"
    assert reading.messages[0] == {
        "speaker": {"name": "Dana Whitfield"},
        "text": "I moved to Köln.\nIt rains: a lot.",
        "at": "2024-03-14T10:00:00Z",
    }
    assert reading.messages[2]["at"] == "2024-04-02T18:30:00Z"


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/24, 10:05\u202fPM - ",
        "14.03.24, 22:05 - ",
        "14-03-2024 22:05 - ",
        "14/3/24, 10:05\xa0p.\xa0m. - ",
        "14.3.2024 klo 22.05 - ",
        "2024-03-14, 10:05 p.m. - ",
        "2024/3/14 晚上10:05 - ",
        "2024. 3. 14. 오후 10:05 - ",
        "22:05, 14/03/2024 - ",
        "\u200f١٤\u200f/٣\u200f/٢٠٢٤، ١٠:٠٥ م - ",
        "[14/03/2024, 22:05:00] ",
        "\u200e[3/14/24, 10:05:00\u202fPM] ",
        "[22:05, 14.3.2024] ",
        "14.03.24, 22:05:00: ",
        "2024-03-14, 22 h 05 - ",
        "[2024-03-14 22 h 05 min 00 s] ",
        "14/03/2024 10:05 da noite - ",
        "14/3/2024, 10:05 de la noche - ",
        "14/03/2024, 10:05 at night - ",
        "14.03.24 г., 22:05 ч. - ",
        "[14.03.2024\u202fг., 22:05:00] ",
        "14/3/67 22:05 น. - ",
        "[14/3/2567 22:05:00] ",
        "14/3/24, रात 10:05 - ",
    ],
)
def test_each_locale_gives_the_same_message(tmp_path, stamp):
    reading = read_clean(save(tmp_path / "a.txt", f"{stamp}Dana: At 10:30 - or: later"))
    assert reading.messages == [
        {"speaker": {"name": "Dana"}, "text": "At 10:30 - or: later", "at": "2024-03-14T22:05:00Z"}
    ]


def test_android_system_lines_are_left_out(tmp_path):
    lines = [
        "Dana hat die Gruppe „Plan: Q3“ erstellt.",
        'Dana changed the subject from "a" to "b: c"',
        "Sam se unió\nusando el enlace",
        "Dana: <Medien ausgeschlossen>",
        "Dana: This message was deleted",
        "Dana: IMG-20240314-WA0001.jpg (file attached)\nOur new dog",
        "Dana a modifié la description : Plan",
        "You changed the group name to: Plan",
        'Robert "Bob" Hale: Hello <This message was edited>',
        "\u202a+49 151 2345678\u202c: <3",
    ]
    text = "".join(f"14.03.24, 10:00 - {line}\n" for line in lines)
    reading = read_clean(save(tmp_path / "a.txt", text))
    assert [(each["speaker"], each["text"]) for each in reading.messages] == [
        ({"name": "Dana"}, "Our new dog"),
        ({"name": 'Robert "Bob" Hale'}, "Hello"),
        ({"phone": "+49 151 2345678"}, "<3"),
    ]
    assert reading.left_out == {"notices": 5, "attachments": 2, "deleted": 1}


@pytest.mark.parametrize(
    ("written", "clock"),
    [
        ("12:10 da madrugada", "00:10"),
        ("12:10 meio-dia", "12:10"),
        ("3:10 da tarde", "15:10"),
        ("12:10 de la noche", "00:10"),
        ("2:10 ночи", "02:10"),
        ("中午11:10", "11:10"),
        ("1:10 de l’après-midi", "13:10"),
    ],
)
def test_parts_of_the_day(tmp_path, written, clock):
    reading = read_clean(save(tmp_path / "a.txt", f"14/03/2024 {written} - Dana: Hi"))
    assert reading.messages[0]["at"] == f"2024-03-14T{clock}:00Z"


@pytest.mark.parametrize(
    ("name", "stamp"),
    [
        ("a.txt", "R6/03/14 22:05"),
        ("a.txt", "1402/12/24, 22:05"),
        ("a.txt", "14/03/2024 10:05 ni usiku"),
        ("WhatsApp Chat with Dana.txt", "14 Mar 2024, 22:05"),
    ],
)
def test_a_stamp_that_cannot_be_read_is_named(tmp_path, name, stamp):
    reading = read_all(save(tmp_path / name, f"{stamp} - Dana: Hi\n{stamp} - Sam: Hello\n"))
    assert reading.episodes == []
    assert stamp[:8] in reading.problems[0].reason


def test_an_ios_zip(tmp_path):
    chat = (
        "[14.03.24, 10:00:00] Team: \u200eNachrichten sind Ende-zu-Ende-verschlüsselt.\r\n"
        "\u200e[14.03.24, 10:01:00] Dana: \u200eBild weggelassen\r\n"
        "\u200e[14.03.24, 10:02:00] Dana: Look \u200eBild weggelassen\r\n"
        "[14.03.24, 10:03:00] ~\u202fSam: 👩\u200d🔬 said:\n14/03/2024, 09:00 - Kim: pasted\r\n"
    )
    members = {"_chat.txt": chat, "1.jpg": b"\xff\xd8\xff\xe0"}
    reading = read_clean(save_zip(tmp_path / "WhatsApp Chat - Team (2).zip", members))
    assert reading.texts == ["Look", "👩\u200d🔬 said:\n14/03/2024, 09:00 - Kim: pasted"]
    assert reading.messages[1]["speaker"] == {"name": "Sam"}
    assert reading.episodes[0]["channel"] == "whatsapp:Team"


def test_an_ambiguous_chat_is_one_problem_until_the_flag_is_given(tmp_path):
    path = save(tmp_path / "a.txt", "03/03/24, 10:00 - A: x\n04/03/24, 10:00 - B: y\n")
    reading = read_all(path)
    assert (reading.episodes, reading.problem.line) == ([], 2)
    assert "--date-order" in reading.problem.reason
    assert read_clean(path, date_order="mdy").messages[1]["at"] == "2024-04-03T10:00:00Z"


def test_the_order_in_which_time_runs_forward_is_taken(tmp_path):
    path = save(tmp_path / "a.txt", "09/03/2024, 10:00 - A: x\n02/04/2024, 10:00 - B: y\n")
    assert read_clean(path).messages[0]["at"] == "2024-03-09T10:00:00Z"


def test_a_corrected_timezone_replaces_the_episodes(tmp_path):
    path = save(tmp_path / "a.txt", samples.WHATSAPP)
    corrected = read_clean(path, timezone="Europe/Berlin")
    assert [each["at"][-6:] for each in corrected.messages] == ["+01:00", "+01:00", "+02:00"]
    assert corrected.by_id.keys() == read_clean(path).by_id.keys()


def test_a_longer_export_changes_only_the_last_episode(tmp_path):
    short = read_clean(save(tmp_path / "march.txt", long_chat(190)))
    long = read_clean(save(tmp_path / "april.txt", long_chat(400)))
    assert sum(len(episode["messages"]) for episode in long.by_id.values()) == 400
    assert short.episodes[:-1] == long.episodes[: len(short.episodes) - 1]
    assert short.episodes[-1]["id"] == long.episodes[len(short.episodes) - 1]["id"]


def test_chats_that_open_with_one_greeting_share_no_id(tmp_path):
    for name in ("Dana", "Sam"):
        text = f"31/12/2024, 23:59 - Me: Happy new year!\n31/12/2024, 23:59 - {name}: You too\n"
        save(tmp_path / name / "_chat.txt", text)
    assert len(read_clean(tmp_path).by_id) == 2


def test_a_bad_date_costs_one_message(tmp_path):
    reading = read_all(save(tmp_path / "a.txt", samples.WHATSAPP + "31/02/2024, 10:00 - A: x\n"))
    assert (len(reading.messages), reading.problem.line) == (3, 6)
