"""The paper's question: does comparing phrases help?"""

from collections.abc import Mapping
from functools import partial

from azmat.experiment.report.document import Block, Figure, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.intervals import draw_forest
from azmat.experiment.report.scores import Estimate
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import COST_OF_FEATURES, change, composer, listed, r4

SPLITS = ("development", "test")
CONTRASTS = {"phrases": "Adding phrases to words", "syntax": "Real against random trees"}
_ARMS = {"leaves": "Words", "phrases": "With phrases", "random": "With random trees"}


def phrases(evidence: Evidence) -> Section:
    effects = {
        title: {
            split: {composer(name): it for name, it in evidence.effects(contrast, split).items()}
            for split in SPLITS
        }
        for contrast, title in CONTRASTS.items()
    }
    added, syntax = effects.values()
    outcome = _sentences(added, "phrases raise r", "phrases do not help, and r falls,")
    if any(it.side() == "below" for split in added.values() for it in split.values()):
        outcome += f" {COST_OF_FEATURES}"
    text = (
        "A composer gives each phrase a vector. For each, a ridge regression on the similarities "
        "of words alone is compared with one that also sees phrases, each tuned separately. "
        f"{outcome}"
    )
    control = (
        "Phrases of random trees pool the same words without their syntax. "
        f"{_sentences(syntax, 'real trees do better', 'random trees do better')}"
    )
    comparisons = int(evidence.results.phrases["effects"]["comparisons"].max())
    caption = (
        f"Differences in weighted mean Pearson r, with paired {evidence.confidence} intervals "
        f"corrected for {comparisons} comparisons in each split (Bonferroni)."
    )
    figure = Figure(
        "phrase_effects",
        "What phrases add, and whether syntax matters.",
        f"{caption} An interval that crosses the zero line shows no clear effect.",
        f"Forest plot. {outcome}",
        partial(draw_forest, effects),
    )
    columns = [Column("Composer", "text")]
    columns += [Column(it, style=change, group=title) for title in effects for it in SPLITS]
    rows: list[list[Cell]] = [
        [name, *(panel[split][name] for panel in effects.values() for split in SPLITS)]
        for name in added["test"]
    ]
    table = Table("phrase_effects", "Phrase effects.", caption, columns, rows)
    blocks: list[Block] = [Paragraph(text), Paragraph(control), figure]
    return Section("phrases", "Do phrases help?", blocks, [table, _arms(evidence)])


def _sentences(splits: Mapping[str, Mapping[str, Estimate]], above: str, below: str) -> str:
    outcomes = {"above": above, "below": below, "unknown": "there is no interval"}
    sentences = []
    for split, effects in splits.items():
        clauses = [
            f"{outcome} for {'every composer' if len(names) == len(effects) else listed(names)}"
            for side, outcome in outcomes.items()
            if (names := [name for name, it in effects.items() if it.side() == side])
        ]
        sentences.append(f"On {split}, {'; '.join(clauses) or 'every interval holds zero'}.")
    if all(it.side() == "around" for effects in splits.values() for it in effects.values()):
        return "Every interval holds zero, on development and on test."
    return " ".join(sentences)


def _arms(evidence: Evidence) -> Table:
    arms = evidence.results.phrases["arms"]
    found = {
        (it.composer, it.split, it.arm): Estimate.of(it.r, it.low, it.high)
        for it in arms.itertuples()
    }
    columns = [Column("Composer", "text")]
    columns += [
        Column(name, style=r4, group=split.capitalize())
        for split in SPLITS
        for name in _ARMS.values()
    ]
    rows: list[list[Cell]] = [
        [composer(name), *(found[name, split, arm] for split in SPLITS for arm in _ARMS)]
        for name in arms["composer"].unique()
    ]
    return Table(
        "phrase_arms", "The phrase study’s arms.", "Weighted mean Pearson r.", columns, rows
    )
