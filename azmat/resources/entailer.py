"""Entailment models: checkpoints as `transformers` saves them."""

import shutil
from pathlib import Path

from azmat.resources.hub_model import Find, HubModels
from azmat.resources.pinning import read_pins
from azmat.resources.sources import SourceFailed

ASSETS = ("pins/nli-deberta-v3-xsmall.tsv",)

DEFAULT = "nli-deberta-v3-xsmall"
_FILES = "config.json", "tokenizer.json", "model.safetensors"


def _gather(find: Find, folder: Path) -> None:
    for name in _FILES:
        if not (file := find(name)):
            raise SourceFailed(f"has no {name}")
        shutil.copyfile(file, folder / name)


ENTAILERS = HubModels(
    role="entailer",
    default=DEFAULT,
    repository=f"cross-encoder/{DEFAULT}",
    revision="a150876415327c80daeff35ca6f68f5ed8cf5c24",
    pins=lambda: read_pins(ASSETS[0]),
    gather=_gather,
    preparation=1,
    files=", ".join(_FILES),
)
