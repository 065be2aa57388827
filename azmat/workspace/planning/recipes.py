"""What each stage of dvc.yaml runs, which parameters it reads, and what it needs of a machine."""

from dataclasses import dataclass
from typing import Any

# Raised when dvc.yaml and the package must change together; `azmat init` then updates the former.
WORKFLOW_FORMAT = 1


@dataclass(frozen=True)
class Recipe:
    # Sections, or dotted keys such as "svr.C".
    params: tuple[str, ...] = ()
    # The module of azmat.experiment.stages, if it is not named like the stage.
    module: str = ""
    # Whether it opens the user's files that its parameters name.
    opens_files: bool = False
    threads: int = 1
    mem_mb: int = 3000
    minutes: int = 30
    network: bool = False


def _download(*params: str) -> Recipe:
    return Recipe(params, opens_files=True, minutes=240, network=True)


def _regressor(*params: str) -> Recipe:
    return Recipe(("blocks", "seed", *params), threads=8, mem_mb=6000, minutes=60)


_REPORTED = (
    *("preset", "seed", "composers", "parser.backend", "parser.model", "parser.own_parses"),
    *("data.source", "data.train_domains", "data.own_train", "data.own_test", "data.corpus"),
    *("vectors", "matrices", "autoencoder", "blocks", "svr", "cross_validation"),
    *("static", "contextual", "phrases", "statistics", "experiments"),
)

RECIPES = {
    "download_semeval": _download("data.source"),
    "download_parser": _download("parser.backend", "parser.model"),
    "download_vectors": _download("vectors"),
    "download_wordnet": _download(),
    "download_encoder": _download("contextual.encoder"),
    "read_pairs": Recipe(
        ("data.train_domains", "data.own_train", "data.own_test"), opens_files=True
    ),
    "parse": Recipe(
        ("parser.shards", "parser.own_parses", "data.corpus"), opens_files=True, minutes=480
    ),
    "train_matrices": Recipe(("matrices", "seed", "vectors.A"), minutes=120),
    "train_autoencoder": Recipe(("autoencoder", "seed", "vectors.U"), minutes=480),
    "features_S": Recipe(module="features_surface"),
    **{
        f"features_{subsystem}": Recipe(("seed", f"vectors.{subsystem}"), "features_cosines")
        for subsystem in "UGA"
    },
    "features_static": Recipe(("vectors.default",)),
    "features_contextual": Recipe(("seed", "vectors.default"), threads=4, minutes=120),
    "features_pooled": Recipe(("seed", "vectors")),
    "features_plugin": Recipe(("seed", "vectors.default"), minutes=120),
    "cross_validate": _regressor("svr", "cross_validation"),
    "fit_and_test": _regressor("svr", "vectors", "matrices", "autoencoder"),
    **{
        f"fit_{system}": Recipe((system, "seed", "vectors.default"), "train_system")
        for system in ("static", "contextual")
    },
    "study_phrases": Recipe(("phrases", "statistics", "seed", "composers")),
    "study_saturation": Recipe(("experiments.saturation", "matrices", "seed", "vectors.A")),
    "study_grouping": Recipe(
        ("experiments.grouping", "phrases", "statistics", "seed", "vectors.G")
    ),
    "study_regressor": _regressor(
        *("experiments.regulariser", "experiments.widths", "experiments.C_grid"),
        *("svr.epsilon", "svr.tolerance", "svr.max_iterations"),
    ),
    "write_report": Recipe(_REPORTED, "report"),
}


def items_of(stage: str, params: dict[str, Any]) -> list[str]:
    """The jobs into which a stage fans out; one, with no name, for most."""
    fan_outs = {"parse": params["parser"]["shards"], "features_plugin": params["composers"]}
    return [str(item) for item in fan_outs.get(stage, [""])]
