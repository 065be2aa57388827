"""Parameters that name something: a file of the user's, a resource or a domain."""

import os
import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from azmat.catalog import DATASETS
from azmat.errors import nearest
from azmat.tables.delimited import gold_partner
from azmat.trees.parsers import BACKENDS

Problem = tuple[str, str]  # a dotted key, and what is wrong with it

_VECTORS = ("en_core_web_lg", "glove.42B.300d")
# Each key that may hold names under `files`, with the other values that it takes.
FILE_KEYS = {
    "data.own_train": (),
    "data.own_test": (),
    "data.corpus": (),
    "parser.own_parses": (),
    "parser.model": ("default",),
    "contextual.encoder": ("all-MiniLM-L6-v2-int8", "all-MiniLM-L6-v2"),
    "entailment.entailer": ("nli-deberta-v3-xsmall",),
    "vectors.default": _VECTORS,
    **{f"vectors.{subsystem}": ("default", *_VECTORS) for subsystem in "UGA"},
}
_TAKEN = {
    "files": ("default", *_VECTORS),
    "composers": ("U", "G", "A", "weighted-sum", "role-binding", "encoder"),
}
_REPOSITORY = r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*(/\w[\w.-]*)*)?"
_SEMEVAL_DOMAINS = (
    *("MSRpar", "MSRvid", "SMTeuroparl", "SMTnews", "OnWN", "FNWN"),
    *("headlines", "images", "deft-forum", "deft-news", "tweet-news"),
)


def names_at(params: dict[str, Any], key: str) -> list[str]:
    section, name = key.split(".")
    value = params[section][name]
    return value if isinstance(value, list) else [value]


def own_files(params: dict[str, Any]) -> list[str]:
    """The paths of those in use. A composer may read any of them."""
    named = {name for key in FILE_KEYS for name in names_at(params, key)}
    return [path for name, path in params["files"].items() if name in named or params["composers"]]


def reference_problems(params: dict[str, Any], root: Path) -> Iterator[Problem]:
    yield from _path_problems(params, root)
    for key, built_in in FILE_KEYS.items():
        valid = [*built_in, *params["files"]]
        for name in names_at(params, key):
            on_disk = _exists(root / name)
            hub = key.endswith((".encoder", ".entailer")) and re.fullmatch(_REPOSITORY, name)
            if name in valid or (hub and not on_disk):
                continue
            advice = f"To use a file, write `files: {{mine: {name}}}` and put `mine` here."
            if valid and not on_disk:
                advice = f"Did you mean {nearest(name, valid)}?"
            yield key, f"{name!r} is not a name under `files` or a built-in one. {advice}"

    data, parser = params["data"], params["parser"]
    if parser["shards"] != list(range(len(parser["shards"]))):
        yield "parser.shards", "should count from 0, as in [0, 1, 2]"
    if (backend := parser["backend"]) not in BACKENDS:
        yield "parser.backend", f"no parser {backend!r}. Did you mean {nearest(backend, BACKENDS)}?"
    elif (extra := BACKENDS[backend].extra) and find_spec(extra) is None:
        advice = f'in the checkout, pip install ".[{extra}]"'
        yield "parser.backend", f"needs the extra `{extra}`: {advice}"
    benchmarks = ["all", *sorted(DATASETS.keys() - {"semeval"})]
    for name in sorted(set(data["benchmarks"]) - set(benchmarks)):
        yield "data.benchmarks", f"no data set {name!r}. Did you mean {nearest(name, benchmarks)}?"
    if not data["train_domains"] and not data["own_train"]:
        yield "data.train_domains", "is empty and so is data.own_train: nothing to train on"
    if len(set(data["own_test"])) < len(data["own_test"]):
        yield "data.own_test", "names a file twice"
    for name in sorted(set(data["own_train"]) & set(data["own_test"])):
        yield "data.own_test", f"{name!r} is training data too"
    if data["source"] == "semeval":
        domains = ["all", *_SEMEVAL_DOMAINS]
        for name in data["train_domains"]:
            if name not in domains:
                guess = nearest(name, domains)
                yield "data.train_domains", f"no domain {name!r}. Did you mean {guess}?"


def _path_problems(params: dict[str, Any], root: Path) -> Iterator[Problem]:
    listed = (root / path for path in params["files"].values())
    watched = {path.resolve() for path in listed if _exists(path)}
    for section in ("files", "composers"):
        for name, written in params[section].items():
            key, path = f"{section}.{name}", root / written
            if not _exists(path):
                yield key, f"{written}: no such file or folder. {_advice(params, written, path)}"
            elif root.resolve().is_relative_to(path.resolve()):
                yield key, f"{written!r} holds the workspace itself; name a file or folder in it"
            elif name in _TAKEN[section]:
                yield key, f"{name!r} is a built-in name; choose another"
            elif section == "composers" and not path.is_file():
                yield key, f"{written} is a folder, but a composer is one Python file"
            elif "-" in name and (twin := _twin(name, params[section])):
                yield key, f"too like {twin!r}: Snakemake's rules spell a hyphen as an underscore"
            elif (partner := gold_partner(path)) and partner.resolve() not in watched:
                yield key, f"list {partner.name} under `files` too, so that its edits are noticed"


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a name that is too long)


def _advice(params: dict[str, Any], written: str, path: Path) -> str:
    advice = (
        f"Put it at {path.absolute()}, or correct this line. In a clone, get it from whoever ran "
        "the pipeline: `dvc push` never carries such files, and git ignores them."
    )
    if not params["data"]["share_own"] and written in own_files(params):
        advice += (
            " Since data.share_own is false, their results were kept private too; "
            "`dvc pull` cannot fetch them, and a run computes them again."
        )
    return advice


def _twin(name: str, names: Iterable[str]) -> str:
    alike = (other for other in names if other.replace("-", "_") == name.replace("-", "_"))
    return next((other for other in alike if other != name), "")
