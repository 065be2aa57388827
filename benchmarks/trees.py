"""How close the derived trees are to corrected ones, and what they cost beside spaCy's parse.

    python benchmarks/trees.py [--corpora ../shared/corpora] [--speed 5000] [--parser corenlp]

The GCG rules were developed on the first half of Natural Stories; the second half is held out.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from azmat.tables.decoding import read_lines
from azmat.trees.analysis import analyse
from azmat.trees.constituents import penn_tree
from azmat.trees.own_parses import TAG
from azmat.trees.parsers import BACKENDS, backend_module, open_parser
from azmat.trees.sentence import Parser, Sentence, TreeKind
from azmat.trees.treebanks import (
    BracketedTree,
    read_bracketed,
    read_conllu,
    to_brackets,
    unescape,
)

DEVELOPMENT = 125
PUNCTUATION = re.compile(r"[.,;:!?'\"`\-–—‘’“”…()\[\]{}]+")

Brackets = dict[tuple[int, int], tuple[str, str]]


def trees_in(path: Path) -> list[BracketedTree]:
    return list(read_bracketed(read_lines(path), str(path)))


def treebank(path: Path) -> list[Sentence]:
    return [Sentence(s.text, s.dependencies) for s in read_conllu(read_lines(path), str(path))]


def parse_tokens(parser: Parser, gold: Iterable[BracketedTree]) -> list[Sentence]:
    return list(parser.parse((" ".join(map(unescape, t.words)) for t in gold), tokenized=True))


def printed(sentences: Iterable[Sentence], kind: TreeKind) -> list[BracketedTree]:
    """The trees as `azmat parse` prints them."""
    return list(read_bracketed((to_brackets(sentence, kind) for sentence in sentences), kind))


def brackets(tree: BracketedTree, gold: BracketedTree) -> Brackets:
    """Category and operation by span, without punctuation, single words or the whole sentence."""
    counted = [
        not PUNCTUATION.fullmatch(word) or gold.chains[i, i + 1][-1].startswith("D")
        for i, word in enumerate(gold.words)
    ]
    place = list(accumulate(counted, initial=0))
    found: Brackets = {}
    # Of spans that differ only in punctuation, the narrowest holds the operation on words.
    for start, end in sorted(tree.chains, key=lambda span: span[0] - span[1]):
        if 1 < place[end] - place[start] < place[-1]:
            middle = max((e for s, e in tree.chains if s == start and e < end), default=start)
            children = (start, middle), (middle, end)
            tags = [TAG.search(tree.chains.get(child, [""])[0]) for child in children]
            operation = "".join(tag[1] + side for tag, side in zip(tags, "ab", strict=True) if tag)
            category = re.sub(r"-l[A-Z]|-n[0-9]+|-pPc", "", tree.chains[start, end][0])
            found[place[start], place[end]] = category, operation
    return found


def compare(gold: Sequence[BracketedTree], ours: Sequence[BracketedTree]) -> dict[str, float]:
    """Percentages. Operation and category are over matched brackets."""
    n: Counter[str] = Counter()
    for reference, tree in zip(gold, ours, strict=True):
        wanted, found = brackets(reference, reference), brackets(tree, reference)
        n.update(gold=len(wanted), found=len(found))
        for span in wanted.keys() & found.keys():
            n["matched"] += 1
            n["category"] += wanted[span][0] == found[span][0]
            n["operation"] += wanted[span][1] == found[span][1]
    return {
        "F1": 200 * n["matched"] / (n["gold"] + n["found"]),
        "recall": 100 * n["matched"] / n["gold"],
        "operation": 100 * n["operation"] / n["matched"],
        "category": 100 * n["category"] / n["matched"],
    }


def compare_phrases(gold: list[BracketedTree], sentences: list[Sentence]) -> dict[str, float]:
    """Against Penn trees as they are, and against the same trees binarized."""
    ours = printed(sentences, "phrase")
    binarized = printed(
        (
            Sentence(
                s.text,
                s.dependencies,
                phrase=penn_tree(analyse(s.dependencies), tree.constituents().spans),
            )
            for s, tree in zip(sentences, gold, strict=True)
        ),
        "phrase",
    )
    flat, binary = compare(gold, ours), compare(binarized, ours)
    return {
        "recall": flat["recall"],
        "F1": flat["F1"],
        "ceiling": compare(gold, binarized)["F1"],
        "binarized F1": binary["F1"],
        "label": binary["category"],
    }


def show(name: str, figures: dict[str, float]) -> None:
    print(f"{name:34}", "  ".join(f"{key} {value:.1f}" for key, value in figures.items()))


def accuracy(parser: Parser, title: str, corpora: Path) -> None:
    stories = corpora / "naturalstories"
    gcg, penn = trees_in(stories / "gcg.trees"), trees_in(stories / "penn.trees")
    sources = {title: parse_tokens(parser, gcg), "UD v1": treebank(stories / "ud.conllu")}
    parts = {"development": slice(DEVELOPMENT), "held out": slice(DEVELOPMENT, None)}
    for source, sentences in sources.items():
        ours = printed(sentences, "gcg")
        for name, part in {**parts, "all": slice(None)}.items():
            show(f"GCG, {source}, {name}", compare(gcg[part], ours[part]))
    for source, sentences in sources.items():
        show(f"phrase, {source}", compare_phrases(penn, sentences))

    documents = sorted((corpora / "gum").glob("*.conllu"))
    gum = [tree for path in documents for tree in trees_in(path.with_suffix(".ptb"))]
    from_ud = [sentence for path in documents for sentence in treebank(path)]
    from_parser = parse_tokens(parser, gum)
    show(f"phrase, GUM, {title}", compare_phrases(gum, from_parser))
    show("phrase, GUM, UD v2", compare_phrases(gum, from_ud))
    # GUM has no GCG trees, so this is agreement, not accuracy.
    show(
        f"GCG, GUM, UD v2 against {title}",
        compare(*(printed(s, "gcg") for s in (from_ud, from_parser))),
    )


def speed(parser: Parser, folder: Path, size: int) -> None:
    """In CPU time, with every cache cold, against spaCy's own pipeline without its NER."""
    import spacy

    from azmat.datasets.semeval import fetch_semeval, read_semeval

    distinct = read_semeval(fetch_semeval())["a"].drop_duplicates()
    texts = distinct.sample(min(size, len(distinct)), random_state=0).tolist()
    nlp = spacy.load(folder, exclude=["ner"])
    start = time.process_time()
    for _ in nlp.pipe(texts):
        pass
    plain = time.process_time() - start

    seconds = dict.fromkeys(["our parse", "GCG trees", "phrase trees"], 0.0)
    start = time.process_time()
    for sentence in parser.parse(texts):
        parsed = time.process_time()
        sentence.tree("gcg")
        derived = time.process_time()
        sentence.tree("phrase")
        seconds["our parse"] += parsed - start
        seconds["GCG trees"] += derived - parsed
        start = time.process_time()
        seconds["phrase trees"] += start - derived
    print(f"spaCy alone: {len(texts) / plain:.0f} sentences a second")
    for step, spent in seconds.items():
        print(f"{step}: {spent / plain:.1%} of that time")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--corpora", type=Path, default=Path("../shared/corpora"))
    options.add_argument("--speed", type=int, default=5000, help="sentences to time, with spaCy")
    options.add_argument("--parser", choices=BACKENDS, default="spacy")
    args = options.parse_args()
    folder = backend_module(args.parser).fetch()
    parser = open_parser(folder)
    if args.speed and args.parser == "spacy":
        speed(parser, folder, args.speed)
    if args.corpora.is_dir():
        accuracy(parser, BACKENDS[args.parser].title, args.corpora)
    else:
        print(f"accuracy: not run, since {args.corpora} is absent")


if __name__ == "__main__":
    main()
