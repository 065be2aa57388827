"""Stage 2: parse one shard of the training sentences, and of the extra corpus."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from azmat.artifacts import read_table
from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.tables.decoding import read_lines
from azmat.text import normalise, sentence_problem
from azmat.trees.own.collection import OwnParses
from azmat.trees.parsers import open_parser
from azmat.trees.table import fallback_note, write_sentences


def run(job: Job) -> None:
    shards = [str(shard) for shard in job.params["parser"]["shards"]]
    first, step = shards.index(job.items[0]), len(shards)
    corpus = [job.files[name] for name in job.params["data"]["corpus"]]
    sentences = read_table(layout.SENTENCES)
    own = OwnParses(job.files[name] for name in job.params["parser"]["own_parses"])
    for path in corpus:
        print(_survey(path), file=sys.stderr)
    if own.parses:
        everything = chain(sentences["text"], _corpus(corpus))
        print("training text's", own.summary(everything), file=sys.stderr)

    parser = open_parser(layout.PARSER)
    shares = {
        layout.TREES: sentences["text"][
            len(sentences) * first // step : len(sentences) * (first + 1) // step
        ],
        layout.CORPUS: islice(_corpus(corpus), first, None, step),
    }
    for folder, texts in shares.items():
        shard = folder / f"{job.items[0]}.parquet"
        write_sentences(shard, own.parse(parser, texts))
        if corpus or folder == layout.TREES:
            print(f"{shard}: {fallback_note(shard)}", file=sys.stderr)


def _corpus(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        for text in map(normalise, read_lines(path)):
            if not sentence_problem(text):
                yield text


def _survey(path: Path) -> str:
    """Read a corpus through first, so that a bad file fails before hours of parsing."""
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
    return f"corpus {path}: {usable} sentences, {skipped} lines skipped as too long{first}"
