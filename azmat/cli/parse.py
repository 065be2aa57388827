"""`azmat parse`: print one bracketed tree per sentence."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from azmat.batches import batches

if TYPE_CHECKING:
    from azmat.trees.sentence import Sentence

CHUNK = 512
# How far to look for CoNLL-U's first word, past its comments.
LOOK_AHEAD = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="text with one sentence a line, or CoNLL-U; - reads standard input",
    )
    parser.add_argument(
        "--tree", choices=["gcg", "phrase"], default="gcg", help="the kind of tree (default: gcg)"
    )
    parser.add_argument(
        "--tokenized", action="store_true", help="the words are already separated by spaces"
    )
    parser.add_argument(
        "--parser",
        metavar="NAME|FOLDER",
        help="spacy (the default), corenlp, stanza, or a folder of their models",
    )
    parser.add_argument("--encoding", help="the file's encoding (default: detected)")


def run(args: argparse.Namespace) -> None:
    from azmat.tables.decoding import display_name, read_lines
    from azmat.trees.brackets import to_brackets
    from azmat.trees.conllu import looks_like_conllu, read_conllu
    from azmat.trees.sentence import Sentence

    name = display_name(args.file)
    rest = read_lines(args.file, args.encoding)
    start = list(islice(rest, LOOK_AHEAD))
    lines = chain(start, rest)
    sentences: Iterable[Sentence | None]
    if name.lower().removesuffix(".gz").endswith(".conllu") or any(map(looks_like_conllu, start)):
        sentences = (Sentence(s.text, s.dependencies) for s in read_conllu(lines, name))
    else:
        sentences = _parse_lines(lines, name, args)
    for sentence in sentences:
        print(to_brackets(sentence, args.tree) if sentence else "")


def _parse_lines(
    lines: Iterable[str], name: str, args: argparse.Namespace
) -> Iterator["Sentence | None"]:
    """None for a line without a tree, so that output and input stay aligned."""
    from azmat.text import normalise, sentence_problem
    from azmat.trees.brackets import unescape
    from azmat.trees.parsers import BACKENDS, backend_module, open_parser

    def usable(number: int, line: str) -> str:
        text = normalise(line)
        if text and (problem := sentence_problem(text)):
            print(f"azmat: {name}, line {number}: no tree, since {problem}", file=sys.stderr)
            return ""
        return " ".join(map(unescape, text.split())) if args.tokenized else text

    chosen = args.parser or "spacy"
    parser = open_parser(backend_module(chosen).fetch() if chosen in BACKENDS else Path(chosen))
    texts = (usable(number, line) for number, line in enumerate(lines, 1))
    for chunk in batches(texts, CHUNK):
        parsed = parser.parse(chunk, args.tokenized)
        for text in chunk:
            yield next(parsed) if text else None
