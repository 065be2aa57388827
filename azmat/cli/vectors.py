"""azmat vectors: describe word vectors, and how much of a text they cover."""

import argparse
import json
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.identity import STAMP
from azmat.text import normalise, sentence_problem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "vectors",
        metavar="VECTORS",
        help="a GloVe, word2vec or fastText file (plain, zipped or gzipped), a store's folder, "
        "en_core_web_lg or glove.42B.300d",
    )
    parser.add_argument(
        "--text",
        type=Path,
        metavar="FILE",
        help="measure coverage on this plain text (default: on the commonest English words)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    from azmat.vectors.store import coverage, open_store

    # Before the vectors, so that a mistyped name does not wait for a long import.
    counts = _count_words(args.text) if args.text else _common_english()
    store = open_store(_store_folder(args.vectors))
    facts = {
        "words": len(store),
        "dimensions": store.dimensions,
        "vectors": len(store.matrix),
        "name": store.identity.name,
        "sha256": store.identity.sha256,
        "store": str(store.folder),
        "text": str(args.text) if args.text else None,
        **coverage(store, counts),
    }
    print(json.dumps(facts, indent=2, ensure_ascii=False) if args.json else _describe(facts))


def _store_folder(given: str) -> Path:
    from azmat.resources.word_vectors import NAMES, fetch_vectors
    from azmat.systems.resources import adopt

    path = Path(given)
    if given in NAMES and not (path.is_file() or (path / STAMP).is_file()):
        return fetch_vectors(given)
    if not path.exists():
        raise AzmatError(f"{path}: no such file, and not one of the names {' and '.join(NAMES)}")
    return adopt("vectors", path)


def _describe(facts: dict[str, Any]) -> str:
    rows = {"words": f"{facts['words']:,}", "dimensions": facts["dimensions"]}
    if facts["vectors"] != facts["words"]:
        rows["vectors"] = f"{facts['vectors']:,} (some words share one)"
    rows["identity"] = f"{facts['name']} ({facts['sha256'][:12]})"
    rows["store"] = facts["store"]
    if not facts["tokens"]:
        rows["coverage"] = f"undefined: {facts['text']} has no words"
    elif facts["text"]:
        rows["coverage"] = (
            f"{facts['token_coverage']:.2%} of {facts['tokens']:,} tokens and "
            f"{facts['type_coverage']:.2%} of {facts['types']:,} types in {facts['text']}"
        )
    else:
        rows["coverage"] = (
            f"{facts['type_coverage']:.2%} of {facts['types']:,} common English words "
            f"({facts['token_coverage']:.2%} by frequency); --text measures your own"
        )
    if facts["commonest_unknown"]:
        # Quoted, which also escapes any control characters in the user's text.
        rows["unknown"] = ", ".join(
            f"{word!r} ({count:,})" if facts["text"] else repr(word)
            for word, count in facts["commonest_unknown"]
        )
    return "\n".join(f"{label:<12}{value}" for label, value in rows.items())


def _count_words(path: Path) -> Counter[str]:
    """The tokens of a plain text file, split as the default parser splits them."""
    from spacy.lang.en import English

    from azmat.tables.decoding import read_lines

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
    from wordfreq import get_frequency_dict

    # Letters only: wordfreq keeps "don't" whole and writes numbers as zeros; parsers do neither.
    entries = ((w, f) for w, f in get_frequency_dict("en", "small").items() if w.isalpha())
    return Counter({word: round(frequency * 1e7) for word, frequency in islice(entries, words)})
