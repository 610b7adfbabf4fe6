"""Runs the blocks of the README and the docs that stand under `<!-- example -->`.

A page's shell blocks run as one script, then its Python blocks as another, in one fresh domain.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MARK = "<!-- example -->"
BLOCK = re.compile(rf"^{MARK}\n+```(python|sh|bash)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    if f"\n{MARK}\n" in page.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, memory, tmp_path):
    text = page.read_text(encoding="utf-8")
    blocks = BLOCK.findall(text)
    assert len(blocks) == text.count(f"\n{MARK}\n"), "a mark stands above no Python or shell block"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | memory.env | {"PATH": search_path, "EPIGRAPH_HOME": str(tmp_path / "home")}

    for command, languages in (
        (["bash", "-exo", "pipefail", "-c"], ("sh", "bash")),
        ([sys.executable, "-c"], ("python",)),
    ):
        if script := "\n".join(code for language, code in blocks if language in languages):
            result = subprocess.run(
                [*command, script],
                cwd=tmp_path,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            assert result.returncode == 0, f"{result.stdout[-2000:]}\n{result.stderr[-2000:]}"
