"""The channel is replaced by a function that writes a few files."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from epigraph.extraction.local import model
from epigraph.providers.base import Suspended


class Channel:
    def __init__(self):
        self.downloads = 0
        self.is_broken = False

    async def download(self, destination):
        self.downloads += 1
        folder = destination / "site-packages/en_core_web_md/en_core_web_md-3.8.0"
        folder.mkdir(parents=True)
        (folder / "first").touch()
        await asyncio.sleep(0)
        if self.is_broken:
            raise OSError("connection\nreset")
        (folder / "last").touch()


@pytest.fixture
def channel(monkeypatch):
    channel = Channel()
    monkeypatch.setattr(model, "_download", channel.download)
    return channel


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_callers_at_once_share_one_download(channel, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda _: files_in(model.fetch_model(tmp_path)), range(8)))
    assert seen == [["first", "last"]] * 8
    assert channel.downloads == 1


def test_a_broken_download_says_why_and_is_not_taken_for_the_model(channel, tmp_path):
    channel.is_broken = True
    with pytest.raises(Suspended, match=r"could not download .*: connection reset\. Check"):
        model.fetch_model(tmp_path)
    channel.is_broken = False
    assert files_in(model.fetch_model(tmp_path)) == ["first", "last"]


def test_it_can_be_fetched_from_inside_an_event_loop(channel, tmp_path):
    async def fetch():
        return model.fetch_model(tmp_path)

    assert files_in(asyncio.run(fetch())) == ["first", "last"]
