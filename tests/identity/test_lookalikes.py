"""Candidates that vectors find. The scripted embedder goes by words, in any order."""

from tests.support.stepped import people, person


def reasons(memory):
    return [each["reason"] for each in memory.export()["merge_candidates"]]


def test_vectors_raise_a_candidate_that_says_so_and_join_nothing(memory):
    memory.add(person("a", "North Quay Glass Guild Hall", kind="Company"))
    memory.add(person("b", "Hall Guild Quay Glass North", kind="Company"))
    (reason,) = reasons(memory)
    assert "similar vectors" in reason
    assert len(memory.export()["entities"]) == 2
    assert memory.json("verify")["ok"]


def test_a_pair_that_names_find_too_does_not_mention_vectors(memory):
    memory.add(person("a", "Tyler Brandt"))
    memory.add(person("b", "Brandt Tyler"))
    assert reasons(memory) == ["similar names"]


def test_lone_given_names_are_no_candidates_for_their_vectors(memory):
    memory.add(person("a", "Tyler", channel="eng"))
    memory.add(person("b", "Tyler", channel="ops"))
    assert (people(memory), reasons(memory)) == (["a", "b"], [])
