import hashlib

from epigraph.model.records import record_hash
from tests.curation.stories import TALLOW, assert_refused, current, script_homes, stored


def test_the_hash_is_of_the_canonical_form():
    canonical = '{"decisions":["Ship"],"metadata":{"a":1,"b":2},"topic":"Café"}'
    record = {"topic": "Cafe\u0301", "metadata": {"b": 2, "a": 1}, "decisions": "Ship"}
    same = record | {"id": "other", "tags": ["x"], "context": "", "rationale": None}
    expected = hashlib.sha256(canonical.encode()).hexdigest()
    assert record_hash(record) == record_hash(same) == expected
    for field in ("topic", "context", "decisions", "rationale", "metadata", "source"):
        assert record_hash(record | {field: "else"}) != expected
    assert record_hash({"content": "No record.", "metadata": {"a": 1}}) is None


def test_a_record_is_an_episode_like_any_other(memory, provider):
    script_homes(provider)
    decision = "Ida Marsh lives in Tallow"
    made = memory.json("record", "--topic", "Homes", "--decision", decision, "--source", "call")
    again = memory.client.add_record("Homes", decisions=[decision], source="call")
    assert (again.id, again.hash, again.outcome) == (made["id"], made["hash"], "unchanged")
    assert record_hash(stored(memory)[made["id"]]) == made["hash"]
    assert memory.json("show", made["id"])["hash"] == made["hash"]
    assert current(memory) == {TALLOW}
    assert memory.json("search", "homes")["results"][0]["episodes"] == [made["id"]]
    assert_refused(memory.cli("record", "--source", "call"), "a record needs")
