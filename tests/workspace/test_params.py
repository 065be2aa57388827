import os
import shutil

import pytest
from ruamel.yaml import YAML

from azmat.errors import AzmatError
from azmat.settings import Params, default_params
from azmat.workspace.params import load_params, set_preset
from azmat.workspace.planning.recipes import recipes
from tests.conftest import ROOT


@pytest.fixture
def load(tmp_path):
    shutil.copytree(ROOT / "workflow/presets", tmp_path / "workflow/presets")

    def load(text, encoding="utf-8"):
        (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
        return load_params(tmp_path)

    return load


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
        ("svr:", "svr: should be a section of keys"),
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
