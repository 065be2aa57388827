"""The code that a composer's model needs. A model file holds none, and cannot have any run."""

from collections.abc import Sequence
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import sha256
from azmat.systems.model_file import ModelFile

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkout's workflow files inside the package.
_ROOT = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent
# By name, since in a checkout this folder holds the user's files too.
SHIPPED = [
    _ROOT / "workflow" / "composers" / f"{name}.py"
    for name in ("dilation", "learned_matrices", "tree_lstm")
]


def find_composer(file: ModelFile, given: Sequence[Path]) -> dict[str, Path]:
    """The file that the user named, or else one of AZMAT's own with the right checksum."""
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
    raise AzmatError(
        f"{needs}. That is Python code, which runs only if you name it: "
        "--composer FILE, or composer= in azmat.load."
    )
