"""Threads of one turn an episode, and a model that understands "Yes." only from the turn before."""

import json
import re

from tests.support.provider import said


def turn(speaker, text):
    return {"messages": [{"speaker": speaker, "text": text}]}


def background(request):
    before = request.body["messages"][-3]["content"]
    return before if before.startswith("Earlier") else ""


def answering(request):
    if not request.is_chat:
        return None
    towns = re.findall(r"Do you live in (\w+)", background(request))
    answer = re.search(r"Ida Marsh: (Yes|No)", request.text)
    if not (towns and answer):
        return None
    fact = {"source": "Ida Marsh", "relation": "LIVES_IN", "target": towns[-1], "message": 1}
    entities = [{"name": towns[-1], "type": "Location"}]
    return said(json.dumps({"entities": entities, "facts": [fact | {"ended": answer[1] == "No"}]}))
