"""Write the report's folder: the page and everything that comes with it."""

from pathlib import Path

from azmat.artifacts import write_table
from azmat.datasets.semeval import write_predictions
from azmat.experiment.report import metrics, runs
from azmat.experiment.report.bibliography import bibliography
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.canvas import render_figure
from azmat.experiment.report.page import build_sections, figures_of, tables_of, to_page
from azmat.experiment.report.results import Results
from azmat.experiment.report.table_files import rows_to_csv, to_csv, to_latex
from azmat.experiment.studies.effects import ALL
from azmat.files import atomic, write_json, write_text


def write_report(results: Results, path: Path) -> None:
    evidence = Evidence(results)
    sections = build_sections(evidence)
    figures = {it.name: render_figure(it.draw) for it in figures_of(sections)}
    drawings = {name: (it.svg, it.phone_svg) for name, it in figures.items()}
    with atomic(path) as folder:
        write_text(folder / "index.html", to_page(evidence, sections, drawings))
        write_json(folder / "metrics.json", metrics.metrics(evidence))
        write_json(folder / "summary.json", metrics.summary(evidence))
        write_text(folder / "references.bib", bibliography(evidence))
        write_table(folder / runs.FILE, runs.scored_pairs(evidence))
        for name, figure in figures.items():
            write_text(folder / "figures" / f"{name}.svg", figure.svg)
            (folder / "figures" / f"{name}.pdf").write_bytes(figure.pdf)
        for table in tables_of(sections):
            write_text(folder / "tables" / f"{table.name}.csv", to_csv(table))
            write_text(folder / "tables" / f"{table.name}.tex", to_latex(table))
        for name, rows in metrics.plots(evidence).items():
            write_text(folder / "plots" / f"{name}.csv", rows_to_csv(rows))
        _write_predictions(evidence, folder / "predictions")
        _write_benchmarks(evidence, folder / "benchmarks")


def _write_predictions(evidence: Evidence, folder: Path) -> None:
    """Every test line has a score, rated or not, in the order of the input."""
    table = evidence.results.predictions.query("scheme == 'test'")
    for system in evidence.systems:
        scores = table[table["system"] == system].set_index("pair")["prediction"]
        for domain, pairs in evidence.test_pairs.groupby("domain"):
            write_predictions(folder / system, str(domain), scores.loc[pairs["pair"]])


def _write_benchmarks(evidence: Evidence, folder: Path) -> None:
    headings = {"a": "sentence1", "b": "sentence2", "gold": "rating", "part": "part"}
    for name, it in evidence.benchmarks.items():
        pairs = it.given.pairs.reindex(columns=list(headings), fill_value=ALL).rename(
            columns=headings
        )
        tables = {"predictions": pairs.join(it.predictions(evidence.systems))}
        if it.repeated.any():
            tables["repeated"] = pairs.assign(row=range(1, len(pairs) + 1))[it.repeated]
        for stem, table in tables.items():
            rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
            write_text(folder / name / f"{stem}.csv", rows_to_csv([table.columns, *rows]))
