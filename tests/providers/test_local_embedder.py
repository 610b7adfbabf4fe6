import math
import os
import subprocess
import sys

import pytest

from epigraph.providers.base import Suspended, Usage
from epigraph.providers.local_embedder import LocalEmbedder

EMBED = "from epigraph.providers.local_embedder import LocalEmbedder; LocalEmbedder().embed(['a'])"


@pytest.fixture(scope="module")
def embedder():
    embedder = LocalEmbedder()
    embedder.embed(["warm"])
    return embedder


def similarity(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def test_like_meanings_lie_closer(embedder):
    reply = embedder.embed(["I adopted a puppy", "We got a young dog", "The invoice is overdue"])
    puppy, dog, invoice = reply.vectors
    assert similarity(puppy, dog) > similarity(puppy, invoice) + 0.3
    assert reply.usage == Usage()
    assert embedder.name == "local:Xenova/all-MiniLM-L6-v2"


def test_vectors_come_back_in_the_order_of_their_texts(embedder):
    texts = [f"number {n} " * (n * 7 % 11 + 1) for n in range(40)]
    together = embedder.embed(texts).vectors
    for index in (0, 17, 39):
        assert together[index] == pytest.approx(embedder.embed([texts[index]]).vectors[0], abs=1e-4)


def test_odd_text_still_gives_unit_vectors(embedder):
    vectors = embedder.embed(["", "x" * 9000, "word " * 3000, "北京 🎉", "\0\ud800"]).vectors
    assert [len(vector) for vector in vectors] == [384] * 5
    assert [math.hypot(*vector) for vector in vectors] == pytest.approx([1] * 5, abs=1e-3)
    assert embedder.embed([]).vectors == []


def test_once_cached_it_is_silent_and_opens_no_connection(embedder):
    watch = (
        "import sys; sys.addaudithook(lambda event, args: "
        "event in ('socket.connect', 'socket.getaddrinfo') and print(event)); "
    )
    result = subprocess.run([sys.executable, "-c", watch + EMBED], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_model_that_cannot_be_fetched_suspends_the_work(tmp_path):
    offline = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    result = subprocess.run(
        [sys.executable, "-c", EMBED], env=offline, capture_output=True, text=True
    )
    assert "Suspended: could not download the embedding model" in result.stderr.splitlines()[-1]


def test_an_unknown_model_is_named():
    with pytest.raises(Suspended, match="fastembed has no model 'text-embedding-3-small'"):
        LocalEmbedder("text-embedding-3-small").embed(["a"])
