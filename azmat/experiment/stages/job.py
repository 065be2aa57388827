"""What a stage is told when it runs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from azmat.experiment.stages import layout


@dataclass(frozen=True)
class Job:
    # Only the parameters that the job is planned to read, nested as in params.yaml.
    params: dict[str, Any]
    # In a stage that fans out: the shard, system or plug-in, and then the data set.
    items: tuple[str, ...] = ()
    # The user's files that those parameters name.
    files: dict[str, Path] = field(default_factory=dict)
    # Versions of the libraries that shape this stage's result.
    libraries: dict[str, str] = field(default_factory=dict)
    threads: int = 1
    # The module of its system or data set, and what else the catalog says of that.
    module: Any = None
    declared: dict[str, Any] = field(default_factory=dict)

    def vectors(self, subsystem: str = "default") -> Path:
        """The store for "U", "G" or "A", or the default one."""
        return layout.VECTORS / self.params["vectors"][subsystem]

    def folders(self, roles: list[str]) -> dict[str, Path]:
        return {
            role: self.vectors(*role.split(".")[1:]) if "vectors" in role else layout.RAW / role
            for role in roles
        }
