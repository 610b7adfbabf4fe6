import base64
from email.message import EmailMessage

import pytest

from epigraph.readers.mail.message import MAX_MAIL_BYTES
from tests.readers import samples
from tests.readers.reading import read_all, read_clean, save

SEPARATOR = b"From dana@example.com Thu Mar 14 09:00:00 2024\n"


def mail(body="Hello", **headers):
    fields = {"From": "dana@example.com", "Subject": "News", **headers}
    head = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in fields.items())
    return f"{head}\n".encode() + (body if isinstance(body, bytes) else body.encode()) + b"\n"


def read_mail(tmp_path, *arguments, **headers):
    return read_clean(save(tmp_path / "a.eml", mail(*arguments, **headers)))


def test_an_mbox(tmp_path):
    reading = read_clean(save(tmp_path / "a.mbox", samples.MBOX))
    assert reading.messages[0] == {
        "speaker": {"name": "Dana Whitfield", "email": "dana@example.com"},
        "to": [{"name": "Zoë Hale", "email": "zoe@example.com"}],
        "at": "2024-03-14T10:00:00+01:00",
        "text": "I moved to Köln.",
    }
    assert reading.texts[1:] == ["Well done!"]
    assert [episode["thread"] for episode in reading.episodes] == ["1@example.com"] * 2
    assert reading.lines == [1, 10]
    assert read_clean(save(tmp_path / "a.eml", samples.MAIL)).episodes == reading.episodes[:1]


def test_a_thread_is_followed_without_references(tmp_path):
    mails = [mail(Message_ID=f"<{n}@x>", In_Reply_To=f"<{n - 1}@x>") for n in (1, 2, 3)]
    reading = read_clean(save(tmp_path / "a", b"".join(SEPARATOR + each for each in mails)))
    assert [episode["thread"] for episode in reading.episodes] == ["0@x"] * 3


def test_from_in_a_body_starts_no_mail(tmp_path):
    body = "Hi\n\nFrom 10:00 on\nRoom: 5\n\n>From now on"
    reading = read_clean(save(tmp_path / "a", SEPARATOR + mail(body)))
    assert reading.texts == [body.replace(">", "")]
    assert reading.episodes[0]["occurred_at"] == "2024-03-14T09:00:00Z"


def test_mails_with_no_id_stay_apart(tmp_path):
    path = save(tmp_path / "a", SEPARATOR + mail("One") + SEPARATOR + mail("Two"))
    assert len(read_clean(path).by_id) == 2


@pytest.mark.parametrize(
    ("header", "recipients"),
    [
        ('"Hale, Zoe" <z@x.org>, s@x.org', [("Hale, Zoe", "z@x.org"), (None, "s@x.org")]),
        ("Hale, Zoe <z@x.org>; Sam <s@x.org>", [("Hale, Zoe", "z@x.org"), ("Sam", "s@x.org")]),
        ("=?utf-8?q?Hale=2C_Zo=C3=AB?= <z@x.org>", [("Hale, Zoë", "z@x.org")]),
        ("Team: z@x.org (Zoe), 's@x.org' <s@x.org>;", [("Zoe", "z@x.org"), (None, "s@x.org")]),
        ("undisclosed-recipients:;", []),
    ],
)
def test_recipients(tmp_path, header, recipients):
    (message,) = read_mail(tmp_path, Cc=header).messages
    assert [(each.get("name"), each["email"]) for each in message.get("to", [])] == recipients


@pytest.mark.parametrize(
    ("declared", "real", "text"),
    [
        ("koi8-r", "koi8-r", "Привет"),
        ("iso-2022-jp", "iso-2022-jp", "こんにちは"),
        ("iso-2022-jp", "iso2022_jp_ext", "ｶﾀｶﾅです"),
        ("euc-jp", "euc_jis_2004", "①会議"),
        ("gb2312", "gbk", "朱镕基"),
        ("iso-8859-1", "cp1252", "“café”"),
        ("iso-8859-1", "utf-8", "café"),
        ("utf-8", "cp1252", "café"),
        ("unknown-8bit", "utf-8", "café"),
    ],
)
def test_charsets(tmp_path, declared, real, text):
    encoded = base64.b64encode(text.encode(real)).decode()
    reading = read_mail(
        tmp_path,
        encoded,
        Subject=f"é =?{declared}?B?{encoded}?=",
        Content_Type=f"text/plain; charset={declared}",
        Content_Transfer_Encoding="base64",
    )
    assert (reading.texts, reading.episodes[0]["title"]) == ([text], f"é {text}")


@pytest.mark.parametrize("headers", [{"Content_Type": "text/plain; charset=ISO-2022-JP"}, {}])
def test_japanese_as_windows_writes_it(tmp_path, headers):
    body = b"\x1b$B-!2q5D-j|b\x1b(B \x0e6E\x0f \xb6"
    assert read_mail(tmp_path, body, **headers).texts == ["①会議㈱髙 ｶﾅ ｶ"]


@pytest.mark.parametrize(
    ("headers", "reason"),
    [
        ({"X_Gmail_Labels": "Opened,Spam"}, "spam"),
        ({"X_Gmail_Labels": "Trash,Category Personal"}, "deleted"),
        ({"X_Gmail_Labels": "=?UTF-8?Q?Ge=C3=B6ffnet,Papierkorb?="}, "deleted"),
        ({"X_Mozilla_Status": "0009"}, "deleted"),
        ({"X_Status": "AD"}, "deleted"),
        ({"X_Gmail_Labels": 'Inbox,Not Spam,"Bags, Trash"', "X_Mozilla_Status": "0011"}, None),
    ],
)
def test_spam_and_deleted_mail_is_counted(tmp_path, headers, reason):
    reading = read_mail(tmp_path, **headers)
    assert (reading.texts, reading.left_out) == (([], {reason: 1}) if reason else (["Hello"], {}))


def test_html_only_mail(tmp_path):
    html = (
        "<html><head><meta charset=latin1><style>p {}</style></head><body>"
        "<div style='display: none'>preview</div><p>I <b>joined</b>\nA&amp;B,&nbsp;Köln.<br>Bye"
        "<table><tr><td>Tel<td>555</table><script>x()</script>"
    )
    reading = read_mail(tmp_path, html, Content_Type="text/html; charset=utf-8")
    assert reading.texts == ["I joined A&B, Köln.\nBye\n\nTel 555"]


@pytest.mark.parametrize(
    "quote",
    [
        "On Thu, 14 Mar 2024 at 10:00, Sam <s@x.org> wrote:\n\n> I work at Initech.",
        "On Thu, 14 Mar 2024 at 10:00, Sam Idris <\ns@x.org> wrote:\n> I work at Initech.",
        "On 14 March, Sam wrote:\nI work at Initech.\nOn 13 March, Kim wrote:\n> Hi\nMore",
        "Am 14.03.2024 um 10:00 schrieb Sam:\n> I work at Initech.",
        "2024年3月14日(木) 10:00 Sam <s@x.org>:\n> I work at Initech.",
        "-----Original Message-----\nFrom: Sam\nSent: Thursday\n\nI work at Initech.",
        "________________________________\nFrom: Sam\nSent: Thu\nSubject: x\n\nI work at Initech.",
        "De : Sam\nEnvoyé : jeudi\nÀ : Dana\nObjet : x\n\nI work at Initech.",
        "> I work at Initech.",
    ],
)
def test_a_quoted_reply_is_left_out(tmp_path, quote):
    own = "Note: well done.\nOn Monday I start too"
    assert read_mail(tmp_path, f"{own}\n{quote}", Subject="Re: News").texts == [own]


def test_answers_between_quotes_are_kept(tmp_path):
    body = "On 14 March, Sam wrote:\n> Where?\nIn Oslo.\n> When?\nIn May.\n-- \nDana, 555-0143"
    reading = read_mail(tmp_path, body, In_Reply_To="<1@x>")
    assert reading.texts == ["In Oslo.\nIn May.\n--\nDana, 555-0143"]


def test_what_only_looks_like_a_quote_is_kept(tmp_path):
    body = "On the board she wrote:\nShip it.\nFrom: Oslo\nTo: Bergen\nDate: Friday\nSee you."
    assert read_mail(tmp_path, body, Subject="Re: Trip").texts == [body]


def test_a_forward_is_kept_but_not_credited_to_the_sender(tmp_path):
    outer, inner = EmailMessage(), EmailMessage()
    outer["From"], inner["From"] = "dana@example.com", "sam@example.com"
    inner.set_content("I work at Initech.")
    outer.set_content("See this.")
    outer.add_attachment(inner)
    outer.add_attachment("attached words", filename="a.txt")
    reading = read_clean(save(tmp_path / "a.eml", bytes(outer)))
    own, forwarded = reading.messages
    assert reading.left_out == {"attachments": 1}
    assert own["text"] == "See this."
    assert forwarded.keys() == {"text"}
    assert forwarded["text"].endswith("From: sam@example.com\n\nI work at Initech.")


def test_flowed_lines_are_joined(tmp_path):
    reading = read_mail(
        tmp_path, "I joined \nNorvale.\nBye", Content_Type="text/plain; format=flowed"
    )
    assert reading.texts == ["I joined Norvale.\nBye"]


def test_a_huge_attachment_is_passed_over_and_a_huge_text_is_refused(tmp_path):
    filler = b"A" * MAX_MAIL_BYTES
    parts = b"--b\n\nSee the film.\n--b\nContent-Type: video/mp4\n\n" + filler + b"\n--b--"
    mails = [mail(parts, Content_Type="multipart/mixed; boundary=b"), mail(filler), mail("Last")]
    reading = read_all(save(tmp_path / "a", b"".join(SEPARATOR + each for each in mails)))
    assert reading.texts == ["See the film.", "Last"]
    assert "over the limit" in reading.problem.reason


def test_an_unreadable_date_is_reported_unless_delivery_gives_one(tmp_path):
    assert read_all(save(tmp_path / "a.eml", mail(Date="soon"))).problem.field == "Date"
    reading = read_mail(tmp_path, Date="soon", Received="by x; 14 Mar 2024 10:00:00 -0000")
    assert reading.episodes[0]["occurred_at"] == "2024-03-14T10:00:00Z"


@pytest.mark.parametrize(
    "headers",
    [
        {"Content_Type": 'text/plain; a="' + ";" * 1_000_000},
        {"Content_Type": "text/plain; charset=unicode_escape"},
        {"To": '\\"' * 20_000},
    ],
)
def test_absurd_headers_leave_the_text_readable(tmp_path, headers):
    assert read_mail(tmp_path, "a\\nb", **headers).texts == ["a\\nb"]
