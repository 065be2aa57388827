"""A progress bar for bytes, on standard error."""

import sys

from tqdm import tqdm


def byte_progress(label: str, total: int | None, done: int = 0) -> tqdm:
    """Quick work shows no bar, and a log file gets a line only now and then."""
    delay, interval = (0.5, 0.2) if sys.stderr.isatty() else (5, 10)
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        unit="B",
        unit_scale=True,
        file=sys.stderr,
        delay=delay,
        mininterval=interval,
    )
