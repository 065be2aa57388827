"""Run a model's jobs in several processes, in order, with only a few in flight.

Workers are fresh interpreters that run this module. Unlike those of multiprocessing they never
import the caller's script, so it needs no main guard, and they inherit no thread or lock. A worker
ends when its standard input closes, so none outlives its parent.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeAlias

from azmat.errors import AzmatError
from azmat.process import THREAD_VARIABLES, fork_waits
from azmat.runtime.engine import Engine
from azmat.runtime.inputs import given_count

# A worker takes some seconds to start, which this many batches of 200 new pairs repay.
BATCHES_PER_WORKER = 10
MOST_WORKERS = 4

# A function at the top of a module, since a worker imports it by name. It does one task.
Job: TypeAlias = Callable[[Engine, Any], Any]
Run: TypeAlias = Callable[[Job, Iterable[Any]], Iterator[Any]]
Count: TypeAlias = int | None  # of workers; None chooses by the size of the task

_ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")


@contextmanager
def open_pool(engine: Engine, count: Count, batches: int) -> Iterator[Run]:
    """``count`` workers or, by default, as many as ``batches`` repay. One is this process."""
    count = _worth_starting(batches) if count is None else given_count(count, "workers")
    if count == 1:
        yield lambda job, tasks: (fork_waits()(job)(engine, task) for task in tasks)
        return
    idle: SimpleQueue[_Worker] = SimpleQueue()
    workers: list[_Worker] = []
    threads = ThreadPoolExecutor(count)

    def ask(job: Job, task: Any) -> Any:
        worker = idle.get()
        try:
            return worker.ask(job, task)
        finally:
            idle.put(worker)

    def run(job: Job, tasks: Iterable[Any]) -> Iterator[Any]:
        pending: deque[Future[Any]] = deque()
        for task in tasks:
            pending.append(threads.submit(ask, job, task))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    try:
        # In a thread, where no signal can come between a worker's start and its listing.
        with ThreadPoolExecutor(1) as starter:
            starter.submit(workers.extend, map(_Worker, [engine] * count)).result()
        for worker in workers:
            idle.put(worker)
        yield run
    finally:
        for worker in workers:
            worker.process.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


def _worth_starting(batches: int) -> int:
    if (count := min(batches // BATCHES_PER_WORKER, MOST_WORKERS)) < 2:
        return 1
    from joblib import cpu_count  # which, unlike os's, knows a container's quota

    return min(count, cpu_count())


class _Worker:
    def __init__(self, engine: Engine) -> None:
        # -P keeps the working directory off the path; the worker gets this process's own path.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # which Ctrl-C does not reach, however early; the parent handles it
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._unsent: list[object] = [(engine.file, engine.folders)]

    def ask(self, job: Job, task: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            for message in (*self._unsent, (job, task)):
                pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()
            self._unsent = []
            reply = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            cause = f"a scoring process ended early (status {self.process.wait()})"
            raise AzmatError(f"{cause}. If memory ran out, try again with --workers 1.") from None
        if isinstance(reply, AzmatError):
            raise reply
        return reply

    def close(self) -> None:
        with suppress(OSError):  # unsent bytes have nowhere to go
            self.process.__exit__(None, None, None)
        self.process.wait()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no process groups.
    # Whatever a library prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), replies:
        engine = Engine(*pickle.load(sys.stdin.buffer))
        while True:
            job, task = pickle.load(sys.stdin.buffer)
            try:
                reply = job(engine, task)
            except AzmatError as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
