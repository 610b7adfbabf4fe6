"""`epigraph-client`, built and then used where only it and its dependencies can be imported."""

import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "client/pyproject.toml").read_text())["project"]

PROGRAM = """
import asyncio, sys
site, url, domain = sys.argv[1:]
sys.path.insert(0, site)
from epigraph import AsyncClient, Client, Episode, Misconfigured, NotFound

with Client(url=url, domain=domain) as client:
    fact = {"source": "Ana Diaz", "relation": "LIVES_IN", "target": "Porto"}
    client.add(Episode(id="a", content="Ana Diaz lives in Porto.", facts=[fact]))
    client.wait("a")
    print(client.facts("Ana Diaz").facts[0].literal, client.status().episodes.total)
    try:
        client.episode("b")
    except NotFound:
        print("not found")

async def search():
    async with AsyncClient(url=url, domain=domain) as client:
        print((await client.search("Porto")).results[0].episodes)

asyncio.run(search())
try:
    Client()
except Misconfigured as error:
    print(error)
"""


def needed_by(requirements):
    for requirement in map(Requirement, requirements):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            found = distribution(requirement.name)
            yield found
            yield from needed_by(found.requires or ())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT / "client", check=True, capture_output=True)
    (wheel,) = folder.glob("epigraph_client-*.whl")
    site = folder / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    for each in needed_by(PROJECT["dependencies"]):
        for name in {file.parts[0] for file in each.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(each.locate_file(name))
    return site


def test_it_works_over_http_with_nothing_else_installed(site, url, memory):
    command = [sys.executable, "-I", "-S", "-B", "-c", PROGRAM, site, url, memory.domain]
    done = subprocess.run(command, capture_output=True, text=True)

    assert done.stdout.splitlines() == [
        "Porto 1",
        "not found",
        "['a']",
        "give the API's address, as in Client(url=..., key=...)",
    ], done.stderr


def test_it_takes_under_30_mb_with_its_dependencies(site):
    files = [file for top in site.iterdir() for file in (top, *top.rglob("*")) if file.is_file()]

    assert 5e6 < sum(file.stat().st_size for file in files) < 30e6


def test_it_has_the_version_and_requirements_of_epigraph():
    whole = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

    assert PROJECT["version"] == whole["version"]
    assert set(PROJECT["dependencies"]) <= set(whole["dependencies"])
