"""Withdrawing, correcting and adding one fact."""

import pytest

from epigraph.corrections import log
from epigraph.corrections.facts import add_fact, correct_fact, withdraw_fact
from epigraph.domains.reprocess import reextract
from epigraph.errors import Conflict, InvalidInput, NotFound
from epigraph.graph.verification import verify
from epigraph.storage import domains
from tests.facts.rules.stories import said
from tests.facts.test_what_holds import ANA, monthly, shown, supplied
from tests.support.stepped import person


def id_of(memory, target):
    facts = memory.client.facts(ANA, history=True).facts
    (found,) = (f.id for f in facts if target in (f.target_name, f.literal) and not f.withdrawn)
    return found


def on(memory, operation, *args, **options):
    """Runs an operation, and then the stages for the episode that it may have queued."""
    result = operation(memory.store, memory.domain, *args, **options)
    at_once = shown(memory)
    memory.add()
    assert shown(memory) == at_once
    assert verify(memory.store, memory.domain).ok
    return result


BRASK, ALDER = ("WORKS_AT", "Brask", None), ("WORKS_AT", "Alder", None)
JOBS = [
    person("a", ANA, at="2020", works_at="Brask"),
    person("b", ANA, at="2021", works_at="Alder", likes="tea"),
]
TEA = ("LIKES", "tea", None)


def test_a_withdrawn_fact_never_held_until_it_is_said_afresh_or_that_is_undone(stepped):
    stepped.add(*JOBS)
    wrong = id_of(stepped, "Alder")
    trial = on(stepped, withdraw_fact, wrong, dry_run=True)
    assert (trial.id, shown(stepped), on(stepped, log.list_corrections)) == (None, [TEA, ALDER], [])
    done = on(stepped, withdraw_fact, wrong, actor="kim")
    for each in (trial, done):
        assert [(f.id, f.withdrawn) for f in each.removed] == [(wrong, True)]
        assert [f.target_name for f in each.added] == ["Brask"]
    assert shown(stepped) == shown(stepped, as_of="2021") == [TEA, BRASK]
    with pytest.raises(Conflict, match="withdrawn already"):
        on(stepped, withdraw_fact, wrong)

    stepped.add(JOBS[1] | {"title": "Read again"})
    assert shown(stepped) == [TEA, BRASK]
    stepped.add(person("c", ANA, at="2023", works_at="Alder"))
    assert (shown(stepped, as_of="2022"), shown(stepped)) == ([TEA, BRASK], [TEA, ALDER])

    (listed,) = on(stepped, log.list_corrections)
    assert (listed.id, listed.actor) == (done.id, "kim")
    assert listed.summary == 'Withdrew "Ana Holt works at Alder"'
    on(stepped, log.undo_correction, done.id)
    assert shown(stepped, as_of="2022") == [TEA, ALDER]
    with pytest.raises(NotFound):
        on(stepped, log.undo_correction, done.id)


def test_of_two_values_in_one_episode_only_one_is_withdrawn(stepped):
    doses = [said("TAKES zinc", value=f"{n} mg", valid_at=f"202{n}") for n in (1, 2)]
    first, second = (supplied(dose, "2024") for dose in doses)
    stepped.add(first | {"facts": first["facts"] + second["facts"]})
    on(stepped, withdraw_fact, stepped.client.facts(ANA).facts[0].id)
    assert shown(stepped) == [("TAKES", "zinc", "1 mg")]


def test_a_target_a_value_or_a_date_is_corrected_in_place(stepped):
    stepped.add(*JOBS, *monthly("TAKES 10 mg of zinc"))
    was = stepped.graph()
    done = [
        on(stepped, correct_fact, id_of(stepped, "Brask"), target="Cinder"),
        on(stepped, correct_fact, id_of(stepped, "10 mg of zinc"), value="15 mg"),
        on(stepped, correct_fact, id_of(stepped, "Alder"), valid_at="2022-03"),
        on(stepped, correct_fact, id_of(stepped, "tea"), invalid_at="2023"),
    ]
    assert shown(stepped, as_of="2021") == [TEA, ("WORKS_AT", "Cinder", None)]
    assert shown(stepped) == [("TAKES", "15 mg of zinc", "15 mg"), ALDER]
    assert done[0].summary == 'Replaced "Ana Holt works at Brask" by "Ana Holt works at Cinder"'
    assert [(f.invalid_at, f.withdrawn) for f in done[3].removed] == [("2023", False)]
    for each in done:
        on(stepped, log.undo_correction, each.id)
    assert stepped.graph() == was


def test_a_fact_is_added_to_the_namesake_that_is_meant_and_can_be_ended(stepped):
    born = {"a": "1980-01-02", "b": "1991-03-04"}
    stepped.add(*(person(k, ANA, email=f"{k}@x.example", born_on=day) for k, day in born.items()))
    with pytest.raises(InvalidInput, match="fits several"):
        on(stepped, add_fact, ANA, "LIVES_IN", "York")
    with pytest.raises(InvalidInput, match="valid_at"):
        on(stepped, add_fact, "b@x.example", "LIVES_IN", "York", valid_at="soon")
    (added,) = on(stepped, add_fact, "b@x.example", "lives in", "York").added
    assert ("LIVES_IN", "York", None) in shown(stepped, "b@x.example")
    assert len(shown(stepped, "a@x.example")) == 1
    on(stepped, correct_fact, added.id, ended=True)
    assert len(shown(stepped, "b@x.example")) == 1


def test_a_speaker_is_found_again(stepped):
    chat = {"channel": "app", "messages": [{"role": "user", "content": "I like tea."}]}
    stepped.add(chat | {"facts": [{"source": "user", "relation": "LIKES", "target": "tea"}]})
    (fact,) = stepped.client.facts("user").facts
    (added,) = correct_fact(stepped.store, stepped.domain, fact.id, target="mint tea").added
    stepped.add()
    assert [(f.source, f.literal) for f in stepped.client.facts("user").facts] == [
        (fact.source, added.literal)
    ]


def test_corrections_are_exported_and_apply_whenever_their_episodes_are_read(stepped):
    stepped.add(*JOBS)
    on(stepped, withdraw_fact, id_of(stepped, "Alder"))
    with stepped.store.transaction() as tx:
        rows = log.export_rows(tx, domains.require(tx, stepped.domain))
    for is_published in (False, True):
        copy = stepped.another()
        (copy.add if is_published else copy.enqueue)(*JOBS)
        for _ in range(2):
            log.load(copy.store, copy.domain, map(log.ExportedCorrection.model_validate, rows))
        copy.add()
        assert copy.graph() == stepped.graph()
        assert len(on(copy, log.list_corrections)) == 1


def test_erasing_a_facts_only_source_erases_its_correction(stepped):
    stepped.add(JOBS[0], supplied(said("TAKES vrondix", value="1 mg"), "2024") | {"id": "dose"})
    on(stepped, correct_fact, id_of(stepped, "vrondix"), value="2 mg")
    on(stepped, correct_fact, id_of(stepped, "vrondix"), ended=True)
    assert stepped.cli("forget", "episode:dose", "--hard", "--yes").exit_code == 0
    assert "vrondix" not in f"{stepped.export()} {on(stepped, log.list_corrections)}"


def test_a_withdrawal_outlives_reextraction_and_context_says_so(memory, provider):
    text = "I am allergic to peanuts."
    provider.script(text, [(ANA, "Person")], [(ANA, "ALLERGIC_TO", "peanuts")])
    memory.add({"occurred_at": "2024-01-10", "messages": [{"speaker": ANA, "text": text}]})
    withdraw_fact(memory.store, memory.domain, id_of(memory, "peanuts"))
    reworded = {"source": ANA, "relation": "IS_ALLERGIC_TO", "target": "Peanuts", "fact": "Nuts."}
    provider.script(text, [(ANA, "Person")], [reworded])
    reextract(memory.store, memory.domain)
    memory.settle()
    (fact,) = memory.client.facts(ANA, history=True).facts
    assert (fact.fact, fact.withdrawn) == ("Nuts.", True)
    (line,) = (
        each for each in memory.cli("context", "peanuts").stdout.splitlines() if text in each
    )
    assert "withdrawn" in line
