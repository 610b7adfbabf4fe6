"""What users type to an assistant: clipped, in lower case, and corrected a turn later."""

from dataclasses import replace

import pytest

from epigraph.extraction.local import LocalExtractor
from epigraph.extraction.rules.grounding import ground
from epigraph.model.chunks import Chunk
from epigraph.model.vocabulary import Vocabulary
from tests.extraction.local.extracting import chunk_of, extract, facts, lines_of

CLIPPED = {
    "cant stand jazz": "Dana DISLIKES jazz",
    "not a big fan of cilantro tbh": "Dana DISLIKES cilantro",
    "love spicy food, hate olives": "Dana DISLIKES olives; Dana LIKES spicy food",
    "i luv thai food": "Dana LIKES thai food",
    "no kids": "Dana HAS kids denied",
    "budget: 1200 eur": "Dana HAS_BUDGET 1200 eur",
    "im alergic to peanuts": "Dana ALLERGIC_TO peanuts",
    "my wifes name is priya": "Dana SPOUSE_OF priya",
    "my daughters 7 btw": "Dana's daughter HAS_AGE 7",
    "im a 29 yr old teacher": "Dana HAS_ROLE teacher",
    "Don't forget I'm vegan": "Dana IS vegan",
    "oops my sister's name is Anna not Hannah": "Dana SIBLING_OF Anna",
}
AMOUNTS = {
    "I'm taking 2 tablets of ibuprofen a day": "Dana TAKES ibuprofen = 2 tablets",
    "lisinopril is now 20mg": "Dana TAKES lisinopril = 20mg",
    "rent went up to 1950 this month ugh": "Dana HAS_RENT 1950 from 2024-06",
    "I drive a 2019 corolla": "Dana DRIVES corolla",
    "my mum is 81 and lives alone": "Dana's mum HAS_AGE 81",
    "I have a 3 year old": "Dana HAS 3 year old",
    "I'm 5 months pregnant": "Dana IS 5 months pregnant",
}
CHANGES = {
    "my doctor took me off metformin": "Dana TAKEN_OFF metformin",
    "my doctor put me on statins": "Dana IS_ON statins",
    "I'm back on sertraline": "Dana IS_ON sertraline",
    "I used to like running but not anymore": "Dana LIKES running ended",
    "I no longer like coffee": "Dana LIKES coffee ended",
    "gave my old laptop to my nephew": "Dana GAVE_AWAY old laptop",
    "cancelled my netflix": "Dana CANCELLED netflix",
    "we decided not to go to rome": "Dana PLANS trip to rome withdrawn",
    "the wedding got pushed to september": "Dana PLANS wedding from 2024-09",
}
DENIALS = {
    "I don't eat pork or shellfish": "Dana EATS pork denied; Dana EATS shellfish denied",
    "i neither smoke nor drink": "Dana DOES drink denied; Dana DOES smoke denied",
    "I like neither cats nor dogs": "",
    "wait no, i'm not allergic to penicillin": "Dana ALLERGIC_TO penicillin withdrawn",
}
INSTRUCTIONS = {
    "pls always answer in spanish": "Dana INSTRUCTS language of answers = spanish",
    "stop calling me buddy": "Dana INSTRUCTS stop calling me buddy",
    "I want shorter answers": "Dana INSTRUCTS give shorter answers",
    "from now on no markdown": "Dana INSTRUCTS no markdown",
}
SHAPES = CLIPPED | AMOUNTS | CHANGES | DENIALS | INSTRUCTIONS


@pytest.mark.parametrize("text", SHAPES)
def test_a_careless_message_is_read_like_a_careful_one(text):
    assert facts(text) == SHAPES[text]


@pytest.mark.parametrize(
    "text",
    [
        "I have a question about taxes",
        "I'm getting an error when I run the script",
        "I'm confused about the second paragraph",
        "Love the new design",
        "No children were harmed.",
        "I did quit after all.",
        "I need a few months of sleep.",
        "Short call, since we never manage to be in one room.",
    ],
)
def test_talk_about_the_task_at_hand_is_no_fact(text):
    assert facts(text) == ""


def test_a_clipped_note_with_no_speaker_is_not_about_the_user():
    assert facts((None, "Allergic to penicillin.")) == ""


def last_reply(*texts):
    """The last of Dana's and an assistant's alternating turns, each in an episode of its own."""
    speakers = (("Dana", "assistant")[n % 2] for n in reversed(range(len(texts))))
    turns = [
        replace(turn, role="assistant") if turn.speaker_label == "assistant" else turn
        for turn in chunk_of(*zip(speakers, texts, strict=True)).turns
    ]
    chunk = Chunk(tuple(turns[-1:]), tuple(turns[:-1]))
    reply = LocalExtractor().extract(chunk, Vocabulary())
    return ground(reply.extraction, chunk, Vocabulary()).extraction


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ("My budget is $2,000", "Make that $2,400", "Dana HAS_BUDGET $2,400"),
        ("My rent is $1,800", "actually make it 1900", "Dana HAS_RENT $1900"),
        ("I take 10 mg of lisinopril", "sorry, it's 20 mg", "Dana TAKES lisinopril = 20 mg"),
        ("I weigh 82kg", "down to 79kg now", "Dana WEIGHS 79kg"),
        ("Leo is 7", "wait no, 8", "Leo HAS_AGE 8"),
        (
            "I live in Leeds",
            "sorry i meant York",
            "Dana LIVES_IN Leeds withdrawn; Dana LIVES_IN York",
        ),
        (
            "I have a dentist appointment on Friday",
            "sorry i meant monday",
            "Dana PLANS dentist appointment from 2024-06-17",
        ),
        ("I take 10 mg of lisinopril", "no, 3", ""),
        ("I take 10 mg of lisinopril", "make it shorter", ""),
        ("Give me 3 dinner ideas", "make that 5", ""),
        ("I love sushi", "I mean it", ""),
    ],
)
def test_a_correction_takes_the_place_of_what_it_corrects(first, then, expected):
    assert lines_of(last_reply(first, "Noted.", then)) == expected


def test_a_correction_in_the_same_message_leaves_only_the_right_value():
    assert facts("My budget is $2,000. Sorry, I meant $2,400.") == "Dana HAS_BUDGET $2,400"


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ("I drive a Subaru", "sold it yesterday", "Dana sold the Subaru on 11 June 2024."),
        ("I take 10 mg of lisinopril", "I stopped taking it", "Dana stopped taking lisinopril."),
        ("I'm flying to Oslo in July", "I cancelled it", "Dana cancelled the trip to Oslo."),
    ],
)
def test_a_brief_acknowledgement_does_not_change_the_subject(first, then, expected):
    assert [fact.fact for fact in last_reply(first, "Noted.", then).facts] == [expected]


def test_a_long_reply_may_change_the_subject():
    advice = "A roof box would give you more room. Several makers sell one that fits without tools."
    assert last_reply("I drive a Subaru", advice, "I sold it").facts == []


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What dose of metformin are you on?", "850 mg", "Dana is on 850 mg of metformin."),
        ("What's your budget?", "around $3k i think", "Dana's budget is around $3k."),
        ("How old is Leo?", "he's 8 now", "Leo is 8 years old."),
        ("Do you smoke?", "used to", "Dana used to smoke."),
        ("Do you have kids?", "yeah two", "Dana has two kids."),
        ("Are you vegetarian?", "not anymore", "Dana is no longer vegetarian."),
        ("Which do you prefer, tea or coffee?", "tea", "Dana prefers tea."),
        ("Any dietary needs?", "no nuts", 'Asked "Any dietary needs?", Dana answered "no nuts".'),
        ("Would you like a summary?", "the short version", None),
        ("What error do you see?", "The module is missing from the path", None),
    ],
)
def test_a_short_answer_to_an_assistant_is_kept(question, answer, expected):
    found = [fact.fact for fact in last_reply(question, answer).facts]
    assert found == ([expected] if expected else [])


def test_a_view_that_is_told_to_a_friend_is_kept_as_said():
    view = (
        "Cheap buses matter to the villages along the coast. Nobody can reach the clinic by foot."
    )
    (fact,) = extract("The council met.", ("Ken", view)).facts
    assert fact.fact == "Ken said that cheap buses matter to the villages along the coast."
