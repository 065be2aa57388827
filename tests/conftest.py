"""Fixtures that tests of every folder share. Real resources come from the user cache."""

import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def pytest_configure():
    """Under `nohup` or `&`, commands would inherit the ignoring of signals that tests send them."""
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no core is idle at the end."""
    items.sort(key=lambda it: it.path.parent.name != "pipeline")


@pytest.fixture(scope="session")
def shared():
    """A lab's folder of corpora beside the checkout, which the project may not hold itself."""
    folder = ROOT.parent / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("needs the corpora in ../shared, which may not be redistributed")
    return folder


@pytest.fixture(scope="session")
def parser():
    from azmat.resources.word_vectors import fetch_spacy_model
    from azmat.trees.parsers import open_parser

    return open_parser(fetch_spacy_model())


@pytest.fixture(scope="session")
def vectors():
    from azmat.resources.word_vectors import fetch_vectors
    from azmat.vectors.store import open_store

    return open_store(fetch_vectors("en_core_web_lg"))


def run_stage(params, *command):
    """One job in this process, with its module and declaration as the pipeline plans them."""
    from importlib import import_module

    from azmat.experiment.stages.layout import Job
    from azmat.workspace.recipes import recipes

    recipe = recipes(params)["-".join(command)]
    module = import_module(recipe.module) if recipe.module else None
    files = {name: Path(path) for name, path in recipe.files.items()}
    editions = dict.fromkeys({"parser", "encoder", "entailer", "grams"} & {*recipe.roles}, "test")
    job = Job(params, command[1:], files, {}, 1, module, recipe.declared, editions)
    getattr(import_module(f"azmat.experiment.stages.{recipe.home}"), f"run_{command[0]}")(job)


@pytest.fixture(scope="session", autouse=True)
def marking_cache(tmp_path_factory):
    """What tests mark stays out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("marking")
        patch.setattr("azmat.tasks.mark.marking.cache_folder", lambda: folder)
        yield
