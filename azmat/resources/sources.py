"""Where a resource can come from, and trying those places in turn."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import remove
from azmat.resources.cache import say

# What to call a place, and a function that fills an empty folder from it.
Source = tuple[str, Callable[[Path], None]]


class SourceFailed(AzmatError):
    """One place does not have the resource; the next may."""


def mirror_folder() -> Path:
    """``AZMAT_MIRROR``, or else ``../shared/mirror`` beside the workspace or the checkout."""
    if chosen := os.environ.get("AZMAT_MIRROR"):
        return Path(chosen).expanduser().absolute()
    checkout = Path(__file__).resolve().parents[2]
    usual = [place.parent / "shared" / "mirror" for place in (Path.cwd(), checkout)]
    return next((folder for folder in usual if folder.is_dir()), usual[0])


def fill_from_first(
    sources: Iterable[Source],
    folder: Path,
    what: str,
    by_hand: str,
    error: type[AzmatError] = AzmatError,
) -> None:
    """Fill ``folder`` from the first source that works, or say why each one failed."""
    say(f"fetching {what}, once, into {folder.parent}")
    failures = []
    for place, fill in sources:
        try:
            fill(folder)
        except SourceFailed as failure:
            failures.append(f"  {place}: {failure}\n")
            say(f"  {place}: {failure}")
            remove(folder)
            folder.mkdir()
        else:
            say(f"  {place}: done")
            return
    raise error(
        f"could not get {what}.\n{''.join(failures)}"
        f"To supply it by hand, {by_hand}. AZMAT_MIRROR names another mirror folder."
    )
