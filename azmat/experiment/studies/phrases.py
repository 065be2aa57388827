"""Does comparing phrases help beyond comparing words, and if so, is it thanks to syntax?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from azmat.experiment.studies.held_out import HeldOutDomains
from azmat.stats.bootstrap import FEWEST_PAIRS, Bootstrap

# The groups of pooled features that each arm sees.
ARMS = {
    "leaves": ("leaves.",),
    "phrases": ("leaves.", "phrases."),
    "random": ("leaves.", "random."),
}
# Each effect is the first arm's weighted mean Pearson r minus the second's.
CONTRASTS = {"phrases": ("phrases", "leaves"), "syntax": ("phrases", "random")}
# With fewer training pairs that have phrases, as in a list of word pairs, all arms are the leaves.
FEWEST_WITH_PHRASES = 10


@dataclass(frozen=True)
class PhraseStudy:
    effects: pd.DataFrame  # composer, contrast, split, difference, low, high, p, comparisons
    arms: pd.DataFrame  # composer, arm, split, penalty, r, low, high
    predictions: pd.DataFrame  # indexed by pair, with one column "COMPOSER/ARM" per arm


def study_phrases(
    pairs: pd.DataFrame,
    pooled: Iterable[tuple[str, pd.DataFrame]],
    penalties: Sequence[float],
    resamples: int,
    confidence: float,
    seed: int,
) -> PhraseStudy:
    """``pooled`` gives each composer's name and its features, with a ``pair`` column."""
    pairs = pairs[pairs["gold"].notna()]
    train = (pairs["split"] == "train").to_numpy()
    composers, predictions, chosen = [], {}, {}
    for composer, table in pooled:
        composers.append(composer)
        table = table.set_index("pair").loc[pairs["pair"]]
        for arm, (values, penalty) in _fit_arms(pairs, table, penalties, seed).items():
            predictions[f"{composer}/{arm}"], chosen[f"{composer}/{arm}"] = values, penalty

    # Development and test are two families of comparisons, each corrected in itself.
    comparisons = len(composers) * len(CONTRASTS)
    arms, effects = [], []
    for split, rows in (("development", train), ("test", ~train)):
        bootstrap = Bootstrap(
            pairs["gold"][rows],
            {system: values[rows] for system, values in predictions.items()},
            pairs["domain"][rows],
            resamples,
            seed,
            confidence,
        )
        enough = rows.sum() >= FEWEST_PAIRS
        for composer in composers:
            for arm in ARMS:
                system = f"{composer}/{arm}"
                r = bootstrap.interval(system)
                limits = (r.low, r.high) if enough else (None, None)
                arms.append((composer, arm, split, chosen[system], r.value, *limits))
            for contrast, (first, second) in CONTRASTS.items():
                d = bootstrap.difference(
                    f"{composer}/{first}", f"{composer}/{second}", comparisons=comparisons
                )
                test = (d.low, d.high, d.p) if enough else (None, None, None)
                effects.append((composer, contrast, split, d.value, *test))
    return PhraseStudy(
        _table(effects, "contrast", ["difference", "low", "high", "p"]).assign(
            comparisons=comparisons
        ),
        _table(arms, "arm", ["penalty", "r", "low", "high"]),
        pd.DataFrame(predictions, index=np.asarray(pairs["pair"])),
    )


def _fit_arms(
    pairs: pd.DataFrame, table: pd.DataFrame, penalties: Sequence[float], seed: int
) -> dict[str, tuple[np.ndarray, float]]:
    """Each arm's penalty and predictions, which for training pairs are held out.

    A sentence of one word has no phrase to compare, so its pair keeps the leaves' prediction in
    every arm. Any stand-in value would be an outlier, and a handful can sink a domain's r.
    """
    train = (pairs["split"] == "train").to_numpy()
    has_phrases = table["has_phrases"].to_numpy(dtype=bool)
    arms: dict[str, tuple[np.ndarray, float]] = {}
    for arm, groups in ARMS.items():
        rows = has_phrases | (arm == "leaves")
        values = arms["leaves"][0].copy() if arms else np.empty(len(pairs))
        penalty = np.nan
        if arm == "leaves" or (rows & train).sum() >= FEWEST_WITH_PHRASES:
            features = table[[name for name in table if name.startswith(groups)]].to_numpy()
            held_out = HeldOutDomains(pairs[rows & train], penalties, seed)
            values[rows & train], penalty, model = held_out.run(features[rows & train])
            values[rows & ~train] = model.predict(features[rows & ~train])
        arms[arm] = values, penalty
    return arms


def _table(rows: Sequence[tuple], key: str, figures: list[str]) -> pd.DataFrame:
    """An undefined figure becomes a missing value."""
    table = pd.DataFrame(rows, columns=["composer", key, "split", *figures])
    return table.astype(dict.fromkeys(figures, float))
