from epigraph.search.search import Filters, search

TYPES = {"WORKS_AT": "Company", "LIVES_IN": "Location", "LOCATED_IN": "Location"}


def note(id, content, at="2024-03-04", **fields):
    return {"id": id, "content": content, "occurred_at": at, **fields}


def chat(id, *lines, at="2024-03-04", **fields):
    messages = [dict(zip(("speaker", "text"), line.split(": ", 1), strict=True)) for line in lines]
    return {"id": id, "messages": messages, "occurred_at": at, **fields}


def stated(id, source, relation, target, valid_at=None, at="2024-03-04", person=(), **fields):
    subject = "Company" if relation == "LOCATED_IN" else "Person"
    return {
        "id": id,
        "occurred_at": at,
        "entities": [
            {"name": source, "type": subject, **dict(person)},
            {"name": target, "type": TYPES.get(relation, "Person")},
        ],
        "facts": [{"source": source, "relation": relation, "target": target, "valid_at": valid_at}],
        **fields,
    }


def hits(memory, query, kind=None, limit=10, **filters):
    found = search(
        memory.store, memory.domain, query, kind=kind, limit=limit, filters=Filters(**filters)
    )
    return found.results


def ids(memory, query, **options):
    return [hit.id for hit in hits(memory, query, "episode", **options)]


def texts(memory, query, kind, **options):
    return [hit.text for hit in hits(memory, query, kind, **options)]
