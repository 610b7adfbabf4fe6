"""A small file of each format."""

import json

JSONL = (
    '{"id": "a", "occurred_at": "2024-03-14T10:00:00Z", "content": "Zoë moved to Köln."}\n'
    '{"id": "b", "tags": ["team", "news"], "messages": [{"speaker": "Dana", "text": "Hi", '
    '"at": "2024-03-15T09:30:00Z"}]}\n'
)
JSON = json.dumps([json.loads(line) for line in JSONL.splitlines()], indent=2, ensure_ascii=False)

NOTE = """---
id: kickoff
title: Kickoff
date: 2024-03-14
tags: [team, café]
status: draft
---
Zoë leads the project.

She starts in May.
"""

MESSAGES = """timestamp,sender,message
2024-03-14 10:00:00,Dana Whitfield,"I joined Norvale Labs, in Köln."
2024-03-14 10:05:00,Zoë Hale,"Well done!
When?"
2024-03-15 18:30:00,Dana Whitfield,Last month.
"""

CONTACTS = """Name,Email,Phone,Company,Birthday
Dana Whitfield,dana@example.com,+1 202 555 0143,"Norvale Labs, Inc.",1990-05-15
Zoë Hale,zoe@example.com,,,1985-11-02
"""

WHATSAPP = """14/03/2024, 09:58 - Messages and calls are end-to-end encrypted. Tap to learn more.
14/03/2024, 10:00 - Dana Whitfield: I moved to Köln.
It rains: a lot.
14/03/2024, 10:05 - Zoë Hale: Well done!
02/04/2024, 18:30 - Dana Whitfield: Still raining.
"""

MAIL = """From: Dana Whitfield <dana@example.com>
To: Zoë Hale <zoe@example.com>
Subject: News
Date: Thu, 14 Mar 2024 10:00:00 +0100
Message-ID: <1@example.com>

I moved to Köln.
"""

MBOX = f"""From dana@example.com Thu Mar 14 09:00:00 2024
{MAIL}
From zoe@example.com Thu Mar 14 11:00:00 2024
From: =?utf-8?q?Zo=C3=AB_Hale?= <zoe@example.com>
To: dana@example.com
Subject: Re: News
Date: Thu, 14 Mar 2024 11:00:00 +0000
Message-ID: <2@example.com>
In-Reply-To: <1@example.com>
MIME-Version: 1.0
Content-Type: multipart/alternative; boundary="b"

--b
Content-Type: text/html; charset="utf-8"
Content-Transfer-Encoding: quoted-printable

<p>Well done!</p><div>On 14 Mar 2024, Dana wrote:</div><blockquote>K=C3=B6ln</blockquote>
--b--
"""

SLACK_DAY = json.dumps(
    [
        {
            "type": "message",
            "user": "U1",
            "user_profile": {"real_name": "Zoë Hale"},
            "ts": "1710410400.000100",
            "text": "Hello <@U1>",
        },
        {"type": "message", "user": "U2", "ts": "1710410460.000200", "text": "Hi"},
    ],
    indent=2,
    ensure_ascii=False,
)

VCARD = """BEGIN:VCARD
VERSION:3.0
FN:Zoë Hale
EMAIL;TYPE=INTERNET:zoe@example.com
ORG:Norvale Labs\\, Inc.;Research
NOTE;ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8:Met in K=C3=B6ln
BDAY:1985-11-02
END:VCARD
"""


def chatgpt(turns, key="c1", **fields):
    """A conversation with one branch. Each turn is a role, a text and seconds since its start."""
    mapping = {"root": {"message": None, "parent": None}}
    parent = "root"
    for role, text, seconds in turns:
        message = {
            "author": {"role": role},
            "create_time": 1710410400 + seconds,
            "content": {"content_type": "text", "parts": [text]},
            "recipient": "all",
        }
        mapping[f"m{seconds}"], parent = {"message": message, "parent": parent}, f"m{seconds}"
    conversation = {"title": "Plans", "create_time": 1710410400.0, "mapping": mapping}
    return {**conversation, "current_node": parent, "conversation_id": key, **fields}


def claude(turns, key="c1"):
    messages = [
        {
            "uuid": f"m{seconds}",
            "text": text,
            "content": [{"type": "text", "text": text}],
            "sender": "human" if role == "user" else role,
            "created_at": f"2024-03-14T10:{seconds // 60:02}:{seconds % 60:02}.000000Z",
        }
        for role, text, seconds in turns
    ]
    return {"uuid": key, "name": "Plans", "chat_messages": messages}


TURNS = [("user", "I am Zoë.", 0), ("assistant", "Hello.", 5)]

FILES = {
    "contacts.vcf": VCARD,
    "chatgpt.json": json.dumps([chatgpt(TURNS)], ensure_ascii=False),
    "claude.json": json.dumps([claude(TURNS)], ensure_ascii=False),
    "episodes.jsonl": JSONL,
    "episodes.json": JSON,
    "note.md": NOTE,
    "messages.csv": MESSAGES,
    "contacts.csv": CONTACTS,
    "chat.txt": WHATSAPP,
    "mail.eml": MAIL,
    "mail.mbox": MBOX,
    "2024-03-14.json": SLACK_DAY,
}
