import pytest

from epigraph.embedded.servers import down


@pytest.fixture
def new_home(tmp_path):
    """Names homes under a private folder, and stops their servers afterwards."""
    homes = []

    def name_home(name="home"):
        homes.append(tmp_path / name)
        return homes[-1]

    yield name_home
    for home in homes:
        down(home)
