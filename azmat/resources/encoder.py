"""Sentence encoders: the files of an ONNX export that matter, and how its makers run it."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from azmat.files import sha256, write_json
from azmat.identity import STAMP, Identity, identify, stamp
from azmat.resources.cache import cached, copy_files, known_digest
from azmat.resources.hub_model import Find, HubModels
from azmat.resources.pinning import read_pins
from azmat.resources.sources import SourceFailed
from azmat.vectors.recipe import POOLINGS, RECIPE

ASSETS = ("pins/all-MiniLM-L6-v2.tsv",)

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
PREPARATION = 2
MODEL = "model.onnx"
_MODEL_FOLDERS = ("onnx/", "")
_INSIDE = re.compile(r"\w[\w. -]*(/\w[\w. -]*)*")
# As sentence-transformers wrote its modes before it had `pooling_mode`.
_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_lasttoken": "lasttoken",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_weightedmean_tokens": "weightedmean",
}


def gather(find: Find, folder: Path) -> None:
    if not _copy(find("tokenizer.json"), folder / "tokenizer.json"):
        raise SourceFailed("has no tokenizer.json")
    place = next((at for at in _MODEL_FOLDERS if _copy(find(at + MODEL), folder / MODEL)), None)
    if place is None:
        raise SourceFailed(f"has no onnx/{MODEL} or {MODEL}; an ONNX export is needed")
    _copy(find("config.json"), folder / "config.json")
    try:
        recipe = _sentence_recipe(find) | _graph_recipe(lambda path: find(place + path), folder)
    except (AttributeError, KeyError, TypeError) as error:
        raise SourceFailed(f"modules.json or a config.json is malformed ({error!r})") from None
    if recipe:
        write_json(folder / RECIPE, recipe)


def _graph_recipe(find: Find, folder: Path) -> dict[str, Any]:
    """Also fetches the weights that the graph refers to."""
    from google.protobuf.message import DecodeError

    from azmat.vectors.graph import named_input_layer, read_model, traced_input_layer, weight_files

    try:
        graph = read_model(folder / MODEL).graph
    except DecodeError:
        return {}  # Refused when it is opened, in ONNX's own words.
    for path in sorted(weight_files(graph)):
        if not _INSIDE.fullmatch(path.removeprefix("./")):
            raise SourceFailed(f"{MODEL} keeps weights outside its folder, in {path!r}")
        if not _copy(find(path.removeprefix("./")), folder / path):
            raise SourceFailed(f"has no {path} beside {MODEL}, which keeps its weights there")
    config = _read(folder / "config.json") if (folder / "config.json").exists() else {}
    named = named_input_layer(graph)
    # ALBERT's input layer is narrower than its states, so the two cannot be compared.
    narrow = config.get("embedding_size") not in (None, config.get("hidden_size"))
    layer = None if narrow else named or traced_input_layer(graph)
    return {} if layer == named else {"input_layer": layer}


def _sentence_recipe(find: Find) -> dict[str, Any]:
    """What sentence-transformers would do with the token states."""
    listing = find("modules.json")
    modules = _read(listing) if listing else [{"type": "Pooling", "path": "1_Pooling"}]
    recipe: dict[str, Any] = {}
    for module in modules:
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling" and _INSIDE.fullmatch(module["path"]):
            config = find(f"{module['path']}/config.json")
            missing = f"its missing {module['path']}/config.json" if listing else "mean"
            mode = _pooling_mode(_read(config)) if config else missing
            if mode in POOLINGS:
                recipe["pooling"] = mode
            elif mode not in ("mean", "mean_sqrt_len_tokens"):  # The same, at unit length.
                recipe.setdefault("left_out", []).append(f"pooling by {mode}")
        elif kind not in ("Transformer", "Normalize"):
            recipe.setdefault("left_out", []).append(f"{kind} module")
    return recipe


def _pooling_mode(config: dict[str, Any]) -> str:
    flagged = [mode for flag, mode in _FLAGS.items() if config.get(flag)]
    modes = config.get("pooling_mode") or flagged or "mean"
    return modes if isinstance(modes, str) else " and ".join(modes)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise SourceFailed(f"{path.name} is damaged ({error})") from None


def _copy(file: Path | None, target: Path) -> bool:
    if file:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    return file is not None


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


def copy_encoder(source: Path, folder: Path) -> None:
    """From a folder, whether flat or laid out as its repository."""
    ENCODERS.copy(source, folder)
    if (source / RECIPE).is_file():  # A copy of a folder that was prepared here.
        shutil.copyfile(source / RECIPE, folder / RECIPE)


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
