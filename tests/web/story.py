"""A small story that the tests of the console and the routes share."""

DANA = {"name": "Dana Whitfield", "email": "dana@example.com"}
OTHER_DANA = {"name": "Dana Whitfield", "email": "d.whitfield@norvale.example"}

_TARGET_TYPES = {"WORKS_AT": "Company", "LIVES_IN": "Location", "WORKS_ON": "Project"}


def told(id, day, channel, person, text, *facts):
    """An episode in which `person` says `text`. A fact is `(relation, target, [valid_at])`."""
    targets = [{"name": f[1], "type": _TARGET_TYPES.get(f[0], "Person")} for f in facts]
    return {
        "id": id,
        "occurred_at": day,
        "channel": channel,
        "messages": [{"speaker": person, "text": text}],
        "entities": [{**person, "type": "Person"}, *targets],
        "facts": [
            {"source": person["name"], **dict(zip(("relation", "target", "valid_at"), f))}  # noqa: B905
            for f in facts
        ],
    }


STORY = [
    told(
        *("chat-01", "2019-02-08", "chat:friends", DANA),
        "Settled in Portland at last. I start at Brightwater Analytics on Monday.",
        ("LIVES_IN", "Portland", "2019-02"),
        ("WORKS_AT", "Brightwater Analytics", "2019-02"),
    ),
    told(
        *("chat-07", "2021-09-20", "chat:friends", DANA),
        "Some news: I joined Norvale Labs last month. Marcus Okafor talked me into it.",
        ("WORKS_AT", "Norvale Labs", "2021-08"),
        ("KNOWS", "Marcus Okafor"),
    ),
    told(
        *("chat-12", "2023-06-11", "chat:friends", DANA),
        "The boxes are unpacked, and I live in Seattle now.",
        ("LIVES_IN", "Seattle", "2023-06"),
    ),
    told(
        *("mail-31", "2023-10-02", "mail:work", OTHER_DANA),
        "From this week I lead Project Kestrel here at Norvale Labs. Send me your drafts.",
        ("WORKS_AT", "Norvale Labs"),
        ("WORKS_ON", "Project Kestrel", "2023-10"),
    ),
    told(
        *("mail-58", "2024-03-04", "mail:work", OTHER_DANA),
        "I am based in Seattle, so mornings suit me best for the review.",
        ("LIVES_IN", "Seattle"),
    ),
    told(
        *("mail-60", "2024-03-09", "mail:work", {"name": "Sam Idris", "email": "sam@kiln.example"}),
        "I run the glaze room at Kiln Row.",
        ("WORKS_AT", "Kiln Row"),
    ),
    told(
        *("chat-15", "2024-04-01", "chat:club", {"name": "Sam Idris", "email": "si@example.org"}),
        "Late again, sorry: the shifts at Halden Freight have changed.",
        ("WORKS_AT", "Halden Freight"),
    ),
]

HOBBIES = 500
NAMESAKES = 11

# More than any page holds: Mara's home, job and spouse are the oldest of her facts, and each two of
# the namesakes are a candidate.
CROWD = [
    told(
        *("mara-1", "2015-05-01", "chat:home", {"name": "Mara Lindqvist"}),
        "Ivo Brandt and I are married, we live in Tallow, and I work at Kiln Row.",
        ("LIVES_IN", "Tallow", "2015-01"),
        ("WORKS_AT", "Kiln Row", "2015-02"),
        ("SPOUSE_OF", "Ivo Brandt", "2015-03"),
    ),
    {
        "id": "mara-2",
        "occurred_at": "2024-05-01",
        "entities": [{"name": "Mara Lindqvist", "type": "Person"}],
        "facts": [
            {"source": "Mara Lindqvist", "relation": "LIKES", "target": f"hobby {number}"}
            for number in range(HOBBIES)
        ],
    },
    *(
        told(
            *(f"noor-{number}", f"2024-01-{number + 1:02}", f"chat:room-{number}"),
            *({"name": "Noor Vasquez", "email": f"nv{number}@site{number}.example"}, "Hello."),
        )
        for number in range(NAMESAKES)
    ),
]
