"""Values, opposites, endings, plans and attributes, from an episode to what is shown."""

import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

from epigraph.curation.forget import forget
from epigraph.domains.settings import configure
from epigraph.errors import InvalidInput
from epigraph.graph.verification import verify
from epigraph.intake.accept import get_episode
from tests.facts.rules.stories import said, tangled_story
from tests.facts.test_timelines import whole_graph

ANA = "Ana Holt"
INPUTS = Path(__file__).parent / "inputs"


def supplied(fact, at=None):
    """An episode from a fact of `stories`."""
    fact = {name: value for name, value in fact.items() if name not in ("episode", "part")}
    name = fact["target"].strip("[]")
    named = [{"name": name}] if name != fact["target"] else []
    return {
        "occurred_at": fact.pop("at", at),
        "entities": [{"name": ANA, "type": "Person"}, *named],
        "facts": [fact | {"source": ANA, "target": name}],
    }


def monthly(*facts):
    facts = [said(each) if isinstance(each, str) else each for each in facts]
    return [supplied(fact, f"2024-{n + 1:02}-10") for n, fact in enumerate(facts)]


def shown(memory, name=ANA, **when):
    facts = memory.client.facts(name, **when).facts
    return [(f.relation, f.target_name or f.literal, f.value) for f in facts]


def test_the_later_number_holds_and_cites_its_own_episode(memory):
    memory.cli("ingest", INPUTS / "number.jsonl", "--wait")
    old, new = memory.client.facts("Omar Quist", history=True).facts
    assert (old.value, old.episodes, old.invalid_at) == ("200 shares", ["n1"], "2024-05-10")
    assert (new.value, new.episodes, old.ended_by) == ("350 shares", ["n2"], new.id)


def test_a_sale_ends_the_owning_and_each_fact_shows_who_said_it_where(memory, provider):
    rhea = "Rhea Tolland"
    entities = [(rhea, "Person"), ("Vespa", "Entity")]
    sale = {"source": rhea, "relation": "SOLD", "target": "Vespa", "valid_at": "2024-06-09"}
    provider.script("I own a Vespa.", entities, [(rhea, "OWNS", "Vespa")])
    provider.script("I sold the Vespa yesterday.", entities, [sale])
    for key, at, texts in (
        ("s2", "2024-06-10", ["Guess what.", "I sold the Vespa yesterday."]),
        ("s1", "2023-02-01", ["I own a Vespa."]),
    ):
        messages = [{"speaker": rhea, "text": text} for text in texts]
        memory.add({"id": key, "occurred_at": at, "messages": messages})
    for when in ({}, {"known_at": datetime.now(UTC)}):
        owns, sold = memory.client.facts("Vespa", history=True, **when).facts
        assert (owns.invalid_at, owns.ended_by, sold.kind) == ("2024-06-09", sold.id, "event")
        assert (sold.episode, sold.message, sold.quote) == ("s2", 2, "I sold the Vespa yesterday.")
        assert (sold.speaker, sold.source_type) == (rhea, "self_disclosed")
    assert "Rhea Tolland (self-disclosed)  s2#2" in memory.cli("facts", rhea).stdout


def test_what_is_said_later_changes_what_holds_and_forgetting_it_changes_that_back(stepped):
    before = monthly(
        "TAKES 10 mg of lisinopril",
        "TAKES vitamin D",
        "DRIVES [Subaru]",
        "HAS_BUDGET $2,000",
        "HAS_AGE 37",
        "LIKES sushi",
        "ALLERGIC_TO peanuts",
        said("PLANS_TRIP_TO [Lisbon]", valid_at="2999-03-14"),
    )
    changes = [
        said("TAKES lisinopril", value="20 mg"),
        *map(said, ("SOLD my car", "HAS_BUDGET $2,400", "HAS_AGE 38", "DISLIKES sushi")),
        said("ALLERGIC_TO peanuts", withdrawn=True),
        said("PLANS_TRIP_TO [Lisbon]", ended=True),
        said("HAS_PET pets", denied=True),
    ]
    stepped.add(*before)
    at_first = shown(stepped)
    assert len(at_first) == len(before)
    stepped.add({**supplied(changes[0], "2024-10-01"), "id": "c0"})
    stepped.add(*({**supplied(f, "2024-10-01"), "id": f"c{n}"} for n, f in enumerate(changes)))
    assert shown(stepped) == [
        ("DISLIKES", "sushi", None),
        ("HAS_AGE", "38", "38"),
        ("HAS_BUDGET", "$2,400", "$2,400"),
        ("NOT_HAS_PET", "pets", None),
        ("SOLD", "my car", None),
        ("TAKES", "vitamin D", None),
        ("TAKES", "lisinopril", "20 mg"),
    ]
    history = stepped.client.facts(ANA, history=True).facts
    assert [f.relation for f in history if f.withdrawn] == ["ALLERGIC_TO", "PLANS_TRIP_TO"]
    assert [f.relation for f in history if f.denied] == ["NOT_HAS_PET"]
    assert shown(stepped, "Subaru", known_at=datetime.now(UTC)) == []
    assert verify(stepped.store, stepped.domain).ok
    for n in range(len(changes)):
        forget(stepped.store, stepped.domain, f"episode:c{n}")
    assert shown(stepped) == at_first


def test_an_ended_phone_is_shown_as_former_and_still_finds_its_holder(stepped):
    old, new = (said(f"HAS_PHONE +1 503 555 01{n}", source_type="self_disclosed") for n in (42, 77))
    spoken = {"messages": [{"speaker": ANA, "text": "About my number."}]}
    stepped.add(*(each | spoken for each in monthly(old, old | {"ended": True}, new)[::-1]))
    printed = stepped.cli("facts", "+15035550142").stdout
    assert "phone: +15035550142 (former)\nphone: +15035550177\n" in printed
    stepped.add(supplied(old, "2025") | spoken)
    assert "former" not in stepped.cli("facts", ANA).stdout


def test_attributes_are_checked_and_have_a_history(stepped):
    attributes = {"tonnage": "number", "status": {"choices": ["docked", "at sea"]}}
    settings = {"entity_types": {"Ship": {"description": "A vessel.", "attributes": attributes}}}
    configure(stepped.store, stepped.domain, settings, whole=False)

    def ship(at, **given):
        return {
            "occurred_at": at,
            "entities": [{"name": "Gull", "type": "ship", "attributes": given}],
        }

    stepped.add(ship("2021", tonnage=1200, status="Docked", flag="Malta"))
    stepped.add(ship("2022", tonnage="1,200", status="at sea", flag=None))
    history = stepped.client.facts("Gull", history=True).facts
    assert [(f.relation, f.value, f.invalid_at, f.times_said) for f in history] == [
        ("HAS_FLAG", "Malta", None, 1),
        ("HAS_STATUS", "docked", "2022-01-01", 1),
        ("HAS_STATUS", "at sea", None, 1),
        ("HAS_TONNAGE", "1200", None, 2),
    ]
    with pytest.raises(InvalidInput, match="tonnage: 'heavy' is not of type number"):
        stepped.enqueue(ship("2023", tonnage="heavy"))


def test_odd_values_under_the_new_names_are_accepted_and_kept(stepped):
    odd = {"value": {"a": [1]}, "kind": ["crm"], "denied": "no", "withdrawn": 7}
    episode = supplied(said("LIKES tea", **odd), "2024") | {"id": "odd"}
    episode["entities"][0]["attributes"] = "tall"
    stepped.add(episode)
    assert shown(stepped) == [("LIKES", "tea", None)]
    assert get_episode(stepped.store, stepped.domain, "odd")["facts"] == episode["facts"]


def test_facts_that_only_share_a_word_are_not_read_again(stepped):
    stepped.add(*monthly("OWNS a red guitar", "OWNS a blue guitar"))
    stepped.sql("UPDATE epigraph.relationships SET confidence = 0 WHERE literal LIKE 'a %%guitar'")
    stepped.add(supplied(said("OWNS a green guitar"), "2025"))
    assert [fact.confidence for fact in stepped.client.facts(ANA).facts] == [0, 0, 0.8]


@pytest.mark.parametrize("seed", range(2))
def test_any_order_gives_one_graph_and_forgetting_is_exact(stepped, seed):
    rng = random.Random(seed)
    facts = [fact for _ in range(4) for fact in tangled_story(rng, 6)]
    episodes = [supplied(fact) | {"id": f"e{n}"} for n, fact in enumerate(facts)]
    # Long runs must often be folded before the episodes that fall among them arrive.
    claims = {str(episode["facts"]): rng.random() for episode in episodes}
    arrivals = sorted(episodes, key=lambda e: claims[str(e["facts"])] + rng.random() / 8)
    while arrivals:
        size = rng.choice((2, 10, 20))
        stepped.publish(*arrivals[:size])
        del arrivals[:size]
    gone = rng.sample(episodes, 6)
    for episode in gone:
        forget(stepped.store, stepped.domain, f"episode:{episode['id']}")
    assert verify(stepped.store, stepped.domain).ok
    without = stepped.another()
    without.add(*(episode for episode in episodes if episode not in gone))
    assert whole_graph(stepped) == whole_graph(without)
