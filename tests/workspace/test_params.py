import os
import shutil

import pytest
from ruamel.yaml import YAML

from azmat.errors import AzmatError
from azmat.settings import Params, default_params
from azmat.workspace.params import add_keys_for_dvc, load_params, set_preset
from azmat.workspace.recipes import recipes
from tests.conftest import ROOT


@pytest.fixture
def load(tmp_path):
    shutil.copytree(ROOT / "workflow/presets", tmp_path / "workflow/presets")

    def load(text, encoding="utf-8"):
        (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
        return load_params(tmp_path)

    return load


def bomb(opening, closing):
    levels = (f"a{i + 1}: &a{i + 1} {opening}{f'*a{i}, ' * 10}{closing}\n" for i in range(12))
    return "a0: &a0 {x: 1}\n" + "".join(levels)


def test_params_yaml_lists_every_parameter():
    written, defaults = YAML(typ="safe").load(ROOT / "params.yaml"), Params().model_dump()
    assert list(written) == list(defaults)
    for name, section in defaults.items():
        if isinstance(section, dict) and section:
            assert list(written[name]) == list(section)
    # A user's checkout may hold other values; the project's own may not.
    if os.environ.get("CI"):
        assert written == defaults


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "svr:\n  epsilom: 0.1",
            "line 2: svr.epsilom: no such parameter. Did you mean svr.epsilon?",
        ),
        ("svr: {c: 1}", "Did you mean svr.C?"),
        ("seed: 1\nepsilon: 1", "line 2: epsilon: no such parameter. Did you mean svr.epsilon?"),
        ("vektors: {}", "Did you mean vectors?"),
        ("svr: {C: -1}", "svr.C: should be greater than 0, not -1"),
        ("svr: {C: .nan}", "svr.C: should be a finite number"),
        ("svr: {C: true}", "svr.C: should be a valid number, not True"),
        ("svr: {C: '0,5'}", "svr.C: should be a valid number, not '0,5'"),
        ("svr: 3", "svr: should be a section of keys"),
        ("parser: {backend: stanze}", "Did you mean stanza?"),
        ("parser: {shards: [1, 2]}", "parser.shards: should count from 0"),
        ("preset: papre", "Did you mean paper?"),
        ("vectors: {G: glove.42b}", "Did you mean glove.42B.300d?"),
        ("data: {train_domains: [headline]}", "Did you mean headlines?"),
        ("data: {train_domains: [belief]}", "no domain 'belief'"),
        ("data: {train_domains: []}", "nothing to train on"),
        ("data: {own_train: [params.yaml]}", "write `files: {mine: params.yaml}`"),
        ("files: {mine: absent.csv}", "files.mine: absent.csv: no such file"),
        ("files: {'a; b': params.yaml}", "a name is a letter followed by"),
        ("files: {a: params.yaml}\ndata: {own_train: [a], own_test: [a]}", "is training data too"),
        ("composers: {G: params.yaml}", "composers.G: 'G' is a built-in name"),
        ("seed: 1\nseed: 2", "line 2: not valid YAML"),
        ("svr:\n\tC: 1", "line 2: not valid YAML"),
        ("", "expected lines of the form"),
        ("svr:\n  C:", "line 2: svr.C: has no value"),
        ("data:\n  train_domains:", "line 2: data.train_domains: has no value"),
        ("seed: 1\nsvr.C: 1", "line 2: svr.C: write `C:` on a line of its own"),
        ("a.b: 1", "a.b: no such parameter"),
        ("1: 2", "1: Keys should be strings"),
        ("svr: {<<: {C: -1}}", "line 1: svr.C: should be greater than 0"),
        ("\nseed: 2015-13-45", "line 2: not valid YAML: '2015-13-45' is written as a date"),
        ("seed: !!bool maybe", "line 1: not valid YAML: 'maybe' is written as a bool"),
        ("seed: !!python/name:os.getcwd", "line 1: not valid YAML"),
        ("%YAML 1.9\n---\nseed: 1", "not valid YAML"),
        ('preset: "\\UFFFFFFFF"', "not valid YAML"),
        ("? {a: [1]}\n: 1", "params.yaml"),
        ('files: {a: "x\\0\\e[31m"}', "files.a: x\\x00\\x1b[31m: no such file"),
        pytest.param("files: {a: " + "x" * 300 + "}", "no such file", id="long name"),
        pytest.param("parser: {model: " + "x" * 300 + "}", "is not a name", id="long model"),
        pytest.param("seed: " + "[" * 5000, "line 1: more than 20 levels", id="brackets"),
        pytest.param("seed:\n" + "- " * 5000, "line 2: more than 20 levels", id="dashes"),
        pytest.param("seed: 0x" + "f" * 5000, "more than 1,000 characters", id="digits"),
        pytest.param("#" * 1_000_001, "more than 1,000,000 bytes", id="bytes"),
        pytest.param(bomb("[", "]"), "line 5: more than 10,000 values", id="aliases"),
        pytest.param(bomb("{<<: [", "]}"), "line 5: more than 10,000 values", id="merges"),
        ("seed: &loop [*loop]", "line 1: more than 10,000 values"),
        pytest.param("parser: {shards: [" + "a, " * 50 + "]}", "\nand 30 more", id="many"),
    ],
)
def test_a_mistake_is_refused_with_its_key(load, text, expected):
    with pytest.raises(AzmatError) as refusal:
        load(text)
    assert expected in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numbers_as_people_write_them(load, encoding):
    params = load("svr:\r\n  C: 1e-3\r\n  epsilon: 1\r\n", encoding)
    assert (params["svr"]["C"], params["svr"]["epsilon"]) == (0.001, 1.0)
    assert params["blocks"] == default_params()["blocks"]


def test_a_preset_yields_to_what_the_user_changed(load):
    params = load("preset: paper\nmatrices: {labels: fine}\nvectors: {U: en_core_web_lg}")
    assert params["parser"]["backend"] == "stanza"
    assert (params["matrices"]["embeddings"], params["matrices"]["labels"]) == ("svd", "fine")
    assert (params["vectors"]["G"], params["vectors"]["U"]) == ("glove.42B.300d", "en_core_web_lg")


def test_setting_a_preset_keeps_the_comments(load, tmp_path):
    load("# mine\npreset: none\nseed: 3  # lucky\n")
    set_preset(tmp_path, "sample")
    assert (tmp_path / "params.yaml").read_text() == "# mine\npreset: sample\nseed: 3  # lucky\n"


def test_semeval_ratings_must_be_watched_with_their_pairs(load, tmp_path):
    (tmp_path / "STS.input.x.txt").touch()
    (tmp_path / "STS.gs.x.txt").touch()
    with pytest.raises(AzmatError, match=r"list STS\.gs\.x\.txt under `files` too"):
        load("files: {x: STS.input.x.txt}")
    assert len(load("files: {x: STS.input.x.txt, gold: STS.gs.x.txt}")["files"]) == 2


def test_a_preset_may_not_set_what_dvc_reads(load, tmp_path):
    (tmp_path / "workflow/presets/big.yaml").write_text("parser:\n  shards: [0, 1, 2]\n")
    with pytest.raises(AzmatError, match=r"big.yaml, line 2: parser.shards: only params.yaml"):
        load("preset: big")


def test_the_stanford_preset_parses_no_structure_pairs(load):
    params = load("preset: stanford")
    assert params["parser"]["backend"] == "corenlp"
    assert recipes(params)["download-structure"].declared == {"used": False}
    assert recipes(load("preset: none"))["download-structure"].declared == {"used": True}


def test_an_empty_section_or_preset_keeps_the_defaults(load, tmp_path):
    text = "cross_validation:\n  # folds: 10\nfiles:\ndata:\n  corpus:\n  # - mine\nparser:\n"
    assert load(text) == default_params()
    (tmp_path / "workflow/presets/bare.yaml").write_text("# seed: 1\n")
    assert load("preset: bare") == default_params() | {"preset": "bare"}


def test_an_alias_may_repeat_a_value(load):
    params = load("static: {penalties: &grid [0.5, 2.0]}\nphrases: {penalties: *grid}")
    assert params["phrases"]["penalties"] == [0.5, 2.0]


def test_the_keys_that_dvc_reads_are_filled_in(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = load("# mine\nfiles:\nparser:\n  # shards: [0]\ndata:\n  corpus: []  # later\n")
    [done] = add_keys_for_dvc()
    assert "files, composers, parser.shards, data.own_test" in done
    text = (tmp_path / "params.yaml").read_text()
    assert YAML(typ="safe").load(text) == {
        "files": {},
        "composers": {},
        "parser": {"shards": [0, 1]},
        "data": {"corpus": [], "own_test": []},
    }
    assert all(comment in text for comment in ("# mine", "# shards: [0]", "# later"))
    assert (load_params(), list(add_keys_for_dvc())) == (before, [])


@pytest.mark.parametrize("shared", ["true", "false"])
def test_a_missing_file_is_told_where_to_go(load, tmp_path, shared):
    with pytest.raises(AzmatError) as refusal:
        load(f"files: {{a: inputs/a.csv}}\ndata: {{own_train: [a], share_own: {shared}}}")
    assert f"Put it at {tmp_path}/inputs/a.csv" in str(refusal.value)
    assert ("kept private" in str(refusal.value)) == (shared == "false")
