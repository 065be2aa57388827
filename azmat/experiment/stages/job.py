"""What a stage is told when it runs."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from azmat.experiment.stages import layout
from azmat.files import sha256
from azmat.identity import identify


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
    # For each role whose stored results it uses, a checksum of the code that computes them.
    editions: dict[str, str] = field(default_factory=dict)

    def stored(self, role: str) -> Any:
        """What answers from the store of the parser, encoder, entailer or the replica's "grams".

        It is imported by name, so that a plan holds the code of only the stores that its job uses.
        """
        folder = layout.FEATURES / "replica" if role == "grams" else layout.RAW / role
        source = sha256(folder) if role == "grams" else identify(folder).sha256
        store = layout.STORE / role / f"{source[:12]}-{self.editions[role]}"
        return import_module(f"azmat.experiment.stored.{role}").Stored(folder, store, self.threads)

    def vectors(self, subsystem: str = "default") -> Path:
        """The store for "U", "G" or "A", or the default one."""
        return layout.VECTORS / self.params["vectors"][subsystem]

    def folders(self, roles: list[str]) -> dict[str, Path]:
        return {
            role: self.vectors(*role.split(".")[1:]) if "vectors" in role else layout.RAW / role
            for role in roles
        }
