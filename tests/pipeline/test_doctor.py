import json

from tests.support import workload
from tests.support.provider import refusal


def test_all_is_well(stepped, provider):
    provider.intercept = workload.flawless
    checks = stepped.json("doctor")["checks"]

    assert [(each["name"], each["ok"]) for each in checks] == [
        (name, True) for name in ("Postgres", "pgvector", "Redis", "Extractor", "Embedder")
    ]
    assert (len(provider.chat_calls), len(provider.embedding_calls)) == (1, 1)


def test_each_fault_is_named_with_what_to_change(stepped, provider, tmp_path):
    provider.intercept = lambda request: refusal(404 if request.is_chat else 400, "no such thing")
    env = {"DATABASE_URL": f"postgresql:///none?host={tmp_path}", "REDIS_URL": f"unix://{tmp_path}"}
    result = stepped.cli("doctor", "--json", env=env)

    assert result.exit_code == 1
    found = {each["name"]: each["detail"] for each in json.loads(result.stdout)["checks"]}
    assert "Check DATABASE_URL" in found["Postgres"]
    assert "Check REDIS_URL" in found["Redis"]
    assert "does not serve gpt-6-luna" in found["Extractor"]
    assert "no such thing. Check that EPIGRAPH_EMBEDDING_MODEL" in found["Embedder"]
