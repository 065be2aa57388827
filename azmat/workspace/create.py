"""Make a workspace from the installed package, or bring an older one up to date."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import chdir, suppress
from pathlib import Path

from azmat.catalog import CATALOG
from azmat.errors import AzmatError
from azmat.files import atomic, files_under, write_text
from azmat.workspace import watch
from azmat.workspace.params import PARAMS, add_keys_for_dvc, load_params
from azmat.workspace.planning.plan import PACKAGE
from azmat.workspace.privacy import SHARING, add_ignores, must_hold, set_hold
from azmat.workspace.running import dvc

# A wheel carries the checkout's workflow files inside the package.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
# What must match the package is replaced by an update. The rest is the user's once it exists.
_MANAGED = (
    *("Snakefile", "dvc.yaml", "profiles/default"),
    *("workflow/stage", "workflow/scheduling.py", "workflow/steps.py", "workflow/rules"),
)
_SEEDED = (
    *("params.yaml", ".dvcignore", ".dvc/config", ".dvc/.gitignore"),
    *("workflow/composers", "workflow/presets", "workflow/profiles", "workflow/watch/.gitignore"),
)
# DVC reads the catalog in old commits too, where it cannot follow a link to the package.
_CATALOG_COPY = Path("workflow/catalog.yaml")
_LOCAL_CONFIG = Path(".dvc/config.local")


def is_workspace(folder: Path) -> bool:
    return (folder / "workflow/stage").is_file() and (folder / PARAMS).is_file()


def require_workspace() -> None:
    if not is_workspace(Path()):
        raise AzmatError(f"{Path.cwd()} is not a workspace. Go to one, or run `azmat init DIR`.")


def check_catalog() -> None:
    if _CATALOG_COPY.exists() and _CATALOG_COPY.read_text("utf-8") != CATALOG.read_text("utf-8"):
        raise AzmatError("this release has other systems or data sets. Run `azmat init .`")


def create_workspace(folder: Path) -> Iterator[str]:
    """Do what is needed, and say which files were replaced."""
    existed = is_workspace(folder)
    if not existed:
        for name in (*_MANAGED, PARAMS, ".dvc", ".gitignore", ".dvcignore"):
            if (folder / name).exists():
                raise AzmatError(f"{folder / name} exists and is not AZMAT's. Choose a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        # A checkout keeps its own source and workflow; they are updated by git.
        if not Path("azmat/version.py").exists():
            replaced = list(_copy_template())
            yield from replaced
            if replaced or not existed:
                add_ignores(Path(".gitignore"), _ignores())
            write_text(_CATALOG_COPY, CATALOG.read_text(encoding="utf-8"))
            if not watch.PACKAGE_LINK.is_symlink():
                watch.PACKAGE_LINK.symlink_to(PACKAGE)
        yield from add_keys_for_dvc()
        if not SHARING.exists():
            set_hold(existed)  # The next complete run lifts a needless hold.
        with suppress(AzmatError):  # The next run says what is wrong with the parameters.
            if existed and must_hold(load_params()):
                set_hold(True)
        if not existed and shutil.which("git"):
            subprocess.run(["git", "init", "--quiet"], check=False)
        watch.drop_broken_links()
        adapt_to_git()


def adapt_to_git() -> None:
    """DVC must be told when there is no git repository, as in a source archive."""
    here = Path.cwd()
    has_git = any((folder / ".git").exists() for folder in (here, *here.parents))
    told = _LOCAL_CONFIG.exists() and "no_scm" in _LOCAL_CONFIG.read_text()
    if not has_git and not told:
        dvc("config", "--local", "core.no_scm", "true")
    elif has_git and told:
        dvc("config", "--local", "--unset", "core.no_scm")


def _ignores() -> list[str]:
    """The checkout's, without the exceptions for its source."""
    lines = (TEMPLATE / ".gitignore").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.endswith("/**")]


def _copy_template() -> Iterator[str]:
    for entry in (*_MANAGED, *_SEEDED):
        for source in files_under(TEMPLATE / entry):
            target = source.relative_to(TEMPLATE)
            content = source.read_bytes()
            if entry == "dvc.yaml":
                content = content.replace(b"package: azmat", b"package: workflow/package")
                content = content.replace(b"- azmat/catalog.yaml", b"- workflow/catalog.yaml")
            if target.exists():
                if entry in _SEEDED or target.read_bytes() == content:
                    continue
                yield f"Updated {target}; the old one is {_set_aside(target)}."
            with atomic(target) as partial:
                partial.write_bytes(content)


def _set_aside(path: Path) -> Path:
    number = 1
    while (aside := path.with_name(f"{path.name}.old{number}")).exists():
        number += 1
    return Path(shutil.copy(path, aside))
