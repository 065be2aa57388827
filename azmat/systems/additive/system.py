"""How an additive system is fitted, refitting all that is learned inside each fold, and opened.

A score is what the curves leave, times the share that conflicts keep. The two factors are fitted
in turn, each with the other held still.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from azmat.artifacts import read_arrays, write_arrays
from azmat.errors import AzmatError
from azmat.files import identify
from azmat.lazy import pd
from azmat.stats.correlation import summarise
from azmat.systems.additive import features as additive
from azmat.systems.additive.conflict_model import ConflictModel, SignTable, fit_conflict_model
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import SCALE, Columns, Features, Ratings, joined, read_features
from azmat.systems.additive.first_release import FirstExtractor
from azmat.systems.additive.formula import FEW_PAIRS, Curves, Formula, fit_curves
from azmat.systems.additive.lexicon import Space
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.additive.word_model import WordModel, WordTable, fit_word_model
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Fitted, Resources, System, Training, prepare_pairs
from azmat.text import batches

if TYPE_CHECKING:
    from azmat.vectors.encoder import Encoder

# The word and conflict models learn from at most this many pairs, whose words are held in memory.
MOST_PAIRS = 25_000
# With smaller domains than this, penalties are compared on all pairs pooled.
SMALLEST_DOMAIN = 20
# What a pair that is there to teach structure counts for, against any other: rated, or labelled.
STRUCTURE_WEIGHT, LABEL_WEIGHT = 0.5, 0.05
TURNS = 2
INNER_FOLDS = 4

Chunks = Callable[[], Iterable[Features]]

# Version 1 is in first_release.py. Version 3 only adds to 2, whose models give that no weight.
FEATURE_VERSION = 3
# A fit that has no pairs to teach it structure starts from these models' conflicts.
ASSETS = ("../pretrained/static.azmat", "../pretrained/contextual.azmat")


@dataclass(frozen=True)
class Fit:
    formula: Formula
    penalty: float
    held_out: np.ndarray  # from fits that saw none of the pair's fold, not even to choose a penalty
    tuning: list[float | None]  # each penalty's held-out correlation
    formulas: list[Formula]  # those that gave ``held_out``, in the order of their folds


class Start(NamedTuple):
    """What a fit shrinks towards: a whole model, only its conflicts, or nothing learned."""

    words: WordModel | None = None
    curves: Curves | None = None
    conflicts: ConflictModel | None = None


def fit_additive(
    chunks: Chunks,
    pairs: "pd.DataFrame",
    folds: np.ndarray,
    penalties: Sequence[float],
    bounds: tuple[float, float],
    start: Start,
) -> Fit:
    """``pairs`` has gold, domain, purpose, and dataset: pairs that may have their own mean."""
    fixed = joined([chunk.pairs for chunk in chunks()])
    # One round per fold, and a last one that holds nothing out.
    masks = [folds == fold for fold in np.unique(folds)]
    everything = np.ones(len(pairs), bool)
    rounds = [_Round.of(pairs, ~held, fixed, bounds) for held in [*masks, ~everything]]
    models = _word_level_models(chunks, rounds, float(np.median(penalties)), start)
    tables = ((WordTable(chunk), SignTable(chunk)) for chunk in chunks())
    learned = [[(w.measures(words), c.kept(signs)) for w, c in models] for words, signs in tables]
    rated = (pairs["purpose"] == "ratings").to_numpy()

    def fit_and_score(at: int, used: np.ndarray) -> tuple[list[Curves], np.ndarray]:
        """For each penalty, a round's curves from the ``used`` pairs, and all pairs' scores."""
        measures = fixed | joined([chunk[at][0] for chunk in learned])
        kept = np.concatenate([chunk[at][1] for chunk in learned])
        fits = fit_curves(measures, rounds[at].before(kept).only(used), penalties, start.curves)
        scores = np.array([curves.scores(measures) * kept for curves in fits])
        shares = scores.clip(0, SCALE) / SCALE
        return fits, rounds[at].bottom + (rounds[at].top - rounds[at].bottom) * shares

    def tune(scores: np.ndarray, used: np.ndarray) -> tuple[int, list[float | None]]:
        """Ties, and correlations that are undefined throughout, go to the stronger penalty."""
        r = [_correlation(pairs[rated & used], row[rated & used]) for row in scores]
        return max(range(len(penalties)), key=lambda i: (r[i] or -1, penalties[i])), r

    def formula(at: int, curves: Curves) -> Formula:
        return Formula(models[at][0], curves, models[at][1], rounds[at].bottom, rounds[at].top)

    by_penalty, held_out = np.empty((len(penalties), len(pairs))), np.empty(len(pairs))
    formulas = []
    for at, held in enumerate(masks):
        # A fold's own ratings take no part in choosing its penalty.
        chosen, others = np.argsort(penalties)[len(penalties) // 2], masks[:at] + masks[at + 1 :]
        if len(penalties) > 1 and len(others) > 1:
            inner = np.zeros_like(by_penalty)
            for part in range(min(INNER_FOLDS, len(others))):
                out = np.any(others[part::INNER_FOLDS], axis=0)
                inner[:, out] = fit_and_score(at, ~held & ~out)[1][:, out]
            chosen, _ = tune(inner, ~held)
        fits, scores = fit_and_score(at, ~held)
        by_penalty[:, held], held_out[held] = scores[:, held], scores[chosen, held]
        formulas.append(formula(at, fits[chosen]))
    best, tuning = tune(by_penalty, everything)
    whole = formula(-1, fit_and_score(-1, everything)[0][best])
    return Fit(whole, penalties[best], held_out, tuning, formulas)


class _Round(NamedTuple):
    """What one fit learns from, with ratings rescaled from ``bottom`` and ``top`` to 0 and 5."""

    bottom: float
    top: float
    ratings: Ratings
    labels: Ratings  # paraphrase or not: these teach only the conflict model
    is_structure: np.ndarray

    @classmethod
    def of(
        cls, pairs: "pd.DataFrame", used: np.ndarray, measures: Columns, bounds: tuple[float, float]
    ) -> "_Round":
        gold, groups = pairs["gold"].to_numpy(float), pairs["dataset"].factorize()[0]
        is_structure = (pairs["purpose"] == "structure").to_numpy()
        is_label = is_structure & (pairs["gold"].groupby(groups).nunique().to_numpy() <= 2)[groups]
        weights = np.zeros(len(gold))
        weights[~is_structure] = additive.domain_weights(pairs["domain"][~is_structure])
        bottom, top = _ends(measures, Ratings(gold, weights * used, groups), bounds)
        values = SCALE * (gold - bottom) / (top - bottom or 1)
        weights[is_structure & ~is_label] = STRUCTURE_WEIGHT
        labels = Ratings(values, LABEL_WEIGHT * is_label * used, groups)
        return cls(bottom, top, Ratings(values, weights * used, groups), labels, is_structure)

    def select(self, chosen: np.ndarray) -> "_Round":
        ratings, labels = self.ratings.select(chosen), self.labels.select(chosen)
        return _Round(self.bottom, self.top, ratings, labels, self.is_structure[chosen])

    def before(self, kept: np.ndarray | None) -> Ratings:
        """Ratings to which a score before conflicts can be fitted by plain least squares."""
        # Until the conflicts are known, the pairs that are there to teach them are left out.
        ratings = self.ratings
        if kept is None:
            return ratings.only(~self.is_structure)
        return Ratings(ratings.values / kept, ratings.weights * kept**2, ratings.groups)


def _word_level_models(
    chunks: Chunks, rounds: Sequence[_Round], penalty: float, start: Start
) -> list[tuple[WordModel, ConflictModel]]:
    chosen = np.random.default_rng(0).permutation(len(rounds[0].is_structure)) < MOST_PAIRS
    features = additive.concatenate(list(additive.selected(chunks(), chosen)))
    rated = rounds[-1].ratings.used[chosen]
    all_words, rated_words = WordTable(features), WordTable(features.select(rated))
    signs, models = SignTable(features), []
    for lesson in (whole.select(chosen) for whole in rounds):
        conflicts = inherited = start.conflicts
        if start.words and start.curves and inherited:
            # New raters may use less of the scale, for conflicts as for all else. Spreads tell
            # that; a regression's slope would also fall where they merely disagree with the model.
            before = start.curves.scores(features.pairs | start.words.measures(all_words))
            old = lesson.ratings.centre(before * inherited.kept(signs))
            new = lesson.ratings.centre(lesson.ratings.values)
            spread = np.sqrt((new @ new + FEW_PAIRS) / (old @ old + FEW_PAIRS))
            conflicts = inherited = inherited.times(min(spread, 1))
        for _ in range(TURNS):
            target = lesson.before(conflicts.kept(signs) if conflicts else None)
            words = fit_word_model(rated_words, target.select(rated), start.words)
            measures = features.pairs | words.measures(all_words)
            scores = fit_curves(measures, target, [penalty], start.curves)[0].scores(measures)
            conflicts = fit_conflict_model(signs, scores, lesson.ratings, lesson.labels, inherited)
        assert conflicts
        models.append((words, conflicts))
    return models


def _ends(measures: Columns, ratings: Ratings, bounds: tuple[float, float]) -> tuple[float, float]:
    """The ratings of unrelated and of identical sentences: reversed, if ratings are distances."""
    difference = ratings.centre(measures["word alignment: nearest"].astype(float))
    deviation = ratings.centre(ratings.values)
    is_distance = difference @ deviation > 1e-9 * np.linalg.norm(deviation)
    return (bounds[1], bounds[0]) if is_distance else bounds


def _correlation(pairs: "pd.DataFrame", predictions: np.ndarray) -> float | None:
    summary = summarise(pairs["gold"].to_numpy(float), predictions, pairs["domain"].tolist())
    if min(summary.sizes.values()) < SMALLEST_DOMAIN or summary.weighted_mean is None:
        return summary.pooled
    return summary.weighted_mean


def additive_system(encoder: "type[Encoder] | None") -> System:
    def open_model(file: ModelFile, resources: Resources) -> AdditiveScorer:
        formula = _formula(file)
        file.check_shapes({"mean": "d", "axes": "dd"})
        space = Space(file.arrays["mean"], file.arrays["axes"])
        extractor = FirstExtractor if file.settings["features"] == 1 else Extractor
        return AdditiveScorer(formula, extractor(resources, open_encoder(resources), space))

    def extract(training: Training) -> None:
        extractor = Extractor(training.resources, open_encoder(training.resources))
        write_arrays(training.features / "space.npz", asdict(extractor.lexicon.space))
        chunks = (prepare_pairs(extractor.prepare, texts) for texts in batches(training.texts, 500))
        features = (batch for chunk in chunks for batch in extractor.batches(chunk))
        additive.write_features(training.features / "features.parquet", features)

    def open_encoder(resources: Resources) -> "Encoder | None":
        return resources.open("encoder", encoder) if encoder else None

    return System(open_model, extract, lambda training: fit_model(training)[1], predict=_predict)


def _formula(file: ModelFile) -> Formula:
    if file.settings["features"] > FEATURE_VERSION:
        raise AzmatError(f"the model {file.name} has a later release's features. Upgrade AZMAT.")
    return Formula.from_settings(file.settings)


def _predict(file: ModelFile, training: Training) -> np.ndarray:
    chunks = read_features(training.features / "features.parquet")
    return np.concatenate(list(map(_formula(file).predict, chunks)))


def fit_model(training: Training) -> tuple[Fit, Fitted]:
    """From the features in ``training.features``, with the penalties under ``training.name``."""
    name, pairs = training.name, training.pairs
    pairs = pairs.assign(purpose=pairs.get("purpose", "ratings"))
    penalties = training.params[name]["penalties"]
    chunks = partial(read_features, training.features / "features.parquet")
    start = _start(training, teaches_structure=(pairs["purpose"] == "structure").any())
    fit = fit_additive(chunks, pairs, training.folds, penalties, training.bounds, start)
    settings = {"features": FEATURE_VERSION, "penalty": fit.penalty, **asdict(fit.formula)}
    resources = {role: identify(folder) for role, folder in training.resources.folders.items()}
    space = read_arrays(training.features / "space.npz")
    tuning = pd.DataFrame({"system": name, "penalty": penalties, "r": np.array(fit.tuning, float)})
    tuning["chosen"] = tuning["penalty"] == fit.penalty
    file = ModelFile(name, name, settings, space, resources, {})
    return fit, Fitted([file], fit.held_out, {"tuning": tuning})


def _start(training: Training, teaches_structure: bool) -> Start:
    if training.start is not None:
        if training.start.settings["features"] == 1:
            cause = "the starting model has the first release's features, so it cannot be adapted"
            raise AzmatError(f"{cause}. Start from {training.name}.")
        formula = _formula(training.start)
        return Start(formula.words, formula.curves, formula.conflicts)
    if teaches_structure:
        return Start()
    return Start(conflicts=_formula(shipped("encoder" in training.resources.folders)).conflicts)


def shipped(has_encoder: bool) -> ModelFile:
    return ModelFile.read(Path(__file__).parent / ASSETS[has_encoder])
