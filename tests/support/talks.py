"""Conversations with an extractor's replies, for a domain whose stages run when the test says."""

from types import SimpleNamespace

from epigraph.extraction import reading
from epigraph.model.extraction import Extraction
from epigraph.providers.base import Reply, Usage
from epigraph.review.sweep import sweep

_EXTRACTOR = SimpleNamespace(name="scripted", prompt_version="1")
ANA = {"name": "Ana Holt", "email": "ana@kiln.example"}


def said(key, speaker, text, *facts, at=None, entities=(), **fields):
    """One turn, and its reply. A fact is `(source, relation, target)`, perhaps with more fields.

    An entity is `(name, type)` or `(name, type, described_as)`. Other sources are people.
    """
    listed = [dict(zip(("name", "type", "described_as"), each, strict=False)) for each in entities]
    sources = {fact[0] for fact in facts} - {"I", *(each["name"] for each in listed)}
    reply = {
        "entities": listed + [{"name": name, "type": "Person"} for name in sorted(sources)],
        "facts": [
            {"source": source, "relation": relation, "target": target, **dict(*more)}
            for source, relation, target, *more in facts
        ],
    }
    return {
        "id": key,
        "occurred_at": at or f"2024-03-{ord(key[0]) - ord('a') + 1:02}",
        "messages": [{"speaker": speaker, "text": text}],
        "metadata": {"reply": reply},
        **fields,
    }


def publish(memory, *episodes):
    """As one batch, with no sweep."""
    known = {each["id"]: each.get("metadata", {}).get("reply") for each in episodes}

    def extract(tx, domains, jobs):
        (domain,) = domains.values()
        keys = tx.mapping(
            "SELECT id, key FROM epigraph.episodes WHERE domain_id = %(id)s", id=domain.id
        )
        replies = []
        for episode_id, chunks in reading.unread(tx, {domain.id: domain}, jobs, 10).items():
            found = Extraction.model_validate(
                known[keys[episode_id]] or {"entities": [], "facts": []}
            )
            replies += [(chunk, Reply(found, Usage())) for chunk in chunks]
        reading.store_replies(tx, _EXTRACTOR, replies)

    memory.enqueue(*episodes)
    # With thread context, other episodes would be queued again, and no worker would read them.
    memory.sql(
        """UPDATE epigraph.domains SET settings = settings || '{"context_episodes": 0}'
        WHERE name = %(name)s""",
        name=memory.domain,
    )
    memory.run(extract)
    memory.publish()


def tell(memory, *episodes):
    """One at a time."""
    for episode in episodes:
        publish(memory, episode)
    sweep(memory.store, memory.domain)


def subjects(memory, relation):
    """Each target of the relation, with the name of the subject."""
    return sorted((source, target) for source, r, target, *_ in memory.facts() if r == relation)


def entities(memory, *types):
    """Each entity's name, type and episodes, the episodes as one word."""
    found = memory.export()["entities"]
    return sorted(
        (each["name"], each["type"], "".join(sorted(each["episodes"])))
        for each in found
        if each["type"] in types or not types
    )
