"""Scoring, with an extractor whose replies are scripted."""

import json

import pytest

from epigraph.extraction.evaluation import Score, evaluate
from epigraph.extraction.labels import read_examples
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.extraction import Extraction
from epigraph.providers.base import ProviderError, RateLimited, Rejected, Reply, Suspended, Usage

TEXT = "Ann Lee left Acme Corp for Globex in 2021, and married Bo. Her number is 555 0132."


class Scripted:
    name = "scripted"
    prompt_version = "1"

    def __init__(self, *facts, errors=()):
        self.facts = facts
        self.errors = list(errors)

    def extract(self, chunk, vocabulary, earlier=()):
        if self.errors:
            raise self.errors.pop(0)
        entities = [{"name": name} for name in ("Ann Lee", "Acme Corp", "Globex", "Bo", "Initech")]
        return Reply(Extraction(entities=entities, facts=self.facts), Usage(1, 100, 20))


def fact(source, relation, target, **times):
    return {"source": source, "relation": relation, "target": target, **times}


def sentence(relation, *pairs):
    return {"sentence": TEXT, "relation": relation, "pairs": pairs}


def episode(*expected):
    return {"content": TEXT, "expected": expected}


@pytest.fixture
def score(tmp_path):
    def run(extractor, *rows):
        path = tmp_path / "labels.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        return evaluate(list(read_examples(path)), extractor, DomainSettings())

    return run


def test_a_sentence_is_scored_on_its_own_relation_only(score):
    extractor = Scripted(
        fact("Ann Lee", "WORKS_AT", "Acme Corp"),
        fact("Bo", "WORKS_AT", "Globex"),
        fact("Ann Lee", "SPOUSE_OF", "Bo"),
    )
    result = score(extractor, sentence("WORKS_AT", ["Lee", "Acme"], ["Ann Lee", "Globex"]))
    assert result.relations == {"WORKS_AT": Score(extracted=2, right=1, labelled=2, found=1)}
    assert (result.total.precision, result.total.recall) == (0.5, 0.5)
    assert [(each.kind, each.fact.source) for each in result.mistakes] == [
        ("wrong", "Bo"),
        ("missed", "Ann Lee"),
    ]


def test_synonyms_inverses_symmetry_and_restatements_are_folded(score):
    extractor = Scripted(
        fact("Globex", "employs", "Ann Lee"),
        fact("Ann Lee", "WORKS_AT", "Globex"),
        fact("Bo", "MARRIED_TO", "Ann Lee"),
        fact("Ann Lee", "SPOUSE_OF", "Bo"),
    )
    labels = episode(fact("Ann", "WORKS_FOR", "Globex"), fact("Ann", "SPOUSE_OF", "Bo"))
    assert score(extractor, labels).total == Score(extracted=2, right=2, labelled=2, found=2)


def test_membership_is_a_job_only_where_the_labels_cannot_tell(score):
    extractor = Scripted(fact("Ann Lee", "MEMBER_OF", "Globex"))
    job = sentence("WORKS_AT", ["Ann Lee", "Globex"])
    assert score(extractor, job).total.found == 1
    assert score(extractor, job, sentence("MEMBER_OF")).total.found == 0


def test_what_grounding_drops_is_not_scored(score):
    result = score(Scripted(fact("Ann Lee", "WORKS_AT", "Initech")), sentence("WORKS_AT"))
    assert (result.total.extracted, result.total.precision) == (0, None)


def test_a_value_must_match_whole(score):
    extractor = Scripted(fact("Ann Lee", "HAS_PHONE", "555 0132"))
    assert score(extractor, episode(fact("Ann", "HAS_PHONE", "555-0132"))).total.found == 1
    assert score(extractor, episode(fact("Ann", "HAS_PHONE", "0132"))).total.found == 0


def test_episodes_are_scored_on_times_and_count_what_no_label_can_judge(score):
    extractor = Scripted(
        fact("Ann Lee", "WORKS_AT", "Acme Corp"),
        fact("Ann Lee", "WORKS_AT", "Globex", valid_at="2021"),
        fact("Ann Lee", "SPOUSE_OF", "Bo"),
    )
    labels = episode(
        fact("Ann", "WORKS_AT", "Acme", ended=True),
        fact("Ann", "WORKS_AT", "Globex", valid_at="2021"),
    )
    result = score(extractor, labels)
    assert (result.timed_right, result.timed, result.unscored) == (1, 2, 1)
    assert [(each.kind, each.fact.target) for each in result.mistakes] == [
        ("mistimed", "Acme Corp")
    ]


def test_a_sentence_with_several_rows_is_paid_for_once(score):
    result = score(Scripted(), sentence("WORKS_AT"), sentence("LIVES_IN"))
    assert result.usage == Usage(1, 100, 20)


def test_a_passing_failure_is_tried_again_and_its_cost_counts(score):
    unreadable = ProviderError("no JSON")
    unreadable.usage = Usage(1, 100, 5)
    extractor = Scripted(fact("Bo", "WORKS_AT", "Globex"), errors=[RateLimited(0), unreadable])
    result = score(extractor, sentence("WORKS_AT", ["Bo", "Globex"]))
    assert (result.total.found, result.failures, result.usage) == (1, [], Usage(2, 200, 25))


@pytest.mark.parametrize("errors", [[Rejected("no")], [ProviderError("no")] * 3])
def test_an_example_that_fails_is_reported_and_its_labels_are_missed(score, errors):
    result = score(Scripted(errors=errors), sentence("WORKS_AT", ["Bo", "Globex"]))
    assert (result.failures, result.total.recall) == ([(1, "no")], 0)


def test_a_bad_key_gives_no_score(score):
    with pytest.raises(Suspended):
        score(Scripted(errors=[Suspended("bad key")]), sentence("WORKS_AT"))


def test_each_bad_row_is_named_and_the_others_are_read(tmp_path):
    rows = [
        sentence("WORKS_AT"),
        {"content": "no labels"},
        sentence("WORKS_AT", ["only one"]),
        episode(fact("Ann", "WORKS_AT", "Acme", valid_at="2021-13")),
    ]
    path = tmp_path / "labels.jsonl"
    path.write_text("\r\n".join([*map(json.dumps, rows), "{broken"]), encoding="utf-16")
    good, *problems = read_examples(path)
    assert good.episode.content == TEXT
    assert [(each.line, each.field) for each in problems] == [
        (2, None),
        (3, "pairs[0][1]"),
        (4, "expected[0].valid_at"),
        (5, None),
    ]


def test_a_json_array_is_read_too(tmp_path):
    path = tmp_path / "labels.json"
    path.write_text(json.dumps([sentence("WORKS_AT"), episode()], indent=2))
    assert [each.relation for each in read_examples(path)] == ["WORKS_AT", None]
