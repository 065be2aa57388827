"""Put the sections in order and render them as one page."""

import base64
import re
from collections.abc import Mapping, Sequence
from itertools import count, product
from pathlib import Path
from string import ascii_uppercase

from azmat.experiment.report.document import Figure, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.published import CITATION
from azmat.experiment.report.sections import (
    answer,
    benchmarks,
    contrasts,
    errors,
    open_points,
    phrases,
    provenance,
    replication,
    systems,
)
from azmat.experiment.report.tables import Table, show
from azmat.experiment.report.wording import counted
from azmat.markup import render

ASSETS = ("templates/report.html", "templates/report.css")

_DETAILS = (
    systems.domains,
    open_points.depths,
    open_points.saturation,
    open_points.regulariser,
    open_points.widths,
    open_points.autoencoder,
    errors.worst_errors,
    contrasts.contrasts,
    replication.replication,
    provenance.overlap,
    provenance.coverage,
    provenance.provenance,
)


def build_sections(evidence: Evidence) -> list[Section]:
    """The first is the answer, which the page sets apart."""
    return [
        *(build(evidence) for build in (answer.answer, systems.standing, phrases.phrases)),
        *benchmarks.benchmarks(evidence),
        *(build(evidence) for build in _DETAILS),
    ]


def figures_of(sections: Sequence[Section]) -> list[Figure]:
    return [block for it in sections for block in it.blocks if isinstance(block, Figure)]


def tables_of(sections: Sequence[Section]) -> list[Table]:
    """In the page's order: the appendix comes last."""
    tables = [block for it in sections for block in it.blocks if isinstance(block, Table)]
    return tables + [table for it in sections for table in it.appendix]


def to_page(
    evidence: Evidence, sections: Sequence[Section], drawings: Mapping[str, tuple[str, str]]
) -> str:
    """``drawings`` has each figure's SVG for the page and for a phone."""
    letters = ("".join(it) for size in count(1) for it in product(ascii_uppercase, repeat=size))
    train, test = evidence.unknown, evidence.test
    return render(
        Path(__file__).parent / "templates" / "report.html",
        evidence=evidence,
        data=(
            f"The main training set has {counted(len(train), 'pair')} in "
            f"{counted(len(train.domains), 'domain')}; the main test set is {evidence.test_name}, "
            f"{counted(len(test), 'rated pair')} in {counted(len(test.domains), 'domain')}."
        ),
        citation=CITATION,
        alerts=list(answer.alerts(evidence)),
        answer=sections[0],
        sections=sections[1:],
        figure_numbers={it.name: number for number, it in enumerate(figures_of(sections), 1)},
        table_numbers={it.name: it.number or next(letters) for it in tables_of(sections)},
        pictures={name: [_picture(svg) for svg in pair] for name, pair in drawings.items()},
        kind=lambda block: type(block).__name__,
        show=show,
    )


def _picture(svg: str) -> str:
    # A hundredth of a point is finer than any screen; scale factors keep their digits.
    paths = re.compile(r'(?<= d=")[^"]*')
    svg = paths.sub(lambda path: re.sub(r"(\.\d\d)\d+", r"\1", path[0]), svg)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
