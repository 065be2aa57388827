"""A child forked while a thread scores gets a score too."""

import multiprocessing
import os
import threading
import time
from itertools import count

import pytest

import azmat
from azmat.process import fork_waits
from azmat.runtime.engine import CachingParser

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
PAIR = "A dog chased the cat.", "The cat was chased by a dog."


def in_child(function):
    context = multiprocessing.get_context("fork")
    results, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(function()))
    child.start()
    try:
        assert results.poll(60), "the child hangs"
        return results.recv()
    finally:
        child.kill()
        child.join()


@pytest.mark.parametrize("name", ["static", pytest.param("contextual", marks=pytest.mark.slow)])
def test_children_score_while_a_thread_does(name):
    model, done, scored = azmat.load(name), threading.Event(), threading.Semaphore(0)

    def keep_scoring():
        for n in count():
            scored.release()  # The first fork comes while the model is being opened.
            model.score([(f"{n} dogs ran {i} miles.", "A cat slept.") for i in range(5)])
            if done.is_set():
                return

    (thread := threading.Thread(target=keep_scoring)).start()
    try:
        scores = []
        for _ in range(4):
            assert scored.acquire(timeout=120)
            scores.append(in_child(lambda: (model.score([PAIR])[0], model.explain(*PAIR).score)))
    finally:
        done.set()
        thread.join()
    assert scores == [pytest.approx((model.score([PAIR])[0],) * 2)] * 4


def test_a_fork_waits_for_the_parser(parser, tmp_path):
    inside = threading.Event()

    class Slow:
        def parse(self, texts):
            inside.set()
            time.sleep(0.5)
            return parser.parse(texts)

    caching = CachingParser(tmp_path)
    caching._parser = Slow
    (thread := threading.Thread(target=caching, args=[["Dogs bark."]])).start()
    assert inside.wait(60)
    assert in_child(lambda: list(caching(["Dogs bark."])[0].words)) == ["Dogs", "bark", "."]
    thread.join()


def test_a_batch_may_itself_fork():
    with fork_waits():
        assert in_child(fork_waits()(os.getppid)) == os.getpid()
