"""Files of a Hugging Face repository, through its own client and with the user's HF_* settings."""

from pathlib import Path

from azmat.resources.cache import say
from azmat.resources.sources import SourceFailed


class HubRepository:
    """The first file fixes ``revision`` as a commit, so that all of them come from that one."""

    def __init__(self, name: str, revision: str) -> None:
        self.name, self.revision = name, revision
        self._is_cached = False

    def file(self, path: str) -> Path | None:
        """The file in the client's cache, or None if the repository has no such file."""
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
