"""Results with known properties: each system is the ratings plus a chosen amount of noise."""

import numpy as np
import pandas as pd

from azmat.experiment.report.evidence import PUBLISHED, Benchmark, Results
from azmat.experiment.scores import measure_effects
from azmat.experiment.stages.inputs import prediction_table
from azmat.files import Identity
from azmat.settings import default_params
from azmat.systems.account import Account
from azmat.tasks.explain.explaining import Reasons

ABLATIONS, NODE_KINDS = tuple(PUBLISHED.TABLE_1), ("leaf", "comp", "cross")
SYSTEMS = ("contextual", "encoder-cosine", "static", *ABLATIONS, *NODE_KINDS, "token-cosine")
NOISE = dict.fromkeys(SYSTEMS, 1.5) | {
    "contextual": 0.3,
    "encoder-cosine": 0.7,
    "static": 0.6,
    "token-cosine": 1.2,
    "leaf": 0.5,
    "comp": 1.0,
    "cross": 1.1,
    "SUGA": 2.5,
    "UGA": 20.0,
    "SUG": 0.9,
}
KINDS = {"passive": 4.5, "paraphrase": 4.4, "role swap": 2.5, "negation": 3.0}


def make_pairs(train=("news", "forum"), test=PUBLISHED.DOMAINS, size=60):
    """The last line of each test domain is unrated."""
    random = np.random.default_rng(0)
    rows = [
        (split, domain, line + 1, f"{split} {n} a {line}", f"{split} {n} b {line}")
        for split, domains in (("train", train), ("test", test))
        for n, domain in enumerate(domains)
        for line in range(size)
    ]
    pairs = pd.DataFrame(rows, columns=["split", "domain", "line", "a", "b"])
    pairs = pairs.assign(pair=range(len(pairs)), gold=random.uniform(0, 5, len(pairs)).round(1))
    pairs.loc[(pairs["split"] == "test") & (pairs["line"] == size), "gold"] = np.nan
    return pairs


def predict(pairs, systems, scheme, noise=NOISE):
    rows = pairs[pairs["split"] == ("test" if scheme == "test" else "train")]
    random, gold = np.random.default_rng(len(scheme)), rows["gold"].fillna(2.5)
    return pd.concat(
        prediction_table(
            rows["pair"], it, scheme, gold + random.normal(0, noise.get(it, 1), len(rows))
        )
        for it in systems
    )


def phrase_study(differences, pairs=None):
    """``differences[composer]`` is its effect on development and on test, each ± 0.01."""
    splits = ("development", "test")
    effects = [
        (name, contrast, split, d, d - 0.01, d + 0.01, 0.5, 2 * len(differences))
        for name, both in differences.items()
        for split, effect in zip(splits, both, strict=True)
        for contrast, d in (("phrases", effect), ("syntax", 0.0))
    ]
    arms = [
        (name, arm, split, 0.6, 0.55, 0.65)
        for name in differences
        for split in splits
        for arm in ("leaves", "phrases", "random")
    ]
    figures = ["difference", "low", "high", "p", "comparisons"]
    tables = {
        "effects": pd.DataFrame(effects, columns=["composer", "contrast", "split", *figures]),
        "arms": pd.DataFrame(arms, columns=["composer", "arm", "split", "r", "low", "high"]),
        "composers": pd.DataFrame(columns=["composer", "other", "split", *figures]),
    }
    pairs = make_pairs() if pairs is None else pairs
    return {name: it.assign(part="all") for name, it in tables.items()} | {
        "pairs": pairs,
        "predictions": pd.DataFrame(index=pairs["pair"]),
    }


def make_benchmark(systems=SYSTEMS, noise=NOISE, **about):
    """Rated from 0 to 1, in parts and families. Only role binding's phrases help."""
    pairs = make_pairs(train=["roles"], test=["roles"], size=120)
    pairs["gold"] = np.random.default_rng(1).uniform(0, 5, len(pairs))
    pairs = pairs.assign(family=pairs["pair"] // 3, part=np.resize(["plain", "hard"], len(pairs)))
    pairs.loc[239, ["part", "a", "b"]] = "other", "TRAIN 0 b 7.", "train 0 a 7"
    pairs.loc[238, "a"] = "=1+1"
    predictions = predict(pairs, systems, "test", noise)
    pairs["gold"] /= 5
    error = np.random.default_rng(2).normal(0, 0.3, len(pairs))
    sizes = {"G/leaves": 1, "G/phrases": 1, "G/random": 1, "role-binding/leaves": 1}
    sizes |= {
        "role-binding/phrases": 0.2,
        "role-binding/random": 1,
        "role-binding/random-brackets": 1,
        "role-binding/random-labels": 0.2,
    }
    arms = pd.DataFrame({name: pairs["gold"] + size * error for name, size in sizes.items()})
    params = {"seed": 0, "statistics": {"resamples": 200, "confidence": 0.95}}
    study = {"pairs": pairs, "predictions": arms} | measure_effects(pairs, arms, params, "spearman")
    about = {
        **{"title": "Roles", "scale": [0, 1], "metric": "spearman", "trains": True},
        **{"citation": "@misc{roles, title = {Roles}}", "terms": "Free."},
        "published": [
            {"system": "Theirs", "trained_on": "all", "source": "A paper", "hard": 0.123}
        ],
        **about,
    }
    return Benchmark(about, pairs[pairs["split"] == "test"], predictions, study)


def experiments(pairs):
    spectra = [
        (variant, label, triples, rank, share)
        for variant, firsts in (("plain", (1.0, 0.8)), ("centred", (0.6, 0.2)))
        for label, triples, first in zip(("det", "amod"), (30, 10), firsts, strict=True)
        for rank, share in ((1, first), (2, 1 - first))
    ]
    cells = pd.DataFrame(
        [(x, y, 50, 0.5 - (x + y) / 5) for x in range(3) for y in range(3)],
        columns=["depth_a", "depth_b", "pairs", "r"],
    )
    cells["partial_r"] = (cells["r"] / 2).where(cells["depth_a"] + cells["depth_b"] > 0)
    for prefix in ("", "partial_"):
        cells[f"{prefix}low"] = cells[f"{prefix}r"] - 0.1
        cells[f"{prefix}high"] = cells[f"{prefix}r"] + 0.1
    widths = pd.DataFrame({"subsystem": list("UGA"), "median_depth": 7.0}).assign(
        sentences_too_deep=0.5,
        cosines_kept=0.7,
        cosines_too_deep=0.2,
        cosines_overfull=0.1,
        slots_used=0.05,
        slots_repeated=0.85,
        slots_empty=0.1,
    )
    c_curve = pd.concat(
        predict(pairs, ["SUGA"], scheme, {"SUGA": noise}).assign(C=c)
        for c, both in ((0.01, (1, 1.1)), (1.0, (0.2, 3)))
        for scheme, noise in zip(("train", "unknown"), both, strict=True)
    )
    return {
        "saturation": {
            "spectra": pd.DataFrame(
                spectra, columns=["variant", "label", "triples", "rank", "share"]
            ),
            "predictions": predict(pairs, ["plain", "centred"], "unknown", {"centred": 0.2}),
        },
        "grouping": {
            "depth_pairs": cells,
            "predictions": predict(pairs, ["depth", "category"], "unknown", {"category": 4}),
        },
        "regressor": {
            "c_curve": c_curve,
            "widths": widths,
            "predictions": predict(pairs, ["published", "one leaf block"], "unknown"),
        },
    }


def make_ranking():
    """Made-up runs, from .80 down in steps of .05."""
    runs = ["best", *(f"run{n}" for n in range(2, 7)), PUBLISHED.BASELINE, "AZMAT-RUN"]
    ranking = pd.DataFrame({"run": runs, "mean": np.arange(80, 40, -5) / 100, "rank": range(1, 9)})
    return ranking.assign(**dict.fromkeys(PUBLISHED.DOMAINS, ranking["mean"]))


def explain(model, pairs):
    """The words that differ cost 1.25 points between them."""
    accounts = (Account.of_words(pair, 5.0, (0, 5), {}).adding("words", -1.25) for pair in pairs)
    return [Reasons.of(model, account, ()) for account in accounts]


def word_vectors(words):
    return np.array([np.random.default_rng(list(word.encode())).random(8) for word in words])


def make_results(pairs=None, noise=NOISE, settings=(), **fields):
    """``settings`` are dotted parameters; ``fields`` replace those of the results."""
    pairs = make_pairs() if pairs is None else pairs
    params = default_params()
    for key, value in {"statistics.resamples": 200, **dict(settings)}.items():
        section, name = key.split(".")
        params[section] = {**params[section], name: value}
    unknown = [it for it in SYSTEMS if it not in ("leaf", "comp", "cross")]
    schemes = {"test": SYSTEMS, "known": ABLATIONS, "unknown": unknown}
    contrasts = [
        (system, kind, "A ran.", f"B {kind}.", score, frame)
        for system in ("static", "contextual")
        for frame in range(3)
        for kind, score in KINDS.items()
    ]
    solver = pd.DataFrame({"system": "SUGA", "scheme": "known", "fold": range(10), "gap": 0.0005})
    coverage = {"tokens": 200, "types": 50, "token_coverage": 0.985, "type_coverage": 0.98}
    official = params["data"]["source"] == "semeval" and not params["data"]["own_test"]
    made = {
        "params": params,
        "libraries": {"numpy": "2.0"},
        "resources": {
            "parser": Identity("tiny", "ab" * 32),
            "encoder": Identity("all-MiniLM-L6-v2", "ef" * 32),
        },
        "pairs": pairs,
        "ranking": make_ranking() if official else None,
        "predictions": pd.concat(predict(pairs, it, name, noise) for name, it in schemes.items()),
        "solver": solver.assign(iterations=40, converged=True),
        "contrasts": pd.DataFrame(
            contrasts, columns=["system", "kind", "a", "b", "score", "frame"]
        ),
        "loss": pd.DataFrame({"epoch": [1, 2, 3], "train": [3.0, 2, 1], "held_out": [3, 2, 2.5]}),
        "phrases": phrase_study({"U": (0.0, 0.0), "G": (0.03, 0.02)}, pairs),
        "benchmarks": {},
        "trained": {it: {"data": {"STS2012-gold/news": 120}} for it in SYSTEMS},
        "explain": explain,
        "word_vectors": word_vectors,
        **experiments(pairs),
        "coverage": {
            name: {"dimensions": 300, **coverage, "commonest_unknown": [["zzqx", 3]]}
            for name in params["vectors"].values()
        },
        "parse_sources": {"parser": 40, "conllu": 0, "penn": 0, "gcg": 0, "fallback": 0},
        "fallbacks": {},
    }
    return Results(**made | fields)
