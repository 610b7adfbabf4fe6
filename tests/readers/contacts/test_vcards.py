import pytest

from tests.readers import samples
from tests.readers.reading import read_all, read_clean, save

ANDROID = """VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=48=61=6C=65;=5A=6F=
=C3=AB;;;
X-ANDROID-CUSTOM:vnd.android.cursor.item/nickname;Zo;1;;;;
TEL;HOME:+49 221 555 0100
TEL;CELL;PREF:+49 151 2345678
TEL;WORK;FAX:+49 221 555 0199
EMAIL;HOME:zoe@example.com
ADR;WORK:;;;Bonn;;;
ADR;HOME;ENCODING=quoted-printable;CHARSET=ISO-8859-1:;;Ring 1;K=F6ln;;;
ORG:Norvale, Inc.
TITLE:Chemist
PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQ
 SkZJRg
AQEASA==

NOTE;QUOTED-PRINTABLE:Likes tea,=0D=0Anot coffee
BDAY:--04-17"""
APPLE = r"""VERSION:3.0
N:Hale;Zoë;;;
FN:Zoë Hale
NICKNAME:Zo
ORG:Norvale\, Inc.;Research
TITLE:Chemist
item1.EMAIL;type=INTERNET;type=pref:zoe@example.com
TEL;type=CELL;type=VOICE;type=pref:+49 151 2345678
TEL;type=HOME:+49 221 555 0100
item2.TEL:+49 221 555 0199
item2.X-ABLabel:_$!<WorkFAX>!$_
item3.ADR;type=HOME:;;Ring 1;Köln;;;
NOTE:Likes tea\,\nnot cof
 fee
BDAY;X-APPLE-OMIT-YEAR=1604:1604-04-17
PHOTO;ENCODING=b;TYPE=JPEG:/9j/4AAQ"""
VERSION_4 = r"""VERSION:4.0
FN:Zoë Hale
NICKNAME:Zo
ORG:Norvale\, Inc.
TITLE:Chemist
EMAIL:zoe@example.com
TEL;TYPE=home:+49 221 555 0100
TEL;VALUE=uri;PREF=1;TYPE="voice,cell":tel:+49 151 2345678
ADR;LABEL="Ring 1: Köln":;;Ring 1;Köln;;;
NOTE:Likes tea\,\nnot coffee
BDAY:--0417
PHOTO:data:image/jpeg;base64,/9j/4AAQ"""


def cards(*bodies):
    return "".join(f"BEGIN:VCARD\n{body}\nEND:VCARD\n" for body in bodies).replace("\n", "\r\n")


@pytest.mark.parametrize("body", [ANDROID, APPLE, VERSION_4])
def test_each_version_gives_the_same_contact(tmp_path, body):
    reading = read_clean(save(tmp_path / "a.vcf", cards(body)))
    (episode,) = reading.episodes
    assert episode["entities"][0] == {
        "name": "Zoë Hale",
        "type": "Person",
        "email": "zoe@example.com",
        "phone": "+49 151 2345678",
    }
    assert {(fact["relation"], fact["target"]) for fact in episode["facts"]} == {
        ("WORKS_AT", "Norvale, Inc."),
        ("LIVES_IN", "Köln"),
        ("BORN_ON", "17 April"),
        ("HAS_ROLE", "Chemist"),
        ("HAS_PHONE", "+49 221 555 0100"),
        ("ALSO_KNOWN_AS", "Zo"),
    }
    assert "Note: Likes tea,\nnot coffee" in episode["content"]
    assert "Ring 1, Köln" in episode["content"]
    assert reading.left_out == {"attachments": 1}


def test_companies_and_groups(tmp_path):
    text = cards("FN:Front desk\nORG:Norvale;\nX-ABShowAs:COMPANY", "KIND:group\nFN:Family")
    reading = read_clean(save(tmp_path / "a.vcf", text))
    assert [each["entities"] for each in reading.episodes] == [
        [{"name": "Norvale", "type": "Company"}]
    ]
    assert reading.left_out == {"contact_groups": 1}


def test_only_a_uid_makes_two_cards_one_contact(tmp_path):
    text = cards(
        "UID:1\nFN:Ola", "UID:1\nFN:Ola Brandt\nREV:20240314T100000Z", "FN:Ola", "FN:Ola\nORG:A"
    )
    reading = read_clean(save(tmp_path / "a.vcf", text))
    assert (len(reading.by_id), reading.episodes[1]["occurred_at"]) == (3, "2024-03-14T10:00:00Z")


@pytest.mark.parametrize(
    "broken",
    ["BEGIN:VCARD\nFN:Cut\n", cards("VERSION:3.0"), cards("FN;CHARSET=x;QUOTED-PRINTABLE:=FF")],
)
def test_a_broken_card_costs_only_itself(tmp_path, broken):
    reading = read_all(save(tmp_path / "a.vcf", broken + samples.VCARD))
    assert (len(reading.episodes), reading.problem.line) == (1, 1)
