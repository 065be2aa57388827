"""azmat train: a model from the user's own ratings, with its cross-validated figures."""

import argparse
import json
from pathlib import Path

from azmat.catalog import DEFAULT_MODEL, TRAINABLE
from azmat.cli.model_options import add_resource_options, model_from
from azmat.cli.table_options import add_table_options, columns_from
from azmat.errors import AzmatError
from azmat.files import output_path
from azmat.tables.problems import tell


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

    from azmat.tables.reader import group_column, read_rated
    from azmat.tables.writer import replacing
    from azmat.tasks.evaluate import rated_figures
    from azmat.tasks.train import Options, train
    from azmat.views.evaluation import TEXT

    vectors, *more = args.vectors or [None]
    if more:
        raise AzmatError("train takes --vectors once; the pipeline can give each subsystem its own")
    args.output = output_path(args.output)
    _check_output(args, vectors)
    rated = read_rated(args.file, columns_from(args))
    texts, gold = list(zip(rated["a"], rated["b"], strict=True)), rated["gold"].to_numpy()
    domains = rated["domain"].tolist()
    groups = group_column(rated, args.folds_by) if args.folds_by else None
    start = model_from(args, args.start) if args.start else None
    system = start._file.system if start else args.system or DEFAULT_MODEL
    if start:
        start.score([("A dog runs.", "It rains.")])  # A damaged one fails before the training.
        if system not in TRAINABLE:
            raise AzmatError(f"{args.start} is not a model that --from can adapt")
        if args.system not in (None, system):
            raise AzmatError(f"{args.start} is a {system} model, so it cannot become {args.system}")
    own = {role: getattr(args, role) for role in ("parser", "encoder", "entailer")}
    options = Options(system, vectors=vectors, scale=args.scale, **own)
    with replacing(args.output) as partial:
        trained = train(options, texts, gold, domains, progress=True, groups=groups, start=start)
        trained.model.save(partial)

    figures, adaptation, skipped = None, None, rated.attrs["skipped"]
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
    if figures and start:
        test = figures["comparisons"][0]
        gain, limits = test["difference"], test["interval"]
        helped = bool(limits and limits[0] > 0)
        adaptation = {"gain": gain, "interval": limits, "helped": helped}
        adaptation["verdict"] = TEXT.verdict(gain, helped)
    summary = {
        "model": str(args.output),
        "system": system,
        "pairs": len(gold),
        "scale": trained.bounds,
        "cross_validation": figures,
        "skipped": skipped,
        "from": args.start,
        "folds_by": args.folds_by,
        "adaptation": adaptation,
    }
    print(json.dumps(summary, indent=2, allow_nan=False) if args.json else TEXT.training(summary))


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
            cause = "exists and is not a model. Choose a name such as mine.azmat."
            raise AzmatError(f"{args.output}: {cause}") from None
