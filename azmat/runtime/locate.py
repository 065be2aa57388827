"""Find a model by name, and exactly the resources and the composer that it was made with."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from azmat.catalog import SYSTEMS
from azmat.errors import AzmatError, nearest, tell
from azmat.files import PACKAGE, STAMP, TEMPLATE, Identity, at_home, identify, sha256
from azmat.resources.cache import damage
from azmat.runtime.inputs import given_path
from azmat.systems import resources
from azmat.systems.model_file import ModelFile
from azmat.systems.system import untrained

PathLike = str | os.PathLike[str]
PRETRAINED = PACKAGE / "systems" / "pretrained"
# By name, since in a checkout their folder holds the user's files too.
_EXAMPLES = "dilation", "learned_matrices", "tree_lstm"
SHIPPED = [TEMPLATE / f"workflow/composers/{name}.py" for name in _EXAMPLES]
SUFFIX = ".azmat"
# Where a workspace keeps what the pipeline makes.
MODELS, RAW = Path("data", "models"), Path("data", "raw")


def open_model(
    name_or_path: PathLike, own: Sequence[tuple[str, PathLike]]
) -> tuple[ModelFile, dict[str, Path]]:
    """The model, and a folder for each of its roles. ``own`` is the user's files, by kind."""
    for kind, source in (("the model", name_or_path), *own):
        given_path(source, kind)
    path = find_model(name_or_path)
    file = ModelFile.read(path) if path else None
    supplied = [(kind, prepare(kind, source)) for kind, source in own if kind != "composer"]
    if file is None:
        name = str(name_or_path).lower()
        folders = choose_resources(SYSTEMS[name]["resources"], dict(supplied))
        file, supplied = untrained(name, folders), [*supplied, *folders.items()]
    plugin = find_composer(file, [at_home(source) for kind, source in own if kind == "composer"])
    return file, find_resources(file, path, supplied) | plugin


def choose_resources(roles: Sequence[str], given: Mapping[str, PathLike | None]) -> dict[str, Path]:
    """For a new model: by kind, what the user gave, or else the default."""
    folders = {}
    for kind in dict.fromkeys(map(_kind, roles)):
        own, usual = given.get(kind), resources.DEFAULTS[kind]
        folders[kind] = prepare(kind, own) if own else resources.fetch(kind, usual)
    return {role: folders[_kind(role)] for role in roles}


def find_model(name_or_path: PathLike) -> Path | None:
    """A shipped model, a file, or one of the workspace. None for a system that learns nothing."""
    untrainable = [name for name, declared in SYSTEMS.items() if "fit" not in declared]
    if isinstance(name_or_path, str) and name_or_path.lower() in untrainable:
        return None
    path = at_home(name_or_path)
    named: dict[str, Path] = {}
    # Later folders win: `static` means the same model wherever a command is run.
    for folder in (*sorted(MODELS.glob("plugins/*")), MODELS / "replica", MODELS, PRETRAINED):
        named |= {file.stem.lower(): file for file in sorted(folder.glob(f"*{SUFFIX}"))}
    found = named.get(name_or_path.lower()) if isinstance(name_or_path, str) else None
    if found and found.parent == PRETRAINED:
        return found
    if path.is_file():
        return path
    if found:
        return found
    if path.is_dir():
        raise AzmatError(f"{path}: a folder, but a model is one file, such as static{SUFFIX}")
    if path.suffix or len(path.parts) > 1:
        raise AzmatError(f"{path}: no such model file")
    names = sorted({*(file.stem for file in named.values()), *untrainable})
    message = f"no model is called {path.name!r}."
    message += f" The nearest is {nearest(path.name, names)}, of {', '.join(names)}."
    raise AzmatError(f"{message} For one such as SUGA, give its file or run in its workspace.")


def prepare(kind: str, source: PathLike) -> Path:
    """The stamped folder for a file or folder, or for a name that can be downloaded."""
    path = at_home(source)
    if path.exists():
        return resources.adopt(kind, path)
    if path.is_absolute() or not isinstance(source, str):
        raise AzmatError(f"{path}: no such file or folder")
    return resources.fetch(kind, source)


def find_resources(
    file: ModelFile, path: Path | None, supplied: Sequence[tuple[str, Path]] = ()
) -> dict[str, Path]:
    """A folder for each of the model's roles: the user's, a workspace's, or else a download."""
    for kind, folder in supplied:
        wanted = {identity for role, identity in file.resources.items() if _kind(role) == kind}
        if not wanted:
            raise AzmatError(f"the model {file.name} uses no {kind}")
        if not any(resources.matching(folder, identity) for identity in wanted):
            raise _refusal(file, kind, " and ".join(sorted(map(str, wanted))), identify(folder))
    folders = {}
    for role, identity in file.resources.items():
        hub = resources.ON_THE_HUB.get(role)
        copies = hub.local_copies(identity.name) if hub else ()
        candidates = chain((own for _, own in supplied), _in_workspaces(_kind(role), path), copies)
        found = filter(None, (resources.matching(folder, identity) for folder in candidates))
        folders[role] = (next(found, None) or _download(file, _kind(role), identity)).resolve()
    return folders


def _kind(role: str) -> str:
    return role.partition(".")[0]


def _in_workspaces(kind: str, model: Path | None) -> Iterator[Path]:
    above = model.resolve().parents[:5] if model else ()
    for root in dict.fromkeys((*above, Path.cwd())):
        folder = root / RAW / kind
        for found in (folder, *sorted(folder.glob("*"))):
            if not (found / STAMP).is_file():
                continue
            if cause := damage(found):
                tell(f"{cause}, so it is not used. `dvc checkout --force` restores it.")
            else:
                yield found


def _download(file: ModelFile, kind: str, identity: Identity) -> Path:
    try:
        folder = resources.fetch(kind, identity.name)
    except AzmatError as error:
        hint = "" if kind == "wordnet" else f"\nIf you have a copy, name it with --{kind}."
        hint += " Or choose --model static, which needs none." * (kind in resources.ON_THE_HUB)
        needs = f"the model {file.name} needs the {kind} {identity}"
        raise AzmatError(f"{needs}: {error}{hint}") from None
    if found := resources.matching(folder, identity):
        return found
    raise _refusal(file, kind, str(identity), identify(folder))


def _refusal(file: ModelFile, kind: str, wanted: str, found: Identity) -> AzmatError:
    cause = f"the model {file.name} was trained with the {kind} {wanted}, not {found}."
    return AzmatError(f"{cause} Supply the model's own, or make a new model with `azmat train`.")


def find_composer(file: ModelFile, given: Sequence[Path]) -> dict[str, Path]:
    """A model holds no code: this is the file named, or one of AZMAT's, if its checksum fits."""
    if file.kind != "composer":
        return {}
    match file.settings.get("composer"):
        case {"file": str(name), "sha256": str(checksum)}:
            needs = f"the model {file.name} needs the composer {name} with SHA-256 {checksum}"
        case _:
            raise AzmatError(f"the model {file.name} is incomplete: it names no composer")
    if missing := [path for path in given if not path.is_file()]:
        raise AzmatError(f"{missing[0]}: no such file; {needs}")
    for path in (*given, *filter(Path.is_file, SHIPPED)):
        if sha256(path) == checksum:
            return {"composer": path.resolve()}
    if given:
        raise AzmatError(f"{', '.join(map(str, given))}: not run, since {needs}")
    how = "--composer FILE, or composer= in azmat.load"
    raise AzmatError(f"{needs}. That is Python code, which runs only if you name it: {how}.")
