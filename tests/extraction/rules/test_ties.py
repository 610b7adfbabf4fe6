"""Ties from an episode's headers, and who among its participants is a person."""

import pytest

from tests.model.episodes import chat, read

ANA = {"name": "Ana Holt", "email": "ana@kiln.example"}
IVO = {"name": "Ivo Tarn", "email": "ivo@kiln.example"}


def ties(payload):
    mentions, statements = read(payload)
    return [(mentions[s.source].label, s.relation, mentions[s.target].label) for s in statements]


def mail(sender, *to):
    return {"channel": "email", "messages": [{"speaker": sender, "to": to, "text": "Hello."}]}


def test_a_mail_ties_its_sender_to_each_person_and_list():
    potters = {"name": "Potters", "email": "potters@lists.kiln.example"}
    assert ties(mail(ANA, IVO, ANA, potters, {"email": "noreply@kiln.example"})) == [
        ("Ana Holt", "WROTE_TO", "Ivo Tarn"),
        ("Ana Holt", "TALKS_IN", "potters@lists.kiln.example"),
    ]


def test_a_tie_has_its_own_message_s_time_though_a_tool_s_result_follows():
    result = [{"type": "tool_result", "content": "42"}, {"type": "text", "text": "Got it."}]
    messages = [
        {"speaker": ANA, "to": [IVO], "text": "Hello.", "at": "2024-01-05T09:00:00Z"},
        {"role": "user", "content": result, "at": "2024-02-07T09:00:00Z"},
    ]
    [tie] = read({"messages": messages}).statements
    assert tie.said_at.isoformat() == "2024-01-05T09:00:00+00:00"


@pytest.mark.parametrize(("recipients", "expected"), [(10, 10), (11, 0), (500, 0)])
def test_an_announcement_ties_no_one(recipients, expected):
    to = [{"email": f"p{n}@kiln.example"} for n in range(recipients)]
    assert len(ties(mail(ANA, *to))) == expected


@pytest.mark.parametrize(
    ("sender", "kind"),
    [
        ({"name": "Kiln Shop", "email": "no-reply@kiln.example"}, "Bot"),
        ({"name": "Ivo Tarn", "email": "notifications@github.com"}, "Bot"),
        ({"name": "kiln/site", "email": "site@noreply.github.com"}, "Bot"),
        ({"name": "Deploys", "kind": "bot"}, "Bot"),
        ({"name": "dependabot[bot]"}, "Bot"),
        ({"email": "potters@googlegroups.com"}, "Channel"),
        ({"name": "Ivo Tarn", "email": "12+ivo@users.noreply.github.com"}, "Person"),
        ({"name": "Ivo Talbot", "email": "talbot@lists.example"}, "Person"),
    ],
)
def test_only_a_person_is_a_person_and_has_ties(sender, kind):
    assert read(mail(sender, ANA)).mentions[0].type == kind
    assert bool(ties(mail(sender, ANA))) == (kind == "Person")


@pytest.mark.parametrize(
    ("channel", "speakers", "expected"),
    [
        ("slack:eng", "Ana Ana", ["Ana in slack:eng"]),
        ("slack:D024BE91L", "Ana Ivo Ana", ["Ana to Ivo", "Ivo to Ana"]),
        ("whatsapp:Ivo", "Ana Ivo", ["Ana to Ivo", "Ivo to Ana"]),
        ("whatsapp:Ivo", "Ana", []),
        ("whatsapp:Choir", "Ana Ivo", ["Ana in whatsapp:Choir", "Ivo in whatsapp:Choir"]),
        ("standup", "Ana Ivo Mia", ["Ana in standup", "Ivo in standup", "Mia in standup"]),
        ("chat-17", "Ana Ivo", []),
        ("slack:help", "Ana assistant", []),
        ("slack:help", "user", []),
    ],
)
def test_a_chat_ties_its_speakers_to_a_group_or_to_each_other(channel, speakers, expected):
    payload = chat(*((each, "Hello.") for each in speakers.split())) | {"channel": channel}
    assert [f"{a} {r[-2:].lower()} {b}" for a, r, b in ties(payload)] == expected
