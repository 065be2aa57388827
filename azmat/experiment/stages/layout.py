"""Where each artifact lies, relative to the workspace."""

from pathlib import Path

DATA = Path("data")

RAW = DATA / "raw"
SEMEVAL = RAW / "semeval"
PARSER = RAW / "parser"
VECTORS = RAW / "vectors"  # one store per name in use
WORDNET = RAW / "wordnet"
ENCODER = RAW / "encoder"

PARSED = DATA / "parsed"
PAIRS = PARSED / "pairs.parquet"
SENTENCES = PARSED / "sentences.parquet"
TREES = PARSED / "trees"  # one Parquet file per shard
CORPUS = PARSED / "corpus"  # the extra unlabelled corpus, likewise

MODELS = DATA / "models"
MATRICES = MODELS / "matrices"
AUTOENCODER = MODELS / "autoencoder"
REPLICA_MODELS = MODELS / "replica"

FEATURES = DATA / "features"
PLUGIN_FEATURES = FEATURES / "plugins"

RESULTS = DATA / "results"
REPORT = DATA / "report"
