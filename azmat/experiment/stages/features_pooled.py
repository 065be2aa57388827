"""Pooled features of U, G, A and the weighted sum, over real and random trees."""

from azmat.compose.weighted_sum import WeightedSum
from azmat.experiment.stages import layout
from azmat.experiment.stages.composers import open_composer
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.pooling import write_pooled
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    seed = job.params["seed"]
    composers = {name: open_composer(job, name) for name in "UGA"}
    composers["weighted-sum"] = WeightedSum(open_store(job.vectors()), seed)
    folder = layout.FEATURES / "pooled"
    write_pooled({folder / f"{name}.parquet": it for name, it in composers.items()}, seed)
