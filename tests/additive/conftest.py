"""Both systems, trained once on the sample."""

import pytest

from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.resources.hub_models import fetch_encoder
from azmat.resources.word_vectors import fetch_spacy_model, fetch_vectors
from azmat.resources.wordnet import fetch_wordnet
from azmat.runtime.engine import Engine
from azmat.systems.additive.extractor import Extractor
from azmat.systems.system import Resources, prepare_pairs
from azmat.tasks.train import Options, train


@pytest.fixture(scope="session")
def folders():
    return {
        "parser": fetch_spacy_model(),
        "vectors": fetch_vectors("en_core_web_lg"),
        "wordnet": fetch_wordnet(),
        "encoder": fetch_encoder(),
    }


@pytest.fixture(scope="session")
def extractor(folders, parser):
    return Extractor(Resources(folders, lambda texts: list(parser.parse(texts))), None)


@pytest.fixture(scope="session")
def parse_pairs(extractor):
    return lambda texts: prepare_pairs(extractor.prepare, list(texts))


@pytest.fixture(scope="session")
def sample(parse_pairs):
    pairs = read_semeval(SAMPLE)
    rows = pairs[pairs["split"] == "train"]
    return rows, parse_pairs(zip(rows["a"], rows["b"], strict=True))


@pytest.fixture(scope="session", params=["static", "contextual"])
def trained(request, sample, folders):
    rows = sample[0]
    texts = list(zip(rows["a"], rows["b"], strict=True))
    found = train(
        Options(request.param, 0.01), texts, rows["gold"].to_numpy(), list(rows["domain"])
    )
    return found.model._file, found.held_out


@pytest.fixture(scope="session")
def system(trained, folders):
    return Engine(trained[0], folders).scorer


@pytest.fixture(scope="session")
def prepared(system):
    """Pairs of texts as the system reads them: `contextual` encodes them too."""
    return lambda texts: prepare_pairs(system.prepare, list(texts))


@pytest.fixture(scope="session")
def lexicon(extractor):
    return extractor.lexicon
