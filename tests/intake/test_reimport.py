"""What was forgotten stays out when a later export is imported, and what is new comes in."""

import json
import runpy
from pathlib import Path

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from tests.readers import samples
from tests.readers.reading import read_clean, save
from tests.support.memory import Memory

HELLO, SECRET, PIN = "Good morning", "The spare key is under the heron", "PIN 4821"
NEW, NEWER = "See you on Friday", "Or Saturday"
CHAT = list(enumerate([HELLO, SECRET, PIN, NEW, NEWER], 1))


def whatsapp(said):
    return "".join(f"14/03/2024, 10:{n:02} - {'AB'[n % 2]}: {text}\n" for n, text in said)


def table(said):
    rows = (f"2024-03-14 10:{n:02},{'AB'[n % 2]},{text}\n" for n, text in said)
    return "date,from,text\n" + "".join(rows)


def undated_table(said):
    return "from,text\n" + "".join(f"{'AB'[n % 2]},{text}\n" for n, text in said)


def slack(said):
    return json.dumps([{"ts": f"171041040{n}.000100", "user": "U1", "text": t} for n, t in said])


def chatgpt(said):
    return json.dumps([samples.chatgpt([("user", text, n) for n, text in said])])


def claude(said):
    return json.dumps([samples.claude([("user", text, n) for n, text in said])])


@pytest.fixture
def ingest(stepped, tmp_path):
    def run(text, *flags, name="export"):
        return stepped.json("ingest", save(tmp_path / name, text), "--no-wait", *flags)

    return run


def texts(memory):
    return [[m["text"] for m in each["messages"]] for each in memory.export()["episodes"]]


def forget(memory, position=-1, *, hard):
    key = memory.export()["episodes"][position]["id"]
    memory.client.forget(f"episode:{key}", hard=hard, confirm=True)
    return key


@pytest.mark.parametrize("hard", [True, False])
@pytest.mark.parametrize("write", [whatsapp, table, undated_table, slack, chatgpt, claude])
def test_a_longer_export_brings_only_what_is_new(stepped, ingest, write, hard):
    ingest(write(CHAT[:3]))
    forget(stepped, hard=hard)
    assert ingest(write(CHAT[:3]), "--timezone", "Asia/Tokyo")["forgotten"] == 1

    assert ingest(write(CHAT[:4]))["left_out"] == {"forgotten_messages": 3}
    assert ingest(write(CHAT), "--timezone", "Asia/Tokyo")["updated"] == 1
    assert texts(stepped) == [[NEW, NEWER]]


@pytest.mark.parametrize("write", [whatsapp, table, slack, chatgpt, claude])
def test_an_export_that_starts_later(stepped, ingest, write):
    ingest(write(CHAT[:3]))
    forget(stepped, hard=True)
    ingest(write(CHAT[1:4]))
    assert texts(stepped) == [[NEW]]
    query = "SELECT payload::text FROM epigraph.episode_versions WHERE payload::text LIKE %(word)s"
    assert not stepped.sql(
        f"{query} AND domain_id = (SELECT id FROM epigraph.domains WHERE name = %(name)s)",
        word="%heron%",
        name=stepped.domain,
    )


def test_a_phone_that_has_travelled(stepped, ingest):
    ingest(whatsapp(CHAT[:3]), name="WhatsApp Chat with B.txt")
    forget(stepped, hard=True)
    ingest(whatsapp(CHAT[:4]).replace(" 10:", " 19:"), "--timezone", "Asia/Tokyo")
    assert texts(stepped) == [[NEW]]


def test_the_same_words_at_another_time_or_in_another_chat_come_in(stepped, ingest):
    ingest(whatsapp(CHAT[:3]), name="WhatsApp Chat with B.txt")
    forget(stepped, hard=True)
    ingest(whatsapp([*CHAT[:3], (9, SECRET)]), name="WhatsApp Chat with B.txt")
    ingest(whatsapp(CHAT[:1]), name="WhatsApp Chat with C.txt")
    assert texts(stepped) == [[SECRET], [HELLO]]


def test_a_restored_episode_and_its_continuation_share_no_message(stepped, ingest):
    ingest(whatsapp(CHAT[:3]))
    key = forget(stepped, hard=False)
    ingest(whatsapp(CHAT[:4]))
    stepped.client.restore(key)
    assert ingest(whatsapp(CHAT))["left_out"] == {}
    assert texts(stepped) == [[HELLO, SECRET, PIN], [NEW, NEWER]]


def test_a_continuation_can_be_forgotten_too(stepped, ingest):
    for count in (3, 4):
        ingest(whatsapp(CHAT[:count]))
        forget(stepped, hard=False)
    assert ingest(whatsapp(CHAT), "--dry-run")["episodes"] == 1
    assert ingest(whatsapp(CHAT[:4]), "--dry-run")["episodes"] == 0
    ingest(whatsapp(CHAT))
    assert texts(stepped) == [[NEWER]]


def test_forgetting_a_copy_takes_nothing_from_the_original(stepped, ingest):
    ingest(whatsapp(CHAT[:3]), name="WhatsApp Chat with B.txt")
    ingest(whatsapp(CHAT[:3]))
    forget(stepped, hard=False)
    ingest(whatsapp(CHAT[:4]), name="WhatsApp Chat with B.txt")
    assert texts(stepped) == [[HELLO, SECRET, PIN, NEW]]


@pytest.mark.parametrize("text", [samples.MAIL, samples.VCARD])
def test_a_mail_or_a_card_stays_out_under_other_flags(stepped, ingest, text):
    ingest(text)
    forget(stepped, hard=True)
    assert ingest(text, "--channel", "work")["forgotten"] == 1


ARCHIVED_MAIL = """From: ola at example.com (Ola Brandt)
Date: Thu, 14 Mar 2024 11:00:00 +0000
Subject: Hi
Message-ID: <1@example.com>

I live in Leeds.

Sent from my iPhone
"""
# As the first release stored it.
RELEASED_MAIL = {
    "id": "mail:b88806c1e4fdf7bb2b5e",
    "occurred_at": "2024-03-14T11:00:00Z",
    "channel": "email",
    "thread": "1@example.com",
    "title": "Hi",
    "metadata": {"message_id": "1@example.com"},
    "messages": [
        {
            "speaker": {"name": "ola at example.com (Ola Brandt)"},
            "at": "2024-03-14T11:00:00Z",
            "text": "I live in Leeds.\n\nSent from my iPhone",
        }
    ],
}


@pytest.fixture
def without_marks(monkeypatch):
    """Forgets as the first release did."""

    def run(memory, *, hard):
        with monkeypatch.context() as patch:
            patch.setattr("epigraph.readers.marks.marks_to_keep", lambda *_: set())
            forget(memory, hard=hard)

    return run


def test_a_mail_from_the_first_release_is_corrected_and_not_copied(stepped, ingest):
    stepped.enqueue(RELEASED_MAIL)
    assert (ingest(ARCHIVED_MAIL)["updated"], ingest(ARCHIVED_MAIL)["unchanged"]) == (1, 1)
    assert texts(stepped) == [["I live in Leeds.", "Sent from my iPhone"]]


def test_a_better_reading_undoes_no_update(stepped, ingest):
    stepped.enqueue(RELEASED_MAIL)
    stepped.client.update(RELEASED_MAIL["id"], title="Corrected")
    assert ingest(ARCHIVED_MAIL)["unchanged"] == 1


@pytest.mark.parametrize("hard", [True, False])
def test_a_mail_that_the_first_release_forgot_stays_out(stepped, ingest, without_marks, hard):
    stepped.enqueue(RELEASED_MAIL)
    without_marks(stepped, hard=hard)
    assert (ingest(ARCHIVED_MAIL)["forgotten"], texts(stepped)) == (1, [])


def test_a_chat_that_the_first_release_erased_stays_out(stepped, ingest, without_marks):
    ingest(whatsapp(CHAT[:3]))
    without_marks(stepped, hard=True)
    ingest(whatsapp(CHAT[:4]), "--timezone", "Europe/Berlin")
    assert texts(stepped) == [[NEW]]


def test_the_migration_marks_what_is_forgotten_already(deployment, tmp_path):
    memory = Memory(deployment.store)
    memory.enqueue(*read_clean(save(tmp_path / "chat", whatsapp(CHAT[:3]))).episodes)
    forget(memory, hard=False)
    (path,) = (Path(__file__).parents[2] / "migrations" / "versions").glob(
        "*_forgotten_messages.py"
    )
    with deployment.store.transaction() as tx:
        tx.run("DROP TABLE epigraph.forgotten_messages")
        with Operations.context(MigrationContext.configure(tx.connection)):
            runpy.run_path(str(path))["upgrade"]()
    memory.json("ingest", save(tmp_path / "chat", whatsapp(CHAT[:4])), "--no-wait")
    assert texts(memory) == [[NEW]]
    memory.close()


def test_the_summary_counts_what_was_left_out(stepped, ingest, tmp_path):
    chat = samples.WHATSAPP + "02/04/2024, 18:31 - Zoë Hale: <Media omitted>\n" * 2
    assert ingest(chat)["left_out"] == {"notices": 1, "attachments": 2}
    shown = stepped.cli("ingest", tmp_path / "export", "--no-wait").stdout
    assert "Left out: 2 attachments or pictures, 1 notice from the app." in shown
