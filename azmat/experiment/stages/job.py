"""What a stage is told when it runs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from azmat.experiment.stages import layout


@dataclass(frozen=True)
class Job:
    # Only the parameters that the stage is registered to read, nested as in params.yaml.
    params: dict[str, Any]
    # The shard, subsystem or plug-in of a stage that fans out.
    item: str = ""
    # The user's files that those parameters name.
    files: dict[str, Path] = field(default_factory=dict)
    # Versions of the libraries that shape this stage's result.
    libraries: dict[str, str] = field(default_factory=dict)
    threads: int = 1

    def vectors(self, subsystem: str = "default") -> Path:
        """The store for "U", "G" or "A", or the default one."""
        return layout.VECTORS / self.params["vectors"][subsystem]
