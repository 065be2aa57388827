"""Download: the parser's models."""

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.resources.cache import copy_files, install
from azmat.resources.own import install_own
from azmat.trees.parsers import backend_module, locate_parser


def run(job: Job) -> None:
    backend, model = job.params["parser"]["backend"], job.params["parser"]["model"]
    if model == "default":
        return install(backend_module(backend).fetch, layout.PARSER)
    found, folder = locate_parser(job.files[model])
    if found != backend:
        raise AzmatError(f"{folder}: holds a {found} model, but parser.backend is {backend}")
    install_own("parser", folder, copy_files, layout.PARSER)
