"""Who "I" is in a stored memory."""

from tests.mcp_server.test_mcp import agent  # noqa: F401
from tests.support.talks import subjects


def test_i_is_the_speaker_or_else_the_owner(agent, memory, provider):  # noqa: F811
    for food in ("peanuts", "shellfish", "sesame"):
        provider.script(f"allergic to {food}", [], [("I", "ALLERGIC_TO", food)])
    agent.store("own", "I'm allergic to peanuts.")
    assert memory.cli("configure", "--owner", "Dana Whitfield").exit_code == 0
    for _retry in range(2):
        agent.store("other", "I'm allergic to shellfish.", speaker="Ivo Tarn")
    owners = ("Dana Whitfield", "peanuts")
    assert subjects(memory, "ALLERGIC_TO") == [owners, ("Ivo Tarn", "shellfish")]

    agent("edit_memory", id="other", content="I'm allergic to sesame.")
    assert subjects(memory, "ALLERGIC_TO") == [owners, ("Ivo Tarn", "sesame")]
