import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from azmat.compose.plugin import Plugin
from azmat.errors import AzmatError
from tests.studies.toys import ToySentence, ToyVectors, compose

EXAMPLE = Path(__file__).parents[2] / "workflow" / "composers" / "dilation.py"
HEADER = "import numpy as np\ndef compose(head, dependent, phrase):\n    "


@pytest.fixture
def run(tmp_path):
    def run(source, text="red ball rolls"):
        path = tmp_path / "mine.py"
        path.write_text(source)
        os.utime(path, (0, 0))
        return compose(Plugin(path, ToyVectors(), 0), text)

    return run


def test_the_worked_example():
    plugin = Plugin(EXAMPLE, ToyVectors(), 0)
    # blue = (.6, 0, .8) is doubled along red = (1, 0, 0).
    assert compose(plugin, "red blue")[-1] == approx(np.array([1.2, 0, 0.8]) / np.hypot(1.2, 0.8))
    assert np.linalg.norm(compose(plugin, "blue " * 500)[-1]) == approx(1)


def test_the_function_is_told_about_the_phrase(run):
    body = "return [phrase.head_first, len(phrase.dependent_words), phrase.category == 'V']"
    assert run(HEADER + body)[3:].tolist() == [[0, 1, 0], [0, 2, 1]]


def test_working_in_place_leaves_the_children_alone(run):
    nodes = run(HEADER + "head += dependent; return head")
    assert nodes.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]


def test_an_edit_of_the_same_size_and_time_is_seen_and_no_bytecode_is_left(run, tmp_path):
    assert run(HEADER + "return head * 2")[-1, 2] == 2
    assert run(HEADER + "return head * 3")[-1, 2] == 3
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (HEADER + "return head[:2]", r"'red ball', compose returned shape \(2,\), not \(3,\)"),
        (HEADER + "return head @ head", r"shape \(\)"),
        (HEADER + "return head / (0 * head)", "returned NaN"),
        (HEADER + "return np.full(3, 1e300)", "too large"),
        (HEADER + "return np.fft.fft(head)", "complex"),
        (HEADER + "pass", "returned NoneType"),
        (HEADER + "return np.stack([head, head[:1]])", "line 3: ValueError: .*'red ball'"),
        (HEADER + "raise SystemExit(0)", "line 3: SystemExit"),
        (HEADER + "return head +", "line 3: SyntaxError"),
        ("\nimport no_such_module", "line 2: ModuleNotFoundError"),
        ("x = 1", "must define the function compose"),
        ("def compose(head, dependent): pass", "three arguments"),
    ],
)
def test_faults_name_the_file(run, source, message):
    with pytest.raises(AzmatError, match=rf"mine\.py.*{message}"):
        run(source)


def test_a_node_need_not_have_the_size_of_a_word_vector(run):
    nodes = run(HEADER + "return head + dependent\ndef leaf_vector(vector): return vector[:2]")
    assert nodes.tolist() == [[1, 0], [0, 1], [0, 0], [1, 1], [1, 1]]
    with pytest.raises(AzmatError, match=r"'red', leaf_vector returned shape \(3, 3\)"):
        run(HEADER + "return head\ndef leaf_vector(vector): return np.outer(vector, vector)")


def test_a_fit_that_compose_cannot_use_is_pointed_out(run, capsys):
    assert run(HEADER + "return head\ndef fit(x): raise ValueError")[-1].tolist() == [0, 0, 1]
    assert "fit is not called" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("None", "must return a dict"),
        ("{'a': {}}", "'a' is not an array"),
        ("{'file': 1}", "another name"),
        ("pairs[0][0].nodes({})", "line 1: KeyError.*'red ball'"),
        ("pairs[1]", "line 2: IndexError"),
    ],
)
def test_faults_of_fit_name_the_file(tmp_path, result, message):
    path, sentence = tmp_path / "mine.py", ToySentence("red ball")
    path.write_text(
        f"def compose(h, d, p, weights): return weights['a']\ndef fit(pairs, seed): return {result}"
    )
    training = [sentence], [sentence.tree()], np.zeros((2, 1), int), np.ones(1)
    with pytest.raises(AzmatError, match=rf"mine\.py.*{message}"):
        Plugin(path, ToyVectors(), 0).fit(training, True, 0)
