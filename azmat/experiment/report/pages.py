"""Render the report's pages. All their prose is in the templates, which ask for each exhibit."""

import base64
import re
from pathlib import Path
from typing import Any

from azmat.experiment.report import published, tabulate, wording
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures import idea, intervals, open_points, systems
from azmat.experiment.report.figures.canvas import Drawing, render_figure
from azmat.experiment.report.phrase_study import by_value, on_side
from azmat.experiment.report.tables import Table
from azmat.markup import render
from azmat.trees.parsers import BACKENDS
from azmat.views import wording as explaining

ASSETS = ("templates", "../../views/templates/chunks.html", "../../views/templates/chunks.css")
TEMPLATES = Path(__file__).parent / "templates"
PAGES = "index", "phrases", "replication", "systems", "errors", "open-points", "provenance"


class Exhibits:
    """The figures and tables that the pages have shown, as files by their paths."""

    def __init__(self) -> None:
        self.files: dict[str, str | bytes] = {}
        self._figures = 0

    def figure(self, name: str, draw: Drawing, *arguments: Any) -> tuple[int, str, str]:
        """Its number, and its pictures for a page and for a phone."""
        pictures = render_figure(draw, *arguments)
        self.files |= {f"figures/{name}.svg": pictures.svg, f"figures/{name}.pdf": pictures.pdf}
        self._figures += 1
        return self._figures, _embedded(pictures.svg), _embedded(pictures.phone_svg)

    def table(self, name: str, table: Table, caption: str) -> None:
        self.files[f"tables/{name}.csv"] = table.to_csv()
        self.files[f"tables/{name}.tex"] = table.to_latex(name, caption)


def render_pages(evidence: Evidence) -> dict[str, str | bytes]:
    """Each page and each of their exhibits, by its path in the report."""
    exhibits, views = Exhibits(), Path(explaining.__file__).parent / "templates"
    values = {
        **{name: getattr(wording, name) for name in wording.__all__},
        **{"evidence": evidence, "results": evidence.results, "params": evidence.params},
        **{"idea": idea, "intervals": intervals, "open_points": open_points, "systems": systems},
        **{"exhibits": exhibits, "tabulate": tabulate, "by_value": by_value, "on_side": on_side},
        **{"published": published, "explaining": explaining},
        "parser": BACKENDS[evidence.params["parser"]["backend"]],
    }
    pages = [(name, "") for name in PAGES] + [("benchmark", name) for name in evidence.benchmarks]
    for template, dataset in pages:
        page = f"{template}-{dataset}.html" if dataset else f"{template}.html"
        own = {"page": page, "dataset": dataset, "explained": set()}
        exhibits.files[page] = render(TEMPLATES / f"{template}.html", views, **values, **own)
    return exhibits.files


def _embedded(svg: str) -> str:
    # A hundredth of a point is finer than any screen; scale factors keep their digits.
    paths = re.compile(r'(?<= d=")[^"]*')
    svg = paths.sub(lambda path: re.sub(r"(\.\d\d)\d+", r"\1", path[0]), svg)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
