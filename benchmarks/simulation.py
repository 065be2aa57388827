"""Check the bootstrap on simulated ratings, where the truth is known, and time it and the ridge.

python benchmarks/simulation.py [--trials 1000] [--resamples 2000]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np
import pandas as pd

from azmat.experiment.studies.phrases import study_phrases
from azmat.stats.bootstrap import Bootstrap
from azmat.stats.correlation import summarise
from azmat.stats.ridge import RidgeFolds

SIZES_2015 = (375, 750, 375, 750, 750)
COMPARISONS = 10
# The same noise for all the rivals, so that their true differences from the first are 0.
NOISE = {"better": 0.3, **{f"rival {number}": 0.35 for number in range(COMPARISONS + 1)}}
Rates = dict[str, float]


def draw(
    random: np.random.Generator, sizes: Sequence[int]
) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
    """Skewed ratings with ties, and clipped predictions whose heavy-tailed errors are shared."""
    domain = np.repeat(np.arange(len(sizes)), sizes)
    truth = 5 * random.beta(0.6 + 0.4 * domain, 1.2)
    gold = (5 * (truth + random.normal(0, 0.4, len(domain)))).round().clip(0, 25) / 5
    shared = truth + random.standard_t(5, len(domain)) * (0.5 + 0.1 * truth)
    predictions = {
        name: (shared + random.normal(0, noise, len(domain))).clip(0, 5)
        for name, noise in NOISE.items()
    }
    return gold, predictions, domain.astype(str)


def check_bootstrap(sizes: Sequence[int], trials: int, resamples: int, scale: int) -> Rates:
    """The truth is taken from one sample ``scale`` times as large."""
    random = np.random.default_rng(0)
    gold, predictions, domains = draw(random, [size * scale for size in sizes])
    better, rival = (summarise(gold, predictions[s], domains) for s in ("better", "rival 0"))
    assert better.weighted_mean is not None and rival.weighted_mean is not None
    gain = better.weighted_mean - rival.weighted_mean
    hits = defaultdict(list)
    for trial in range(trials):
        bootstrap = Bootstrap(*draw(random, sizes), resamples=resamples, seed=trial)
        for name, found, true in (
            ("a weighted mean r", bootstrap.interval("better"), better.weighted_mean),
            ("a pooled r", bootstrap.interval("better", "pooled"), better.pooled),
            ("one domain's r", bootstrap.interval("better", domain="0"), better.by_domain["0"]),
            ("a difference", bootstrap.difference("better", "rival 0"), gain),
        ):
            low, high = np.array([found.low, found.high], dtype=float)
            hits[f"coverage of {name}"].append(low <= true <= high)
        for name, rivals, comparisons in (
            ("one comparison", 1, 1),
            ("any of ten, uncorrected", COMPARISONS, 1),
            ("any of ten, corrected", COMPARISONS, COMPARISONS),
        ):
            tests = (
                bootstrap.difference("rival 0", f"rival {number + 1}", comparisons=comparisons)
                for number in range(rivals)
            )
            hits[f"false positives, {name}"].append(any(_below(test.p) for test in tests))
    return {name: float(np.mean(found)) for name, found in hits.items()}


def _below(p: float | None) -> bool:
    return p is not None and p < 0.05


def simulated_study(
    random: np.random.Generator, per_domain: int, signal: float, composers: int
) -> tuple[pd.DataFrame, list[tuple[str, pd.DataFrame]]]:
    """Eight training and five test domains. Random phrases are noise; real ones add ``signal``."""
    domain = np.repeat(np.arange(13), per_domain)
    n = len(domain)
    words, phrases, unexplained = random.normal(size=(3, n))
    pairs = pd.DataFrame(
        {
            "pair": np.arange(n),
            "split": np.where(domain < 8, "train", "test"),
            "domain": domain.astype(str),
            "gold": words + 0.5 * phrases + 0.7 * unexplained + 0.2 * domain,
        }
    )
    pooled = []
    for composer in range(composers):
        columns = {
            f"{group}.{number}": source + random.normal(size=n)
            for group, source in (("leaves", words), ("phrases", signal * phrases), ("random", 0))
            for number in range(10)
        }
        table = pd.DataFrame({"pair": pairs["pair"], "has_phrases": True, **columns})
        pooled.append((f"composer {composer}", table))
    return pairs, pooled


def check_study(trials: int, resamples: int, per_domain: int = 600) -> Rates:
    """The whole study, tuning included, when phrases carry nothing."""
    random = np.random.default_rng(1)
    hits = defaultdict(list)
    for trial in range(trials):
        pairs, pooled = simulated_study(random, per_domain, signal=0, composers=5)
        study = study_phrases(pairs, pooled, [0.001, 0.01, 0.1, 1], resamples, 0.95, trial)
        for split, effects in study.effects.groupby("split"):
            hits[f"{split}: any effect significantly above 0"].append((effects["low"] > 0).any())
            hits[f"{split}: any effect significantly below 0"].append((effects["high"] < 0).any())
    return {name: float(np.mean(found)) for name, found in hits.items()}


def compare_speed(resamples: int) -> None:
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    random = np.random.default_rng(2)
    gold, predictions, domains = draw(random, SIZES_2015)
    rows = [np.flatnonzero(domains == domain) for domain in np.unique(domains)]
    table = np.array([gold, *predictions.values()])
    features, folds = random.normal(size=(10_000, 70)), np.arange(10_000) % 8
    target, penalties = features.sum(axis=1), [0.0001, 0.001, 0.01, 0.1, 1]

    def loop() -> None:
        for _ in range(resamples):
            for at in rows:
                np.corrcoef(table[:, random.choice(at, len(at))])

    def scikit_learn() -> None:
        for penalty in penalties:
            model = make_pipeline(StandardScaler(), Ridge(alpha=penalty * 8750))
            cross_val_predict(model, features, target, cv=PredefinedSplit(folds))

    ours = _seconds(lambda: Bootstrap(gold, predictions, domains, resamples))
    print(f"bootstrap: {_seconds(loop) / ours:.1f} times as fast as a loop over numpy.corrcoef")
    ours = _seconds(lambda: RidgeFolds(features, target, folds).out_of_fold(penalties))
    print(f"ridge: {_seconds(scikit_learn) / ours:.1f} times as fast as scikit-learn's folds")


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def _show(title: str, rates: Rates, trials: int) -> None:
    print(f"{title} ({trials} trials)")
    for name, rate in rates.items():
        print(f"  {name:52} {rate:6.1%} ± {np.sqrt(rate * (1 - rate) / trials):.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="a tenth for the whole study")
    parser.add_argument("--resamples", type=int, default=2000)
    args = parser.parse_args()
    for title, sizes, scale in (
        ("3,000 pairs in five domains, 95% intervals", SIZES_2015, 500),
        ("100 pairs in two domains, 95% intervals", (50, 50), 15_000),
    ):
        _show(title, check_bootstrap(sizes, args.trials, args.resamples, scale), args.trials)
    trials = max(1, args.trials // 10)
    _show("The phrase study on useless phrases", check_study(trials, args.resamples), trials)
    compare_speed(args.resamples)


if __name__ == "__main__":
    main()
