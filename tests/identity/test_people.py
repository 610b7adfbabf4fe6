"""The unnamed, the user, one name in a thread, and ties: across episodes, in the stored graph."""

import pytest

from epigraph.curation.forget import forget
from epigraph.graph.verification import verify
from epigraph.identity.owner import owner_entity
from epigraph.review import merges
from epigraph.review.explain import explain
from epigraph.storage import domains
from tests.support.talks import ANA, entities, said, subjects, tell


def allergy(key, speaker=ANA, food="shellfish", name="my daughter", **fields):
    text = f"My daughter is allergic to {food}."
    return said(key, speaker, text, (name, "ALLERGIC_TO", food), **fields)


def daughter(key, name, speaker=ANA, **fields):
    text = f"My daughter {name} likes chess."
    listed = [(name, "Person", "my daughter")]
    return said(key, speaker, text, (name, "LIKES", "chess"), entities=listed, **fields)


def drop(memory, key, hard=False):
    forget(memory.store, memory.domain, f"episode:{key}", hard=hard, confirm=True)


def id_of(memory, name):
    (found,) = [each["id"] for each in memory.export()["entities"] if each["name"] == name]
    return found


def owner_of(memory):
    with memory.store.transaction() as tx:
        found = owner_entity(tx, domains.require(tx, memory.domain))
    return found and str(found)


@pytest.fixture(autouse=True)
def _the_graph_is_what_its_evidence_gives(stepped):
    yield
    assert verify(stepped.store, stepped.domain).differences == []


class TestUnnamed:
    def test_joins_the_one_name_and_leaves_it_for_a_second(self, stepped):
        tell(stepped, allergy("a"), allergy("b", food="nuts", name="daughter", channel="sms"))
        unnamed = [("Ana Holt's daughter", "nuts"), ("Ana Holt's daughter", "shellfish")]
        assert entities(stepped) == [
            ("Ana Holt", "Person", "ab"),
            ("Ana Holt's daughter", "Person", "ab"),
        ]
        assert stepped.export()["merge_candidates"] == []

        tell(stepped, daughter("c", "Mia"))
        assert subjects(stepped, "ALLERGIC_TO") == [("Mia", "nuts"), ("Mia", "shellfish")]
        why = explain(stepped.store, stepped.domain, "Ana Holt's daughter")
        assert "same owner and noun" in repr(why)

        tell(stepped, daughter("d", "Zoe"))
        assert subjects(stepped, "ALLERGIC_TO") == unnamed
        drop(stepped, "c", hard=True)
        assert subjects(stepped, "ALLERGIC_TO") == [("Zoe", "nuts"), ("Zoe", "shellfish")]
        drop(stepped, "d")
        assert subjects(stepped, "ALLERGIC_TO") == unnamed

    def test_a_named_daughter_is_one_person_in_every_channel(self, stepped):
        ivo = {"name": "Ivo Tarn", "email": "ivo@kiln.example"}
        tell(stepped, daughter("a", "Mia", channel="chat"), daughter("b", "Mia", channel="sms"))
        tell(stepped, daughter("d", "Mia", ivo, channel="email"))
        assert [each[2] for each in entities(stepped) if each[0] == "Mia"] == ["ab", "d"]

    def test_namesakes_have_their_own_until_they_are_merged(self, stepped):
        both = [{"name": "Ana Holt", "email": f"ana@{each}.example"} for each in ("kiln", "looms")]
        meeting = {"id": "z", "messages": [{"speaker": each, "text": "Hi."} for each in both]}
        tell(stepped, meeting, daughter("a", "Mia", both[0]), allergy("b", both[1]))
        assert subjects(stepped, "ALLERGIC_TO") == [("Ana Holt's daughter", "shellfish")]

        merges.merge(stepped.store, stepped.domain, *(each["email"] for each in both))
        assert subjects(stepped, "ALLERGIC_TO") == [("Mia", "shellfish")]

    def test_a_reviewer_can_part_it_from_the_name_and_give_it_another(self, stepped):
        tell(stepped, allergy("a"), daughter("b", "Mia"))
        merges.split(stepped.store, stepped.domain, id_of(stepped, "Mia"), episodes=["a"])
        assert subjects(stepped, "ALLERGIC_TO") == [("Ana Holt's daughter", "shellfish")]

        tell(stepped, daughter("c", "Zoe"))
        merges.merge(stepped.store, stepped.domain, "Ana Holt's daughter", "Zoe")
        assert subjects(stepped, "ALLERGIC_TO") == [("Zoe", "shellfish")]

    def test_a_friend_is_one_person_for_a_conversation(self, stepped):
        def friend(key, at):
            fact = ("my friend", "LIKES", "chess")
            return said(key, ANA, "My friend likes chess.", fact, at=at, thread="t")

        tell(stepped, *map(friend, "abc", ("2024-03-01T09:00Z", "2024-03-01T09:05Z", "2024-06-01")))
        assert [each[2] for each in entities(stepped) if "friend" in each[0]] == ["ab", "c"]

    def test_a_former_husband_keeps_only_what_was_said_until_then(self, stepped):
        def marriage(key, name, **more):
            fact = ("I", "SPOUSE_OF", name, more)
            return said(key, ANA, f"I married {name}.", fact, entities=[(name, "Person")])

        def liking(key, thing):
            return said(key, ANA, f"My husband likes {thing}.", ("my husband", "LIKES", thing))

        tell(stepped, marriage("a", "Tom"), liking("b", "golf"), marriage("c", "Tom", ended=True))
        tell(stepped, liking("e", "jazz"))
        assert subjects(stepped, "LIKES") == [("Ana Holt's husband", "jazz"), ("Tom", "golf")]


class TestOneName:
    @staticmethod
    def max_as(key, kind, thread="t"):
        fact = ("Max", "LIKES", "walks")
        return said(key, ANA, "Max likes walks.", fact, entities=[("Max", kind)], thread=thread)

    def test_is_one_entity_in_a_thread_and_two_across_threads(self, stepped):
        tell(stepped, *map(self.max_as, "abc", ("Person", "Pet", "Entity")))
        assert ("Max", "Pet", "abc") in entities(stepped)

        tell(stepped, self.max_as("d", "Person", thread="other"))
        assert [each[1:] for each in entities(stepped)[1:]] == [("Person", "d"), ("Pet", "abc")]

        drop(stepped, "b")
        assert entities(stepped)[1:] == [("Max", "Person", "acd")]

    def test_a_case_ending_is_no_move(self, stepped):
        def home(key, text, name):
            return said(key, ANA, text, ("I", "LIVES_IN", name), entities=[(name, "Location")])

        tell(stepped, home("a", "Mieszkam w Warszawie.", "Warszawie"))
        tell(stepped, home("b", "Warszawa to mój dom.", "Warszawa"))
        assert entities(stepped, "Location") == [("Warszawa", "Location", "ab")]
        assert [fact[2:] for fact in stepped.facts()] == [("Warszawa", None, None)]

        drop(stepped, "b", hard=True)
        assert entities(stepped, "Location") == [("Warszawie", "Location", "a")]


def liking(key, thing="tea", **fields):
    return said(key, "user", f"I like {thing}.", ("I", "LIKES", thing), **fields)


def introduction(key, name, **fields):
    return said(key, "user", f"My name is {name}.", entities=[(name, "Person")], **fields)


class TestUser:
    def test_is_the_person_whose_name_was_given_in_the_channel(self, stepped):
        tell(stepped, liking("a"), introduction("b", "Dana Whitfield"), allergy("c", "user"))
        assert entities(stepped) == [
            ("Dana Whitfield", "Person", "abc"),
            ("Dana Whitfield's daughter", "Person", "c"),
        ]
        assert owner_of(stepped) == id_of(stepped, "Dana Whitfield")

        tell(stepped, liking("d", "jazz", channel="other"))
        assert subjects(stepped, "LIKES") == [("Dana Whitfield", "tea"), ("user", "jazz")]
        assert owner_of(stepped) is None

    def test_is_neither_of_two_who_give_their_names(self, stepped):
        tell(stepped, introduction("a", "Dana Whitfield"), introduction("b", "Ivo Tarn"))
        tell(stepped, liking("c"))
        assert [each[::2] for each in entities(stepped)] == [
            ("Dana Whitfield", "a"),
            ("Ivo Tarn", "b"),
            ("user", "c"),
        ]

    def test_an_erased_name_stays_in_no_other_episode(self, stepped):
        tell(stepped, introduction("a", "Dana Whitfield"), allergy("b", "user"), liking("c"))
        tell(stepped, allergy("b", "user", "nuts"))
        drop(stepped, "c")
        drop(stepped, "a", hard=True)

        assert subjects(stepped, "ALLERGIC_TO") == [("user's daughter", "nuts")]
        left = stepped.sql(
            """SELECT r.name FROM epigraph.entity_references r
            JOIN epigraph.domains d ON d.id = r.domain_id AND d.name = %(domain)s
            UNION ALL SELECT m.outcome FROM epigraph.episode_entity_mentions m
            JOIN epigraph.episodes e ON e.id = m.episode_id
            JOIN epigraph.domains d ON d.id = e.domain_id AND d.name = %(domain)s""",
            domain=stepped.domain,
        )
        assert "user" in repr(left)
        assert "Dana" not in repr(left)

    def test_is_the_owner_in_every_channel(self, stepped):
        tell(stepped, liking("a", channel="one"), liking("b", "jazz", channel="two"))
        assert stepped.cli("configure", "--owner", "Ana Holt <ana@kiln.example>").exit_code == 0
        note = said("c", None, "I like golf.", ("I", "LIKES", "golf"))
        tell(stepped, note, said("d", ANA, "Hello.", channel="email"))

        assert entities(stepped) == [("Ana Holt", "Person", "abcd")]
        assert [target for _, target in subjects(stepped, "LIKES")] == ["golf", "jazz", "tea"]
        assert owner_of(stepped) == id_of(stepped, "Ana Holt")


def mail(key, sender, *to, text="Hello.", **reply):
    episode = said(key, sender, text, channel="email", **reply)
    episode["messages"][0]["to"] = list(to)
    return episode


class TestTies:
    def test_a_given_name_means_the_one_whom_the_sender_writes_to(self, stepped):
        brandt, moss = (
            {"name": f"Tyler {each}", "email": f"{each}@kiln.example"}
            for each in ("Brandt", "Moss")
        )
        tell(stepped, mail("a", ANA, brandt), mail("b", moss), mail("c", ANA, brandt))
        tell(stepped, mail("d", ANA, text="Tyler is late.", entities=[("Tyler", "Person")]))

        assert subjects(stepped, "WROTE_TO") == [("Ana Holt", "Tyler Brandt")]
        assert ("Tyler Brandt", "Person", "acd") in entities(stepped)

    def test_an_address_that_one_mail_shows_to_be_a_list_is_no_person(self, stepped):
        potters = {"name": "Potters", "email": "potters@kiln.example"}
        tell(stepped, mail("a", ANA, potters), mail("b", ANA, potters | {"kind": "list"}))
        assert entities(stepped)[1:] == [("potters@kiln.example", "Channel", "ab")]
