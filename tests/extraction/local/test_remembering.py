"""What people say, and later change, through the whole pipeline with no key."""

from datetime import date, timedelta

import pytest

from tests.support.deployment import Deployment

# Each speaker says one line a month from January 2024, in a thread of their own. A pair is an
# assistant's turn and the reply, which are two episodes.
STORIES = {
    "Ada Dose": [
        "I take 10 mg of lisinopril",
        "I take vitamin D",
        "my lisinopril was raised to 20 mg",
    ],
    "Bo Car": ["I drive a Subaru", "I sold my car"],
    "Cy Scooter": ["I own a Vespa.", "I sold the Vespa yesterday."],
    "Di Budget": ["My budget is $2,000", "My budget is $2,400"],
    "Ed Shares": ["I hold 200 shares of Fenwick Looms.", "I hold 350 shares of Fenwick Looms."],
    "Flo Age": ["Leo is 7", "Leo is 8"],
    "Gus Taste": ["I love sushi.", "I hate sushi."],
    "Hal Trip": ["I'm going to Lisbon on March 14.", "I cancelled my trip to Lisbon."],
    "Ivy Wrong": ["I'm allergic to peanuts", "I was wrong, I'm not allergic to peanuts"],
    "Jo Daughter": ["My daughter is allergic to shellfish"],
    "Kit Three": ["I'm vegetarian", "Keep your answers short", "We're saving for a house"],
    "Lou Husband": [("What's your husband's name?", "Tom.")],
    "Mo Job": ["I work at Stripe", *["Hello"] * 4, ("Still at Stripe?", "No, not since May.")],
    "Ola Off": ["I take 10 mg of lisinopril", "I'm off lisinopril now"],
    "Pam Switch": ["I take ibuprofen", "switched from ibuprofen to naproxen"],
    "Quin Rent": ["My rent is $2,000", ("Noted.", "Make that $2,400")],
    "Rae Town": ["I live in Leeds", ("Noted.", "sorry i meant York")],
    "Sam Tongue": ["Always answer in Spanish", "actually, always reply in English"],
    "Tia Flat": ["I live at 12 Elm Street in Leeds", "I moved to 3 Mill Lane, Leeds"],
    "Uma Away": ["My address is 48 Birch Lane, Salem.", "I moved to Berlin"],
    "Ned Phone": ["My number is 415-555-0132.", "My old number 415-555-0132 no longer works."],
}


def episodes():
    for name, lines in STORIES.items():
        for month, line in enumerate(lines):
            question, text = line if isinstance(line, tuple) else (None, line)
            day = date(2024, 1, 10) + timedelta(31 * month)
            messages = [{"role": "assistant", "content": question}] if question else []
            messages.append({"role": "user", "name": name, "content": text})
            for minute, message in enumerate(messages):
                at = f"{day}T10:0{minute}:00Z"
                yield {"thread": name, "occurred_at": at, "messages": [message]}


@pytest.fixture(scope="module")
def graph(servers_home, shared_provider):
    settings = {"extractor": "local", "embedder": "none"}
    deployment = Deployment(servers_home, shared_provider, redis_number=2, **settings)
    try:
        deployment.start_worker()
        # Last first, since the order of arrival must not matter.
        deployment.memory.add(*reversed(list(episodes())))
        return deployment.memory.export()
    finally:
        deployment.close()


def facts_of(graph, name):
    (entity,) = (each["id"] for each in graph["entities"] if each["name"] == name)
    return [fact for fact in graph["facts"] if entity in (fact["source"], fact["target"])]


HOLDING = {
    "Ada Dose": {"Ada Dose's lisinopril was raised to 20 mg.", "Ada Dose takes vitamin D."},
    "Bo Car": {"Bo Car sold their car."},
    "Cy Scooter": {"Cy Scooter sold the Vespa on 9 February 2024."},
    "Di Budget": {"Di Budget's budget is $2,400."},
    "Ed Shares": {"Ed Shares holds 350 shares of Fenwick Looms."},
    "Leo": {"Leo is 8."},
    "Gus Taste": {"Gus Taste hates sushi."},
    "Hal Trip": set(),
    "Ivy Wrong": set(),
    "Jo Daughter's daughter": {"Jo Daughter's daughter is allergic to shellfish."},
    "Kit Three": {
        "Kit Three is vegetarian.",
        'Kit Three gave a standing instruction: "keep your answers short".',
        "Kit Three and others are saving for a house.",
    },
    "Lou Husband": {"Lou Husband is married to Tom."},
    "Mo Job": set(),
    "Tia Flat": {"Tia Flat lives at 3 Mill Lane, Leeds."},
    "Uma Away": {"Uma Away lives in Berlin."},
    "Ned Phone": set(),
    "Ola Off": {"Ola Off is off lisinopril now."},
    "Pam Switch": {"Pam Switch switched from ibuprofen to naproxen."},
    "Quin Rent": {"Quin Rent's rent is $2,400."},
    "Rae Town": {"Rae Town lives in York."},
    "Sam Tongue": {'Sam Tongue gave a standing instruction: "always reply in English".'},
}


@pytest.mark.parametrize("name", HOLDING)
def test_only_the_latest_word_holds(graph, name):
    holding = {fact["fact"] for fact in facts_of(graph, name) if fact["invalid_at"] is None}
    assert holding == HOLDING[name]


@pytest.mark.parametrize(
    ("name", "relation", "until"),
    [
        ("Ada Dose", "TAKES", "2024-03-12"),
        ("Bo Car", "DRIVES", "2024-02-10"),
        ("Cy Scooter", "OWNS", "2024-02-09"),
        ("Gus Taste", "LIKES", "2024-02-10"),
        ("Mo Job", "WORKS_AT", "2024-05"),
    ],
)
def test_what_was_replaced_is_history(graph, name, relation, until):
    ended = [fact for fact in facts_of(graph, name) if fact["invalid_at"]]
    assert [(fact["relation"], fact["invalid_at"][: len(until)]) for fact in ended] == [
        (relation, until)
    ]
