"""Score batches in several processes, in order, with only a few batches in flight.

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
from typing import Any

from azmat.errors import AzmatError
from azmat.scoring.chunks.aligner import Aligner
from azmat.scoring.engine import open_scorer, score_batch
from azmat.scoring.explaining import explain_batch
from azmat.systems.model_file import ModelFile
from azmat.text import TextPair

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "RAYON")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


def score_in_workers(
    file: ModelFile,
    folders: Mapping[str, Path],
    batches: Iterable[list[TextPair]],
    count: int,
    explain: bool = False,
) -> Iterator[list[Any]]:
    """Each batch's Scored or, with ``explain``, its Explained."""
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def score(batch: list[TextPair]) -> list[Any]:
        worker = idle.get()
        try:
            return worker.score(batch)
        finally:
            idle.put(worker)

    workers: list[_Worker] = []
    pending: deque[Future[list[Any]]] = deque()
    threads = ThreadPoolExecutor(count)
    try:
        for _ in range(count):
            workers.append(_Worker(file, folders, explain))
            idle.put(workers[-1])
        for batch in batches:
            pending.append(threads.submit(score, batch))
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
    def __init__(self, file: ModelFile, folders: Mapping[str, Path], explain: bool) -> None:
        # -P keeps the working directory off the path; the worker gets this process's own path.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._unsent: list[object] = [(file, dict(folders), explain)]

    def score(self, batch: list[TextPair]) -> list[Any]:
        assert self.process.stdin and self.process.stdout
        try:
            for message in (*self._unsent, batch):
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
        file, folders, explain = pickle.load(sys.stdin.buffer)
        scorer = aligner = None
        while True:
            batch = pickle.load(sys.stdin.buffer)
            try:
                scorer = scorer or open_scorer(file, folders)
                if explain:
                    aligner = aligner or Aligner.open(folders)
                    pickle.dump(explain_batch(scorer, aligner, batch), replies)
                else:
                    pickle.dump(score_batch(scorer, batch), replies)
            except AzmatError as error:
                pickle.dump(error, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
