"""A later, longer export of a chat adds only what is new."""

import json

import pytest

from tests.readers.reading import save, save_zip

# Two sittings, the second of which the longer export continues, and then a third.
SAID = [
    ("2024-03-14", 10, "Dana Whitfield", "Good morning."),
    ("2024-03-14", 11, "Zoë Hale", "Hello."),
    ("2024-03-15", 10, "Dana Whitfield", "Still raining."),
    ("2024-03-15", 11, "Zoë Hale", "Here too."),
    ("2024-03-20", 10, "Zoë Hale", "Sun at last."),
]


def whatsapp(said, folder):
    lines = [f"{day[8:]}/03/2024, 09:{at} - {who}: {text}\n" for day, at, who, text in said]
    return save(folder / f"chat {len(said)}.txt", "".join(lines))


def table(said, folder):
    lines = [f"{day} 09:{at};{who};{text}\r\n" for day, at, who, text in reversed(said)]
    return save(folder / f"chat {len(said)}.csv", "Time;Sender;Message\r\n" + "".join(lines))


def slack(said, folder):
    users = [{"id": f"U{who[0]}", "real_name": who} for who in ("Dana Whitfield", "Zoë Hale")]
    files = {"users.json": users, "channels.json": [{"id": "C1", "name": "team"}]}
    for day, at, who, text in said:
        seconds = 1709251200 + (int(day[8:]) - 1) * 86400 + at * 60
        message = {"type": "message", "user": f"U{who[0]}", "ts": f"{seconds}.0001", "text": text}
        files.setdefault(f"team/{day}.json", []).append(message)
    members = {name: json.dumps(content) for name, content in files.items()}
    return save_zip(folder / f"export {len(said)}.zip", members)


def mbox(said, folder):
    mails = [
        f"From x@example.com Thu Mar 14 09:00:00 2024\nFrom: {who} <{who[0]}@example.com>\n"
        f"Date: {day[8:]} Mar 2024 09:{at}:00 +0000\nMessage-ID: <{day}.{at}@x>\n\n{text}\n\n"
        for day, at, who, text in said
    ]
    return save(folder / f"mail {len(said)}.mbox", "".join(mails))


@pytest.mark.parametrize(
    ("write", "outcomes"),
    [(whatsapp, [1, 1, 1]), (table, [1, 1, 1]), (slack, [1, 1, 1]), (mbox, [2, 0, 3])],
)
def test_only_what_is_new_is_added_and_paid_for(memory, provider, tmp_path, write, outcomes):
    memory.json("ingest", write(SAID[:3], tmp_path))
    calls = len(provider.chat_calls)
    longer = memory.json("ingest", write(SAID, tmp_path))
    shorter_again = memory.json("ingest", write(SAID[:3], tmp_path))

    assert [longer[outcome] for outcome in ("new", "updated", "unchanged")] == outcomes
    assert (shorter_again["new"], shorter_again["updated"]) == (0, 0)
    assert len(provider.chat_calls) - calls == 2
    texts = [m["text"] for episode in memory.export()["episodes"] for m in episode["messages"]]
    assert sorted(texts) == sorted(text for *_, text in SAID)
