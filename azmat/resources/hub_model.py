"""A pretrained model by name: a pinned default, or any repository on Hugging Face."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.identity import STAMP, stamp
from azmat.resources.cache import cache_folder, cached, damage, say
from azmat.resources.pinning import Pin, check_pins, copy_pinned, edition
from azmat.resources.sources import SourceFailed, fill_from_first, mirror_folder

# A model's file by its path in the repository, or None if there is no such file.
Find = Callable[[str], Path | None]

_ON_THE_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*(/\w[\w.-]*)*)?", re.ASCII)


@dataclass(frozen=True)
class HubModels:
    """Where the models of one role come from."""

    role: str
    default: str
    repository: str  # the default's
    revision: str
    pins: Callable[[], Sequence[Pin]]
    gather: Callable[[Find, Path], None]  # takes another model's files into a folder
    preparation: int  # changes whenever `gather` would prepare the same files differently
    files: str  # what a copy by hand must hold

    def fetch(self, name: str) -> Path:
        """The default, or ``owner/name[@revision]``, named after the commit first fetched."""
        name = self.default if name == self.repository else name
        mirror = self._mirror(name)
        if name == self.default:
            pins = self.pins()
            repository, version = self.repository, edition(pins)
            from_mirror = partial(copy_pinned, mirror, pins=pins)
            from_hub, files = partial(self._download_pinned, pins), ", ".join(p.path for p in pins)
        elif _ON_THE_HUB.fullmatch(name):
            repository, version, files = name, str(self.preparation), self.files
            from_mirror, from_hub = partial(self.copy, mirror), partial(self._download, name)
        else:
            raise AzmatError(
                f"unknown {self.role} {name!r}: use {self.default}, a Hugging Face repository as "
                f"owner/name or owner/name@revision, or a folder with {self.files}"
            )
        sources = [(str(mirror), from_mirror), (f"{repository} on Hugging Face", from_hub)]
        what, by_hand = f"the {self.role} {repository}", f"put its {files} in {mirror}"
        return cached(name, version, lambda folder: fill_from_first(sources, folder, what, by_hand))

    def copy(self, source: Path, folder: Path) -> None:
        if not source.is_dir():
            raise SourceFailed("no such folder")
        self.gather(lambda path: source / path if (source / path).is_file() else None, folder)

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

    def _download_pinned(self, pins: Sequence[Pin], folder: Path) -> None:
        hub = HubRepository(self.repository, self.revision)
        for pin in pins:
            if file := hub.file(f"onnx/{pin.path}" if pin.path.endswith(".onnx") else pin.path):
                shutil.copyfile(file, folder / pin.path)
                try:
                    check_pins(folder, [pin])
                except SourceFailed as failure:
                    raise SourceFailed(f"{failure}; delete {file.resolve()} to try again") from None
        check_pins(folder, pins)

    def _download(self, name: str, folder: Path) -> None:
        repository, _, revision = name.partition("@")
        hub = HubRepository(repository, revision or "main")
        self.gather(hub.file, folder)
        say(f"  pinned as {stamp(folder, f'{repository}@{hub.revision}').name}")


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
                say(f"  offline, and {path} is not in Hugging Face's cache; taking it as absent")
                return None
            raise SourceFailed(" ".join(str(causes[-1]).split())) from None
        # The cache is laid out as snapshots/COMMIT/PATH.
        self.revision, self._is_cached = file.parents[path.count("/")].name, True
        return file
