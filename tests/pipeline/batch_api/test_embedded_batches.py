"""With the embedded servers there is no fleet, so commands run the workers that batches need."""

import pytest

from epigraph.embedded import servers
from tests.pipeline.batch_api.importing import notes, write


@pytest.fixture
def env(tmp_path):
    yield {
        **dict.fromkeys(("DATABASE_URL", "REDIS_URL"), ""),
        "EPIGRAPH_HOME": str(tmp_path / "home"),
        "EPIGRAPH_BATCH_POLL_SECONDS": "0.05",
        "EPIGRAPH_LEASE_SECONDS": "2",
    }
    servers.down(tmp_path / "home")


def test_ingest_runs_its_batches_and_an_erasure_deletes_their_files(memory, api, env, tmp_path):
    file = write(tmp_path, notes("Dana Zarquex lives in Oslo."))
    api.after = lambda action: action == "create" and api.finish(*api.batches)
    # The provider is down just when the files are to be deleted.
    api.before = lambda action: action == "delete" and len(api.files) == 1 and (500, {})

    done = memory.cli("ingest", file, "--batch", env=env)

    assert "Episodes: 1 done." in done.stdout, done.output
    assert "120 went through the Batch API" in done.stdout
    assert "may still have files of 1 batch" in done.stderr
    assert api.holds("Zarquex")

    api.before = None
    erased = memory.cli("forget", "episode:n0", "--hard", "--yes", env=env)

    assert (erased.exit_code, api.files) == (0, {})
    assert "may still have files" not in erased.stderr
