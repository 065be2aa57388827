"""A command that is stopped, or killed and run again, leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from azmat.errors import AzmatError
from azmat.files import atomic, partial_beside, write_text
from tests.conftest import ROOT
from tests.pipeline.driver import wait_until

ROWS = "".join(f"A dog runs {n} miles.,A puppy is running.\n" for n in range(20_000))


@pytest.fixture
def start_scoring(tmp_path):
    """`azmat score`, once it has begun to write."""
    folder = tmp_path / "run"
    (folder / "tmp").mkdir(parents=True)
    (folder / "out.xlsx").write_text("earlier")
    (tmp_path / "in.csv").write_text("sentence1,sentence2\n" + ROWS)
    started, path = [], str(ROOT)

    def start(*flags, prefix=()):
        command = [sys.executable, "-m", "azmat", "score", "../in.csv", "-o", "out.xlsx", *flags]
        env = os.environ | {"TMPDIR": str(folder / "tmp"), "PYTHONPATH": path}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(
            process := subprocess.Popen([*prefix, *command], cwd=folder, env=env, **pipes)
        )
        written = f"tmp/*-{process.pid}-*/*"
        wait_until(lambda: process.poll() is not None or list(folder.glob(written)))
        assert list(folder.glob(f".out.xlsx.*-{process.pid}-*"))
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_file_and_no_worker(start_scoring, tmp_path, number):
    process = start_scoring("--workers", "2")
    workers = wait_until(lambda: psutil.Process(process.pid).children()[1:])
    process.send_signal(number)
    assert process.wait(120) == 128 + number
    assert b"Traceback" not in process.stderr.read()
    assert not any(worker.is_running() for worker in workers)
    assert files_in(tmp_path / "run") == ["out.xlsx", "tmp"]
    assert (tmp_path / "run/out.xlsx").read_text() == "earlier"


def test_a_rerun_clears_what_a_kill_left_and_nohup_is_obeyed(start_scoring, tmp_path):
    killed = start_scoring("--workers", "1")
    killed.kill()
    killed.wait()
    left = set(files_in(tmp_path / "run")) - {"out.xlsx", "tmp"}
    again = start_scoring("--workers", "1", prefix=["nohup"])
    assert left and left.isdisjoint(files_in(tmp_path / "run"))
    again.send_signal(signal.SIGHUP)
    again.terminate()
    assert again.wait(120) == 128 + signal.SIGTERM
    assert files_in(tmp_path / "run") == ["out.xlsx", "tmp"]


def test_a_partial_file_is_kept_while_its_writer_may_live(tmp_path):
    ours = partial_beside(tmp_path / "a")
    recent, old = (tmp_path / f".a.other0-1-{it}.azmat-partial" for it in ("0a", "0b"))
    for path in (ours, recent, old):
        path.touch()
    for path in (ours, old):
        os.utime(path, (0, time.time() - 25 * 3600))
    write_text(tmp_path / "a", "")
    assert [path.exists() for path in (ours, recent, old)] == [True, True, False]


def test_the_longest_name_can_be_written(tmp_path):
    with atomic(target := tmp_path / ("語" * 85)) as partial:
        partial.touch()
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("code", ["\x1b[31m", "\x9b31m", "\x07", "\u202e"])
def test_control_codes_in_a_name_are_shown_as_text(azmat, capsys, tmp_path, code):
    shown = repr(code)[1:-1]
    assert str(AzmatError(f"a{code}\nb")) == f"a{shown}\nb"
    assert f"no{shown}.csv" in azmat("score", tmp_path / f"no{code}.csv", status=1)
    (tmp_path / "file").touch()
    assert f"x{shown}" in azmat("init", tmp_path / f"file/x{code}", status=1)
    with pytest.raises(SystemExit):
        azmat("repair", f"x{code}")
    assert f"unrecognized arguments: x{shown}" in capsys.readouterr().err
