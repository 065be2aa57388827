"""Where each artifact lies in the workspace, and what a stage is told when it runs."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from azmat.files import identify, sha256

DATA = Path("data")

PLANS = DATA / "plans"

RAW = DATA / "raw"  # a folder per data set, too
SEMEVAL = RAW / "semeval"
PARSER = RAW / "parser"
VECTORS = RAW / "vectors"  # one store per name in use
WORDNET = RAW / "wordnet"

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


@dataclass(frozen=True)
class Job:
    # Only the parameters that the job is planned to read, nested as in params.yaml.
    params: dict[str, Any]
    # In a stage that fans out: the shard, system or plug-in, and then the data set.
    items: tuple[str, ...] = ()
    # The user's files that those parameters name.
    files: dict[str, Path] = field(default_factory=dict)
    # Versions of the libraries that shape this stage's result.
    libraries: dict[str, str] = field(default_factory=dict)
    threads: int = 1
    # The module of its system or data set, and what else the catalog says of that.
    module: Any = None
    declared: dict[str, Any] = field(default_factory=dict)
    # For each role whose stored results it uses, a checksum of the code that computes them.
    editions: dict[str, str] = field(default_factory=dict)

    def stored(self, role: str) -> Any:
        """What answers from the store of the parser, encoder, entailer or the replica's "grams"."""
        # Imported by name, so that a plan holds the code of only the stores that its job uses.
        folder = FEATURES / "replica" if role == "grams" else RAW / role
        source = sha256(folder) if role == "grams" else identify(folder).sha256
        store = STORE / role / f"{source[:12]}-{self.editions[role]}"
        return import_module(f"azmat.experiment.stored.{role}").Stored(folder, store, self.threads)

    def provenance(self, pairs: Any) -> dict[str, Any]:
        """For a model that this job has fitted to a table of pairs."""
        data = {part: int(size) for part, size in pairs.groupby("dataset").size().items()}
        return {"data": data, "parameters": self.params, "libraries": self.libraries}

    def vectors(self, subsystem: str = "default") -> Path:
        """The store for "U", "G" or "A", or the default one."""
        return VECTORS / self.params["vectors"][subsystem]

    def folders(self, roles: list[str]) -> dict[str, Path]:
        return {
            role: self.vectors(*role.split(".")[1:]) if "vectors" in role else RAW / role
            for role in roles
        }
