"""azmat evaluate: a model's scores, or any column of predictions, against the user's ratings."""

import argparse
import json

from azmat.catalog import DEFAULT_MODEL
from azmat.cli.model_options import (
    MODEL_HELP,
    add_composer_option,
    add_resource_options,
    add_workers_option,
    model_from,
)
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Give --predictions or --model more than once, or both, to compare systems. The first "
        "column, or else the first model, gets a paired test against each of the others."
    )
    parser.add_argument("file", metavar="FILE", help="rated pairs; - for standard input")
    parser.add_argument(
        "--predictions", metavar="COLUMN", action="append", help="evaluate this column's scores"
    )
    parser.add_argument("--model", metavar="M", action="append", help=MODEL_HELP)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_workers_option(parser)
    add_resource_options(parser)
    add_composer_option(parser)
    add_table_options(parser)


def run(args: argparse.Namespace) -> None:
    import numpy as np

    from azmat.tables.reader import number_column, read_rated
    from azmat.tasks.evaluate import evaluate
    from azmat.views.evaluation import TEXT

    rated = read_rated(args.file, columns_from(args), keep_unrated=True)
    counts = (rated["a"] != "") & rated["gold"].notna()
    predictions = {column: number_column(rated, column) for column in args.predictions or ()}
    for column, scores in predictions.items():
        if np.isnan(scores[counts]).all():
            raise AzmatError(f"{rated.attrs['file']}: no rated pair has a score in {column!r}")
    names = args.model or ([] if predictions else [DEFAULT_MODEL])
    result = evaluate(
        rated[["a", "b"]],
        rated["gold"],
        {name: model_from(args, name) for name in names},
        predictions=predictions or None,
        raters=rated.attrs.get("raters"),
        domains=rated["domain"].tolist(),
        scale=args.scale,
        workers=args.workers,
        progress=True,
    )
    if args.skip_bad_rows or rated.attrs["skipped"]:
        result["skipped"] = rated.attrs["skipped"]
    print(json.dumps(result, indent=2, allow_nan=False) if args.json else TEXT.evaluation(result))
