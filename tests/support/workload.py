"""Seeded episodes about invented people, and a flawless model that reads them."""

import json
import random
import re
from datetime import date, timedelta

from tests.support.provider import said

_SYLLABLES = re.findall(r"\w+", "ba ke lo mi nu ra si to va ze dor fen gal hur")
_VERBS = {
    "works at": ("WORKS_AT", "Company"),
    "lives in": ("LIVES_IN", "Location"),
    "knows": ("KNOWS", "Person"),
}
_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)?"
_SENTENCE = re.compile(rf"({_NAME}) ({'|'.join(_VERBS)}) ({_NAME})(?: since ([\d-]+))?\.")


def word(rng, syllables=3):
    return "".join(rng.choices(_SYLLABLES, k=syllables)).capitalize()


def episodes(count, seed=1, people=60, is_tangled=False):
    """Tangled, they have namesakes, lone given names, shared phones and undated restatements."""
    rng = random.Random(seed)
    given = [word(rng) for _ in range(people // 2 if is_tangled else people)]
    names = [f"{given[n % len(given)]} {word(rng, 4)}" for n in range(people)]
    firms = [f"{word(rng)} Works" for _ in range(max(3, people // 4))]
    towns = [word(rng, 4) for _ in firms]
    made = []
    for number in range(count):
        day = date(1990, 1, 1) + timedelta(days=number * 12_000 // count)
        name, friend = rng.sample(names, 2)
        since = "" if is_tangled and rng.random() < 0.5 else f" since {day}"
        if is_tangled and rng.random() < 0.3:
            friend = friend.split()[0]
        text = (
            f"{name} works at {rng.choice(firms)}{since}. "
            f"{name} lives in {rng.choice(towns)}{since}. {name} knows {friend}."
        )
        episode = {"id": f"e{number}", "occurred_at": day.isoformat(), "content": text}
        if is_tangled:
            speaker = {"name": name, "email": f"{name.split()[1]}{rng.choice('aaab')}@example.com"}
            if rng.random() < 0.2:
                speaker["phone"] = f"+1 503 555 01{rng.randrange(10):02}"
            messages = [{"speaker": speaker, "text": episode.pop("content")}]
            episode |= {"channel": f"room-{rng.randrange(4)}", "messages": messages}
        made.append(episode)
    return made


def flawless(request):
    """For `provider.intercept`."""
    if not request.is_chat:
        return None
    types, facts = {}, []
    for source, verb, target, since in _SENTENCE.findall(request.text):
        relation, kind = _VERBS[verb]
        types |= {source: "Person", target: kind}
        facts.append({"source": source, "relation": relation, "target": target, "valid_at": since})
    entities = [{"name": name, "type": kind} for name, kind in types.items()]
    return said(json.dumps({"entities": entities, "facts": facts}))
