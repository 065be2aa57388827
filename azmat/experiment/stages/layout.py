"""Where each artifact lies, relative to the workspace."""

from pathlib import Path

DATA = Path("data")

PLANS = DATA / "plans"

RAW = DATA / "raw"  # a folder per data set, too
SEMEVAL = RAW / "semeval"
PARSER = RAW / "parser"
VECTORS = RAW / "vectors"  # one store per name in use
WORDNET = RAW / "wordnet"
ENCODER = RAW / "encoder"
ENTAILER = RAW / "entailer"

PARSED = DATA / "parsed"  # the training pairs
PAIRS = PARSED / "pairs.parquet"
SENTENCES = PARSED / "sentences.parquet"
TREES = PARSED / "trees"  # one Parquet file per shard
CORPUS = PARSED / "corpus"  # the extra unlabelled corpus, likewise
SETS = DATA / "sets"  # every other data set's pairs and trees, in a folder like PARSED

STORE = DATA / "store"  # by role, what a model has worked out for each text; not an artifact
ENCODED = DATA / "encoded/sets"  # an empty file for each job that has filled the encoder's store
ENCODED_SHARDS = DATA / "encoded/training"

MODELS = DATA / "models"
COMPOSERS = MODELS / "composers"
MATRICES = COMPOSERS / "matrices"
AUTOENCODER = COMPOSERS / "autoencoder"
PLUGINS = MODELS / "plugins"  # COMPOSER-SET/
CHECKPOINTS = DATA / "checkpoints"  # the finished fits of a stage that was interrupted

FEATURES = DATA / "features"  # a folder per system
TEST_FEATURES = FEATURES / "tests"  # SET/SYSTEM/
POOLED = FEATURES / "pooled"  # SET/built-in/COMPOSER.parquet, and SET/PLUG-IN.parquet

PREDICTIONS = DATA / "predictions"  # SYSTEM-SET.parquet
RESULTS = DATA / "results"
REPORT = DATA / "report"

# As the name of a set: the training pairs, and what goes before the name of a user's file.
TRAINING, OWN = "training", "own-"
STRUCTURE = "structure"  # a set that only trains


def set_folder(name: str) -> Path:
    return PARSED if name == TRAINING else SETS / name
