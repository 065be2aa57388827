"""DVC's command line as Snakemake runs it: it stops cleanly, and never leaves half a dvc.lock."""

import gc
import sys
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from azmat.files import atomic
from azmat.process import stop_on_signals, stop_with_caller


def main() -> int:
    gc.set_threshold(100_000)  # as in azmat.cli.main
    stop_on_signals()
    stop_with_caller()
    from dvc import dvcfile
    from dvc.cli import main as dvc_main

    # DVC has no setting for this, and its version is pinned.
    dvcfile.modify_yaml = _modify_lock
    return dvc_main(sys.argv[1:])


@contextmanager
def _modify_lock(path: str, **_: Any) -> Iterator[dict[str, Any]]:
    """DVC's own writes in place, and spends most of a short job on keeping comments."""
    yaml = YAML(typ="safe")
    yaml.default_flow_style = yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.add_representer(OrderedDict, yaml.Representer.represent_dict)
    lock = (yaml.load(Path(path)) if Path(path).exists() else None) or {}
    yield lock
    with atomic(Path(path)) as partial:
        yaml.dump(lock, partial)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        sys.exit(main())
    sys.exit(130)
