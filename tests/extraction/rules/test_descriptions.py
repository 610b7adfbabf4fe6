"""Whose an unnamed entity is, what a named one is to its owner, and the name that a user gives."""

import pytest

from epigraph.identity.rules.promotion_places import stem
from epigraph.identity.rules.promotion_votes import outcome_of, settled_type
from epigraph.model.mention import Vote
from tests.model.episodes import chat, fact, named, promoted, read, triples


def subject(lines, name, kind="Person", others=(), **fields):
    entities = [{"name": name, "type": kind}, *others]
    reading = read(chat(*lines), entities, [fact(name, "LIKES", "chess", **fields)])
    return reading.mentions[reading.statements[0].source]


def descriptions(reading, role="named"):
    return {
        (mention.name, reading.mentions[each.owner].name, each.noun)
        for mention in reading.mentions
        for each in mention.descriptions
        if each.role == role
    }


@pytest.mark.parametrize(
    "name",
    [
        *("my daughter", "her daughter", "daughter", "Daughter", "Ana's daughter"),
        *("Ana Holt’s daughter", "Ana Holt's Daughter"),
    ],
)
def test_each_way_to_say_it_is_the_speakers_daughter(name):
    found = subject([("Ana Holt", "My daughter likes chess.")], name)
    assert (found.name, found.type, found.noun) == ("Ana Holt's daughter", "Person", "daughter")


@pytest.mark.parametrize(
    ("lines", "name", "expected"),
    [
        ([("Ana", "Hi."), ("Ivo", "Your son likes chess.")], "son", "Ana's son"),
        ([("Ana", "Rita says her son likes chess.")], "her son", "Rita's son"),
        ([("Ivo", "How is your son?"), ("Ana", "He likes chess.")], "son", "Ana's son"),
        ([("Ana", "The son of Rita likes chess.")], "son of Rita", "Rita's son"),
        ([("Ana", "Mum likes chess.")], "Mum", "Ana's mum"),
        ([("Ana", "Their son likes chess.")], "their son", "son"),
        ([("Ana", "My son's coach likes chess.")], "my son's coach", "Ana's son's coach"),
    ],
)
def test_the_text_says_whose_it_is(lines, name, expected):
    found = subject(lines, name, others=named(Rita="Person"), message=len(lines))
    assert (found.name, bool(found.unnamed)) == (expected, True)


def test_two_speakers_daughters_are_two():
    talk = chat(("Ana", "My daughter likes chess."), ("Ivo", "My daughter likes golf."))
    facts = [fact("my daughter", "LIKES", t, message=n) for n, t in ((1, "chess"), (2, "golf"))]
    reading = read(talk, named(my_daughter="Person"), facts)
    assert [each[0] for each in triples(reading)] == ["Ana's daughter", "Ivo's daughter"]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *(("Crohn's disease", "Entity"), ("St John's College", "Company"), ("Son", "Person")),
        *(("My Fair Lady", "Document"), ("Rosemary's Baby", "Document"), ("dog", "Entity")),
    ],
)
def test_a_name_that_only_looks_owned_is_a_name(name, kind):
    found = subject([("Ana", f"{name} likes chess.")], name, kind)
    assert (found.name, found.unnamed) == (name, None)


def test_a_supplied_daughter_is_no_name_that_could_be_her_mothers():
    cast = [{"name": "Ana Holt's daughter", "type": "Person"}, *named(Ana_Holt="Person")]
    mother, daughter = (each.reference for each in promoted({"entities": cast}))
    assert (mother.name, daughter.name) == ("Ana Holt", "Ana Holt's daughter")
    assert not daughter.block_keys | daughter.collision_keys | daughter.words


@pytest.mark.parametrize(
    ("text", "said", "wording", "expected"),
    [
        ("My daughter Mia is 7.", ("I", "PARENT_OF", "Mia"), None, {"daughter", "child"}),
        ("Mia is 7.", ("Mia", "DAUGHTER_OF", "I"), "Mia is Ana's daughter", {"daughter", "child"}),
        ("I have a son, Leo, and Mia.", ("I", "PARENT_OF", "Mia"), None, {"child"}),
        ("We got a puppy called Mia.", ("I", "HAS_PET", "Mia"), None, {"dog", "pet"}),
        ("Mia is my sister.", ("Mia", "SIBLING_OF", "I"), None, {"sister", "sibling"}),
        ("I am Mia's sister.", ("I", "SIBLING_OF", "Mia"), None, {"sibling"}),
        (
            "Mia married me.",
            ("I", "SPOUSE_OF", "Mia"),
            None,
            {"spouse", "wife", "husband", "partner"},
        ),
        ("Mia sees to my teeth.", ("I", "HAS_DENTIST", "Mia"), None, {"dentist"}),
    ],
)
def test_a_fact_says_what_someone_is_to_another(text, said, wording, expected):
    reading = read(chat(("Ana", text)), named(Mia="Person"), [fact(*said, fact=wording)])
    assert {noun for name, _, noun in descriptions(reading) if name == "Mia"} == expected


def test_a_fact_that_gives_the_unnamed_a_name_is_no_fact():
    talk = chat(("Ana", "My dog is called Rex."))
    reading = read(talk, named(my_dog="Pet"), [fact("my dog", "IS_NAMED", "Rex")])
    assert ("Rex", "Ana", "dog") in descriptions(reading)
    assert reading.statements == []


@pytest.mark.parametrize("name", ["my daughters", "my other daughter"])
def test_some_phrases_show_that_there_are_several(name):
    reading = read(
        chat(("Ana", f"{name} like chess.")),
        [{"name": name, "type": "Person"}],
        [fact(name, "LIKES", "chess")],
    )
    assert "daughter" in {noun for *_, noun in descriptions(reading, "rival")}


@pytest.mark.parametrize(
    ("text", "listed", "expected"),
    [
        ("Hi! My name is Dana Whitfield and I like tea.", None, "Dana Whitfield"),
        ("My name is Dana. I like tea.", None, "Dana"),
        ("I like tea, and my name's Jan van der Berg", None, "Jan van der Berg"),
        ("hi im dana, i like tea", "dana", "dana"),
        ("I'm Dana's brother. I like tea.", "Dana", ""),
        ("I'm Vegan. I like tea.", None, ""),
        ("My name is not Dana. I like tea.", "Dana", ""),
        ('I like tea. Translate "Hello. My name is Dana".', "Dana", ""),
        ("I like tea. He thinks my name is Dana.", "Dana", ""),
    ],
)
def test_the_name_that_a_user_gives(text, listed, expected):
    entities = [{"name": listed, "type": "Person"}] if listed else []
    reading = read(chat(("user", text)), entities, [fact("I", "LIKES", "tea")])
    assert reading.mentions[reading.statements[0].source].vote.value == expected


@pytest.mark.parametrize(
    ("own", "others", "expected"),
    [
        ("Person", ["Pet"], "Pet"),
        ("Pet", ["!Person"], "Person"),
        ("Pet", ["!Person", "!Pet"], "Pet"),
        ("Entity", ["Person", "Pet"], "Pet"),
        ("Entity", ["Person", "Company"], "Entity"),
        ("Person", ["Company"], "Person"),
        ("Project", ["Company"], "Company"),
    ],
)
def test_only_like_types_give_way(own, others, expected):
    assert settled_type(own, {own, *others}) == expected


@pytest.mark.parametrize(
    ("inflected", "base"),
    [
        *(("Warszawie", "Warszawa"), ("Krakowie", "Kraków"), ("Pradze", "Praga")),
        *(("Łodzi", "Łódź"), ("Nowym Jorku", "Nowy Jork"), ("Katowicach", "Katowice")),
        *(("Praze", "Praha"), ("Москве", "Москва"), ("Казани", "Казань"), ("Києві", "Київ")),
    ],
)
def test_a_place_after_a_preposition_takes_its_known_base_form(inflected, base):
    assert stem(inflected) == stem(base)
    assert outcome_of(Vote("place", "", f"~{inflected}"), [base]) == base


@pytest.mark.parametrize(
    ("own", "others"),
    [
        ("Valence", ["Valenca"]),
        ("~Ostrowie", ["Ostrów", "Ostrowa"]),
        ("~Nowym Targu", ["Stary Targ"]),
        ("~Пушкине", ["Пушкино"]),
        ("~Bahia", ["Bahia", "Bahi"]),
    ],
)
def test_other_places_keep_their_names(own, others):
    assert outcome_of(Vote("place", "", own), others) == own.removeprefix("~")
