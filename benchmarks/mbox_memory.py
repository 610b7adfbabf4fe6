"""Peak memory and speed of reading a large mbox: python benchmarks/mbox_memory.py [MEGABYTES]"""

import base64
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from epigraph.model.payload import check_episode
from epigraph.readers import Problem, ReadOptions, read

PARAGRAPH = "I joined Norvale Labs last month, and we are moving to Oslo in May.\n"


def mail(number: int, attachment: str) -> str:
    return (
        f"From p{number % 500}@example.com Thu Mar 14 09:00:00 2024\n"
        f"From: Person {number % 500} <p{number % 500}@example.com>\n"
        "To: Dana Whitfield <dana@example.com>, sam@example.com\n"
        f"Subject: Re: Plan {number // 5}\n"
        "Date: Thu, 14 Mar 2024 10:00:00 +0100\n"
        f"Message-ID: <{number}@example.com>\n"
        f"In-Reply-To: <{number // 5 * 5}@example.com>\n"
        'Content-Type: multipart/mixed; boundary="part"\n\n'
        f"--part\nContent-Type: text/plain; charset=utf-8\n\n{PARAGRAPH * 15}\n"
        f"On 13 March 2024, Dana wrote:\n{f'> {PARAGRAPH}' * 20}\n"
        "--part\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n"
        f"{attachment}\n--part--\n\n"
    )


def write_mbox(path: Path, size: int) -> int:
    """One mail in 20 has an attachment of 100 kB, and one in 20,000 of 25 MB."""
    small = base64.encodebytes(random.Random(0).randbytes(100_000)).decode()
    count = 0
    with path.open("w") as mbox:
        while mbox.tell() < size:
            count += 1
            head, tail = mail(count, "\0").split("\0")
            copies = 250 if count % 20_000 == 0 else int(count % 20 == 0)
            mbox.writelines([head, *[small] * copies, tail])
    return count


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def main() -> None:
    megabytes = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.mbox")
        written = write_mbox(path, megabytes * 1_000_000)
        print(f"{written:,} mails in {megabytes:,} MB; {peak_megabytes():.0f} MB before reading")
        started = time.process_time()
        count = 0
        for count, item in enumerate(read(str(path), ReadOptions()), 1):
            if isinstance(item, Problem):
                sys.exit(str(item))
            check_episode(item.payload)
            if count % max(written // 5, 1) == 0:
                print(f"{count:>9,} mails: peak {peak_megabytes():.0f} MB")
    if count != written:
        sys.exit(f"read {count:,} of {written:,} mails")
    seconds = time.process_time() - started
    print(f"peak {peak_megabytes():.0f} MB; {seconds:.0f} s of CPU, {count / seconds:,.0f} mails/s")


if __name__ == "__main__":
    main()
