"""The local extractor with the real spaCy model. Facts are checked as grounding leaves them."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epigraph.extraction.local import LocalExtractor
from epigraph.model.vocabulary import Vocabulary
from epigraph.providers.base import Usage
from tests.extraction.local.extracting import chunk_of, extract, facts

STATEMENTS = {
    "I joined Norvale Labs last month.": "Dana WORKS_AT Norvale Labs from 2024-05",
    "Starting at Halcyon next month!": "Dana WORKS_AT Halcyon from 2024-07",
    "Big news, joined Acme today!": "Dana WORKS_AT Acme from 2024-06-12",
    "I work at Fjordline Games.": "Dana WORKS_AT Fjordline Games",
    "I work at Morgan Stanley.": "Dana WORKS_AT Morgan Stanley",
    "I work at Trader Joe's now.": "Dana WORKS_AT Trader Joe's",
    "I work at Globex, not at Acme.": "Dana WORKS_AT Globex",
    "I work at a startup called Fernly.": "Dana WORKS_AT Fernly",
    "i work at acme corp": "Dana WORKS_AT acme corp",
    "I've been at Acme since last March.": "Dana WORKS_AT Acme from 2024-03",
    "I worked at Acme from 2015 to 2019.": "Dana WORKS_AT Acme from 2015 until 2019",
    "I left Norvale in April.": "Dana WORKS_AT Norvale until 2024-04",
    "I'm leaving Acme for Globex.": "Dana WORKS_AT Acme ended; Dana WORKS_AT Globex",
    "I no longer work for Globex.": "Dana WORKS_AT Globex ended",
    "I don't work at Globex anymore.": "Dana WORKS_AT Globex ended",
    "I joined the Sierra Club.": "Dana MEMBER_OF Sierra Club",
    "I'm a nurse at Mercy Hospital.": "Dana HAS_ROLE nurse; Dana WORKS_AT Mercy Hospital",
    "Acme's CEO, Jane Doe, is here.": "Jane Doe HAS_ROLE CEO; Jane Doe WORKS_AT Acme",
    "Ann is a director of Acme Labs.": "Ann HAS_ROLE director; Ann WORKS_AT Acme Labs",
    "I founded Acme, a firm based in Leeds.": "Acme LOCATED_IN Leeds; Dana FOUNDED Acme",
    "Ann's husband, the writer Tom Reed, came.": "Ann SPOUSE_OF Tom Reed",
    "We moved back to Denver in March.": "Dana LIVES_IN Denver from 2024-03",
    "I just moved to Austin!": "Dana LIVES_IN Austin",
    "moved to berlin last year": "Dana LIVES_IN berlin from 2023",
    "I used to live in Leeds.": "Dana LIVES_IN Leeds ended",
    "I left Chicago in 2018.": "Dana LIVES_IN Chicago until 2018",
    "I live in Oslo, do you?": "Dana LIVES_IN Oslo",
    "I've lived in Oslo for five years.": "Dana LIVES_IN Oslo from 2019",
    "I live in Reno, Nevada.": "Dana LIVES_IN Nevada; Dana LIVES_IN Reno; Reno LOCATED_IN Nevada",
    "Norvale Labs moved to Berlin.": "Norvale Labs LOCATED_IN Berlin",
    "Ben and Alice live in Bristol.": "Alice LIVES_IN Bristol; Ben LIVES_IN Bristol",
    "Ana de la Cruz moved to Zürich.": "Ana de la Cruz LIVES_IN Zürich",
    "I got married to Casey in June 2021.": "Dana SPOUSE_OF Casey from 2021-06",
    "me and casey got married last saturday": "Dana SPOUSE_OF casey from 2024-06-08",
    "My wife Casey works at Globex.": "Casey WORKS_AT Globex; Dana SPOUSE_OF Casey",
    "My ex-husband Tom called.": "Dana SPOUSE_OF Tom ended",
    "I have two kids, Mia and Leo.": "Dana PARENT_OF Leo; Dana PARENT_OF Mia",
    "I told my mom Tom works at Acme.": "Tom WORKS_AT Acme",
    "I got a puppy. Her name is Coco.": "Dana GOT puppy; Dana HAS_PET Coco",
    "I love hiking and jazz.": "Dana LIKES hiking; Dana LIKES jazz",
    "I was born on May 15, 1990.": "Dana BORN_ON 1990-05-15",
    "My number is (415) 555-0132.": "Dana HAS_PHONE (415) 555-0132",
    "Our home phone is +44 20 7946 0018.": "Dana HAS_PHONE +44 20 7946 0018",
    "Email me at d.w+x@example.co.uk.": "Dana HAS_EMAIL d.w+x@example.co.uk",
    "Call Ravi on 312-555-0175.": "Ravi HAS_PHONE 312-555-0175",
    "Jane Doe (jane@example.com) wrote.": "Jane Doe HAS_EMAIL jane@example.com",
    "People call me Dee.": "Dana ALSO_KNOWN_AS Dee",
    "Nadia moved to Dunhollow yesterday.": "Nadia LIVES_IN Dunhollow from 2024-06-11",
    "i moved to dunhollow": "Dana LIVES_IN dunhollow",
    "just started at deloitte lol": "Dana WORKS_AT deloitte",
    "i live in sf and work at stripe": "Dana LIVES_IN sf; Dana WORKS_AT stripe",
    "I'm based out of Seattle.": "Dana LIVES_IN Seattle",
    "I moved out of Berlin in May.": "Dana LIVES_IN Berlin until 2024-05",
    "I'm back in Toronto for good.": "Dana LIVES_IN Toronto",
    "It is a gift from my home country, Sweden.": "Dana COMES_FROM Sweden",
    "I'm from Ohio.": "Dana COMES_FROM Ohio",
    "Kreuzberg is a district of Berlin.": "Kreuzberg LOCATED_IN Berlin",
    "I'm on the payments team at Stripe.": "Dana WORKS_AT Stripe",
    "I work as a beekeeper.": "Dana HAS_ROLE beekeeper",
    "I'm a 34 year old teacher.": "Dana HAS_ROLE teacher",
    "I joined Acme in Jan '21.": "Dana WORKS_AT Acme from 2021-01",
    "I joined Acme the day before yesterday.": "Dana WORKS_AT Acme from 2024-06-10",
    "I joined Acme in 2019 and Globex in 2021.": (
        "Dana WORKS_AT Acme from 2019; Dana WORKS_AT Globex from 2021"
    ),
    "I joined Acme in 2019 and left last month.": (
        "Dana WORKS_AT Acme from 2019; Dana WORKS_AT Acme until 2024-05"
    ),
    "Tom works at Acme and Ann at Globex.": "Tom WORKS_AT Acme",
    "Acme fired Tom in May.": "Tom WORKS_AT Acme until 2024-05",
    "Acme acquired Globex in 2020.": "Acme OWNS Globex from 2020",
    "I work at Acme. Just kidding, I work at Globex.": "Dana WORKS_AT Globex",
    "Guess what - I got a puppy! Her name's Coco.": "Dana GOT puppy; Dana HAS_PET Coco",
    "Raj, my husband, is a pilot.": "Dana SPOUSE_OF Raj; Raj HAS_ROLE pilot",
    "Bob married Sue. She is a nurse.": "Bob SPOUSE_OF Sue; Sue HAS_ROLE nurse",
    "I love coffee but hate tea.": "Dana DISLIKES tea; Dana LIKES coffee",
    "I'm allergic to peanuts.": "Dana ALLERGIC_TO peanuts",
    "My email changed from a@example.com to b@example.com.": (
        "Dana HAS_EMAIL a@example.com ended; Dana HAS_EMAIL b@example.com"
    ),
    'Maria said "I live in Quito".': "Maria LIVES_IN Quito",
}


@pytest.mark.parametrize("text", STATEMENTS)
def test_a_statement_gives_its_facts_and_no_others(text):
    assert facts(text) == STATEMENTS[text]


@pytest.mark.parametrize(
    "text",
    [
        "Do you work at Hooli?",
        "does anna live in paris",
        "If I lived in Paris, I would work at Renault.",
        "I hope Tom joins Acme.",
        "I might be moving to Paris.",
        "I almost joined Nimbus.",
        "I don't think Tom works at Acme.",
        "I'm at Heathrow, boarding soon.",
        "@tom works at Acme",
        "My order number is 4155550132.",
        "Please email support@example.com for help.",
        "I love that picture!",
        "When I move to Paris I'll call you.",
        "It's not like I work at Google.",
        "Say I work at Acme, what then",
        "In the movie, Tom works at Acme.",
        "Ben thinks I work at Acme.",
        "My goal: work at NASA",
        "I'm at Costco now.",
        "Python works on Linux.",
        "Ann, my husband is late.",
        "Don't email me at dana@example.com.",
    ],
)
def test_what_states_no_fact_gives_none(text):
    assert facts(text) == ""


# None of these is a job, a home or a marriage of the speaker's, and none may end one.
LOOKALIKES = {
    "I want to move to Lisbon.": "Dana PLANS move to Lisbon",
    "I'm considering moving to Paris.": "Dana PLANS move to Paris",
    "I don't work at Globex.": "Dana WORKS_AT Globex denied",
    "I'm not married to Jill.": "Dana SPOUSE_OF Jill denied",
    "I'm no writer.": "Dana IS writer denied",
    "I turned down a job at Acme.": "Dana TURNED_DOWN a job at Acme",
    "I joined Maria for lunch.": "Dana JOINED Maria for lunch",
    "I left London this morning.": "Dana DID left London from 2024-06-12",
    "I moved the meeting to London.": "Dana MOVED the meeting to London",
    "We moved to Postgres last year.": "Dana MOVED to Postgres from 2023",
    "i work at night mostly": "Dana WORKS at night mostly",
    "My sister lives in Abuja.": "Dana's sister LIVES_IN Abuja",
    "My wife's number is 415-555-0132.": "Dana's wife HAS_PHONE 415-555-0132",
    "We moved to Paris when I was ten.": "Dana MOVED to Paris when they were ten",
    "My job interview at Acme went well.": "Dana SAYS Dana's job interview at Acme went well",
    "I'm working at Starbucks today.": "Dana WORKS at Starbucks from 2024-06-12",
    "I left Blue Bottle at 5.": "Dana DID left Blue Bottle at 5",
    "I quit Twitter.": "Dana QUIT Twitter",
    "I switched from Verizon to Vodafone.": "Dana SWITCHED_FROM Verizon",
    "I live in Apartment 4B.": "Dana LIVES in Apartment 4B",
    "I'm such a bad driver.": "Dana IS bad driver",
    "My wife's boss, Linda, is awful.": "Dana's wife REPORTS_TO Linda",
    "I showed my sister Paris.": "Dana SHOWED sister Paris",
}


@pytest.mark.parametrize("text", LOOKALIKES)
def test_what_only_looks_like_a_pattern_is_kept_as_what_it_is(text):
    assert facts(text) == LOOKALIKES[text]


def test_each_fact_has_its_own_speaker_turn_and_wording():
    found = extract(("Ann Lee", "I live in Oslo."), ("Bo Chen", "I left Acme.")).facts
    assert [(fact.message, fact.fact) for fact in found] == [
        (1, "Ann Lee lives in Oslo."),
        (2, "Bo Chen worked at Acme."),
    ]


def test_a_pronoun_reaches_back_a_turn():
    assert facts("Talked to Ben yesterday.", "he works at Altair now") == "Ben WORKS_AT Altair"


def test_a_pronoun_for_someone_unnamed_falls_on_nobody_else():
    assert (
        facts("Tom is nice. My sister is too. She works at Acme.") == "Dana's sister WORKS_AT Acme"
    )


def test_a_bare_answer_takes_its_relation_from_the_question():
    assert facts("Where do you live now?", ("Ken", "In Osaka.")) == "Ken LIVES_IN Osaka"


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Do you still work at Acme?", "Yes!", "Ken WORKS_AT Acme"),
        ("Do you still work at Acme?", "Nope", "Ken WORKS_AT Acme ended"),
        ("Do you still work at Acme?", "No, I left in May.", "Ken WORKS_AT Acme until 2024-05"),
        ("Did you move to Paris?", "Yeah, last month", "Ken LIVES_IN Paris from 2024-05"),
        ("What's your email?", "ken@example.com", "Ken HAS_EMAIL ken@example.com"),
        ("Do you work at Acme?", "No", "Ken WORKS_AT Acme denied"),
        ("Do you work at Acme?", "Yeah, I wish", ""),
        ("Would you work at Acme?", "Yes", ""),
        ("Do you live in Oslo or Bergen?", "Yes", ""),
        ("Where would you like to live?", "Oslo", ""),
        ("How are you?", "I'm so happy for you and your new wife!", ""),
    ],
)
def test_an_answer_is_read_with_its_question(question, answer, expected):
    assert facts(question, ("Ken", answer)) == expected


def test_nobody_answers_their_own_question():
    assert facts("Do you work at Acme?", "Yes", ("Ken", "Hello")) == ""


def test_a_signature_gives_its_writers_details():
    mail = "Thanks!\n\nAnn Lee\nSenior Engineer | Norvale Labs\nFax: 415 555 0100\n+1 415 555 0132"
    assert facts(("Ann Lee", mail)) == (
        "Ann Lee HAS_PHONE +1 415 555 0132; Ann Lee HAS_ROLE Senior Engineer; "
        "Ann Lee WORKS_AT Norvale Labs"
    )


def test_each_contact_card_keeps_its_own_lines_until_prose_ends_it():
    note = (
        "Name: Jane Doe\nEmail: jane@example.com\n\nTom Reed\nCompany: Globex\n"
        "Send complaints elsewhere.\nhelp@example.com"
    )
    assert facts((None, note)) == "Jane Doe HAS_EMAIL jane@example.com; Tom Reed WORKS_AT Globex"


def test_a_name_of_doubtful_type_is_left_untyped_so_that_it_can_join_its_other_mentions():
    found = extract("QVRA opened a depot. I have an interview at Fenwick Looms. Max ran off.")
    assert {(entity.name, entity.type) for entity in found.entities} == {
        ("Dana", "Person"),
        ("QVRA", "Entity"),
        ("Max", "Entity"),
        ("Fenwick Looms", "Entity"),
    }


def test_a_date_may_have_letters_that_only_match_without_case():
    assert facts("I left Acme \u017fix days ago.") == "Dana WORKS_AT Acme until 2024-06-06"
    assert facts("I left Acme in apr\u0131l.") == "Dana WORKS_AT Acme until 2024-04"


def test_a_first_name_means_the_speaker_who_has_it():
    turns = [("Casey Lund", "Hello."), ("Dana", "I married Casey.")]
    assert facts(*turns) == "Dana SPOUSE_OF Casey Lund"


def test_without_a_speaker_i_is_the_user_until_the_text_says_who():
    assert facts((None, "I work at Acme.")) == "user WORKS_AT Acme"
    assert facts((None, "My name is Ann Lee. I work at Acme.")) == "Ann Lee WORKS_AT Acme"
    assert facts((None, "Ann: I live in Oslo.\nTom: I live in Rome.")) == (
        "Ann LIVES_IN Oslo; Tom LIVES_IN Rome"
    )


def test_a_handle_keeps_its_platform_in_the_wording():
    (fact,) = extract("I'm @dana on Twitter").facts
    assert fact.fact == "Dana has the handle @dana on Twitter."


def test_names_in_no_fact_are_listed_but_greetings_are_not():
    found = extract("Hey Mel! Wow, LOL. Life is good. Tom Baker showed Project Atlas in Berlin.")
    assert {(entity.name, entity.type) for entity in found.entities} == {
        ("Tom Baker", "Person"),
        ("Project Atlas", "Project"),
        ("Berlin", "Location"),
    }


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "x" * 8000,
        "!?" * 4000,
        "1 " * 4000,
        "(" * 8000,
        "我在北京工作。",
        "🎉🎉",
        "\0\ud800",
    ],
    ids=lambda text: ascii(text[:4]),
)
def test_odd_text_gives_nothing_and_spoils_nothing(text):
    assert facts(text, "I live in Oslo.") == "Dana LIVES_IN Oslo"


SHUFFLED = st.lists(
    st.sampled_from(sorted({word for text in STATEMENTS for word in text.split()})), max_size=25
).map(" ".join)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.one_of(SHUFFLED, st.text(max_size=60)))
def test_any_text_gives_only_facts_about_listed_entities(text):
    found = LocalExtractor().extract(chunk_of(text), Vocabulary()).extraction
    assert {fact.source for fact in found.facts} <= {entity.name for entity in found.entities}


def test_threads_get_the_same_answers_at_no_cost():
    extractor, chunks = LocalExtractor(), [chunk_of(text) for text in list(STATEMENTS)[:12]]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda chunk: extractor.extract(chunk, Vocabulary()), chunks))
    assert together == [extractor.extract(chunk, Vocabulary()) for chunk in chunks]
    assert {reply.usage for reply in together} == {Usage()}


def test_making_the_local_models_loads_nothing():
    program = (
        "import sys\n"
        "from epigraph.providers.local_embedder import LocalEmbedder\n"
        "from epigraph.extraction.local import LocalExtractor\n"
        "LocalEmbedder(), LocalExtractor()\n"
        "print({'spacy', 'fastembed', 'rattler', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
