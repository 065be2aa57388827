"""Parse and encode each data set's sentences, for all the later stages.

The additive systems read sentences in a normal spelling. Where that differs, it is parsed too.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from azmat.artifacts import read_table, write_table
from azmat.datasets.dataset import COLUMNS, number_pairs
from azmat.datasets.own import read_own
from azmat.english.normalisation import normalise_english
from azmat.errors import AzmatError, tell
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import distinct_texts, read_pairs
from azmat.files import atomic, identify, read_json, write_json
from azmat.tables.decoding import read_lines
from azmat.text import normalise, sentence_problem
from azmat.trees.own_parses import OwnParses
from azmat.trees.sentence import Sentence
from azmat.trees.table import fallback_note, write_sentences

_DESCRIBED = ("title", "scale", "metric", "citation", "terms", "published")


def run_parse(job: layout.Job) -> None:
    own = OwnParses(job.files[name] for name in job.params["parser"]["own_parses"])
    parser = job.stored("parser")
    texts = (_parse_shard if job.items[0].isdigit() else _parse_set)(job, own, parser)
    respelled = ((text, normalise_english(text)) for text in texts)
    parser.fill(new for text, new in respelled if new != text)


def _parse_shard(job: layout.Job, own: OwnParses, parser: Any) -> list[str]:
    """Shards are stretches of one order, so their number changes no result."""
    corpus = [job.files[name] for name in job.params["data"]["corpus"]]
    sentences, size = read_table(layout.SENTENCES)["text"].tolist(), sum(map(_survey, corpus))
    if own.parses:
        tell(f"training text's {own.summary(chain(sentences, _corpus(corpus)))}")
    shard, shards = int(job.items[0]), len(job.params["parser"]["shards"])

    def stretch(texts: Iterable[str], total: int) -> Iterator[str]:
        return islice(texts, total * shard // shards, total * (shard + 1) // shards)

    name, texts = f"{shard}.parquet", list(stretch(sentences, len(sentences)))
    _write(layout.TREES / name, own.parse(parser, texts))
    # No other stage asks for the corpus's parses, and there may be millions: they are not stored.
    lines = stretch(_corpus(corpus), size)
    _write(layout.CORPUS / name, own.parse(parser.parser, lines) if corpus else ())
    return texts


def _parse_set(job: layout.Job, own: OwnParses, parser: Any) -> list[str]:
    [name] = job.items
    pairs, about = _read_set(job, name)
    texts = distinct_texts(pairs)
    if own.parses and texts:
        tell(f"{name}: {own.summary(texts)}")
    if name == layout.STRUCTURE:  # Only the additive systems read it.
        texts = sorted({text if own.match(text) else normalise_english(text) for text in texts})
    with atomic(layout.set_folder(name)) as folder:
        write_table(folder / "pairs.parquet", number_pairs([pairs]))
        write_json(folder / "about.json", about)
        _write(folder / "trees/0.parquet", own.parse(parser, texts), name)
    return distinct_texts(pairs[pairs["split"] == "test"])


def _write(path: Path, sentences: Iterable[Sentence], name: str = "") -> None:
    write_sentences(path, sentences)
    tell(f"{name or path}: {fallback_note(path)}")


def _read_set(job: layout.Job, name: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    if (file := name.removeprefix(layout.OWN)) != name:
        [pairs] = read_own({file: job.files[file]}, "test", job.params["data"]["skip_bad_rows"])
        return pairs, {"title": file, "metric": "pearson"}
    dataset, raw = job.module.DATASET, layout.RAW / name
    about = {key: getattr(dataset, key) for key in _DESCRIBED}
    if (missing := raw / "missing.json").exists():
        return pd.DataFrame(columns=COLUMNS), about | {"missing": read_json(missing)["why"]}
    pairs = dataset.read(raw)
    if raw == layout.SEMEVAL:  # Its other years are the training pairs.
        pairs = pairs[pairs["split"] == "test"]
    return pairs, about | {"identity": asdict(identify(raw))}


def _corpus(paths: list[Path]) -> Iterator[str]:
    lines = (normalise(line) for path in paths for line in read_lines(path))
    return (text for text in lines if not sentence_problem(text))


def _survey(path: Path) -> int:
    """Count a corpus's sentences first, so that a bad file fails before hours of parsing."""
    usable = skipped = 0
    first = ""
    for number, text in enumerate(map(normalise, read_lines(path)), 1):
        if not (problem := sentence_problem(text, f"line {number}")):
            usable += 1
        elif text:
            skipped += 1
            first = first or f" ({problem})"
    if not usable:
        raise AzmatError(f"{path}: no usable sentence{first}; a corpus has one sentence a line")
    tell(f"corpus {path}: {usable} sentences, {skipped} lines skipped as too long{first}")
    return usable


def run_encode(job: layout.Job) -> None:
    [name] = job.items
    if name.isdigit():
        written = read_pairs()
        respelled = distinct_texts(written) + distinct_texts(read_pairs(layout.STRUCTURE))
    else:
        written = read_pairs(name)
        respelled = distinct_texts(written[written["split"] == "test"])
    texts = sorted({*distinct_texts(written), *map(normalise_english, respelled)})
    if name.isdigit():
        texts = texts[int(name) :: len(job.params["parser"]["shards"])]
    job.stored("encoder").fill(sorted(texts, key=len))  # Texts of one length share a pass.
    # Later stages wait for this file. It never changes, so it makes none of them stale.
    write_json((layout.ENCODED_SHARDS if name.isdigit() else layout.ENCODED) / f"{name}.json", {})
