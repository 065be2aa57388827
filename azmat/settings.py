"""The names, types, ranges and defaults of params.yaml, which explains each one."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

# Names become parts of paths, rule names and commands.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
ComposerName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]
Grid = Annotated[list[Positive], Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Data(Section):
    source: Literal["semeval", "sample"] = "semeval"
    train_domains: list[str] = ["all"]
    benchmarks: list[str] = ["all"]
    structure: bool = True
    own_train: list[str] = []
    own_test: list[str] = []
    skip_bad_rows: bool = False
    corpus: list[str] = []
    share_own: bool = False


class Parser(Section):
    backend: str = "spacy"
    model: str = "default"
    own_parses: list[str] = []
    shards: list[int] = Field(default=[0, 1], min_length=1)


class Vectors(Section):
    default: str = "en_core_web_lg"
    U: str = "default"
    G: str = "default"
    A: str = "default"


class Matrices(Section):
    labels: Literal["gcg", "dependency", "fine"] = "dependency"
    embeddings: Literal["words", "svd"] = "words"
    svd_dimensions: Count = 300
    centre: bool = False
    normalise: bool = True
    unseen_labels: Literal["head", "pooled"] = "head"


class Autoencoder(Section):
    dimensions: Count = 100
    max_epochs: Count = 12
    patience: Count = 2
    held_out: float = Field(default=0.05, gt=0, le=0.5)
    batch_size: Count = 128
    learning_rate: Positive = 0.003
    weight_decay: float = Field(default=0.00001, ge=0)


class Blocks(Section):
    words: int = Field(default=50, ge=2, le=100)
    max_depth: int = Field(default=6, ge=1, le=20)
    rounding: Literal["up", "down"] = "up"
    deep_nodes: Literal["drop", "merge"] = "drop"
    empty: float = Field(default=0.0, ge=-1, le=1)
    overfull: Literal["quantiles", "largest"] = "quantiles"


class Svr(Section):
    C: Positive = 1.0
    epsilon: float = Field(default=0.1, ge=0)
    tolerance: float = Field(default=0.001, gt=0, lt=1)
    max_iterations: Count = 400
    clip: bool = False


class CrossValidation(Section):
    folds: int = Field(default=10, ge=2, le=100)


class Static(Section):
    penalties: Grid = [0.0001, 0.001, 0.01, 0.1]


class Contextual(Static):
    encoder: str = "all-MiniLM-L6-v2-int8"


class Entailment(Section):
    entailer: str = "nli-deberta-v3-xsmall"
    penalties: Grid = [0.0001, 0.001, 0.01, 0.1]


class Phrases(Section):
    penalties: Grid = [0.0001, 0.001, 0.01, 0.1, 1.0]


class Statistics(Section):
    resamples: int = Field(default=2000, ge=100)
    confidence: float = Field(default=0.95, ge=0.5, lt=1)


class Experiments(Section):
    saturation: bool = True
    grouping: bool = True
    regulariser: bool = True
    widths: bool = True
    C_grid: Grid = [0.00001, 0.0001, 0.001, 0.01, 0.1, 1.0]


class Params(Section):
    preset: str = "none"
    seed: int = Field(default=2015, ge=0, lt=2**32)
    files: dict[Name, str] = {}
    composers: dict[ComposerName, str] = {}
    data: Data = Data()
    parser: Parser = Parser()
    vectors: Vectors = Vectors()
    matrices: Matrices = Matrices()
    autoencoder: Autoencoder = Autoencoder()
    blocks: Blocks = Blocks()
    svr: Svr = Svr()
    cross_validation: CrossValidation = CrossValidation()
    static: Static = Static()
    contextual: Contextual = Contextual()
    entailment: Entailment = Entailment()
    phrases: Phrases = Phrases()
    statistics: Statistics = Statistics()
    experiments: Experiments = Experiments()


def default_params() -> dict[str, Any]:
    return resolve_vectors(Params().model_dump())


def resolve_vectors(params: dict[str, Any]) -> dict[str, Any]:
    names = params["vectors"]
    params["vectors"] = {k: names["default"] if v == "default" else v for k, v in names.items()}
    return params
