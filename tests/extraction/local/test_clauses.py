"""Any clause as a fact: its wording, its kind, and the shape by which it can later change."""

import pytest

from epigraph.extraction.local import LocalExtractor
from epigraph.model.chunks import Chunk
from epigraph.model.vocabulary import Vocabulary
from tests.extraction.local.extracting import chunk_of, extract, facts

WORDINGS = {
    "Yeah, Mel, I took my kids to a pottery class yesterday!": [
        ("event", "Dana took their kids to a pottery class on 11 June 2024.")
    ],
    "I teach piano and I'm learning Welsh.": [
        ("state", "Dana teaches piano."),
        ("state", "Dana is learning Welsh."),
    ],
    "Went hiking last week, my knee still hurts.": [
        ("event", "Dana went hiking in the week before 12 June 2024."),
        ("state", "Dana's knee still hurts."),
    ],
    "Gardening helps me relax.": [("state", "Gardening helps Dana relax.")],
    "We're saving for a house": [("state", "Dana and others are saving for a house.")],
    "I want to learn Spanish.": [("plan", "Dana wants to learn Spanish.")],
    "I can't stand cilantro.": [("preference", "Dana cannot stand cilantro.")],
    "Look at the quilt that I sewed last month.": [("event", "Dana sewed the quilt in May 2024.")],
    "I bought a kayak. It helps me unwind.": [
        ("event", "Dana bought a kayak."),
        ("state", "The kayak helps Dana unwind."),
    ],
    "Please keep your answers short.": [
        ("instruction", 'Dana gave a standing instruction: "keep your answers short".')
    ],
    "I'm a nurse.": [(None, "Dana works as a nurse.")],
}


@pytest.mark.parametrize("text", WORDINGS)
def test_a_clause_is_reworded_to_stand_alone(text):
    assert [(fact.kind, fact.fact) for fact in extract(text).facts] == WORDINGS[text]


SHAPES = {
    "I take metformin 500 mg twice a day.": "Dana TAKES metformin = 500 mg",
    "I'm on 50mg of sertraline.": "Dana TAKES sertraline = 50mg",
    "My doctor increased my lisinopril dose from 10 mg to 20 mg.": "Dana TAKES lisinopril = 20 mg",
    "They upped my lisinopril to 40 mg.": "Dana TAKES lisinopril = 40 mg",
    "I take vitamin D": "Dana TAKES vitamin D",
    "I stopped taking lisinopril in May.": "Dana TAKES lisinopril until 2024-05",
    "Our budget went up to $2,400.": "Dana HAS_BUDGET $2,400",
    "I hold 350 shares of Fenwick Looms.": "Dana HOLDS Fenwick Looms = 350 shares",
    "My budget was $2,000.": "Dana HAS_BUDGET $2,000 ended",
    "I went to 3 museums.": "Dana WENT_TO 3 museums",
    "I ran 5 km today.": "Dana RAN 5 km from 2024-06-12",
    "My son Leo is 8 years old.": "Dana PARENT_OF Leo; Leo HAS_AGE 8",
    "I have type 2 diabetes.": "Dana HAS type 2 diabetes",
    "I'm vegan and allergic to nuts.": "Dana ALLERGIC_TO nuts; Dana IS vegan",
    "I'm no longer vegetarian.": "Dana IS vegetarian ended",
    "I used to love sushi.": "Dana LIKES sushi ended",
    "I'm not a fan of horror movies.": "Dana DISLIKES horror movies",
    "I have no pets.": "Dana HAS pets denied",
    "Our daughter can't eat gluten.": "Dana's daughter EATS gluten denied",
    "Sorry, I misspoke. I don't work at Globex.": "Dana WORKS_AT Globex withdrawn",
    "We're flying to Lisbon next Friday.": "Dana PLANS trip to Lisbon from 2024-06-14",
    "I'm not going to Lisbon anymore.": "Dana PLANS trip to Lisbon withdrawn",
    "The Lisbon trip is off.": "Dana PLANS trip to Lisbon withdrawn",
    "I'm not moving to Paris after all.": "Dana LIVES_IN Paris withdrawn",
    "My address is 48 Birch Lane, Salem.": "Dana LIVES_IN Salem = 48 Birch Lane",
    "I live at 12 Elm Street in Portland": "Dana LIVES_IN Portland = 12 Elm Street",
    "my address is 48 birch lane": "Dana HAS_ADDRESS 48 birch lane",
    "My landlord raised the rent to $1,900": "Dana HAS_RENT $1,900",
    "My birthday is April 17.": "Dana BORN_ON April 17",
    "From now on, use metric units.": "Dana INSTRUCTS use metric units",
    "Can you always reply in French?": "Dana INSTRUCTS language of answers = French",
}


@pytest.mark.parametrize("text", SHAPES)
def test_a_clause_has_the_shape_that_the_timeline_acts_on(text):
    assert facts(text) == SHAPES[text]


@pytest.mark.parametrize(
    "text",
    [
        "I'm so proud of you!",
        "Thanks, I really appreciate your help.",
        "I'm sure the food was great.",
        "I'll check it out.",
        "We make a great team.",
        "I could try pottery.",
        "If I had a dog, I'd walk more.",
        "Maybe I'll buy a boat.",
        "Should I take 20 mg of lisinopril?",
        "Never give up!",
        "Answer this question.",
        "I need a recipe for dinner.",
        "Translate this: I live in Berlin and I have two dogs.",
        '```python\nprint("I live in Oslo")\nI = have("a cat")\n```',
        "2024-06-12 10:00:01 ERROR I lost the connection to Redis",
        "> I moved to Rome.",
        "https://example.com/i-live-in-oslo?my=car",
        "Legal notices: J.P. Morgan is a member of FINRA.\nWe monitor our phone lines.",
        "This email is confidential and is intended for the named recipient. We accept no risk.",
    ],
)
def test_pleasantries_guesses_and_boilerplate_are_no_facts(text):
    assert facts(text) == ""


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What's your wife called?", "Ana.", "Ken SPOUSE_OF Ana"),
        ("And your dog's name?", "It's Biscuit!", "Ken HAS_PET Biscuit"),
        ("Which company do you work for?", "Kiln Row", "Ken WORKS_AT Kiln Row"),
        ("How old is your son?", "7", "Ken's son HAS_AGE 7"),
        ("What's your budget?", "About $2,000.", "Ken HAS_BUDGET $2,000"),
        ("Any allergies?", "Peanuts.", "Ken ALLERGIC_TO peanuts"),
        ("Do you have any pets?", "No.", "Ken HAS pets denied"),
        ("Still vegetarian?", "Not anymore.", "Ken IS vegetarian ended"),
        ("Where do you work?", "Why do you ask?", ""),
        ("Where do you work?", "Not telling.", ""),
        ("How are you?", "Fine.", ""),
    ],
)
def test_a_short_answer_is_spelled_out(question, answer, expected):
    assert facts(question, ("Ken", answer)) == expected


def test_earlier_turns_explain_a_reply_and_give_no_facts_themselves():
    earlier, reply = chunk_of("I live in Oslo. Where do you work?", ("Ken", "Kiln Row.")).turns
    found = LocalExtractor().extract(Chunk((reply,), (earlier,)), Vocabulary()).extraction
    assert [(fact.fact, fact.message) for fact in found.facts] == [("Ken works at Kiln Row.", 1)]
    assert {entity.name for entity in found.entities} == {"Ken", "Kiln Row"}


def test_a_remark_with_an_unclear_pronoun_is_kept_beside_its_question():
    (fact,) = extract("How is the yoga going?", ("Ken", "It really helps me sleep.")).facts
    assert fact.fact == 'Asked "How is the yoga going?", Ken said that it really helps them sleep.'


def test_a_named_relative_is_described_and_an_unnamed_one_is_called_so():
    found = extract("My daughter Mia plays chess. My brother keeps bees.")
    assert {(each.name, each.type, each.described_as) for each in found.entities} == {
        ("Dana", "Person", None),
        ("Mia", "Person", "Dana's daughter"),
        ("Dana's brother", "Person", None),
    }


def test_a_name_in_a_list_is_not_the_relative_before_it():
    assert "DATING" not in facts("My girlfriend, Toby, and I went to the lake.")


def test_a_user_who_gives_a_name_is_described_as_the_user():
    found = extract(("user", "My name is Ann Lee. I keep bees."))
    assert ("Ann Lee", "user") in {(each.name, each.described_as) for each in found.entities}
    assert [fact.fact for fact in found.facts] == ["The user keeps bees."]
