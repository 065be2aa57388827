"""Does comparing phrases help beyond comparing words, and if so, is it thanks to syntax?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from azmat.stats.bootstrap import Bootstrap
from azmat.studies.held_out import HeldOutDomains

# The groups of pooled features that each arm sees.
ARMS = {
    "leaves": ("leaves.",),
    "phrases": ("leaves.", "phrases."),
    "random": ("leaves.", "random."),
}
# Each effect is the first arm's weighted mean Pearson r minus the second's.
CONTRASTS = {"phrases": ("phrases", "leaves"), "syntax": ("phrases", "random")}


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
    held_out = HeldOutDomains(pairs[train], penalties, seed)
    composers, predictions, chosen = [], {}, {}
    for composer, table in pooled:
        composers.append(composer)
        table = table.set_index("pair").loc[pairs["pair"]]
        for arm, groups in ARMS.items():
            features = table[[name for name in table if name.startswith(groups)]].to_numpy()
            development, penalty, model = held_out.run(features[train])
            values = model.predict(features)
            values[train] = development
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
        for composer in composers:
            for arm in ARMS:
                system = f"{composer}/{arm}"
                r = bootstrap.interval(system)
                arms.append((composer, arm, split, chosen[system], r.value, r.low, r.high))
            for contrast, (first, second) in CONTRASTS.items():
                d = bootstrap.difference(
                    f"{composer}/{first}", f"{composer}/{second}", comparisons=comparisons
                )
                effects.append((composer, contrast, split, d.value, d.low, d.high, d.p))
    return PhraseStudy(
        _table(effects, "contrast", ["difference", "low", "high", "p"]).assign(
            comparisons=comparisons
        ),
        _table(arms, "arm", ["penalty", "r", "low", "high"]),
        pd.DataFrame(predictions, index=np.asarray(pairs["pair"])),
    )


def _table(rows: Sequence[tuple], key: str, figures: list[str]) -> pd.DataFrame:
    """An undefined figure becomes a missing value."""
    table = pd.DataFrame(rows, columns=["composer", key, "split", *figures])
    return table.astype(dict.fromkeys(figures, float))
