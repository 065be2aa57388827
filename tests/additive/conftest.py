"""Both systems, trained once on the sample."""

import pytest

from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.resources.encoder import fetch_encoder
from azmat.resources.spacy_model import fetch_spacy_model
from azmat.resources.word_vectors import fetch_vectors
from azmat.resources.wordnet import fetch_wordnet
from azmat.stats.folds import domain_folds
from azmat.systems.additive.scorer import open_system
from azmat.systems.additive.training import train_additive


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
    rows, parsed = sample
    domains = rows["domain"].tolist()
    folds = domain_folds(domains)
    return train_additive(
        request.param, parsed, rows["gold"], domains, folders, [0.01], folds, (0, 5)
    )


@pytest.fixture(scope="session")
def system(trained, folders):
    return open_system(trained[0], folders)


@pytest.fixture(scope="session")
def lexicon(folders):
    from azmat.systems.additive.static_features import open_lexicon

    return open_lexicon(folders["vectors"], folders["wordnet"])
