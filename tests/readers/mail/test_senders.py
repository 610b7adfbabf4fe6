import pytest

from tests.readers.mail.test_mail import read_mail

OLA = {"name": "Ola Brandt", "email": "ola@example.com"}
LIST = {"email": "potters@lists.example", "kind": "list"}
VIA = {"From": "\"'Ola Brandt' via Potters\" <potters@lists.example>", "To": LIST["email"]}
POST = {"List_Post": "<mailto:potters@lists.example>"}


@pytest.mark.parametrize(
    "headers",
    [
        VIA | {"X_Original_From": "Ola Brandt <ola@example.com>", "Reply_To": "kim@example.com"},
        VIA | {"Reply_To": "potters@lists.example, Ola Brandt <ola@example.com>"},
        VIA | {"Reply_To": "ola@example.com"},
        VIA | {"Reply_To": LIST["email"], "Cc": "Ola Brandt <ola@example.com>"},
        POST
        | {"From": "Ola Brandt via groups.io <ola=example.com@groups.io>"}
        | {"Reply_To": "potters@lists.example,ola@example.com"},
        POST | {"From": "ola at example.com (Ola Brandt)", "Precedence": "bulk"},
        {"From": "Ola Brandt <ola@example.com>", "To": LIST["email"]}
        | {"List_Id": "Potters <potters.lists.example>", "List_Unsubscribe": "<https://x.example>"},
    ],
)
def test_a_post_to_a_list_is_its_authors(tmp_path, headers):
    (message,) = read_mail(tmp_path, **headers).messages
    assert (message["speaker"], message["to"]) == (OLA, [LIST])


def test_an_author_never_gets_the_lists_address_or_a_strangers(tmp_path):
    (message,) = read_mail(tmp_path, **VIA, Reply_To="Kim Roe <kim@example.com>").messages
    assert message["speaker"] == {"name": "Ola Brandt"}


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ({"From": "Shop <no-reply@shop.example>"}, "bot"),
        (
            {"From": "Ola <notifications@hub.example>", "List_Post": "<mailto:r+1@hub.example>"},
            "bot",
        ),
        ({"Auto_Submitted": "auto-generated"}, "bot"),
        ({"List_Unsubscribe": "<https://shop.example/u>", "List_Id": "<a1.shop.example>"}, "bot"),
        ({"From": LIST["email"], **POST}, "list"),
        ({"Auto_Submitted": "auto-replied", "Precedence": "bulk"}, None),
        ({"Auto_Submitted": "auto-generated", "Sender": "calendar@example.org"}, None),
        ({"From": "Ana Via Rossi <juno.replyman@example.com>"}, None),
    ],
)
def test_senders_that_are_no_people(tmp_path, headers, kind):
    assert read_mail(tmp_path, **headers).messages[0]["speaker"].get("kind") == kind


@pytest.mark.parametrize(
    "footer",
    [
        "Sent from my iPhone",
        "CONFIDENTIALITY NOTICE: The contents are for the addressee.",
        "This email and any files transmitted with it are confidential and\n"
        "intended solely for the use of the individual to whom they are sent.",
        "Norvale Ltd is registered in England and Wales, number 01234567.",
        "_" * 40 + "\nPotters mailing list\npotters@lists.example\nhttps://lists.example/potters",
        "--\nYou received this message because you are subscribed to the Potters group.\n"
        "To unsubscribe from this group, write to potters+leave@lists.example.",
        "-" * 40 + "\nFor information about our forums see https://lists.example",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_footer_is_kept_apart(tmp_path, footer, gap):
    own = "I live in Leeds.\n\n--\nOla Brandt\nGlazer, Fenwick Looms"
    first, notice = read_mail(tmp_path, own + gap + footer, **POST).messages
    assert (first["text"], notice) == (own, {"role": "notice", "text": footer})


@pytest.mark.parametrize(
    "text",
    [
        "Please keep this email confidential: I am joining Norvale.",
        "How do I unsubscribe? I want to unsubscribe from the newsletter.",
        "I joined the Potters mailing list\nlast week.",
        "Sent from my office in Leeds.",
        "Bye\n" + "-" * 40 + "\nOla Brandt, Fenwick Looms, https://fenwick.example",
    ],
)
def test_a_persons_words_are_no_footer(tmp_path, text):
    assert read_mail(tmp_path, text, **POST).texts == [text]


def test_a_banner_takes_nothing_below_it(tmp_path):
    banner = "CAUTION: This email originated from outside of the organization."
    assert read_mail(tmp_path, f"{banner}\nI live in Leeds.").texts == ["I live in Leeds.", banner]
