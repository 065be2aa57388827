"""Write the report's folder: the page and everything that comes with it."""

from pathlib import Path

from azmat.datasets.semeval import write_predictions
from azmat.experiment.report import metrics
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.canvas import to_svg
from azmat.experiment.report.page import build_sections, figures_of, tables_of, to_page
from azmat.experiment.report.results import Results
from azmat.experiment.report.table_files import rows_to_csv, to_csv, to_latex
from azmat.files import atomic, write_json, write_text


def write_report(results: Results, path: Path) -> None:
    evidence = Evidence(results)
    sections = build_sections(evidence)
    drawings = {
        it.name: (to_svg(it.draw, narrow=False), to_svg(it.draw, narrow=True))
        for it in figures_of(sections)
    }
    with atomic(path) as folder:
        write_text(folder / "index.html", to_page(evidence, sections, drawings))
        write_json(folder / "metrics.json", metrics.metrics(evidence))
        write_json(folder / "summary.json", metrics.summary(evidence))
        for name, (svg, _) in drawings.items():
            write_text(folder / "figures" / f"{name}.svg", svg)
        for table in tables_of(sections):
            write_text(folder / "tables" / f"{table.name}.csv", to_csv(table))
            write_text(folder / "tables" / f"{table.name}.tex", to_latex(table))
        for name, rows in metrics.plots(evidence).items():
            write_text(folder / "plots" / f"{name}.csv", rows_to_csv(rows))
        _write_predictions(evidence, folder / "predictions")


def _write_predictions(evidence: Evidence, folder: Path) -> None:
    """Every test line has a score, rated or not, in the order of the input."""
    table = evidence.results.predictions.query("scheme == 'test'")
    for system in evidence.systems:
        scores = table[table["system"] == system].set_index("pair")["prediction"]
        for domain, pairs in evidence.test_pairs.groupby("domain"):
            write_predictions(folder / system, str(domain), scores.loc[pairs["pair"]])
