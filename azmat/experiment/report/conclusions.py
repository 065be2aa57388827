"""The paper's four conclusions, each put to the comparisons on which its authors drew."""

from dataclasses import dataclass
from typing import NamedTuple

from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.scores import Estimate


class Test(NamedTuple):
    """The conclusion predicts that ``first`` scores above ``second``."""

    first: str
    second: str
    scheme: str


_SCHEMES = ("unknown", "known", "test")
CLAIMS = {
    "leaves_beat_phrases": (
        "Leaves beat phrases",
        [Test("leaf", other, "test") for other in ("comp", "cross")],
    ),
    "full_model_overfits": (
        "The full model overfits",
        [Test(part, "SUGA", "test") for part in ("leaf", "comp", "cross")],
    ),
    "surface_complements": (
        "Surface features are complementary",
        [Test("SUGA", "UGA", scheme) for scheme in _SCHEMES],
    ),
    "matrices_do_not_help": (
        "The matrices do not help",
        [Test("SUG", "SUGA", scheme) for scheme in _SCHEMES],
    ),
}
COMPARISONS = sum(len(tests) for _, tests in CLAIMS.values())
HOLDS = "holds"


@dataclass(frozen=True)
class Conclusion:
    name: str
    claim: str
    differences: dict[Test, Estimate]
    verdict: str


def conclusions(evidence: Evidence) -> list[Conclusion]:
    found = []
    for name, (claim, tests) in CLAIMS.items():
        differences = {
            test: evidence.schemes[test.scheme].difference(test.first, test.second, COMPARISONS)
            for test in tests
        }
        judged = verdict(list(differences.values()), denies=name == "matrices_do_not_help")
        found.append(
            Conclusion(name, claim, differences, "not judged" if evidence.is_sample else judged)
        )
    return found


def verdict(differences: list[Estimate], denies: bool = False) -> str:
    """An interval around zero does not prove a claim that ``denies`` a gain; it lets it stand."""
    sides = {difference.side() for difference in differences}
    if "below" in sides:
        return "mixed" if "above" in sides else "contradicted"
    if sides == {"above"}:
        return HOLDS
    if denies and "unknown" not in sides:
        return HOLDS if "above" in sides else "not contradicted"
    return "partly holds" if "above" in sides else "undecided"
