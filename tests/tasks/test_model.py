import json
import os
import pickle
import signal
import subprocess
import sys
import time
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pandas as pd
import psutil
import pytest
from pytest import approx

import azmat
from azmat.errors import AzmatError
from azmat.model import Model
from azmat.runtime import engine, locate
from tests.tasks.conftest import explain_all

TIGER = "Zoo worker dies after tiger attack", "Teacher dies after attack in New Zealand"
PAIRS = [("A man is playing a guitar.", "A man plays the guitar."), ("It rains.", "A cat sleeps.")]


@pytest.mark.parametrize("name", ["static", "contextual"])
def test_the_shipped_models_rank_a_role_swap_below_the_passive(name):
    shipped, active = azmat.load(name), "The dog chased the cat."
    others = active, "The cat was chased by the dog.", "The cat chased the dog.", "Prices fell."
    same, passive, swap, unrelated = shipped.score([(active, other) for other in others])
    assert 5 >= same >= passive > swap > unrelated >= 0
    assert same > 4.7
    assert "seen_pairs" in shipped._file.arrays


def test_any_container_and_any_copy_give_the_same_scores(model, model_path):
    scores = model.score(PAIRS)
    assert scores[0] > scores[1] + 2
    for pairs in (iter(PAIRS), np.array(PAIRS), pd.DataFrame(PAIRS), [p[::-1] for p in PAIRS]):
        assert model.score(pairs) == approx(scores, abs=1e-5)
    for copy in (azmat.load(model_path), pickle.loads(pickle.dumps(model))):
        assert copy.score(PAIRS) == approx(scores)
    assert model.score([]).shape == (0,)


@pytest.mark.parametrize("pairs", [("It", "is"), "text", [("a", "b", "c")], [("a", ["b"])], [3]])
def test_what_is_not_a_list_of_pairs_is_refused(model, pairs):
    with pytest.raises(AzmatError, match="item 0"):
        model.score(pairs)


@pytest.mark.parametrize(
    ("pair", "note"),
    [
        (("zzqx", "a cat"), "unknown words: zzqx"),
        (("?!", "..."), "the first sentence has no words"),
        (("caf\udce9 zzqx", "a cat"), "zzqx"),
        (("the dog that saw " * 124 + "a zzqx", "I left, she stayed. Why?"), "zzqx"),
    ],
)
def test_odd_sentences_get_a_finite_score_and_a_note(model, pair, note):
    [(score, notes)] = model.stream([pair])
    assert 0 <= score <= 5
    assert note in "; ".join(notes)


@pytest.mark.parametrize(
    ("text", "note"),
    [(None, "is empty"), (" ", "is empty"), ("a " * 501, "501 words"), ("a," * 10**6, "limit")],
    ids=["missing", "blank", "long", "no spaces"],
)
def test_an_unscorable_pair_keeps_its_place(model, text, note):
    with pytest.warns(UserWarning, match=f"1 of 3 pairs; item 1: the second sentence.*{note}"):
        scores = model.score([PAIRS[0], ("A cat", text), PAIRS[1]])
    assert np.isnan(scores[1])
    assert scores[[0, 2]] == approx(model.score(PAIRS))
    with pytest.raises(AzmatError, match=note):
        model.explain("A cat", text)


def test_an_explanation_adds_up_and_aligns(model):
    explained = model.explain(*TIGER)
    found = json.loads(json.dumps(explained.to_dict()))
    total = found["intercept"] + sum(part["value"] for part in found["contributions"])
    assert total == approx(found["raw_score"])
    assert found["score"] == approx(model.score([TIGER])[0])
    assert ("dies", "dies") in {(link["a"], link["b"]) for link in found["alignment"]}
    assert explained.similarities.shape == (11, 13)


def test_explaining_computes_the_features_once(static, monkeypatch):
    extractor, calls = static._scorer.extractor, []
    features = extractor.features
    monkeypatch.setattr(extractor, "features", lambda batch: calls.append(1) or features(batch))
    fresh = azmat.load("static")
    monkeypatch.setattr(type(static._scorer), "scores", None)  # Nor is a trial pair scored.
    assert fresh._scorer and static.explain(*TIGER).score < 3
    assert len(calls) == 1


def test_unclipped_scores_leave_the_scale(static):
    pairs = [
        PAIRS[0],
        ("The fisherman lost his boat in the storm.", "Children read 9 library books"),
    ]
    clipped, raw = static.score(pairs), static.score(pairs, unclipped=True)
    assert raw[1] < clipped[1] == 0 and raw[0] == approx(clipped[0])
    assert [score for score, *_ in explain_all(static, pairs, unclipped=True)] == approx(raw)


def test_an_endless_input_streams(model):
    endless = ((f"I have {n % 5} cats", "I have 3 cats") for n in count())
    scores = [score for score, _ in islice(model.stream(endless, workers=1), 5)]
    assert np.argmax(scores) == 3


def test_workers_keep_the_order_in_a_script_without_a_main_guard(model, model_path, tmp_path):
    pairs = [(f"I have {n} cats", PAIRS[n % 2][n % 3 % 2]) for n in range(50)]
    (tmp_path / "script.py").write_text(
        "import azmat, azmat.text as text\n"
        "text.CHUNK_PAIRS = 4\n"
        f"print(azmat.load({str(model_path)!r}).score({pairs!r}, workers=2).tolist())\n"
    )
    out = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, timeout=300)
    assert json.loads(out) == approx(model.score(pairs).tolist(), abs=1e-5)


def test_a_workers_error_reaches_the_caller(model):
    with pytest.raises(AzmatError, match="incomplete"):
        Model(model._file, {}).score(PAIRS, workers=2)


def test_ctrl_c_while_the_workers_start_is_quiet(table):
    command = [sys.executable, "-m", "azmat", "score", table("a b", *PAIRS), "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, process_group=0) as process:
        workers = []
        # By now each has Python's own handler, and seconds of imports ahead.
        while len(workers) < 2 or not all(it.cpu_times().user > 0.1 for it in workers):
            assert process.poll() is None
            workers = psutil.Process(process.pid).children()
            time.sleep(0.01)
        # The parent is held back, or it might end them before they can complain.
        process.send_signal(signal.SIGSTOP)
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.5)
        process.send_signal(signal.SIGCONT)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode in (130, -signal.SIGINT)
    assert not any(it.is_running() for it in workers)


@pytest.mark.parametrize(
    "call",
    [
        lambda it: it.score(None),
        lambda it: it.score(np.array(3)),
        lambda it: it.score([np.array(3)]),
        lambda it: it.stream(3),
        lambda it: it.score(PAIRS, workers="2"),
        lambda it: it.score(PAIRS, workers=1.5),
        lambda it: it.score(PAIRS, workers=0),
        lambda it: it.explain(["a"], "b"),
        lambda it: it.save(None),
        lambda it: it.save(""),
        lambda _: azmat.load(None),
        lambda _: azmat.load("~draft.azmat"),
        lambda _: azmat.load(vectors=3),
        lambda _: azmat.load(parser=["a"]),
        lambda _: azmat.evaluate(None, [1]),
    ],
)
def test_a_wrong_argument_is_the_librarys_own_error(model, call):
    with pytest.raises(AzmatError):
        call(model)


def test_pandas_nullable_types_count_as_plain_ones(model):
    frame = pd.DataFrame({"a": ["12", "seven cats", "a cat"], "b": [12, 7, None]}).convert_dtypes()
    with pytest.warns(UserWarning, match="1 of 3 pairs"):
        scores = model.score(frame)
    assert scores[:2] == approx(model.score([("12", "12"), ("seven cats", "7")]))


def test_a_tilde_means_the_home_folder(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    model.save("~/m.azmat")
    assert list(tmp_path.rglob("*.azmat")) == [tmp_path / "home" / "m.azmat"]


def test_the_parser_opens_once_and_its_cache_stays_bounded(monkeypatch, parser, tmp_path):
    opened = []
    monkeypatch.setattr(engine, "open_parser", lambda folder: opened.append(folder) or parser)
    cache = engine.CachingParser(tmp_path)
    cache.recent.capacity = 6
    parsed = [cache(["cats", f"word{n}"]) for n in range(15)]
    assert len(opened) == 1
    assert parsed[-1][0] is parsed[0][0]
    assert cache(["cats", "word0"])[1] is not parsed[0][1]


def test_names_resolve_to_shipped_models_and_then_the_workspaces(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(locate, "PRETRAINED", tmp_path / "shipped")
    for path in ("shipped/static", "data/models/static", "data/models/replica/SUGA"):
        replace(model._file, name=path).save(tmp_path / f"{path}.azmat")
    assert azmat.load("static").name == "shipped/static"
    assert azmat.load("suga").name == "data/models/replica/SUGA"
    assert azmat.load("data/models/static.azmat").name == "data/models/static"
    with pytest.raises(AzmatError, match="nearest is static"):
        azmat.load("statik")


def test_other_resources_are_refused_with_both_names(model, model_path, tmp_path, monkeypatch):
    (tmp_path / "mine.txt").write_text("cat 1 0\ndog 0 1\n")
    with monkeypatch.context() as patch:
        patch.setenv("AZMAT_CACHE", str(tmp_path / "cache"))
        with pytest.raises(AzmatError, match=r"vectors en_core_web_lg \(\w+\), not .+ \(\w+\)"):
            azmat.load(model_path, vectors=tmp_path / "mine.txt")
    resources = model._file.resources
    older = {**resources, "parser": replace(resources["parser"], sha256="0" * 64)}
    replace(model._file, resources=older).save(tmp_path / "old.azmat")
    with pytest.raises(AzmatError, match=r"the parser .+ \(0+\), not "):
        azmat.load(tmp_path / "old.azmat")


def test_a_pickle_is_refused_without_being_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.savez(tmp_path / "arrays.npz", manifest=np.array([Touch()]))
    (tmp_path / "plain.pkl").write_bytes(pickle.dumps(Touch()))
    for name in ("arrays.npz", "plain.pkl"):
        with pytest.raises(AzmatError, match="not a file that AZMAT wrote"):
            azmat.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_model_promises_only_these_names(model):
    public = {name for name in dir(model) if not name.startswith("_")}
    assert public == {"name", "provenance", "save", "score", "stream", "explain", "matrix", "match"}


@pytest.mark.parametrize("damage", [{"kind": ["x"]}, {"settings": None}, {"resources": {}}])
def test_a_damaged_manifest_is_named(model, tmp_path, damage):
    replace(model._file, **damage).save(tmp_path / "bad.azmat")
    with pytest.raises(AzmatError, match=r"no readable manifest|lacks 'parser'"):
        azmat.load(tmp_path / "bad.azmat").score(PAIRS)
