"""Fetches spaCy's English model once, and loads it."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from epigraph.embedded.cache import cache_dir
from epigraph.providers.base import Suspended

if TYPE_CHECKING:
    from spacy.language import Language

_PACKAGE = "spacy-model-en_core_web_md"
_VERSION = "3.8.0"
_MODEL = f"en_core_web_md-{_VERSION}"


def load_model() -> "Language":
    import spacy

    return spacy.load(fetch_model(cache_dir() / "spacy"), exclude=["senter"])


def fetch_model(folder: Path) -> Path:
    """The model's own folder. It appears by one rename, so it is whole or absent."""
    model = folder / _MODEL
    if model.is_dir():
        return model
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"):
            if not model.is_dir():
                partial = folder / "partial"
                shutil.rmtree(partial, ignore_errors=True)
                # On a thread of its own, as the caller's may be running an event loop.
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(asyncio.run, _download(partial)).result()
                (partial / "site-packages" / "en_core_web_md" / _MODEL).rename(model)
                shutil.rmtree(partial)
    except Exception as error:  # rattler's errors share no base class.
        cause = " ".join(str(error).split())
        raise Suspended(
            f"could not download the local extractor's model ({_PACKAGE}) into {folder}: {cause}. "
            "Check the network, or set OPENAI_API_KEY."
        ) from error
    return model


async def _download(destination: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    # Without its dependencies, which are another Python and another spaCy.
    found = await Gateway(cache_dir=destination / "index").query(
        ["conda-forge"], ["noarch"], [f"{_PACKAGE}=={_VERSION}"], recursive=False
    )
    builds = [build for channel in found for build in channel]
    if not builds:
        raise LookupError(f"conda-forge has no version {_VERSION}")
    newest = max(builds, key=lambda build: build.build_number)
    await download_and_extract(Client(), newest.url, destination, newest.sha256)
