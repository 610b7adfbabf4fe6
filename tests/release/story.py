"""The episodes in the release's database, and what the scripted model reads in them."""

from pathlib import Path

DATA = Path(__file__).with_name("data")
DOMAIN = "story"
STAGES = ("extract", "resolve", "promote", "dedupe", "contradict", "embed", "collide")

DANA = {"name": "Dana Whitfield", "email": "dana@example.com"}
DANA_AT_WORK = {"name": "Dana Whitfield", "email": "d.whitfield@norvale.example"}
SAM = {"name": "Sam Idris", "email": "sam@kiln.example"}
OTHER_SAM = {"name": "Sam Idris", "email": "si@example.org"}
INES = {"name": "Inês Brandão", "email": "ines@example.com"}
OTHER_INES = {"name": "Inês Brandão", "email": "ib@example.org"}

_RELATIONS = {
    "LIVES_IN": ("I live in", "Location"),
    "WORKS_AT": ("I work at", "Company"),
    "SAILS": ("I sail", "Boat"),
}
_TOWNS = ("Tallow", "Birchgate", "Oxmere", "Fennick", "Larkhill", "Dunmoor", "Wexcombe")

# Each is an id, a year, a speaker, a relation and its target.
FINISHED = [
    ("portland", 2019, DANA, "LIVES_IN", "Portland"),
    ("seattle", 2023, DANA, "LIVES_IN", "Seattle"),
    ("norvale", 2021, DANA_AT_WORK, "WORKS_AT", "Norvale Labs"),
    ("kiln", 2022, SAM, "WORKS_AT", "Kiln Row"),
    ("halden", 2024, OTHER_SAM, "WORKS_AT", "Halden Freight"),
    ("petrel", 2020, INES, "SAILS", "Petrel"),
    ("skua", 2022, INES, "SAILS", "Skua"),
    ("porto", 2021, OTHER_INES, "LIVES_IN", "Porto"),
]
FORGOTTEN = ("denver", 2024, DANA, "LIVES_IN", "Denver")
FAILED = ("failed", 2018, DANA, "WORKS_AT", "Brightwater")
QUEUED = [
    (f"at-{stage}", 2010 + number, SAM, "LIVES_IN", _TOWNS[number])
    for number, stage in enumerate(STAGES)
]


def episode(id, year, speaker, relation, target):
    text = f"{_RELATIONS[relation][0]} {target}."
    return {
        "id": id,
        "occurred_at": f"{year}-03-01",
        "thread": speaker["email"],
        "tags": ["news"],
        "messages": [{"speaker": speaker, "text": text}],
    }


def script(provider, rows):
    provider.dimensions = 8
    for _, _, speaker, relation, target in rows:
        words, type = _RELATIONS[relation]
        entities = [{**speaker, "type": "Person"}, (target, type)]
        provider.script(f"{words} {target}", entities, [(speaker["name"], relation, target)])
