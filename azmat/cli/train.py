"""azmat train: a model from the user's own ratings, with its cross-validated figures."""

import argparse
import json
import sys
from pathlib import Path

from azmat.catalog import TRAINABLE
from azmat.cli.model_options import add_resource_options
from azmat.cli.table_options import add_table_options, columns_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="pairs rated on any scale; - for stdin")
    parser.add_argument(
        "-o", "--output", metavar="MODEL", type=Path, required=True, help="such as mine.azmat"
    )
    parser.add_argument(
        "--system",
        choices=list(TRAINABLE),
        default="static",
        help="what to train (default: static)",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_resource_options(parser, "your own, in place of the default ones")
    add_table_options(parser)


def run(args: argparse.Namespace) -> None:
    from azmat.errors import AzmatError
    from azmat.files import atomic
    from azmat.markup import printable
    from azmat.scoring.evaluation import evaluate
    from azmat.scoring.evaluation_text import evaluation_text
    from azmat.scoring.training import Options, train
    from azmat.systems.model_file import ModelFile
    from azmat.tables.reader import read_rated
    from azmat.tables.writer import refuse_overwrite

    vectors, *more = args.vectors or [None]
    if more:
        raise AzmatError("train takes --vectors once; the pipeline can give each subsystem its own")
    for source in filter(None, (args.file, vectors)):
        refuse_overwrite(args.output, source)
    if args.output.exists() and not args.output.is_file():
        raise AzmatError(f"{args.output}: not a plain file; name one, such as mine.azmat")
    if args.output.exists() and args.output.stat().st_size and args.output.suffix != ".azmat":
        # A slip of the hand must not replace another file of ratings.
        try:
            ModelFile.read(args.output)
        except AzmatError:
            raise AzmatError(
                f"{args.output}: exists and is not a model. Choose a name such as mine.azmat."
            ) from None
    rated = read_rated(args.file, columns_from(args))
    texts, gold = list(zip(rated["a"], rated["b"], strict=True)), rated["gold"].to_numpy()
    domains = rated["domain"].tolist()
    options = Options(args.system, vectors=vectors, parser=args.parser, encoder=args.encoder)
    with atomic(args.output.resolve()) as partial:
        try:
            partial.touch()  # before the training, not after it
        except OSError as error:
            raise AzmatError(f"{args.output}: cannot be written ({error.strerror})") from None
        trained = train(options, texts, gold, domains, progress=True)
        trained.model.save(partial)

    figures = None
    if trained.held_out is None:
        print(
            "azmat: no cross-validation, since shared sentences link all of the pairs",
            file=sys.stderr,
        )
    else:
        figures = evaluate(texts, gold, {args.system: trained.held_out}, domains)
        figures |= {"folds": trained.folds, "unrated": rated.attrs["unrated"]}
    if args.json:
        summary = {"model": str(args.output), "system": args.system, "pairs": len(gold)}
        summary |= {"scale": [gold.min(), gold.max()], "cross_validation": figures}
        print(json.dumps(summary, indent=2, allow_nan=False))
        return
    print(
        f"Wrote {printable(str(args.output))}: {args.system}, trained on {len(gold):,} pairs "
        f"rated from {gold.min():g} to {gold.max():g}."
    )
    if figures:
        print(f"\nCross-validation in {trained.folds} folds that share no sentence:")
        print(evaluation_text(figures))
