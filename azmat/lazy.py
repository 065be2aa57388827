"""pandas and Arrow, imported at their first use, since opening a model needs neither."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

LIBRARIES = ("pandas", "pyarrow")


class _Module:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq
    from pyarrow import csv
else:
    pd, pa, pq, csv = map(_Module, ("pandas", "pyarrow", "pyarrow.parquet", "pyarrow.csv"))
