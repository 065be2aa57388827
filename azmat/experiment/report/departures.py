"""Where this run differs from the paper, and what it chose where the paper is silent."""

from collections.abc import Iterator

from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.published import TRAINING_DOMAINS
from azmat.experiment.report.wording import counted, listed
from azmat.trees.parsers import BACKENDS

Departure = tuple[str, str, str]  # the topic, the paper, this run


def departures(evidence: Evidence) -> list[Departure]:
    return [*_data(evidence), *_trees(evidence), *_subsystems(evidence), *_regression(evidence)]


def _data(evidence: Evidence) -> Iterator[Departure]:
    data, train = evidence.params["data"], evidence.train_pairs
    if evidence.is_sample:
        yield "Data", "SemEval, rated by people", "A model-labelled sample"
    domains = sorted(set(train["domain"]))
    if set(domains) != set(TRAINING_DOMAINS) or data["own_train"]:
        own = f", with your {listed(data['own_train'])}" if data["own_train"] else ""
        ours = f"{counted(len(train), 'pair')} from {listed(domains)}{own}"
        yield "Training data", f"15,406 sentences from {listed(TRAINING_DOMAINS)}", ours
    if data["own_test"]:
        yield "Test data", "SemEval 2015", f"Your {listed(data['own_test'])}"
    folds = evidence.results.solver.query("scheme == 'known'")["fold"].nunique()
    ours = f"{folds} folds stratified by domain, with copies of a pair kept together"
    yield "Known domain", "Batches of 1,000 pairs, spread over the domains", ours
    yield "Unknown domain", "Batches of 1,000 pairs from one domain", evidence.held_out.capitalize()


def _trees(evidence: Evidence) -> Iterator[Departure]:
    parser, sources = evidence.params["parser"], evidence.results.parse_sources
    backend = BACKENDS[parser["backend"]]
    name = f"{backend.title} ({evidence.results.resources['parser'].name})"
    yield "GCG trees", "A GCG parser", f"Derived by rule from the dependencies of {name}"
    own_trees = f"The constituency parser of {name}"
    ours = own_trees if backend.has_phrase_trees else "Projected from those dependencies"
    yield "Phrase-structure trees", "The Stanford parser", ours
    ours = "Every sentence gets a tree"
    if fallbacks := sum(evidence.results.fallbacks.values()):
        ours += f", which is a fallback for {counted(fallbacks, 'sentence')}"
    yield "Failed parses", "The 2% that failed were dropped", ours
    if any(count for kind, count in sources.items() if kind not in ("parser", "fallback")):
        yield "Corrected parses", "None", f"From your {listed(parser['own_parses'])}"


def _subsystems(evidence: Evidence) -> Iterator[Departure]:
    params = evidence.params
    vectors, matrices = params["vectors"], params["matrices"]
    text = "the training sentences"
    if params["data"]["corpus"]:
        text += f" and your {listed(params['data']['corpus'])}"
    available = evidence.results.coverage[vectors["U"]]["dimensions"]
    dimensions = min(params["autoencoder"]["dimensions"], available)
    ours = f"Trained on {text}, over at most {dimensions} principal components of {vectors['U']}"
    yield "U, the autoencoder", "Socher’s pretrained model, over Turian embeddings", ours
    if vectors["G"] != "glove.42B.300d":
        yield "G, the word vectors", "GloVe 42B", vectors["G"]
    yield "A, the matrices’ corpus", "GCG-annotated Simple Wikipedia", text[0].upper() + text[1:]
    if matrices["embeddings"] != "svd":
        yield "A, the embeddings", "SVD of dependency contexts", f"The vectors {vectors['A']}"
    if matrices["centre"]:
        yield "A, centring", "None", "The mean vector is subtracted"


def _regression(evidence: Evidence) -> Iterator[Departure]:
    words, svr = evidence.params["blocks"]["words"], evidence.params["svr"]
    if words != 50:
        yield "Block widths", "For balanced trees of 50 words", f"For {words} words"
    ours = f"The same objective, by ADMM, to a relative duality gap of {svr['tolerance']:g}"
    yield "Solver", "scikit-learn’s SVR with a linear kernel", ours
    if (svr["C"], svr["epsilon"]) != (1, 0.1):
        ours = f"C = {svr['C']:g}, epsilon = {svr['epsilon']:g}"
        yield "Regulariser", "Untuned (scikit-learn has C = 1, epsilon = 0.1)", ours


def open_choices(evidence: Evidence) -> list[tuple[str, str, str]]:
    """What the paper leaves unsaid: the question, the parameter and its value."""
    questions = {
        "matrices.labels": "Which labels get a matrix",
        "matrices.svd_dimensions": "The size of the SVD embeddings",
        "matrices.normalise": "Whether composed vectors are scaled to unit length",
        "matrices.unseen_labels": "Labels not seen in training",
        "blocks.rounding": "How block widths are rounded",
        "blocks.max_depth": "The deepest block",
        "blocks.deep_nodes": "Deeper nodes",
        "blocks.empty": "What fills an empty block",
        "blocks.overfull": "What an overfull block keeps",
        "svr.C": "The regulariser",
        "svr.epsilon": "The width of the regressor’s tube",
        "svr.clip": "Whether scores are clipped to 0–5",
    }
    if evidence.params["matrices"]["embeddings"] != "svd":
        del questions["matrices.svd_dimensions"]
    choices = []
    for key, question in questions.items():
        section, name = key.split(".")
        choices.append((question, key, str(evidence.params[section][name]).lower()))
    return choices
