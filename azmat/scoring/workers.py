"""Score chunks in several processes, in order, with only a few chunks in flight.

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
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from azmat.errors import AzmatError
from azmat.scoring.engine import Scored, open_scorer, score_chunk
from azmat.systems.model_file import ModelFile
from azmat.text import TextPair

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "RAYON")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


def score_in_workers(
    file: ModelFile, folders: Mapping[str, Path], chunks: Iterable[list[TextPair]], count: int
) -> Iterator[list[Scored]]:
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def score(chunk: list[TextPair]) -> list[Scored]:
        worker = idle.get()
        try:
            return worker.score(chunk)
        finally:
            idle.put(worker)

    workers: list[_Worker] = []
    pending: deque[Future[list[Scored]]] = deque()
    threads = ThreadPoolExecutor(count)
    try:
        for _ in range(count):
            workers.append(_Worker(file, folders))
            idle.put(workers[-1])
        for chunk in chunks:
            pending.append(threads.submit(score, chunk))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for worker in workers:
            worker.process.kill()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


class _Worker:
    def __init__(self, file: ModelFile, folders: Mapping[str, Path]) -> None:
        # -P keeps the working directory off the path; the worker gets this process's own path.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._unsent: list[object] = [(file, dict(folders))]

    def score(self, chunk: list[TextPair]) -> list[Scored]:
        assert self.process.stdin and self.process.stdout
        try:
            for message in (*self._unsent, chunk):
                pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()
            self._unsent = []
            reply = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise AzmatError(
                f"a scoring process ended early (status {self.process.wait()}). "
                "If memory ran out, try again with --workers 1."
            ) from None
        if isinstance(reply, AzmatError):
            raise reply
        return reply

    def close(self) -> None:
        with suppress(OSError):  # unsent bytes have nowhere to go
            self.process.__exit__(None, None, None)
        self.process.wait()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    # Whatever a library prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), replies:
        file, folders = pickle.load(sys.stdin.buffer)
        scorer = None
        while True:
            chunk = pickle.load(sys.stdin.buffer)
            try:
                scorer = scorer or open_scorer(file, folders)
                pickle.dump(score_chunk(scorer, chunk), replies)
            except AzmatError as error:
                pickle.dump(error, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
