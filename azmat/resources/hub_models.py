"""Encoders and entailment models by name: a pinned default, or any repository on Hugging Face."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError, tell
from azmat.files import STAMP, Identity, identify, package_data, sha256, stamp, write_json
from azmat.resources.cache import cache_folder, cached, copy_files, damage, known_digest
from azmat.resources.pinning import Pin, SourceFailed, check_pins, copy_pinned, edition, read_pins
from azmat.resources.sources import fetch_first, mirror_folder
from azmat.vectors.recipe import POOLINGS, RECIPE

# A model's file by its path in the repository, or None if there is no such file.
Find = Callable[[str], Path | None]

_ON_THE_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*(/\w[\w.-]*)*)?", re.ASCII)
ASSETS = "pins/all-MiniLM-L6-v2.tsv", "pins/nli-deberta-v3-xsmall.tsv", "pins/hub_models.toml"

MODEL = "model.onnx"
_INSIDE = re.compile(r"\w[\w. -]*(/\w[\w. -]*)*")


@dataclass(frozen=True)
class HubModels:
    """Where the models of one role come from."""

    role: str
    gather: Callable[[Find, Path], None]  # takes a model's files into a folder
    default: str  # pins/hub_models.toml explains these
    repository: str
    revision: str
    preparation: int
    files: str

    @property
    def pins(self) -> list[Pin]:
        return read_pins(f"pins/{self.default}.tsv")

    def fetch(self, name: str) -> Path:
        """The default, or ``owner/name[@revision]``, named after the commit first fetched."""
        name = self.default if name == self.repository else name
        mirror = self._mirror(name)
        if name == self.default:
            repository, version = self.repository, edition(self.pins)
            from_mirror: Callable[[Path], None] = partial(copy_pinned, mirror, pins=self.pins)
            from_hub: Callable[[Path], None] = self._download_pinned
            files = ", ".join(pin.path for pin in self.pins)
        elif _ON_THE_HUB.fullmatch(name):
            repository, version, files = name, str(self.preparation), self.files
            from_mirror, from_hub = partial(self.copy, mirror), partial(self._download, name)
        else:
            hub = "a Hugging Face repository as owner/name or owner/name@revision"
            choices = f"{self.default}, {hub}, or a folder with {self.files}"
            raise AzmatError(f"unknown {self.role} {name!r}: use {choices}")
        sources = [(str(mirror), from_mirror), (f"{repository} on Hugging Face", from_hub)]
        by_hand = f"put its {files} in {mirror}"
        return fetch_first(name, version, sources, f"the {self.role} {repository}", by_hand)

    def copy(self, source: Path, folder: Path) -> None:
        """From a folder, whether flat or laid out as its repository."""
        if not source.is_dir():
            raise SourceFailed("no such folder")
        self.gather(lambda path: source / path if (source / path).is_file() else None, folder)
        if (source / RECIPE).is_file():  # A copy of a folder that was prepared here.
            shutil.copyfile(source / RECIPE, folder / RECIPE)

    def local_copies(self, name: str) -> Iterator[Path]:
        """Every revision of the named repository that can be had without a network."""
        if _ON_THE_HUB.fullmatch(name):
            repository = name.partition("@")[0]
            stamps = cache_folder().glob(f"{repository.replace('/', '--')}[-@]*/{STAMP}")
            yield from sorted(found.parent for found in stamps if not damage(found.parent))
            if (self._mirror(repository) / "tokenizer.json").is_file():
                yield self.fetch(repository)

    def _mirror(self, name: str) -> Path:
        return mirror_folder() / f"{self.role}s" / name

    def _download_pinned(self, folder: Path) -> None:
        hub = HubRepository(self.repository, self.revision)
        for pin in self.pins:
            if file := hub.file(f"onnx/{pin.path}" if pin.path.endswith(".onnx") else pin.path):
                shutil.copyfile(file, folder / pin.path)
                try:
                    check_pins(folder, [pin])
                except SourceFailed as failure:
                    raise SourceFailed(f"{failure}; delete {file.resolve()} to try again") from None
        check_pins(folder, self.pins)

    def _download(self, name: str, folder: Path) -> None:
        repository, _, revision = name.partition("@")
        hub = HubRepository(repository, revision or "main")
        self.gather(hub.file, folder)
        tell(f"  pinned as {stamp(folder, f'{repository}@{hub.revision}').name}")


class HubRepository:
    """Files through Hugging Face's own client, with the user's HF_* settings.

    The first file fixes ``revision`` as a commit, so that all of them come from that one.
    """

    def __init__(self, name: str, revision: str) -> None:
        self.name, self.revision = name, revision
        self._is_cached = False

    def file(self, path: str) -> Path | None:
        """The file in the client's cache, or None if the repository has no such file."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when it is imported
        from huggingface_hub import constants, hf_hub_download
        from huggingface_hub.errors import RepositoryNotFoundError, RevisionNotFoundError

        try:
            file = Path(hf_hub_download(self.name, path, revision=self.revision))
        except RepositoryNotFoundError:
            raise SourceFailed("not there, or private or gated: then set HF_TOKEN") from None
        except RevisionNotFoundError:
            raise SourceFailed(f"has no revision {self.revision}") from None
        except Exception as error:  # From the client, httpx, Xet or the disk; no common base.
            # Not every mirror marks its 404 as the Hub does, and the client wraps those.
            causes = list(filter(None, (error, error.__cause__)))
            responses = (getattr(cause, "response", None) for cause in causes)
            if any(getattr(response, "status_code", 0) == 404 for response in responses):
                return None
            if constants.HF_HUB_OFFLINE and self._is_cached:
                tell(f"  offline, and {path} is not in Hugging Face's cache; taking it as absent")
                return None
            raise SourceFailed(" ".join(str(causes[-1]).split())) from None
        # The cache is laid out as snapshots/COMMIT/PATH.
        self.revision, self._is_cached = file.parents[path.count("/")].name, True
        return file


def _gather_checkpoint(find: Find, folder: Path) -> None:
    for name in ENTAILERS.files.split(", "):
        if not _copy(find(name), folder / name):
            raise SourceFailed(f"has no {name}")


def _gather_export(find: Find, folder: Path) -> None:
    """The files of an ONNX export that matter, and how its makers run it."""
    if not _copy(find("tokenizer.json"), folder / "tokenizer.json"):
        raise SourceFailed("has no tokenizer.json")
    place = next((at for at in ("onnx/", "") if _copy(find(at + MODEL), folder / MODEL)), None)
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
    # Before it had `pooling_mode`, sentence-transformers wrote a flag for each.
    flags = (key[13:] for key, is_on in config.items() if is_on and key.startswith("pooling_mode_"))
    flagged = sorted(re.sub(r"(?<!len)_tokens?$", "", flag) for flag in flags)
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


ENCODERS = HubModels("encoder", _gather_export, **package_data(__file__, ASSETS[2])["encoder"])
ENTAILERS = HubModels(
    "entailer", _gather_checkpoint, **package_data(__file__, ASSETS[2])["entailer"]
)
# The pinned export, run in eight bits. That changes its states a little, so it has its own name.
EIGHT_BITS = f"{ENCODERS.default}-int8"


def fetch_encoder(name: str = EIGHT_BITS) -> Path:
    folder = ENCODERS.fetch(ENCODERS.default if name == EIGHT_BITS else name)
    return _in_eight_bits(folder) if name == EIGHT_BITS else folder


def as_trained(folder: Path, wanted: Identity) -> Path | None:
    """The same export, prepared otherwise, if that is what a model was trained with."""
    if wanted.name == EIGHT_BITS:
        files = {folder / pin.path: pin.sha256 for pin in ENCODERS.pins}
        is_export = all(file.is_file() and known_digest(file) == pin for file, pin in files.items())
        found = _in_eight_bits(folder) if is_export else folder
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
        copy_pinned(folder, copy, ENCODERS.pins)
        write_json(copy / RECIPE, {"bits": 8})

    return cached(EIGHT_BITS, identify(folder).sha256, build)
