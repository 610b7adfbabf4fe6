"""Runs the benchmarks that need no outside data, one after the other."""

import argparse
import subprocess
import sys

# With their arguments for a short run.
BENCHMARKS = {
    "throughput": "--episodes 1000",
    "command": "--megabytes 100",
    "posting": "",
    "domains": "--episodes 400 --idle-domains 10000",
    "profile": "",
    "growth": "--entities 10000 --mentions 10000",
    "sweeps": "--entities 20000",
    "searching": "--episodes 10000",
    "limits": "--scale 0.1",
    "forgetting": "--sizes 1000 10000 --samples 20",
    "chaos": "--episodes 1000 --rounds 2",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--full", action="store_true", help="at the sizes in docs/reference/benchmarks.md"
    )
    is_full = parser.parse_args().full
    for name, short in BENCHMARKS.items():
        command = ["-m", f"benchmarks.{name}", *([] if is_full else short.split())]
        print(f"\n$ python {' '.join(command)}", flush=True)
        subprocess.run([sys.executable, *command], check=True)


main()
