"""What the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from azmat.experiment.report.figures.canvas import Drawing
from azmat.experiment.report.tables import Table


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # set in bold before the text
    link: str = ""  # the name of the section that holds the evidence


@dataclass(frozen=True)
class Alert:
    lead: str
    text: str


@dataclass(frozen=True)
class Figure:
    name: str  # of its file
    title: str
    caption: str
    alt: str  # what it shows, for a reader who cannot see it
    draw: Drawing


Block = Paragraph | Alert | Figure | Table


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]
    appendix: Sequence[Table] = ()


def not_run(experiment: str) -> Paragraph:
    return Paragraph(f"experiments.{experiment} is switched off in params.yaml.", "Not run.")
