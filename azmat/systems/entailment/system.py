"""How the entailment system's features are stored, and how it is fitted and opened."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from azmat.artifacts import read_arrays, write_arrays
from azmat.batches import batches
from azmat.errors import AzmatError
from azmat.systems.additive import contextual
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import read_features
from azmat.systems.additive.fitting import STRUCTURE_WEIGHT
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.ratings import SCALE, Ratings, domain_weights
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.additive.system import fit_model
from azmat.systems.entailment.join import TERMS, Basis, Join, fit_join
from azmat.systems.entailment.scorer import EntailmentScorer
from azmat.systems.entailment.verdicts import PairVerdicts, judge
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Fitted, Resources, System, Training, prepare_pairs
from azmat.vectors.encoder import Encoder
from azmat.vectors.entailer import Entailer

# A fit that has no near copies to learn from starts from this model's join.
ASSETS = ("../pretrained/entailment.azmat",)

JOIN_VERSION = 1
# PAWS's pairs are long, so only every fifth is judged. Its two labels stand for these ratings.
PAWS_STRIDE, PAWS_RATINGS = 5, (3.3, 4.9)
_VERDICTS = "verdicts.npz"


def _open(file: ModelFile, resources: Resources) -> EntailmentScorer:
    join, entailer = _join(file), resources.open("entailer", Entailer)
    if join.weights.shape != (TERMS + len(join.measures) + 2 * entailer.width,):
        raise file.misshapen("join")
    scorer = cast(AdditiveScorer, contextual.SYSTEM.open(file, resources))
    return EntailmentScorer(scorer, entailer, join)


def _extract(training: Training) -> None:
    resources = training.resources
    if training.needs is None:  # Otherwise the pipeline has `contextual`'s features already.
        contextual.SYSTEM.extract(training)
    extractor = Extractor(resources, resources.open("encoder", Encoder))
    entailer, wanted = resources.open("entailer", Entailer), _is_judged(training.pairs)
    parts = []
    for rows in batches(np.flatnonzero(wanted).tolist(), 2000):
        texts = training.pairs.iloc[rows][["a", "b"]].itertuples(index=False, name=None)
        pairs = extractor.corrected(prepare_pairs(extractor.prepare, list(texts)))
        parts.append(judge(entailer, pairs, np.ones(len(pairs), bool)))
    arrays = {}
    for name, columns in zip(PairVerdicts._fields, zip(*parts, strict=True), strict=True):
        arrays[name] = np.zeros((len(wanted), *columns[0].shape[1:]), columns[0].dtype)
        arrays[name][wanted] = np.concatenate(columns)
    write_arrays(training.features / _VERDICTS, arrays)


def _fit(training: Training) -> Fitted:
    fit, fitted = fit_model(replace(training, features=training.needs or training.features))
    [file], pairs, folds = fitted.models, training.pairs, training.folds
    verdicts = PairVerdicts(**read_arrays(training.features / _VERDICTS))
    # Each sentence comes with its paraphrase, and then with its near copy.
    triples = np.flatnonzero(_is_from(pairs, "near-copies")).reshape(-1, 2)
    start = None if len(triples) else _start(training, file, verdicts.states.shape[1])

    def fitted_join(formula: Formula, used: np.ndarray) -> tuple[Join, np.ndarray]:
        basis, ratings = _basis(formula, training), _ratings(pairs, formula, used)
        join = fit_join(basis, verdicts, ratings, triples[used[triples].all(axis=1)], start)
        return join, _scores(formula, join, basis, verdicts)

    held_out = np.empty(len(pairs))
    for fold, formula in zip(np.unique(folds), fit.formulas, strict=True):
        held_out[folds == fold] = fitted_join(formula, folds != fold)[1][folds == fold]
    held_out[~_is_judged(pairs)] = np.nan
    everything = np.ones(len(pairs), bool)
    join, _ = fitted_join(fit.formula, everything)
    settings = {**file.settings, "join": {"version": JOIN_VERSION, "measures": join.measures}}
    arrays = {**file.arrays, "join": join.weights}
    if start is None:  # A start for a fit with another entailment model.
        verdicts = verdicts._replace(states=verdicts.states[:, :0])
        arrays["join_without_states"] = fitted_join(fit.formula, everything)[0].weights
    return Fitted([replace(file, settings=settings, arrays=arrays)], held_out, fitted.tables)


def _predict(file: ModelFile, given: Training) -> np.ndarray:
    formula = Formula.from_settings(file.settings)
    verdicts = PairVerdicts(**read_arrays(given.features / _VERDICTS))
    return _scores(formula, _join(file), _basis(formula, given), verdicts)


def _basis(formula: Formula, given: Training) -> Basis:
    path = (given.needs or given.features) / "features.parquet"
    return Basis.of(formula, read_features(path))


def _scores(formula: Formula, join: Join, basis: Basis, verdicts: PairVerdicts) -> np.ndarray:
    scores = (basis.score + join.change(basis, verdicts)).clip(0, SCALE)
    return formula.bottom + (formula.top - formula.bottom) * scores / SCALE


def _ratings(pairs: pd.DataFrame, formula: Formula, used: np.ndarray) -> Ratings:
    gold, is_paws = pairs["gold"].to_numpy(float), _is_from(pairs, "paws")
    values = SCALE * (gold - formula.bottom) / (formula.top - formula.bottom or 1)
    values[is_paws] = np.take(PAWS_RATINGS, gold[is_paws] > 0)
    is_rated, weights = ~_is_from(pairs, "paws", "sts3k", "near-copies"), np.zeros(len(pairs))
    weights[is_rated] = domain_weights(pd.factorize(pairs["domain"][is_rated])[0])
    weights[_is_from(pairs, "paws", "sts3k") & _is_judged(pairs)] = STRUCTURE_WEIGHT
    return Ratings(values, weights * used, pd.factorize(pairs["dataset"])[0])


def _is_from(pairs: pd.DataFrame, *datasets: str) -> np.ndarray:
    """Among the pairs that teach structure: a user's file may have any name."""
    if "purpose" not in pairs:
        return np.zeros(len(pairs), bool)
    return ((pairs["purpose"] == "structure") & pairs["dataset"].isin(datasets)).to_numpy()


def _is_judged(pairs: pd.DataFrame) -> np.ndarray:
    is_paws = _is_from(pairs, "paws")
    return ~is_paws | (is_paws.cumsum() % PAWS_STRIDE == 0)


def _start(training: Training, file: ModelFile, width: int) -> Join:
    start = training.start or ModelFile.read(Path(__file__).parent / ASSETS[0])
    join = _join(start)
    if start.resources["entailer"].sha256 == file.resources["entailer"].sha256:
        return join
    return Join(join.measures, np.pad(start.arrays["join_without_states"], (0, 2 * width)))


def _join(file: ModelFile) -> Join:
    if file.settings["join"]["version"] > JOIN_VERSION:
        raise AzmatError(f"the model {file.name} has a later release's features. Upgrade AZMAT.")
    return Join(file.settings["join"]["measures"], file.arrays["join"])


SYSTEM = System(_open, _extract, _fit, predict=_predict)
