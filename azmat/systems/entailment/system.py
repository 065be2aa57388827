"""The entailment system: how it scores and explains, and how it is fitted and opened."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from scipy.special import softmax

from azmat.artifacts import read_arrays, write_arrays
from azmat.errors import AzmatError
from azmat.systems.account import Account, alternatives
from azmat.systems.additive import contextual, features
from azmat.systems.additive.block import Reading, ReadPair
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import DIFFERENT, SCALE, Columns, Ratings, read_features
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.additive.system import STRUCTURE_WEIGHT, fit_model
from azmat.systems.entailment import join as joining
from azmat.systems.entailment.join import SAME_TOPIC, TERMS, Basis, Join, PairVerdicts, judge
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Explainer, Fitted, Resources, System, Training, prepare_pairs
from azmat.text import TextPair, batches
from azmat.vectors.encoder import Encoder
from azmat.vectors.entailer import CONTRADICTION, ENTAILMENT, Entailer

# The model guesses that who cleaned a thing has moved it. Of a real entailment it is this sure.
SURE = 0.97

# A fit that has no near copies to learn from starts from this model's join.
ASSETS = ("../pretrained/entailment.azmat",)

JOIN_VERSION = 1
# PAWS's pairs are long, so only every fifth is judged. Its two labels stand for these ratings.
PAWS_STRIDE, PAWS_RATINGS = 5, (3.3, 4.9)
_VERDICTS = "verdicts.npz"


class EntailmentScorer(Explainer[Reading]):
    symmetric = takes_blocks = True

    def __init__(self, contextual: AdditiveScorer, entailer: Entailer, join: Join) -> None:
        self.quick = self.contextual = contextual
        self.entailer, self.join = entailer, join
        self.intercept, self.bounds = contextual.intercept, contextual.bounds

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        return self.contextual.prepare(texts)

    def notes(self, a: Reading, b: Reading) -> list[str]:
        return self.contextual.notes(a, b)

    def contributions(self, pairs: Sequence[ReadPair]) -> pd.DataFrame:
        if not pairs:
            return pd.DataFrame()
        extractor = self.contextual.extractor
        pairs = extractor.corrected(pairs)
        batches = map(extractor.features, extractor.alignments(pairs))
        basis = Basis.of(self.contextual.formula, batches)
        verdicts = judge(self.entailer, pairs, basis.relatedness > 0)
        return pd.DataFrame(basis.contributions | self._points(basis, verdicts))

    def accounts(self, texts: Sequence[TextPair], pairs: Sequence[ReadPair]) -> list[Account]:
        if not pairs:
            return []
        pairs = self.contextual.extractor.corrected(pairs)
        accounts, batches = self.contextual.accounts_with_features(texts, pairs)
        basis = Basis.of(self.contextual.formula, batches)
        verdicts = judge(self.entailer, pairs, basis.relatedness > 0)
        points = self._points(basis, verdicts)
        # Coverage needs the passes that the score could do without.
        differs, logits = basis.measures[DIFFERENT] > 0, verdicts.logits.copy()
        rows, premises = np.nonzero(~verdicts.was_run & differs[:, None])
        skipped = joining.premise_first(pairs, rows, premises)
        logits[rows, premises] = self.entailer.judge(skipped).logits
        shares_topic = basis.score + basis.moves >= SAME_TOPIC
        for row in np.flatnonzero(differs):
            account, probabilities = accounts[row], softmax(logits[row], axis=1)
            is_related = verdicts.relatedness[row] and (shares_topic[row] or _is_minimal(account))
            covered = _covered(account, probabilities, 0), _covered(account, probabilities, 1)
            account = replace(_with_conflicts(account, probabilities, is_related), covered=covered)
            for name, values in points.items():
                account = account.adding(name, float(values[row]), _due(account, name, values[row]))
            accounts[row] = account
        return accounts

    def _points(self, basis: Basis, verdicts: PairVerdicts) -> Columns:
        """A loss is a contradiction's as far as the model finds one."""
        formula, change = self.contextual.formula, self.join.change(basis, verdicts)
        contradicts = softmax(verdicts.logits, axis=2)[..., CONTRADICTION].mean(axis=1)
        contradiction = contradicts * change.clip(max=0)
        step = (formula.top - formula.bottom) / SCALE
        parts = {"contradiction": contradiction, "entailment": change - contradiction}
        return {name: step * values + 0.0 for name, values in parts.items()}  # 0.0 undoes -0.0.


def _with_conflicts(account: Account, probabilities: np.ndarray, is_related: bool) -> Account:
    """``probabilities`` has a row for A as the premise, and then for B."""
    if is_related and probabilities[:, CONTRADICTION].mean() >= 0.5:
        if not any(account.conflicts):
            return account.naming("contradiction", _at_odds(account))
    elif (probabilities[:, ENTAILMENT] >= 0.5).all() and "role" not in account.conflicts:
        # "Not nervous" says "calm".
        return account.equating(np.isin(account.conflicts, ("negation", "opposites")))
    return account


def _at_odds(account: Account) -> np.ndarray:
    """The words that differ most. If some of them replace each other, the rest are additions."""
    difference, partner, in_a = account.difference, account.partner, account.in_a
    if not difference.any():  # Only the order differs.
        shift = np.abs(partner - np.arange(len(partner)))
        difference = account.weight * (partner >= 0) * (shift != in_a.sum())
    most = np.where(in_a, difference[in_a].max(), difference[~in_a].max())
    differs = (difference > 0) & (difference >= most / 2)
    replaced = differs & (partner >= 0) & differs[partner]
    return replaced if replaced.any() else differs


def _due(account: Account, name: str, points: float) -> np.ndarray:
    """Each word's part in these points. What is given back goes where it was taken."""
    if points > 0:
        return -account.points.clip(max=0)
    if name == "contradiction" and any(account.conflicts):
        return account.weight * (account.conflicts != "")
    return account.difference


def _covered(account: Account, probabilities: np.ndarray, side: int) -> float:
    """How much of this side the other says."""
    by_words, (entailed, _, denied) = account.covered[side], probabilities[1 - side]
    if list(alternatives(account, by=1 - side)):
        entailed = 0
    if entailed >= 0.5:
        # The model misses many swaps of roles that the parse shows.
        is_doubtful = "role" in account.conflicts or (entailed < SURE and _is_minimal(account))
        return by_words if is_doubtful else max(by_words, float(entailed))
    says_part = probabilities[side, ENTAILMENT] >= 0.5 and account.covered[1 - side] > by_words
    if says_part:
        return float(by_words * (1 - denied))
    return float(by_words * (1 - denied) * (0.5 + entailed) / 2)


def _is_minimal(account: Account) -> bool:
    """Whether the sentences have words in common, and each has just one of its own."""
    is_own, in_a = account.match < 1, account.in_a
    return is_own[in_a].sum() == is_own[~in_a].sum() == 1 and any(account.weight[~is_own])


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
    chunks, verdicts = list(_features(training)), _verdicts(training)
    # Each sentence comes with its paraphrase, and then with its near copy.
    triples = np.flatnonzero(_is_from(pairs, "near-copies")).reshape(-1, 2)
    start = None if len(triples) else _start(training, file, verdicts.states.shape[1])

    def fitted_join(formula: Formula, used: np.ndarray) -> tuple[Join, np.ndarray]:
        basis, ratings = Basis.of(formula, chunks), _ratings(pairs, formula, used)
        join = joining.fit_join(basis, verdicts, ratings, triples[used[triples].all(axis=1)], start)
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
    return _scores(formula, _join(file), Basis.of(formula, _features(given)), _verdicts(given))


def _features(given: Training) -> Iterator[features.Features]:
    return read_features((given.needs or given.features) / "features.parquet")


def _verdicts(given: Training) -> PairVerdicts:
    return PairVerdicts(**read_arrays(given.features / _VERDICTS))


def _scores(formula: Formula, join: Join, basis: Basis, verdicts: PairVerdicts) -> np.ndarray:
    scores = (basis.score + join.change(basis, verdicts)).clip(0, SCALE)
    return formula.bottom + (formula.top - formula.bottom) * scores / SCALE


def _ratings(pairs: pd.DataFrame, formula: Formula, used: np.ndarray) -> Ratings:
    gold, is_paws = pairs["gold"].to_numpy(float), _is_from(pairs, "paws")
    values = SCALE * (gold - formula.bottom) / (formula.top - formula.bottom or 1)
    values[is_paws] = np.take(PAWS_RATINGS, gold[is_paws] > 0)
    is_rated, weights = ~_is_from(pairs, "paws", "sts3k", "near-copies"), np.zeros(len(pairs))
    weights[is_rated] = features.domain_weights(pairs["domain"][is_rated])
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
