"""What a data set's module declares, and how its pinned files are fetched."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from azmat.files import package_data
from azmat.resources.pinning import Pin, copy_pinned, edition, read_pins
from azmat.resources.sources import Source, download_pinned, fetch_first, mirror_folder
from azmat.stats.correlation import Method
from azmat.tables.decoding import read_lines
from azmat.text import normalise

# split is train or test. Pairs of one dataset had the same raters; a domain may have several.
COLUMNS = ["split", "dataset", "domain", "line", "a", "b", "gold"]


@dataclass(frozen=True)
class Dataset:
    title: str
    fetch: Callable[[], Path]  # a stamped folder
    # A row per pair, in file order, with COLUMNS. It may add `part`, to be scored apart unless
    # it is "other", and `family`, for pairs that stay together in folds and resamples.
    read: Callable[[Path], pd.DataFrame]
    scale: tuple[float, float] = (0, 5)
    metric: Method = "pearson"
    citation: str = ""  # BibTeX
    terms: str = ""
    # Each has system, trained_on, source, and a figure under "all" and under any parts' names.
    published: Sequence[Mapping[str, object]] = ()


def fetch_pinned(name: str, pins: Sequence[Pin], url_of: Callable[[str], str]) -> Path:
    """From the mirror's folder ``name``, or else from each path's URL."""
    mirror, example = mirror_folder() / name, url_of(pins[0].path)
    sources: list[Source] = [
        (str(mirror), lambda folder: copy_pinned(mirror, folder, pins)),
        (example.split("/")[2], lambda folder: download_pinned(url_of, folder, pins)),
    ]
    # One example for each place that files come from.
    places = {url_of(pin.path).removesuffix(pin.path): pin.path for pin in reversed(pins)}
    steps = (f"{url_of(path)} as {mirror / path}" for path in places.values())
    by_hand = f"save {' and '.join(steps)}, and likewise the files and folders beside them"
    return fetch_first(name, edition(pins), sources, f"the data set {name}", by_hand)


def public_dataset(name: str, read: Callable[[Path], pd.DataFrame]) -> Dataset:
    """One that is pinned and described in this package, under its name."""
    described = package_data(__file__, f"pins/{name}.toml")
    upstream, pins = described.pop("upstream"), read_pins(f"../datasets/pins/{name}.tsv")
    fetch = partial(fetch_pinned, name, pins, lambda path: f"{upstream}/{path}")
    return Dataset(fetch=fetch, read=read, **described)


def read_delimited(
    path: Path, name: str, delimiter: str = "\t", header: bool = True, first_column: int = 1
) -> pd.DataFrame:
    """COLUMNS but the split, from a pinned file with two sentences and a rating side by side."""
    rows = []
    for line, text in list(enumerate(read_lines(path), 1))[header:]:
        a, b, gold = text.split(delimiter)[first_column : first_column + 3]
        rows.append((name, name, line, normalise(a), normalise(b), float(gold)))
    return pd.DataFrame(rows, columns=COLUMNS[1:])


def number_pairs(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Join tables of pairs, and number their rows from 0."""
    pairs = pd.concat(parts, ignore_index=True).drop(columns="pair", errors="ignore")
    pairs.insert(0, "pair", range(len(pairs)))
    return pairs
