"""A script that installs conda-forge packages: `download.py PREFIX CACHE PACKAGE...`."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _install(prefix: Path, cache: Path, packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=cache / "packages",
        execute_link_scripts=False,
        show_progress=False,
    )


def _main(prefix: str, cache: str, *packages: str) -> int:
    try:
        asyncio.run(_install(Path(prefix), Path(cache), list(packages)))
    except Exception as error:  # rattler's errors share no narrower base.
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # rattler's threads may still call into Python while the interpreter shuts down.
    os._exit(_main(*sys.argv[1:]))
