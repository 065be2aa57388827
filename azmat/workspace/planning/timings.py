"""Time and memory per job. They differ between runs, so they stay out of the cached artifacts."""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from azmat.files import write_text

ROWS = Path("logs/timings")
SUMMARY = Path("logs/summary.tsv")


@contextmanager
def timed(job: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    usage = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu = sum(part.ru_utime + part.ru_stime for part in usage)
    peak = max(part.ru_maxrss for part in usage) / (2**20 if sys.platform == "darwin" else 2**10)
    row = f"{job}\t{time.monotonic() - start:.1f}\t{cpu:.1f}\t{peak:.0f}\n"
    write_text(ROWS / f"{job}.tsv", row)
    rows = "".join(path.read_text() for path in sorted(ROWS.glob("*.tsv")))
    write_text(SUMMARY, f"job\tseconds\tcpu_seconds\tpeak_mib\n{rows}")
