import csv

import pytest

from azmat import load
from azmat.cli.main import main
from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.runtime.inputs import given_pairs
from azmat.tasks.explain.explaining import explain_batch
from azmat.tasks.train import Options, train


@pytest.fixture(scope="session")
def rated():
    """The sample's training pairs."""
    return read_semeval(SAMPLE).query("split == 'train'")[["a", "b", "gold", "domain"]]


@pytest.fixture(scope="session")
def static():
    return load("static")


@pytest.fixture(scope="session")
def model(rated):
    texts = list(zip(rated["a"], rated["b"], strict=True))
    return train(Options("static"), texts, rated["gold"].to_numpy(), rated["domain"].tolist()).model


@pytest.fixture(scope="session")
def model_path(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "mine.azmat"
    model.save(path)
    return path


@pytest.fixture
def azmat(capsys):
    """Run a command in this process; give its standard output, or its error if it should fail."""

    def run(*arguments, status=0):
        found = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert found == status, err
        return err if status else out

    return run


@pytest.fixture
def table(tmp_path):
    def write(header, *rows):
        path = tmp_path / "pairs.csv"
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([header.split(), *rows])
        return path

    return write


def explain_all(model, pairs, unclipped=False):
    """Each pair's score, notes and chunks, as `score --explain` gets them."""
    return list(model._stream(given_pairs(pairs), 1, explain_batch, unclipped))
