"""Single pairs: where the static system goes most wrong, and why."""

import numpy as np
import pandas as pd

from azmat.experiment.report.document import Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import score
from azmat.experiment.studies.scores import Scores

_EACH_WAY = _REASONS = 3
_SYSTEMS = ("static", "contextual")


def worst_errors(evidence: Evidence) -> Section:
    title = f"The worst errors on {evidence.test_name}"
    if not len(evidence.test):
        return Section("errors", title, [Paragraph("No test pair is rated.")])
    table = error_table("worst_errors", evidence.test, evidence.results.predictions, (0, 5))
    return Section("errors", title, [table])


def error_table(
    name: str, test: Scores, predictions: pd.DataFrame, scale: tuple[float, float]
) -> Table:
    low, high = scale
    gold = 5 * (test.gold - low) / (high - low)
    errors = test.predictions["static"] - gold
    order = np.argsort(-np.abs(errors), kind="stable")
    worst = [at for sign in (1, -1) for at in order[sign * errors[order] > 0][:_EACH_WAY]]
    static = predictions.query("system == 'static' and scheme == 'test'").set_index("pair")
    reasons = static.filter(regex=r"^why\.").loc[test.pairs["pair"]]
    # What most pairs get alike, such as an offset, explains none of them.
    reasons = reasons.mask((reasons - reasons.median()).abs() < 1e-9)
    kind = "part" if "part" in test.pairs else "domain"
    rows: list[list[Cell]] = [
        [
            *test.pairs.iloc[at][[kind, "a", "b"]].fillna(""),
            *(float(it[at]) for it in (gold, *(test.predictions[s] for s in _SYSTEMS))),
            _largest(reasons.iloc[at]),
        ]
        for at in worst
    ]
    columns = [Column(kind.capitalize(), "text"), Column("A", "prose"), Column("B", "prose")]
    columns += [Column(name, style=score) for name in ("Rating", *_SYSTEMS)]
    columns.append(Column("Why", "prose"))
    caption = (
        "The test pairs that it most overrates, then those that it most underrates, with the "
        "largest contributions to its score, less any that most pairs get alike. "
        "The command “azmat explain A B --model data/models/static.azmat” shows the rest."
    )
    if (low, high) != (0, 5):
        caption += f" Ratings are rescaled from {low:g}–{high:g} to 0–5."
    return Table(name, "Where static is furthest off.", caption, columns, rows)


def _largest(contributions: pd.Series) -> str:
    sizes = contributions.dropna().abs()
    shown = (
        f"{name.removeprefix('why.').replace('_', ' ')}\u00a0{contributions[name]:+.2f}"
        for name in sizes[sizes >= 0.005].sort_values(ascending=False).index[:_REASONS]
    )
    return "; ".join(shown).replace("\u00a0-", "\u00a0−") or "nothing unusual"
