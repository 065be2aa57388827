"""Single pairs: where the systems go most wrong, and what they make of small changes."""

import numpy as np

from azmat.experiment.report.document import Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import score

_EACH_WAY = 3
_SYSTEMS = ("static", "contextual")


def worst_errors(evidence: Evidence) -> Section:
    title, test = "The worst errors", evidence.test
    if not len(test):
        return Section("errors", title, [Paragraph("No test pair is rated.")])
    errors = test.predictions["static"] - test.gold
    order = np.argsort(-np.abs(errors), kind="stable")
    worst = [at for sign in (1, -1) for at in order[sign * errors[order] > 0][:_EACH_WAY]]
    rows: list[list[Cell]] = [
        [
            *test.pairs.iloc[at][["domain", "a", "b"]],
            *(float(it[at]) for it in (test.gold, *(test.predictions[s] for s in _SYSTEMS))),
        ]
        for at in worst
    ]
    columns = [Column("Domain", "text"), Column("A", "prose"), Column("B", "prose")]
    columns += [Column(name, style=score) for name in ("Rating", *_SYSTEMS)]
    caption = (
        "The test pairs that it most overrates, then those that it most underrates. "
        "The command “azmat explain A B --model data/models/static.azmat” shows why."
    )
    table = Table("worst_errors", "Where static is furthest off.", caption, columns, rows)
    return Section("errors", title, [table])
