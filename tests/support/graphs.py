"""An export's graph without its generated ids, so that two graphs can be compared."""

import json


def graph_of(export):
    def described(entity):
        aliases = sorted((a["type"], a["value"], a["shared"]) for a in entity["aliases"])
        return (entity["name"], entity["type"], sorted(entity["episodes"]), aliases)

    entities = {entity["id"]: described(entity) for entity in export["entities"]}
    facts = [
        (
            entities[fact["source"]],
            fact["relation"],
            entities[fact["target"]] if fact["target"] else fact["literal"],
            *(fact[name] for name in ("valid_at", "invalid_at", "fact")),
            sorted(fact["episodes"]),
        )
        for fact in export["facts"]
    ]
    candidates = [
        (sorted([entities[each["a"]], entities[each["b"]]]), each["status"], each["confidence"])
        for each in export["merge_candidates"]
        # Suggestions from vectors depend on what had been embedded by then.
        if "vector" not in each["reason"]
    ]
    parts = {"entities": entities.values(), "facts": facts, "candidates": candidates}
    return {name: sorted(items, key=json.dumps) for name, items in parts.items()}
