"""Read params.yaml, apply its preset, and refuse mistakes before any work starts."""

import os
import re
import reprlib
from collections.abc import Iterator, Mapping
from functools import reduce
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError

from azmat.catalog import DATASETS
from azmat.errors import AzmatError, nearest
from azmat.files import atomic, write_text
from azmat.resources.pinning import read_pins
from azmat.settings import Params, resolve_vectors
from azmat.tables.delimited import domain_in_name, gold_partner
from azmat.trees.parsers import BACKENDS

PARAMS = Path("params.yaml")
PRESETS = Path("workflow/presets")
_READ_BY_DVC = ("files", "composers", "parser.shards", "data.own_test")
_DEFAULTS = Params().model_dump()
_SECTIONS = {name: keys for name, keys in _DEFAULTS.items() if isinstance(keys, dict) and keys}
_KEYS = [f"{section}.{name}" for section, keys in _SECTIONS.items() for name in keys]
_MOST_PROBLEMS = 20
MOST_BYTES = 1_000_000
MOST_VALUES = 10_000
MOST_LEVELS = 20
LONGEST_VALUE = 1_000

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


def load_params(root: Path = Path(), preset: str | None = None) -> dict[str, Any]:
    """The parameters in force: defaults, then the preset, then what the user changed.

    ``preset`` takes the place of the file's, for a dry run.
    """
    path = root / PARAMS
    params = _validate(path)
    params["preset"] = name = params["preset"] if preset is None else preset
    if name != "none":
        _apply_preset(params, _preset_file(root, name))
    if problems := list(reference_problems(params, root)):
        raise _refusal(path, problems)
    return resolve_vectors(params)


def named_preset(root: Path = Path()) -> str:
    return _validate(root / PARAMS)["preset"]


def set_preset(root: Path, preset: str) -> None:
    """Write ``preset:`` into params.yaml, so that both tools see it."""
    path = root / PARAMS
    line = f"preset: {_preset_file(root, preset).stem}"
    try:
        before = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise AzmatError(f"{path}: save it as UTF-8, the only encoding that DVC reads") from None
    after, found = re.subn(r"(?m)^preset:.*$", line, before)
    if after != before or not found:
        write_text(path, after if found else f"{before.rstrip()}\n{line}\n")


def add_keys_for_dvc() -> Iterator[str]:
    """dvc.yaml makes stages from some keys, so params.yaml itself must give their values."""
    document = _read(PARAMS, keep_lines=True)
    if not isinstance(document, dict):
        return  # The next run says what is wrong.
    values, added = Params().model_dump(), []
    if (preset := PRESETS / f"{document.get('preset')}.yaml").exists():
        values["data"]["own_test"] = _validate(preset)["data"]["own_test"]
    for key in _READ_BY_DVC:
        section, _, name = key.rpartition(".")
        if section and document.get(section) is None:
            document[section] = {}
        holder, value = document[section] if section else document, lookup(values, key)
        if not isinstance(holder, dict):
            continue
        if holder.get(name) is None or (key == "data.own_test" and value and not holder[name]):
            holder[name] = value
            added.append(key)
    if added:
        with atomic(PARAMS) as partial:
            YAML().dump(document, partial)
        yield f"Wrote {', '.join(added)} into {PARAMS}, since DVC knows no defaults."


def lookup(params: Mapping[str, Any], key: str) -> Any:
    """The value at a dotted key, such as ``svr.C``."""
    return reduce(lambda section, name: section[name], key.split("."), params)


def _preset_file(root: Path, name: str) -> Path:
    names = ["none", *sorted(file.stem for file in (root / PRESETS).glob("*.yaml"))]
    if name not in names:
        cause = f"no preset {name!r}. Did you mean {nearest(name, names)}?"
        in_file = name == named_preset(root)
        raise _refusal(root / PARAMS, [("preset", cause)]) if in_file else AzmatError(cause)
    return root / PRESETS / f"{name}.yaml"


def _apply_preset(params: dict[str, Any], path: Path) -> None:
    preset = _validate(path)
    for key in _READ_BY_DVC:
        # Older presets could name test sets, which `azmat init` has copied into params.yaml.
        copied = key == "data.own_test" and lookup(params, key)
        if lookup(preset, key) != lookup(_DEFAULTS, key) and not copied:
            raise _refusal(path, [(key, "only params.yaml can set this, since DVC reads it there")])
    for key in ("seed", *_KEYS):
        section, _, name = key.rpartition(".")
        if lookup(params, key) == lookup(_DEFAULTS, key):
            params.get(section, params)[name] = lookup(preset, key)


def _validate(path: Path) -> dict[str, Any]:
    content = _read(path)
    if content is None and path.name != PARAMS.name:
        content = {}
    if not isinstance(content, dict):
        raise AzmatError(f"{path}: expected lines of the form `name: value`")
    try:
        return Params.model_validate(_without_empty(content)).model_dump()
    except ValidationError as error:
        raise _refusal(path, [_describe(details) for details in error.errors()]) from None


def _without_empty(content: dict[Any, Any], defaults: Any = _DEFAULTS) -> dict[Any, Any]:
    """A section, or a list that is empty by default, whose lines were all taken out."""
    kept = {}
    for name, value in content.items():
        default = defaults.get(name)
        if isinstance(default, dict) and isinstance(value, dict):
            kept[name] = _without_empty(value, default)
        elif value is not None or not (isinstance(default, dict) or default == []):
            kept[name] = value
    return kept


def _describe(error: ErrorDetails) -> Problem:
    key = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["type"] == "extra_forbidden":
        if "." in str(error["loc"][-1]) and key in _KEYS:
            section, name = key.split(".")
            return key, f"write `{name}:` on a line of its own, indented under `{section}:`"
        return key, f"no such parameter. Did you mean {_nearest_key(key)}?"
    if error["input"] is None:
        return key, "has no value. Give it one, or take the line out."
    if error["type"] == "string_pattern_mismatch":
        more = ", hyphens" * key.startswith("composers.")
        return key, f"a name is a letter followed by letters, digits{more} or underscores"
    wanted = "Input should be a section of keys" if error["type"] == "model_type" else error["msg"]
    cause = f"{wanted.removeprefix('Input ')}, not {reprlib.repr(error['input'])}."
    if error["type"] == "literal_error":
        choices = re.findall(r"'(\w+)'", error["ctx"]["expected"])
        cause += f" Did you mean {nearest(str(error['input']), choices)}?"
    return key, cause


def _nearest_key(key: str) -> str:
    section, _, name = key.rpartition(".")
    # A right name in the wrong section is as common as a misspelling.
    if misplaced := [known for known in _KEYS if known.lower().endswith(f".{name.lower()}")]:
        return nearest(key, misplaced)
    keys = _SECTIONS.get(section)
    return f"{section}.{nearest(name, keys)}" if keys else nearest(key, _DEFAULTS)


def _refusal(path: Path, problems: list[Problem]) -> AzmatError:
    document = _read(path, keep_lines=True)
    lines = [f"{path}{_line_of(document, key)}: {key}: {cause}" for key, cause in problems]
    if (more := len(lines) - _MOST_PROBLEMS) > 0:
        lines[_MOST_PROBLEMS:] = [f"and {more:,} more"]
    return AzmatError("\n".join(lines))


def _line_of(document: Any, key: str) -> str:
    place = ""
    for name in [key] if key in document else key.split("."):
        # A key that was merged in with `<<` has no line here.
        if not isinstance(document, dict) or name not in (document.lc.data or ()):  # type: ignore[attr-defined]
            break
        place = f", line {document.lc.key(name)[0] + 1}"  # type: ignore[attr-defined]
        document = document[name]
    return place


def _read(path: Path, keep_lines: bool = False) -> Any:
    """YAML that a person wrote: every fault gets its line, and none costs much."""
    if not path.exists():
        raise AzmatError(f"{path}: not found. `azmat init DIR` makes a workspace.")
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise AzmatError(f"{path}: has more than {MOST_BYTES:,} bytes")
    plain = YAML(typ="safe", pure=True)
    plain.Constructor = _Constructor
    try:
        _check_size(path, content)
        document = plain.load(content)
        return YAML().load(content) if keep_lines else document
    except AzmatError:
        raise
    except Exception as error:  # The library lets all kinds through, as for `%YAML 1.9`.
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise AzmatError(f"{place}: not valid YAML: {getattr(error, 'problem', error)}") from None


class _Constructor(SafeConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, KeyError):
            kind = node.tag.rpartition(":")[2].replace("timestamp", "date")
            problem = f"{node.value!r} is written as a {kind}, but is none; put text in quotes"
            raise MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


def _check_size(path: Path, content: bytes) -> None:
    """Count before anything is built, since ten lines of aliases can stand for a billion values."""
    values, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in YAML(typ="safe", pure=True).parse(content):
        if isinstance(event, events.AliasEvent):
            values += sizes.get(event.anchor, 1)
        elif isinstance(event, events.ScalarEvent):
            values += 1
        elif isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MOST_VALUES  # Whatever holds itself has no end.
            values += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        for found, limit, what in (
            (values, MOST_VALUES, "values so far, with aliases written out"),
            (len(opened), MOST_LEVELS, "levels of nesting"),
            (len(getattr(event, "value", "")), LONGEST_VALUE, "characters in one value"),
        ):
            if found > limit:
                line = event.start_mark.line + 1
                raise AzmatError(f"{path}, line {line}: more than {limit:,} {what}")


def names_at(params: dict[str, Any], key: str) -> list[str]:
    value = lookup(params, key)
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
    pins = (Path(pin.path) for pin in read_pins("../datasets/pins/semeval.tsv"))
    known = {domain_in_name(path) for path in pins if "2015" not in path.parent.name} - {""}
    domains = ["all", *sorted(known)] if data["source"] == "semeval" else data["train_domains"]
    for name in (name for name in data["train_domains"] if name not in domains):
        yield "data.train_domains", f"no domain {name!r}. Did you mean {nearest(name, domains)}?"


def _path_problems(params: dict[str, Any], root: Path) -> Iterator[Problem]:
    listed = (root / path for path in params["files"].values())
    watched = {path.resolve() for path in listed if _exists(path)}
    for section in ("files", "composers"):
        for name, written in params[section].items():
            key, path, rule = f"{section}.{name}", root / written, name.replace("-", "_")
            twins = (n for n in params[section] if n != name and n.replace("-", "_") == rule)
            if not _exists(path):
                yield key, f"{written}: no such file or folder. {_advice(params, written, path)}"
            elif root.resolve().is_relative_to(path.resolve()):
                yield key, f"{written!r} holds the workspace itself; name a file or folder in it"
            elif name in _TAKEN[section]:
                yield key, f"{name!r} is a built-in name; choose another"
            elif section == "composers" and not path.is_file():
                yield key, f"{written} is a folder, but a composer is one Python file"
            elif "-" in name and (twin := next(twins, "")):
                yield key, f"too like {twin!r}: Snakemake's rules spell a hyphen as an underscore"
            elif (partner := gold_partner(path)) and partner.resolve() not in watched:
                yield key, f"list {partner.name} under `files` too, so that its edits are noticed"


def _advice(params: dict[str, Any], written: str, path: Path) -> str:
    advice = f"Put it at {path.absolute()}, or correct this line. In a clone, get it from whoever"
    advice += " ran the pipeline: `dvc push` never carries such files, and git ignores them."
    if not params["data"]["share_own"] and written in own_files(params):
        advice += " Since data.share_own is false, their results were kept private too;"
        advice += " `dvc pull` cannot fetch them, and a run computes them again."
    return advice


def must_hold(params: dict[str, Any]) -> bool:
    return bool(own_files(params)) and not params["data"]["share_own"]


def hold_notice(params: dict[str, Any]) -> str:
    return (
        f"Your own files are in use ({', '.join(own_files(params))}), so `dvc push` uploads only "
        "the public data sets: the resources, trees, features, models, predictions and report "
        "stay on this machine, in .dvc/private, and a lab-mate's `dvc pull` fails on them. "
        "To share them, set data.share_own to true and run again."
    )


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a name that is too long)
