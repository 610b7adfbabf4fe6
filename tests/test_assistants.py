"""The example assistants, as programs, against the API and a scripted model."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.provider import KEY, said
from tests.support.waiting import until

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["openai_agents_assistant.py", "langgraph_assistant.py"])
def test_what_the_user_says_reaches_a_later_prompt(name, memory, provider, url):
    prompts = []

    def answer_the_assistant(request):
        if request.is_chat and "response_format" not in request.body:
            prompts.append(request.body["messages"][0]["content"])
            return said("Noted.")
        return None

    provider.intercept = answer_the_assistant
    provider.script("allergic", [("user", "Person")], [("user", "ALLERGIC_TO", "peanuts")])
    env = {"EPIGRAPH_URL": url, "OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": KEY}
    with subprocess.Popen(
        [sys.executable, EXAMPLES / name, memory.domain],
        env=os.environ | env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as assistant:
        print("I'm allergic to peanuts.", file=assistant.stdin, flush=True)
        assert assistant.stdout.readline() == "Noted.\n"
        until(lambda: memory.client.profile().text, "the profile")
        assert assistant.communicate("What shall I cook?\n")[0] == "Noted.\n"

    assert assistant.returncode == 0
    assert "peanuts" not in prompts[0]
    assert "peanuts" in prompts[1].partition("Constraints:")[2]
