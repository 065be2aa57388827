"""Download: the parser's models."""

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.resources.cache import copy_files, install
from azmat.resources.own import install_own
from azmat.resources.parser_folder import locate_parser
from azmat.resources.spacy_model import fetch_spacy_model
from azmat.resources.stanza_models import fetch_stanza_models


def run(job: Job) -> None:
    backend, model = job.params["parser"]["backend"], job.params["parser"]["model"]
    if model == "default":
        install(fetch_stanza_models if backend == "stanza" else fetch_spacy_model, layout.PARSER)
        return
    found, folder = locate_parser(job.files[model])
    if found != backend:
        raise AzmatError(f"{folder}: holds a {found} model, but parser.backend is {backend}")
    install_own("parser", folder, copy_files, layout.PARSER)
