"""Let a program fork while one of its threads scores.

The child would inherit every lock that the thread holds, with nobody to free it: the parser's, a
cached property's, an import's, a library's. So a fork waits until no thread is inside a batch.
"""

# These take locks before a fork. Hooks run last first, so theirs must be registered before ours.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, get_ident

# Rather than hang, should the thread be waiting for the one that forks.
_PATIENCE_SECONDS = 120

_changed = Condition()
_working: list[int] = []
_forking: set[int] = set()


@contextmanager
def fork_waits() -> Iterator[None]:
    """Threads may be in here together, and one may enter again or fork itself."""
    thread = get_ident()
    with _changed:
        _changed.wait_for(lambda: thread in _working or not _forking)
        _working.append(thread)
    try:
        yield
    finally:
        with _changed:
            _working.remove(thread)
            _changed.notify_all()


def _before() -> None:
    with _changed:
        _forking.add(get_ident())
        _changed.notify_all()
        _changed.wait_for(lambda: _forking.issuperset(_working), _PATIENCE_SECONDS)


def _in_parent() -> None:
    with _changed:
        _forking.discard(get_ident())
        _changed.notify_all()


def _in_child() -> None:
    global _changed
    _changed = Condition()
    _working[:] = [thread for thread in _working if thread == get_ident()]
    _forking.clear()


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
