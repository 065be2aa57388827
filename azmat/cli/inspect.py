"""azmat parse and azmat vectors: what the models see of a text."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

from wordfreq import get_frequency_dict

from azmat.errors import AzmatError, tell
from azmat.files import STAMP
from azmat.markup import text_view
from azmat.resources.word_vectors import NAMES, fetch_vectors
from azmat.systems.resources import adopt
from azmat.tables.decoding import display_name, read_lines
from azmat.text import batches, normalise, sentence_problem
from azmat.trees.parsers import BACKENDS, backend_module, open_parser
from azmat.trees.sentence import Sentence
from azmat.trees.treebanks import looks_like_conllu, read_conllu, to_brackets, unescape
from azmat.vectors.store import coverage, open_store

CHUNK = 512
# How far to look for CoNLL-U's first word, past its comments.
LOOK_AHEAD = 100


def run_parse(args: argparse.Namespace) -> None:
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


def _parse_lines(lines: Iterable, name: str, args: argparse.Namespace) -> Iterator[Sentence | None]:
    """None for a line without a tree, so that output and input stay aligned."""

    def usable(number: int, line: str) -> str:
        text = normalise(line)
        if text and (problem := sentence_problem(text)):
            tell(f"{name}, line {number}: no tree, since {problem}")
            return ""
        return " ".join(map(unescape, text.split())) if args.tokenized else text

    chosen = args.parser or "spacy"
    parser = open_parser(backend_module(chosen).fetch() if chosen in BACKENDS else Path(chosen))
    texts = (usable(number, line) for number, line in enumerate(lines, 1))
    for chunk in batches(texts, CHUNK):
        parsed = parser.parse(chunk, args.tokenized)
        for text in chunk:
            yield next(parsed) if text else None


def run_vectors(args: argparse.Namespace) -> None:
    # Before the vectors, so that a mistyped name does not wait for a long import.
    counts = _count_words(args.text) if args.text else _common_english()
    store = open_store(_store_folder(args.vectors))
    facts = {
        "words": len(store),
        "dimensions": store.dimensions,
        "vectors": len(store.matrix),
        **asdict(store.identity),
        "store": str(store.folder),
        "text": str(args.text) if args.text else None,
        **coverage(store, counts),
    }
    text = text_view("vectors").module.describe(facts)
    print(json.dumps(facts, indent=2, ensure_ascii=False) if args.json else text)


def _store_folder(given: str) -> Path:
    path = Path(given)
    if given in NAMES and not (path.is_file() or (path / STAMP).is_file()):
        return fetch_vectors(given)
    if not path.exists():
        raise AzmatError(f"{path}: no such file, and not one of the names {' and '.join(NAMES)}")
    return adopt("vectors", path)


def _count_words(path: Path) -> Counter[str]:
    """The tokens of a plain text file, split as the default parser splits them."""
    from spacy.lang.en import English

    tokenizer = English().tokenizer
    runs = Counter(run for line in read_lines(path) for run in normalise(line).split())
    tokens: Counter[str] = Counter()
    for run, count in runs.items():
        # What no sentence could hold would take the tokenizer minutes.
        for token in () if sentence_problem(run) else tokenizer(run):
            tokens[token.text] += count
    return tokens


def _common_english(words: int = 10_000) -> Counter[str]:
    """The commonest English words, each counted as often as in ten million words of text."""
    # Letters only: wordfreq keeps "don't" whole and writes numbers as zeros; parsers do neither.
    entries = ((w, f) for w, f in get_frequency_dict("en", "small").items() if w.isalpha())
    return Counter({word: round(frequency * 1e7) for word, frequency in islice(entries, words)})
