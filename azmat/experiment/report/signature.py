"""One line that differs whenever the data, resources, parameters or software do."""

import hashlib
import json
from typing import Any

from azmat.experiment.report.results import Results
from azmat.version import __version__


def signature(results: Results) -> dict[str, str]:
    """A checksum for each part, and under "text" all of them in one line."""
    pairs = results.pairs[["split", "domain", "a", "b", "gold"]]
    parts = {
        "version": __version__,
        "data": _digest(pairs.to_numpy().tolist()),
        "resources": _digest({role: it.sha256 for role, it in results.resources.items()}),
        "parameters": _digest(results.params),
        "libraries": _digest(results.libraries),
    }
    return {"text": "|".join(f"{name}:{value}" for name, value in parts.items()), **parts}


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
