"""Files of a Hugging Face repository, through its own client and with the user's HF_* settings."""

from pathlib import Path

from azmat.resources.sources import SourceFailed


class HubRepository:
    """The first file fixes ``revision`` as a commit, so that all of them come from that one."""

    def __init__(self, name: str, revision: str) -> None:
        self.name, self.revision = name, revision

    def file(self, path: str) -> Path | None:
        """The file in the client's cache, or None if the repository has no such file."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RepositoryNotFoundError, RevisionNotFoundError

        try:
            file = Path(hf_hub_download(self.name, path, revision=self.revision))
        except RepositoryNotFoundError:
            raise SourceFailed("not there, or private or gated: then set HF_TOKEN") from None
        except RevisionNotFoundError:
            raise SourceFailed(f"has no revision {self.revision}") from None
        except Exception as error:  # From the client, httpx, Xet or the disk; no common base.
            # Not every mirror marks its 404 as the Hub does, and the client wraps those.
            causes = [it for it in (error, error.__cause__) if it]
            if any(getattr(getattr(it, "response", 0), "status_code", 0) == 404 for it in causes):
                return None
            raise SourceFailed(" ".join(str(causes[-1]).split())) from None
        # The cache is laid out as snapshots/COMMIT/PATH.
        self.revision = file.parents[path.count("/")].name
        return file
