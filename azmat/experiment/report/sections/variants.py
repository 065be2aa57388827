"""Variants of one model, each compared with a reference by a paired interval."""

from functools import partial

from azmat.experiment.report.document import Figure
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.intervals import draw_rows
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import change, listed, r4, stated
from azmat.experiment.studies.scores import Estimate

# What the other variants of each experiment are measured against.
REFERENCES = {"grouping": "depth", "saturation": "plain", "widths": "published"}


def differences(evidence: Evidence, experiment: str) -> dict[str, Estimate]:
    scores, reference = evidence.experiments[experiment], REFERENCES[experiment]
    others = [name for name in scores.predictions if name != reference]
    return {name: scores.difference(name, reference, len(others)) for name in others}


def sentence(evidence: Evidence, experiment: str, reference: str) -> str:
    found = differences(evidence, experiment)
    outcomes = {
        "above": "rises",
        "below": "falls",
        "around": "does not detectably change",
        "unknown": "cannot be compared",
    }
    clauses = [
        f"{outcome} with {listed(names)}"
        for side, outcome in outcomes.items()
        if (names := [_named(name, it) for name, it in found.items() if it.side() == side])
    ]
    return f"Against {reference}, held-out r {'; it '.join(clauses)}."


def _named(name: str, difference: Estimate) -> str:
    clear = difference.side() in ("above", "below")
    return f"“{name}” ({stated(difference, change)})" if clear else f"“{name}”"


def figure(evidence: Evidence, experiment: str, title: str, model: str) -> Figure:
    scores, reference = evidence.experiments[experiment], REFERENCES[experiment]
    rows = {name: scores.r(name) for name in scores.predictions}
    return Figure(
        f"{experiment}_variants",
        title,
        f"{model}, {evidence.held_out}. The dotted line marks “{reference}”. These intervals "
        "are each variant’s own; the text compares by paired ones.",
        "Weighted mean Pearson r: " + "; ".join(f"{k} {stated(r)}" for k, r in rows.items()),
        partial(draw_rows, rows, "Weighted mean Pearson r", reference=reference),
    )


def table(evidence: Evidence, experiment: str, title: str) -> Table:
    scores, found = evidence.experiments[experiment], differences(evidence, experiment)
    columns = [Column("Variant", "text"), Column("r", style=r4)]
    columns.append(Column(f"Against “{REFERENCES[experiment]}”", style=change))
    rows: list[list[Cell]] = [[it, scores.r(it), found.get(it)] for it in scores.predictions]
    caption = (
        f"Weighted mean Pearson r, {evidence.held_out}, and paired differences corrected for "
        f"{len(found)} comparisons."
    )
    return Table(f"{experiment}_variants", title, caption, columns, rows)
