import pytest

from epigraph.intake.results import Counts
from tests.support import chaos


@pytest.mark.timeout(400)
def test_nothing_is_lost_and_the_graph_is_that_of_a_calm_run(tmp_path):
    outcome = chaos.run(tmp_path / "home", count=300, rounds=1, seed=7, domains=3)

    assert {"429", "500", "garbage", "kill_worker", "restart_postgres"} <= set(outcome.faults)
    assert outcome.counts == Counts(queued=0, running=0, done=300, failed=0)
    assert outcome.sizes["facts"] > 300
    assert (outcome.different, outcome.unverified) == ([], [])
    assert outcome.batched_replies > 0
    assert (outcome.stray_batches, outcome.files_left) == (0, 0)
