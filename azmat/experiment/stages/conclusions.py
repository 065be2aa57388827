"""The paper's four conclusions, each put to the comparisons on which its authors drew."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pandas as pd

from azmat.artifacts import read_table
from azmat.experiment.scores import Scores
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.files import write_json
from azmat.stats.bootstrap import Estimate

SCHEMES = ("unknown", "known", "test")
# Each conclusion predicts that a first model scores above a second, under some scheme.
PREDICTIONS = {
    "leaves_beat_phrases": [("leaf", other, "test") for other in ("comp", "cross")],
    "full_model_overfits": [(part, "SUGA", "test") for part in ("leaf", "comp", "cross")],
    "surface_complements": [("SUGA", "UGA", scheme) for scheme in SCHEMES],
    "matrices_do_not_help": [("SUG", "SUGA", scheme) for scheme in SCHEMES],
}
COMPARISONS = sum(map(len, PREDICTIONS.values()))


class Conclusion(NamedTuple):
    differences: dict[tuple[str, str, str], Estimate]
    verdict: str


def judge_conclusions(schemes: Mapping[str, Scores], is_sample: bool) -> dict[str, Conclusion]:
    conclusions = {}
    for name, predictions in PREDICTIONS.items():
        differences = {
            (first, second, scheme): schemes[scheme].difference(first, second, COMPARISONS)
            for first, second, scheme in predictions
        }
        judged = verdict(differences.values(), denies=name == "matrices_do_not_help")
        conclusions[name] = Conclusion(differences, "not judged" if is_sample else judged)
    return conclusions


def verdict(differences: Collection[Estimate], denies: bool = False) -> str:
    """A conclusion that ``denies`` a gain needs one clear difference, and any other needs all."""
    sides = {difference.side() for difference in differences}
    if "below" in sides:
        return "contradicted"
    holds = sides == {"above"} or (denies and sides == {"above", "around"})
    return "holds" if holds else "not confirmed"


def run_study_conclusions(job: layout.Job) -> None:
    held_out = read_table(layout.RESULTS / "cross_validation" / "predictions.parquet")
    predictions = pd.concat([held_out, read_table(layout.PREDICTIONS / "replica-semeval.parquet")])
    pairs = dict.fromkeys(SCHEMES, read_pairs()) | {"test": read_pairs("semeval")}
    by_scheme = dict(iter(predictions.groupby("scheme")))
    schemes = {scheme: Scores(pairs[scheme], by_scheme[scheme], job.params) for scheme in SCHEMES}
    conclusions = judge_conclusions(schemes, job.params["data"]["source"] == "sample")
    verdicts = {name: conclusion.verdict for name, conclusion in conclusions.items()}
    r = schemes["test"].r("SUGA").value
    write_json(layout.RESULTS / "conclusions.json", verdicts | {"SUGA_r": r and round(r, 4)})
