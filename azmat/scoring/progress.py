"""One progress bar for scoring and training."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress_bar(
    items: Iterable[Item],
    title: str,
    total: int | None = None,
    shown: bool = True,
    unit: str = "pairs",
) -> Iterable[Item]:
    """On standard error. Quick work shows none, and a log gets an update only now and then."""
    terminal = sys.stderr.isatty()
    return tqdm(
        items,
        desc=title,
        total=total,
        unit=f" {unit}",
        disable=not shown,
        delay=0.5 if terminal else 15,
        mininterval=0.2 if terminal else 10,
        miniters=1,
        smoothing=0,  # results come a chunk at a time, so only the overall rate means anything
    )
