"""Progress bars on standard error."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from azmat.process import fork_waits


@fork_waits()  # Even a bar that is not shown takes tqdm's lock.
def progress_bar(
    items: Iterable[Any] | None,
    title: str,
    total: int | None = None,
    shown: bool = True,
    unit: str = "pairs",
    done: int = 0,
) -> tqdm:
    """Quick work shows none, and a log gets an update only now and then. Bytes are unit "B"."""
    terminal = sys.stderr.isatty()
    return tqdm(
        items,
        desc=title,
        total=total,
        initial=done,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=unit == "B",
        disable=not shown,
        delay=0.5 if terminal else 15,
        mininterval=0.2 if terminal else 10,
        miniters=1,
        smoothing=0,  # results come a chunk at a time, so only the overall rate means anything
    )
