"""A change of extractor or of a domain's settings."""

import pytest

from tests.support import workload
from tests.support.provider import refusal
from tests.support.waiting import until

JOB = {"id": "job", "content": "Odile Varga works at Fenwick Looms."}


def coached(key, coach, day):
    return {
        "id": key,
        "occurred_at": day,
        "entities": [{"name": name, "type": "Person"} for name in ("Odile Varga", coach)],
        "facts": [{"source": "Odile Varga", "relation": key.upper(), "target": coach}],
    }


def test_reextract_replaces_the_facts_and_keeps_the_old_if_it_fails(memory, provider):
    provider.intercept = workload.flawless
    memory.add(JOB, coached("coached_by", "Pell Anders", "2020-01-01"))
    before = memory.facts()

    provider.intercept = lambda request: refusal(400) if request.is_chat else None
    assert memory.cli("reextract", "--wait").exit_code == 1
    assert memory.facts() == before

    provider.intercept = None
    provider.script("Odile", [("Odile Varga", "Person")], [("Odile Varga", "LIKES", "Looms")])
    assert memory.json("reextract", "--wait")["episodes"] == 1
    assert {fact[1] for fact in memory.facts()} == {"COACHED_BY", "LIKES"}


def test_a_worker_never_falls_back_to_another_extractor(memory, provider):
    memory.add(JOB)
    assert memory.cli("reextract", env={"EPIGRAPH_MODEL": "other"}).exit_code == 0

    (blocker,) = until(lambda: memory.status().blockers)
    assert "extractor is openai:other" in blocker.reason
    assert (memory.status().episodes.queued, len(provider.chat_calls)) == (1, 1)


def test_new_settings_give_the_graph_that_they_would_have_given_from_the_start(memory, tmp_path):
    episodes = [
        coached("coached_by", "Pell Anders", "2020-01-01"),
        coached("trains_with", "Ines Kovar", "2022-01-01"),
    ]
    file = tmp_path / "club.toml"
    file.write_text('[relations.COACHED_BY]\nexclusive = true\nsynonyms = ["trains with"]\n')
    fresh = memory.another()
    fresh.json("configure", file)
    fresh.add(*episodes)
    memory.add(*episodes)

    memory.json("configure", file, "--wait")
    assert ("Odile Varga", "COACHED_BY", "Pell Anders", None, "2022-01-01") in memory.facts()
    assert memory.graph() == fresh.graph()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("region = ", "is not TOML"), ('region = "Mars"', "region"), ("regoin = 1", "regoin")],
)
def test_bad_settings_are_refused(memory, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    result = memory.cli("configure", tmp_path / "bad.toml")

    assert result.exit_code == 1
    assert cause in result.stderr


def test_the_extractor_sees_earlier_episodes_of_the_thread_if_asked(memory, provider, tmp_path):
    (tmp_path / "context.toml").write_text("context_episodes = 1")
    memory.json("configure", tmp_path / "context.toml")
    memory.add(
        *(
            {"thread": "t", "occurred_at": f"2024-01-0{day}", "content": f"Word{day}"}
            for day in (1, 2, 3)
        )
    )

    (last,) = [str(call.body["messages"]) for call in provider.chat_calls if "Word3" in call.text]
    assert "Word2" in last
    assert "Word1" not in last
