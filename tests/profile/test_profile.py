import json

import pytest

from epigraph import Client, NotFound
from epigraph.model.text import estimate_tokens
from epigraph.profile.rules import Line, as_text, fit

DANA = "Dana Whitfield"


def told(key, at, relation, target, source=DANA, **more):
    entities = [{"name": name, "type": "Person"} for name in {DANA, source}]
    entities += [{"name": target, "type": "Person"}] * (relation in ("SPOUSE_OF", "PARENT_OF"))
    fact = {"source": source, "relation": relation, "target": target, **more}
    return {"id": key, "occurred_at": at, "entities": entities, "facts": [fact]}


STORY = [
    told("old-home", "2020", "LIVES_IN", "Tallow"),
    told("home", "2022", "LIVES_IN", "Leeds"),
    told("brief", "2022", "INSTRUCTS", "answer in German"),
    told("nuts", "2022", "ALLERGIC_TO", "peanuts"),
    told("diet", "2022", "IS", "vegan"),
    told("child", "2022", "ALLERGIC_TO", "shellfish", f"{DANA}'s daughter"),
    told("stranger", "2022", "ALLERGIC_TO", "pollen", "Tam Rusk"),
    told("hiking", "2022", "LIKES", "hiking"),
    told("tom", "2022", "SPOUSE_OF", "Tom Hale"),
    told("went", "2022", "PLANS", "trip to Ghent", valid_at="2022-06-01"),
    told("going", "2023", "PLANS", "trip to Lisbon", valid_at="2999-03-14"),
    told("kayak", "2023", "OWNS", "kayak"),
]


def owned(memory, episodes):
    memory.client.create_domain(memory.domain, owner=DANA)
    memory.add(*episodes)
    return memory


def targets(profile):
    return {
        name: {(fact.literal or fact.target_name).replace(DANA, "Tom Hale") for fact in facts}
        for name, facts in profile.sections.items()
    }


def test_it_holds_what_is_true_now_whatever_the_order_of_arrival(stepped):
    profile = owned(stepped, STORY).client.profile()
    assert targets(profile) == {
        "identity": {"Leeds"},
        "instructions": {"answer in German"},
        "constraints": {"peanuts", "vegan", "shellfish"},
        "preferences": {"hiking"},
        "people": {"Tom Hale"},
        "plans": {"trip to Lisbon"},
        "other": {"kayak"},
    }
    assert profile.sections["identity"][0].episodes == ["home"]

    other = owned(stepped.another(), [*reversed(STORY), told("again", "2024", "LIKES", "hiking")])
    assert other.cli("profile").stdout == f"{profile.text}\n"
    assert targets(other.client.profile("Tam Rusk")) == {"constraints": {"pollen"}}


def test_a_domain_with_no_owner_has_an_empty_profile(stepped):
    assert (stepped.client.profile().entity, stepped.client.profile().text) == (None, "")
    assert "configure --owner" in stepped.cli("profile").stderr


@pytest.mark.parametrize("budget", [1, 20, 40, 100])
def test_constraints_go_in_first_and_the_budget_holds(budget):
    likes = [Line("preferences", n, f"Dana likes hobby {n} 茶.") for n in range(100)]
    allergies = [Line("constraints", -n, f"No {n}.") for n in (1, 2)]
    lines = fit("Dana", {"preferences": likes, "constraints": allergies}, budget)

    assert estimate_tokens(as_text("Dana", lines)) <= budget
    assert lines[:2] == (allergies if budget > 1 else [])


def test_a_pin_outlives_a_rebuild_and_an_export_but_not_its_fact(memory, url, tmp_path):
    owned(memory, STORY)
    with Client(url=url, domain=memory.domain) as client:
        sections = client.profile().sections
        kayak, home = (client.pin(sections[name][0].id) for name in ("other", "identity"))
        client.rebuild()
        assert targets(client.profile())["pinned"] == {"kayak", "Leeds"}
        with pytest.raises(NotFound):
            client.pin(kayak.id, domain="another")

        (tmp_path / "export.json").write_text(json.dumps(client.export()))
        copy = memory.another()
        assert copy.cli("ingest", tmp_path / "export.json").exit_code == 0
        assert copy.client.profile().text == client.profile().text

        memory.add(told("moved", "2024", "LIVES_IN", "York"))
        assert targets(client.profile())["pinned"] == {"kayak"}
        client.unpin(kayak.id)
        assert "pinned" not in client.profile().sections
        assert home.id != client.profile().sections["identity"][0].id
