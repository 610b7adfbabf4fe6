"""From supplied facts and untrusted replies to mentions and assertions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.model.episodes import ODD_TEXT, chat, fact, grounded, named, promoted, read, triples

JOB = chat(("Dana Whitfield", "I work at Norvale Labs."), ("Pell", "Ivo works there too."))
CAST = named(Dana_Whitfield="Person", Norvale_Labs="Company", Ivo="Person")


class TestSupplied:
    def test_a_target_that_names_no_entity_is_a_literal(self):
        facts = [fact("Ivo", "employed by", "norvale labs"), fact("Ivo", "LIKES", "tea")]
        job, liking = read({"entities": CAST, "facts": facts}).statements
        assert (job.relation, job.target, job.literal) == ("WORKS_AT", 1, None)
        assert (liking.target, liking.literal, liking.source_type) == (None, "tea", "mentioned")
        assert liking.wording == "Ivo likes tea"

    def test_keys_tell_namesakes_apart(self):
        sams = [{"name": "Sam Idris", "type": "Person", "key": key} for key in ("old", "young")]
        (said,) = read({"entities": sams, "facts": [fact("young", "CHILD_OF", "old")]}).statements
        assert (said.source, said.relation, said.target) == (0, "PARENT_OF", 1)

    def test_identity_and_date_relations_never_point_at_an_entity(self):
        facts = [fact("Dana Whitfield", "AKA", "Ivo"), fact("Ivo", "BORN_ON", "15 May 1990")]
        statements = read({"entities": CAST, "facts": facts}).statements
        assert [(s.target, s.literal) for s in statements] == [(None, "Ivo"), (None, "1990-05-15")]

    @pytest.mark.parametrize(
        ("relation", "dates"), [("WORKED_AT", ("2020", None)), ("RESIGNED_FROM", (None, "2020"))]
    )
    def test_a_relation_may_say_that_it_is_over(self, relation, dates):
        facts = [fact("Ivo", relation, "Norvale Labs", valid_at="2020")]
        (said,) = read({"entities": CAST, "facts": facts}).statements
        assert (said.relation, said.ended, said.valid_at, said.invalid_at) == (
            "WORKS_AT",
            True,
            *dates,
        )


class TestSpeakers:
    def test_i_is_the_speaker_of_the_line_that_says_it(self):
        reading = read(JOB, CAST, [fact("I", "WORKS_AT", "Norvale Labs")])
        assert triples(reading) == [("Dana Whitfield", "WORKS_AT", "Norvale Labs")]

    def test_i_in_an_answer_is_not_the_one_who_asked(self):
        talk = chat(("Pell", "Do you work at Norvale Labs?"), ("Ivo", "Yes, I do."))
        reading = read(talk, CAST, [fact("I", "WORKS_AT", "Norvale Labs", message=2)])
        assert triples(reading) == [("Ivo", "WORKS_AT", "Norvale Labs")]

    @pytest.mark.parametrize("speaker", ["Me", "You", "user"])
    def test_a_speaker_with_no_real_name_still_has_facts(self, speaker):
        reading = read(chat((speaker, "I like tea.")), [], [fact("I", "LIKES", "tea")])
        assert triples(reading) == [(speaker, "LIKES", "tea")]

    def test_a_role_that_nothing_is_said_of_is_no_entity(self):
        assert read(chat(("User", "Hi."), ("assistant", "Hello."))).mentions == []

    @pytest.mark.parametrize(
        ("subject", "claimed", "kept"),
        [
            ("Dana Whitfield", "mentioned", "self_disclosed"),
            ("Dana Whitfield", "inferred", "inferred"),
            ("Ivo", "self_disclosed", "mentioned"),
        ],
    )
    def test_only_the_speaker_self_discloses(self, subject, claimed, kept):
        facts = [fact(subject, "WORKS_AT", "Norvale Labs", source_type=claimed)]
        assert read(JOB, CAST, facts).statements[0].source_type == kept

    def test_a_fact_is_said_when_its_message_was(self):
        messages = [
            {"speaker": "Ivo", "text": f"I live in {town}.", "at": year}
            for town, year in (("Tallow", "2020"), ("Birchgate", "2021"))
        ]
        facts = [fact("Ivo", "LIVES_IN", town) for town in ("Birchgate", "Tallow")]
        statements = read({"messages": messages}, [], facts).statements
        assert [said.said_at.year for said in statements] == [2021, 2020]


class TestUntrustedReplies:
    def test_an_invented_name_goes_with_its_facts_and_is_counted(self):
        facts = [fact("Zed Orr", "KNOWS", "Ivo"), fact("Ivo", "KNOWS", "Zed Orr")]
        found, dropped = grounded(JOB, named(Ivo="Person", Zed_Orr="Person"), facts)
        assert ([entity.name for entity in found.entities], found.facts) == (["Ivo"], [])
        assert dropped == {"names": 1, "facts": 2}

    @pytest.mark.parametrize(
        ("text", "name", "is_there"),
        [
            ("Ask ZOË  Marsh's team.", "Zoe Marsh", True),
            ("From: Marsh, Zoe", "Zoe Marsh", True),
            ("林晓岚负责青禾茶庄的采购", "青禾茶庄", True),
            ("他在QVRA工作", "QVRA", True),
            ("A welder named Corvia.", "Orvia", False),
            ("Dock 412 is open.", "Dock 41", False),
            ("She is here.", "She", False),
        ],
    )
    def test_when_a_name_is_in_the_text(self, text, name, is_there):
        assert bool(grounded({"content": text}, [{"name": name}]).extraction.entities) is is_there

    @pytest.mark.parametrize(
        ("relation", "value", "is_there"),
        [
            ("HAS_EMAIL", "Mary-Ivo@example.com", True),
            ("HAS_EMAIL", "ivo@example.com", False),
            ("HAS_EMAIL", "mary-ivo@example.co", False),
            ("HAS_PHONE", "+442079460123", True),
            ("HAS_PHONE", "020 7946 0999", False),
            ("HAS_HANDLE", "ivo_b", True),
            ("ALSO_KNOWN_AS", "Boss", False),
        ],
    )
    def test_an_invented_identifier_is_dropped(self, relation, value, is_there):
        talk = chat(("Ivo", "I'm @ivo_b, on 020 7946 0123 or mary-ivo@example.com."))
        found, dropped = grounded(talk, [], [fact("Ivo", relation, value)])
        assert (len(found.facts), dropped) == ((1, {}) if is_there else (0, {"identifiers": 1}))

    @pytest.mark.parametrize(
        "claim",
        [fact("Nobody", "LIKES", "work"), fact("Ivo", "KNOWS", "Ivo"), fact("Ivo", "", "x")],
    )
    def test_a_fact_that_points_at_nothing_is_dropped(self, claim):
        found, dropped = grounded(JOB, CAST, [claim])
        assert (found.facts, dropped) == ([], {"facts": 1})

    @pytest.mark.parametrize(
        ("dates", "kept"),
        [(("2021-02-30", "2022"), (None, "2022")), ((2021, "2019-05"), ("2021", None))],
    )
    def test_an_impossible_date_goes_and_its_fact_stays(self, dates, kept):
        claim = fact("Ivo", "WORKS_AT", "Norvale Labs", valid_at=dates[0], invalid_at=dates[1])
        found, dropped = grounded(JOB, CAST, [claim])
        assert [(f.valid_at, f.invalid_at) for f in found.facts] == [kept]
        assert dropped == {"dates": 1}

    def test_with_both_targets_the_relation_decides(self):
        facts = [
            fact("Ivo", "WORKS_AT", "Norvale Labs", literal="there"),
            fact("Ivo", "BORN_ON", "Norvale Labs", literal="1990"),
            fact("Ivo", "ALSO_KNOWN_AS", "Norvale Labs", literal="Ivo"),
        ]
        kept = [(f.target, f.literal) for f in grounded(JOB, CAST, facts).extraction.facts]
        assert kept == [("Norvale Labs", None), (None, "1990"), (None, "Ivo")]

    def test_an_employer_that_the_model_forgot_to_list_is_an_entity(self):
        reading = read(JOB, [], [fact("Dana Whitfield", "WORKS_AT", "Norvale Labs")])
        assert reading.mentions[reading.statements[0].target].type == "Company"

    @settings(derandomize=True, database=None, deadline=None, max_examples=300)
    @given(st.data(), st.lists(ODD_TEXT, min_size=2, max_size=5))
    def test_no_reply_breaks_the_reading(self, data, words):
        word = st.sampled_from(words)
        relation = word | st.sampled_from(["WORKS_AT", "EMPLOYS", "HAS_PHONE", "BORN_ON"])
        entity = st.fixed_dictionaries(
            {"name": word, "type": st.sampled_from(["Person", "Company", "?"])},
            optional={"key": word, "email": word},
        )
        claim = st.fixed_dictionaries(
            {"source": word, "relation": relation, "target": word},
            optional={"literal": word, "valid_at": word, "message": word | st.integers(-1, 3)},
        )
        reply = data.draw(st.tuples(st.lists(entity, max_size=4), st.lists(claim, max_size=4)))
        talk = chat((words[0], " ".join(words)), (words[1], words[-1]))
        for said in read(talk, *reply).statements:
            assert (said.target is None) != (said.literal is None)
            assert said.source != said.target
        assert all(each.reference.label for each in promoted(talk, *reply))
