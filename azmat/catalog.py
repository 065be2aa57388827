"""The declarations of catalog.yaml. A stage gets its own through its plan, and never reads this."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

CATALOG = Path(__file__).with_name("catalog.yaml")
_DECLARED = YAML(typ="safe").load(CATALOG)

SYSTEMS: dict[str, dict[str, Any]] = _DECLARED["systems"]
DATASETS: dict[str, str] = _DECLARED["datasets"]
# By the names that `azmat train --system` takes.
TRAINABLE = {
    system.get("trained_as", name): system for name, system in SYSTEMS.items() if "fit" in system
}
DEFAULT_MODEL = "entailment"
# Every kind of model. That of a plug-in composer has no stages as a system.
KINDS: dict[str, dict[str, Any]] = SYSTEMS | {
    "composer": {"module": "azmat.systems.composer", "resources": ["parser"]}
}
