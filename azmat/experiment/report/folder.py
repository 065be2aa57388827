"""Write the report's folder. The templates hold all the prose, and ask for each exhibit."""

import base64
import re
from inspect import getmembers, isfunction
from pathlib import Path
from typing import Any

from azmat.artifacts import write_table
from azmat.datasets.semeval import write_predictions
from azmat.datasets.structure import PAWS
from azmat.experiment.report import metrics, paper_figures, score_figures, tables, tabulate
from azmat.experiment.report.canvas import Drawing, render_figure
from azmat.experiment.report.evidence import PUBLISHED, Evidence, Results, by_value, on_side
from azmat.experiment.scores import ALL
from azmat.files import atomic, write_json, write_text
from azmat.markup import VIEWS, render
from azmat.trees.parsers import BACKENDS
from azmat.views import wording as explaining

ASSETS = ("templates", "../../views/templates/chunks.html", "../../views/templates/chunks.css")
PAGES = "index", "phrases", "replication", "systems", "errors", "open-points", "provenance"


def write_report(results: Results, path: Path) -> None:
    evidence = Evidence(results)
    with atomic(path) as folder:
        for name, content in render_pages(evidence).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        write_json(folder / "metrics.json", metrics.metrics(evidence))
        write_json(folder / "summary.json", metrics.summary(evidence))
        write_text(folder / "references.bib", bibliography(results))
        write_table(folder / metrics.FILE, metrics.scored_pairs(evidence))
        for name, rows in metrics.plots(evidence).items():
            write_text(folder / "plots" / f"{name}.csv", tables.rows_to_csv(rows))
        _write_predictions(evidence, folder / "predictions")
        _write_benchmarks(evidence, folder / "benchmarks")


def bibliography(results: Results) -> str:
    """A line "% if NAME" in the template starts the entries that depend on NAME being used."""
    params = results.params
    used = {"always", params["data"]["source"], params["parser"]["backend"], *params["composers"]}
    used |= {name.split(".")[0] for name in params["vectors"].values()}
    used |= set(re.findall(r"[\w-]+", " ".join(found.name for found in results.resources.values())))
    groups = (tables.TEMPLATES / "references.bib").read_text(encoding="utf-8").split("% if ")[1:]
    parted = (group.split("\n", 1) for group in groups)
    entries = [text for names, text in parted if used & set(names.split())]
    trained = {dataset for record in results.trained.values() for dataset in record["data"]}
    about = {name: benchmark.about for name, benchmark in results.benchmarks.items()}
    entries += [about[n]["citation"] for n in about if n in trained or "missing" not in about[n]]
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
        files = {"predictions": pairs.join(benchmark.predictions(evidence.systems))}
        if benchmark.repeated.any():
            files["repeated"] = pairs.assign(row=range(1, len(pairs) + 1))[benchmark.repeated]
        for stem, table in files.items():
            rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
            write_text(folder / name / f"{stem}.csv", tables.rows_to_csv([table.columns, *rows]))


class Exhibits:
    """The figures and tables that the pages have shown, as files by their paths."""

    def __init__(self) -> None:
        self.files: dict[str, str | bytes] = {}
        self._figures = 0

    def figure(self, name: str, draw: Drawing, *arguments: Any) -> tuple[int, str, str]:
        """Its number, and its pictures for a page and for a phone."""
        svg, phone_svg, pdf = render_figure(draw, *arguments)
        self.files |= {f"figures/{name}.svg": svg, f"figures/{name}.pdf": pdf}
        self._figures += 1
        return self._figures, _embedded(svg), _embedded(phone_svg)

    def table(self, name: str, table: tables.Table, caption: str) -> None:
        self.files[f"tables/{name}.csv"] = table.to_csv()
        self.files[f"tables/{name}.tex"] = table.to_latex(name, caption)


def render_pages(evidence: Evidence) -> dict[str, str | bytes]:
    """Each page and each of their exhibits, by its path in the report."""
    exhibits = Exhibits()
    values = {
        **dict(getmembers(tables, isfunction)),
        **{"evidence": evidence, "results": evidence.results, "params": evidence.params},
        **{"paper_figures": paper_figures, "score_figures": score_figures},
        **{"exhibits": exhibits, "tabulate": tabulate, "by_value": by_value, "on_side": on_side},
        **{"published": PUBLISHED, "explaining": explaining},
        "parser": BACKENDS[evidence.params["parser"]["backend"]],
    }
    pages = [(name, "") for name in PAGES] + [("benchmark", name) for name in evidence.benchmarks]
    for template, dataset in pages:
        page = f"{template}-{dataset}.html" if dataset else f"{template}.html"
        own = {"page": page, "dataset": dataset, "explained": set()}
        exhibits.files[page] = render(tables.TEMPLATES / f"{template}.html", VIEWS, **values | own)
    return exhibits.files


def _embedded(svg: str) -> str:
    # A hundredth of a point is finer than any screen; scale factors keep their digits.
    paths = re.compile(r'(?<= d=")[^"]*')
    svg = paths.sub(lambda path: re.sub(r"(\.\d\d)\d+", r"\1", path[0]), svg)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
