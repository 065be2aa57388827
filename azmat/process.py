"""How the process stops and forks, so that it leaves nothing behind and no lock held.

A command stops as Ctrl-C would, however it is told to. A forked child would inherit every lock that
another thread holds, with nobody to free it: a cached property's, an import's, a library's. So
threads take turns at their batches, and a fork waits for its turn.
"""

import atexit

# These take locks before a fork. Hooks run last first, so theirs must be registered before ours.
import concurrent.futures.thread  # noqa: F401
import gc
import logging  # noqa: F401
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any

from azmat.files import clear_abandoned, partial_beside

# The variable that holds the process id of the DVC or the Snakemake that started this process.
CALLER = "AZMAT_CALLER"
_THREADED = "OMP", "OPENBLAS", "MKL", "BLIS", "RAYON"
THREAD_VARIABLES = *(f"{name}_NUM_THREADS" for name in _THREADED), "VECLIB_MAXIMUM_THREADS"
_COMMAND = "AZMAT_COMMAND"
# A signal often comes twice, from a scheduler and a parent. The second must spare the clean-up.
_CLEANING_SECONDS = 10
_POLL_SECONDS = 0.2

_turn = RLock()


class Stopped(KeyboardInterrupt):
    """SIGTERM or SIGHUP, whose number is the one argument."""


def stop_on_signals(first: Callable[[], None] = lambda: None) -> None:
    """Have SIGTERM and SIGHUP call ``first`` and raise Stopped. Under `nohup`, SIGHUP stays off."""
    deaf_until = 0.0

    def stop(number: int, _: object) -> None:
        nonlocal deaf_until
        if time.monotonic() > deaf_until:
            deaf_until = time.monotonic() + _CLEANING_SECONDS
            first()
            raise Stopped(number)

    signal.signal(signal.SIGTERM, stop)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, stop)


def stop_with_caller() -> None:
    """Send this process SIGTERM once the ancestor named in CALLER is gone, however that ended."""
    import psutil

    if not (caller := int(os.environ.pop(CALLER, 0))):
        return
    main = threading.get_ident()

    def watch() -> None:
        # A dead process may keep its number for a while, but its children are adopted at once.
        with suppress(psutil.Error, StopIteration):
            child = next(process for process in lineage() if process.ppid() == caller)
            # Some shells stay between DVC and the command that it gave them.
            if "-c" in (command := psutil.Process(caller).cmdline()) and command[0].endswith("sh"):
                child = psutil.Process(caller)
            parent = child.ppid()
            while child.ppid() == parent and child.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_SECONDS)
        signal.pthread_kill(main, signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def lineage() -> Iterator[Any]:
    """This process and its ancestors, as far up as a cluster lets a user see."""
    import psutil

    process = psutil.Process()
    with suppress(psutil.Error):
        while process:
            yield process
            process = process.parent()


def take_charge() -> None:
    """Set up a process that runs an `azmat` command and nothing else."""
    os.environ[_COMMAND] = "1"
    # Imports make many objects and no garbage; collecting often slows them by a quarter.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Nor need they be swept at the end.
    stop_on_signals()
    _gather_temporary_files()


def is_command() -> bool:
    """Whether this is a command's process or one of its workers, and not a user's program."""
    return _COMMAND in os.environ


def _gather_temporary_files() -> None:
    """Keep them, and every library's, in one folder that a later command clears after a kill."""
    with suppress(OSError):  # Most commands need none, so they run where none can be made.
        folder = partial_beside(Path(tempfile.gettempdir(), "azmat"))
        clear_abandoned(folder.parent)
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        tempfile.tempdir = os.fspath(folder)


@contextmanager
def fork_waits() -> Iterator[None]:
    """A thread in here may enter again, or fork itself."""
    with _turn:
        yield


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(
        before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release
    )


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
