"""azmat evaluate and azmat train: models against the user's ratings, and from them."""

import argparse
import json

import numpy as np

from azmat.catalog import DEFAULT_MODEL, TRAINABLE
from azmat.cli.options import columns_from, model_from
from azmat.errors import AzmatError, tell
from azmat.files import output_path
from azmat.markup import text_view
from azmat.runtime.locate import find_model
from azmat.systems.model_file import ModelFile
from azmat.tables.reader import group_column, number_column, read_rated
from azmat.tables.writer import refuse_overwrite, replacing
from azmat.tasks.evaluate import evaluate, rated_figures
from azmat.tasks.train import Options, train

TEXT = text_view("evaluation").module


def run_evaluate(args: argparse.Namespace) -> None:
    rated = read_rated(args.file, columns_from(args), keep_unrated=True)
    counts = (rated["a"] != "") & rated["gold"].notna()
    predictions = {column: number_column(rated, column) for column in args.predictions or ()}
    for column, scores in predictions.items():
        if np.isnan(scores[counts]).all():
            raise AzmatError(f"{rated.attrs['file']}: no rated pair has a score in {column!r}")
    names = args.model or ([] if predictions else [DEFAULT_MODEL])
    models = {name: model_from(args, name) for name in names}
    given = {"predictions": predictions or None, "raters": rated.attrs.get("raters")}
    given |= {"domains": rated["domain"].tolist(), "scale": args.scale, "workers": args.workers}
    result = evaluate(rated[["a", "b"]], rated["gold"], models, progress=True, **given)
    if args.skip_bad_rows or rated.attrs["skipped"]:
        result["skipped"] = rated.attrs["skipped"]
    print(json.dumps(result, indent=2, allow_nan=False) if args.json else TEXT.evaluation(result))


def run_train(args: argparse.Namespace) -> None:
    Options(args.system or DEFAULT_MODEL).params()  # A mistyped system fails before any reading.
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
        advice = "--folds-by COLUMN gives one by participant, say."
        tell("no cross-validation, since shared sentences link all of the pairs.", advice)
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
