"""Let a program score from several threads, and fork while one of them does.

A child would inherit every lock that the thread holds, with nobody to free it: a cached property's,
an import's, a library's. So threads take turns at their batches, and a fork waits for its turn.
"""

# These take locks before a fork. Hooks run last first, so theirs must be registered before ours.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_turn = RLock()


@contextmanager
def fork_waits() -> Iterator[None]:
    """A thread in here may enter again, or fork itself."""
    with _turn:
        yield


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(
        before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release
    )
