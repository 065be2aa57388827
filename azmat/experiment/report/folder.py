"""Write the report's folder: the pages and everything that comes with them."""

import re
from pathlib import Path

from azmat.artifacts import write_table
from azmat.datasets.paws import DATASET as PAWS
from azmat.datasets.semeval import write_predictions
from azmat.experiment.report import metrics, runs
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.pages import TEMPLATES, render_pages
from azmat.experiment.report.results import Results
from azmat.experiment.report.tables import rows_to_csv
from azmat.experiment.studies.effects import ALL
from azmat.files import atomic, write_json, write_text


def write_report(results: Results, path: Path) -> None:
    evidence = Evidence(results)
    with atomic(path) as folder:
        for name, content in render_pages(evidence).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        write_json(folder / "metrics.json", metrics.metrics(evidence))
        write_json(folder / "summary.json", metrics.summary(evidence))
        write_text(folder / "references.bib", bibliography(results))
        write_table(folder / runs.FILE, runs.scored_pairs(evidence))
        for name, rows in metrics.plots(evidence).items():
            write_text(folder / "plots" / f"{name}.csv", rows_to_csv(rows))
        _write_predictions(evidence, folder / "predictions")
        _write_benchmarks(evidence, folder / "benchmarks")


def bibliography(results: Results) -> str:
    """A line "% if NAME" in the template starts the entries that depend on NAME being used."""
    params = results.params
    used = {"always", params["data"]["source"], params["parser"]["backend"], *params["composers"]}
    used |= {name.split(".")[0] for name in params["vectors"].values()}
    used |= set(re.findall(r"[\w-]+", " ".join(found.name for found in results.resources.values())))
    groups = (TEMPLATES / "references.bib").read_text(encoding="utf-8").split("% if ")[1:]
    parted = (group.split("\n", 1) for group in groups)
    entries = [text for names, text in parted if used & set(names.split())]
    trained = {dataset for record in results.trained.values() for dataset in record["data"]}
    entries += [
        benchmark.about["citation"]
        for name, benchmark in results.benchmarks.items()
        if name in trained or "missing" not in benchmark.about
    ]
    entries += [PAWS.citation] if "paws" in trained else []
    return "\n\n".join(entry.strip() for entry in entries if entry) + "\n"


def _write_predictions(evidence: Evidence, folder: Path) -> None:
    """Every test line has a score, rated or not, in the order of the input."""
    table = evidence.results.predictions.query("scheme == 'test'")
    for system in evidence.systems:
        scores = table[table["system"] == system].set_index("pair")["prediction"]
        for domain, pairs in evidence.test_pairs.groupby("domain"):
            write_predictions(folder / system, str(domain), scores.loc[pairs["pair"]])


def _write_benchmarks(evidence: Evidence, folder: Path) -> None:
    headings = {"a": "sentence1", "b": "sentence2", "gold": "rating", "part": "part"}
    for name, benchmark in evidence.benchmarks.items():
        pairs = benchmark.given.pairs.reindex(columns=list(headings), fill_value=ALL)
        pairs = pairs.rename(columns=headings)
        tables = {"predictions": pairs.join(benchmark.predictions(evidence.systems))}
        if benchmark.repeated.any():
            tables["repeated"] = pairs.assign(row=range(1, len(pairs) + 1))[benchmark.repeated]
        for stem, table in tables.items():
            rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
            write_text(folder / name / f"{stem}.csv", rows_to_csv([table.columns, *rows]))
