"""Make a workspace from the installed package, bring one up to date, or mend one."""

import filecmp
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import chdir, suppress
from itertools import count, filterfalse
from pathlib import Path

from azmat.catalog import CATALOG
from azmat.errors import AzmatError
from azmat.files import PACKAGE, TEMPLATE, atomic, files_under, remove, write_text
from azmat.workspace import running, watch
from azmat.workspace.params import PARAMS, add_keys_for_dvc, load_params, must_hold
from azmat.workspace.sharing import SHARING, add_ignores, set_hold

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
_NO_CLAIMS = rb'\{("\w+": ?\{\},? ?)*\}'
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
                # The checkout's, without the exceptions for its source.
                lines = (TEMPLATE / ".gitignore").read_text(encoding="utf-8").splitlines()
                add_ignores(Path(".gitignore"), [line for line in lines if line[-3:] != "/**"])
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
        running.dvc("config", "--local", "core.no_scm", "true")
    elif has_git and told:
        running.dvc("config", "--local", "--unset", "core.no_scm")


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
                aside = next(filterfalse(Path.exists, (Path(f"{target}.old{n}") for n in count(1))))
                yield f"Updated {target}; the old one is {shutil.copy(target, aside)}."
            with atomic(target) as partial:
                partial.write_bytes(content)


def repair() -> Iterator[str]:
    """Do what is needed, and say each thing done."""
    require_workspace()
    with running.claim_workspace():
        if others := running.other_dvcs():
            raise AzmatError(f"DVC is running here (process {others[0].pid}); wait, or stop it.")
        for lock in running.held_hardlink_locks():
            remove(lock)
            yield f"Removed {lock}, a lock that a killed run held."
        if running.RWLOCK.exists() and not re.fullmatch(_NO_CLAIMS, running.RWLOCK.read_bytes()):
            remove(running.RWLOCK)
            yield f"Removed {running.RWLOCK}, a killed run's claims on artifacts."
        adapt_to_git()
        if watch.drop_broken_links():
            yield "Noted that a library changed; the stages that use it will rerun."
        for artifact, cached in running.damaged_objects():
            if artifact.is_file() and filecmp.cmp(artifact, cached, shallow=False):
                remove(artifact)
            remove(cached)
            yield f"Removed the damaged copy of {artifact}."
        for partial in running.unfinished_files():
            remove(partial)
            yield f"Removed the unfinished {partial}."
        if running.LOCK.exists() and not _lock_is_readable():
            aside = running.LOCK.replace("dvc.lock.damaged")
            yield f"Moved {running.LOCK} to {aside}; the next run rebuilds it from the cache."
        yield from add_keys_for_dvc()


def _lock_is_readable() -> bool:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from ruamel.yaml import YAML, YAMLError
    from voluptuous import Invalid

    try:
        COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(running.LOCK.read_bytes()))
    except (YAMLError, Invalid, ValueError, RecursionError):
        return False
    return True
