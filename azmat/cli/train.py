"""azmat train: a model from the user's own ratings, with its cross-validated figures."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from azmat.catalog import DEFAULT_MODEL, TRAINABLE
from azmat.cli.model_options import add_resource_options, model_from
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError, printable
from azmat.tables.problems import Problems, quoted, tell

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="pairs rated on any scale; - for stdin")
    text = "such as mine.azmat"
    parser.add_argument("-o", "--output", metavar="MODEL", type=Path, required=True, help=text)
    text = f"what to train (default: {DEFAULT_MODEL}, or what --from is)"
    parser.add_argument("--system", choices=list(TRAINABLE), help=text)
    text = "adapt this model to your ratings; best with up to some hundreds"
    parser.add_argument("--from", metavar="M", dest="start", help=text)
    text = "cross-validate with each participant, say, in one fold (default: each sentence)"
    parser.add_argument("--folds-by", metavar="COLUMN", help=text)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_resource_options(parser, "your own, in place of the default ones")
    add_table_options(parser)
    parser.set_defaults(composer=None)  # No model that can be adapted has one.


def run(args: argparse.Namespace) -> None:
    import numpy as np

    from azmat.files import atomic, output_path
    from azmat.tables.reader import read_rated
    from azmat.tasks.evaluate import rated_figures
    from azmat.tasks.train import Options, train
    from azmat.views.evaluation import evaluation_text

    vectors, *more = args.vectors or [None]
    if more:
        raise AzmatError("train takes --vectors once; the pipeline can give each subsystem its own")
    args.output = output_path(args.output)
    _check_output(args, vectors)
    rated = read_rated(args.file, columns_from(args))
    texts, gold = list(zip(rated["a"], rated["b"], strict=True)), rated["gold"].to_numpy()
    domains, groups = rated["domain"].tolist(), _groups(rated, args.folds_by)
    start = model_from(args, args.start) if args.start else None
    if start:
        start.score([("A dog runs.", "It rains.")])  # A damaged one fails before the training.
    system = _system(args, start._file.system if start else None)
    own = {role: getattr(args, role) for role in ("parser", "encoder", "entailer")}
    options = Options(system, vectors=vectors, scale=args.scale, **own)
    with atomic(args.output.resolve()) as partial:
        try:
            partial.touch()  # before the training, not after it
        except OSError as error:
            raise AzmatError(f"{args.output}: cannot be written ({error.strerror})") from None
        trained = train(options, texts, gold, domains, progress=True, groups=groups, start=start)
        trained.model.save(partial)

    figures = adaptation = None
    skipped, (low, high) = rated.attrs["skipped"], trained.bounds
    if trained.held_out is None:
        tell(
            "no cross-validation, since shared sentences link all of the pairs.",
            "--folds-by COLUMN gives one by participant, say.",
        )
    else:
        systems, seen = {system: trained.held_out}, None
        if start:
            scores = start.score(texts, workers=1)  # in this process, where the parses are
            unadapted = np.interp(scores, start._bounds(), trained.bounds)
            systems = {"adapted": trained.held_out, "unadapted": unadapted}
            seen = start._file.has_seen(texts)
        figures = rated_figures(texts, gold, systems, domains, seen, rated.attrs.get("raters"))
        figures |= {"folds": trained.folds, "unrated": rated.attrs["unrated"], "skipped": skipped}
        adaptation = _adaptation(figures["comparisons"][0]) if start else None
    if args.json:
        summary = {"model": str(args.output), "system": system, "pairs": len(gold)}
        summary |= {"scale": [low, high], "cross_validation": figures, "skipped": skipped}
        summary |= {"from": args.start, "folds_by": args.folds_by, "adaptation": adaptation}
        print(json.dumps(summary, indent=2, allow_nan=False))
        return
    made = f"{args.start}, adapted to" if start else f"{system}, trained on"
    print(
        printable(
            f"Wrote {args.output}: {made} {len(gold):,} pairs rated from {low:g} to {high:g}."
        )
    )
    if figures:
        shared = printable(args.folds_by or "sentence")
        print(f"\nCross-validation in {trained.folds} folds that share no {shared}:")
        print(evaluation_text(figures))
    if adaptation:
        print(f"\n{adaptation['verdict']}")


def _check_output(args: argparse.Namespace, vectors: str | None) -> None:
    from azmat.runtime.locate import find_model
    from azmat.systems.model_file import ModelFile
    from azmat.tables.writer import refuse_overwrite

    for source in filter(None, (args.file, vectors, args.start and find_model(args.start))):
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


def _system(args: argparse.Namespace, started: str | None) -> str:
    if started is None:
        return args.system or DEFAULT_MODEL
    if started not in TRAINABLE:
        raise AzmatError(f"{args.start} is not a model that --from can adapt")
    if args.system not in (None, started):
        raise AzmatError(f"{args.start} is a {started} model, so it cannot become {args.system}")
    return started


def _groups(rated: "pd.DataFrame", column: str | None) -> list[str] | None:
    from azmat.tables.reader import own_column

    if column is None:
        return None
    (name, cells), problems = own_column(rated, column), Problems()
    groups = [" ".join(cell.casefold().split()) for cell in cells]
    for line, group in zip(rated["line"], groups, strict=True):
        if not group:
            problems.add(rated.attrs["file"], line, f"the column {quoted(name)} is empty")
    problems.check()
    if len(set(groups)) < 2:
        raise AzmatError(f"{rated.attrs['file']}: every row has the same {quoted(name)}")
    return groups


def _adaptation(test: dict[str, Any]) -> dict[str, Any]:
    """From the paired test of the adapted model's held-out r against the starting model's."""
    gain, limits = test["difference"], test["interval"]
    helped = bool(limits and limits[0] > 0)
    if gain is None:
        verdict = "Whether adapting helped cannot be told from these pairs."
    elif helped:
        verdict = f"Adapting helped: r rose by {gain:.3f}."
    elif gain >= 0.0005:
        verdict = f"Adapting has not clearly helped: r rose by {gain:.3f}, which may be chance."
    else:
        verdict = (
            f"Adapting has not helped: r changed by {gain:+z.3f}. "
            "Keep the starting model, unless you need scores on your own scale."
        )
    return {"gain": gain, "interval": limits, "helped": helped, "verdict": verdict}
