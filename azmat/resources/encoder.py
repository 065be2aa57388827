"""Sentence encoders: ONNX exports, and the forms in which models were trained with them."""

from pathlib import Path

from azmat.files import sha256, write_json
from azmat.identity import STAMP, Identity, identify, stamp
from azmat.resources.cache import cached, copy_files, known_digest
from azmat.resources.encoder_export import gather
from azmat.resources.hub_model import HubModels
from azmat.resources.pinning import read_pins
from azmat.vectors.recipe import RECIPE

ASSETS = ("pins/all-MiniLM-L6-v2.tsv",)

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
PREPARATION = 2
ENCODERS = HubModels(
    role="encoder",
    default="all-MiniLM-L6-v2",
    repository=REPOSITORY,
    revision=REVISION,
    pins=lambda: read_pins(ASSETS[0]),
    gather=gather,
    preparation=PREPARATION,
    files="model.onnx, tokenizer.json, config.json and any modules.json and 1_Pooling/config.json",
)
# The pinned export, run in eight bits. That changes its states a little, so it has its own name.
DEFAULT = f"{ENCODERS.default}-int8"


def fetch_encoder(name: str = DEFAULT) -> Path:
    if name == DEFAULT:
        return _in_eight_bits(ENCODERS.fetch(ENCODERS.default))
    return ENCODERS.fetch(name)


def as_trained(folder: Path, wanted: Identity) -> Path | None:
    """The same export, prepared otherwise, if that is what a model was trained with."""
    if wanted.name == DEFAULT:
        eligible = (folder / "model.onnx").is_file() and not (folder / RECIPE).exists()
        found = _in_eight_bits(folder) if eligible else folder
        return found if identify(found).sha256 == wanted.sha256 else None
    skip = rf"^({STAMP}|{RECIPE})$|(^|/)\."
    if not (folder / RECIPE).is_file() or sha256(folder, known_digest, skip) != wanted.sha256:
        return None

    def build(copy: Path) -> None:
        copy_files(folder, copy)
        (copy / RECIPE).unlink()
        stamp(copy, wanted.name)

    return cached("encoder-without-recipe", wanted.sha256, build)


def _in_eight_bits(folder: Path) -> Path:
    def build(copy: Path) -> None:
        copy_files(folder, copy)
        write_json(copy / RECIPE, {"bits": 8})
        stamp(copy, DEFAULT)

    return cached(DEFAULT, identify(folder).sha256, build)
