"""Download: the sentence encoder."""

from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.resources.cache import install
from azmat.resources.encoder import copy_encoder, fetch_encoder
from azmat.resources.own import install_own


def run(job: Job) -> None:
    name = job.params["contextual"]["encoder"]
    if name in job.files:
        install_own("encoder", job.files[name], copy_encoder, layout.ENCODER)
    else:
        install(lambda: fetch_encoder(name), layout.ENCODER)
