"""BibTeX for the data, resources and methods that a run used."""

from pathlib import Path

from azmat.datasets.paws import DATASET as PAWS
from azmat.experiment.report.evidence import Evidence

ASSETS = ("templates/references.bib",)


def bibliography(evidence: Evidence) -> str:
    """A line "% if NAME" in the template starts the entries that depend on NAME being used."""
    params, results = evidence.params, evidence.results
    vectors = (name.split(".")[0] for name in params["vectors"].values())
    used = {"always", params["data"]["source"], params["parser"]["backend"], *vectors}
    used |= {params["contextual"]["encoder"], *params["composers"]}
    groups = (Path(__file__).parent / ASSETS[0]).read_text(encoding="utf-8").split("% if ")[1:]
    entries = [
        text for names, text in (it.split("\n", 1) for it in groups) if used & set(names.split())
    ]
    trained = {dataset for it in results.trained.values() for dataset in it.get("data", ())}
    entries += [
        it.about["citation"]
        for name, it in results.benchmarks.items()
        if name in trained or "missing" not in it.about
    ]
    entries += [PAWS.citation] * ("paws" in trained)
    return "\n\n".join(entry.strip() for entry in entries if entry) + "\n"
