"""DVC's command line as Snakemake runs it: it stops cleanly, and never leaves half a dvc.lock."""

import gc
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from azmat.files import atomic
from azmat.stopping import stop_on_signals, stop_with_caller


def main() -> int:
    gc.set_threshold(100_000)  # as in azmat.cli.main
    stop_on_signals()
    stop_with_caller()
    from dvc.cli import main as dvc_main
    from dvc.utils.serialize import _common

    in_place = _common._dump_data

    def by_renaming(path: str, *arguments: Any, **options: Any) -> None:
        with atomic(Path(path)) as partial:
            in_place(str(partial), *arguments, **options)

    # DVC has no setting for this, and its version is pinned.
    _common._dump_data = by_renaming
    return dvc_main(sys.argv[1:])


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        sys.exit(main())
    sys.exit(130)
