"""Pooled features of one of the user's composition functions."""

from azmat.compose.plugin import Plugin
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.pooling import write_pooled
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    (plugin, name), seed = job.items, job.params["seed"]
    composer = Plugin(job.files[plugin], open_store(job.vectors()), seed)
    path = layout.PLUGIN_FEATURES / f"{plugin}-{name}.parquet"
    write_pooled({path: composer}, [path], name, seed)
