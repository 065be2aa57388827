"""Do the systems see a swap of roles or a negation, which a bag of words cannot?"""

from functools import partial

import pandas as pd

from azmat.experiment.report.document import Figure, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.contrasts import draw_contrasts
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import listed, score
from azmat.systems.baselines import token_cosine

# Each change of meaning should score below the passive, which keeps it.
_REFERENCE, _CHANGES = "passive", ("role swap", "negation")


def below_passive(contrasts: pd.DataFrame) -> dict[str, dict[str, int]]:
    """By system and kind of change, in how many frames it scores below the passive."""
    counts = {}
    for system, rows in contrasts.groupby("system", sort=False):
        scores = rows.pivot(index="frame", columns="kind", values="score")
        counts[str(system)] = {it: int((scores[it] < scores[_REFERENCE]).sum()) for it in _CHANGES}
    return counts


def contrasts(evidence: Evidence) -> Section:
    table = evidence.results.contrasts
    counts, frames = below_passive(table), table["frame"].nunique()
    text = (
        f"Each of {frames} model-written sentences is paired with its passive and a paraphrase, "
        "which keep its meaning, and with a role swap and a negation, which do not. "
    )
    clauses = (
        f"{listed(f'{count} {kind}s' for kind, count in kinds.items())} with {system}"
        for system, kinds in counts.items()
    )
    text += f"Of the {frames} of each, these score below the passive: {'; '.join(clauses)}."
    figure = Figure(
        "contrasts",
        "Small changes of wording.",
        "One dot for each sentence. The upper two rows should lie to the right of the lower two. "
        "No system was trained on these sentences. SemEval’s pairs seldom isolate such changes; "
        "those of STS3k and PAWS do, and the first section says which systems learned from them.",
        f"Scores by kind of change. {text}",
        partial(draw_contrasts, table),
    )
    first = table[table["frame"] == table["frame"].iloc[0]]
    rows: list[list[Cell]] = []
    for kind, it in first.groupby("kind", sort=False):
        a, b = it["a"].iloc[0], it["b"].iloc[0]
        rows.append([str(kind), b, *it["score"], token_cosine(a, b)])
    columns = [Column("Change", "text"), Column("Sentence", "prose")]
    columns += [Column(name, style=score) for name in (*counts, "token-cosine")]
    caption = f"Each against “{first['a'].iloc[0]}” Token cosine runs from 0 to 1."
    example = Table("contrasts", "The first sentence.", caption, columns, rows)
    return Section("contrasts", "Role swaps and negation", [Paragraph(text), figure, example])
