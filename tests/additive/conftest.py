"""Both systems, trained once on the sample."""

import pytest

from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.resources.encoder import fetch_encoder
from azmat.resources.spacy_model import fetch_spacy_model
from azmat.resources.word_vectors import fetch_vectors
from azmat.resources.wordnet import fetch_wordnet
from azmat.scoring.engine import open_scorer
from azmat.scoring.training import Options, train


@pytest.fixture(scope="session")
def folders():
    return {
        "parser": fetch_spacy_model(),
        "vectors": fetch_vectors("en_core_web_lg"),
        "wordnet": fetch_wordnet(),
        "encoder": fetch_encoder(),
    }


@pytest.fixture(scope="session")
def parse_pairs(parser):
    def parse(texts):
        sentences = list(parser.parse(text for pair in texts for text in pair))
        return list(zip(sentences[::2], sentences[1::2], strict=True))

    return parse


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
    return open_scorer(trained[0], folders)


@pytest.fixture(scope="session")
def lexicon(folders):
    from azmat.systems.additive.static_features import open_lexicon

    return open_lexicon(folders["vectors"], folders["wordnet"])
