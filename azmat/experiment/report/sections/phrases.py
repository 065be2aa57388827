"""The paper's question, on one data set: does comparing phrases help?"""

from collections.abc import Mapping
from functools import partial

from azmat.experiment.report.document import Block, Figure, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.intervals import draw_forest
from azmat.experiment.report.phrase_study import PhraseStudy, highest
from azmat.experiment.report.sections.seeds import seed_tables
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import COST_OF_FEATURES, change, composer, listed, r4
from azmat.experiment.studies.effects import ALL, SPLITS
from azmat.experiment.studies.scores import Estimate

_CONTRASTS = {"phrases": "Adding phrases to words", "syntax": "Real against random trees"}
_LABEL_CONTRASTS = {
    "brackets": "Real against random brackets",
    "labels": "Real against random labels",
}
_ARMS = {
    "leaves": "Words",
    "phrases": "With phrases",
    "random": "With random trees",
}
_METHOD = (
    "A composer gives each phrase a vector. For each, a model of the similarities of words alone "
    "is compared with one that also sees phrases, each tuned separately. The phrases of random "
    "trees pool the same words without their syntax. They scramble the labels along with the "
    "brackets, which flatters a composer that reads labels. So those get two more controls: "
    "random brackets in which each word keeps its label, and real brackets with random labels."
)


def phrases(evidence: Evidence) -> Section:
    study = evidence.phrases
    blocks = [Paragraph(_METHOD), *study_blocks(study, evidence.confidence)]
    title = f"Do phrases help on {study.title}?"
    return Section("phrases", title, blocks, study_tables(study, evidence.confidence))


def study_blocks(study: PhraseStudy, confidence: str) -> list[Block]:
    def by_split(contrast: str) -> dict[str, dict[str, Estimate]]:
        return {
            split: {composer(name): it for name, it in study.effects(contrast, split).items()}
            for split in SPLITS
        }

    effects = {title: by_split(contrast) for contrast, title in _CONTRASTS.items()}
    added, syntax = effects.values()
    r = study.symbol
    outcome = _sentences(added, f"phrases raise {r}", f"phrases do not help, and {r} falls,")
    if any(it.side() == "below" for split in added.values() for it in split.values()):
        outcome += f" {COST_OF_FEATURES}"
    control = _sentences(syntax, "real trees do better", "random trees do better")
    if readers := study.effects("labels", "test"):
        control += f" Labels are read by {listed(map(composer, readers))}. On both splits,"
        control += ";".join(
            f" real {it} help {listed(map(composer, study.gains(it)))}" for it in _LABEL_CONTRASTS
        )
        control += "."
    figure = Figure(
        f"{study.prefix}phrase_effects",
        f"What phrases add on {study.title}, and whether syntax matters.",
        f"{_caption(study, confidence, 'two contrasts for each composer')} An interval that "
        "crosses the zero line shows no clear effect.",
        f"Forest plot. {outcome}",
        partial(draw_forest, effects, f"Change in {study.measure}"),
    )
    return [
        Paragraph(outcome, "Phrases against words."),
        Paragraph(control, "Real against random trees."),
        *_rivals(study),
        figure,
    ]


def _caption(study: PhraseStudy, confidence: str, family: str) -> str:
    return (
        f"Differences in {study.measure}, with paired {confidence} intervals corrected for "
        f"{family} (Bonferroni, within each split{' and part' * (len(study.parts) > 1)})."
    )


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


def _rivals(study: PhraseStudy) -> list[Paragraph]:
    """The composer that development would choose, against each other one on test."""
    best = highest(study.arm("phrases", "development"), study.composers)
    relations = {
        "above": "better than",
        "around": "not detectably different from",
        "below": "worse than",
        "unknown": "not comparable with",
    }
    rivals: dict[str, list[str]] = {side: [] for side in relations}
    for (first, second), it in study.between("test").items():
        if best == first:
            rivals[it.side()].append(composer(second))
        elif best == second:
            side = {"above": "below", "below": "above"}.get(it.side(), it.side())
            rivals[side].append(composer(first))
    clauses = [f"{relations[side]} {listed(names)}" for side, names in rivals.items() if names]
    text = f"With phrases, {composer(best)} is best on development. On test it is "
    text += (
        f"{'; '.join(clauses)}. Their words’ vectors may differ too. The appendix has all pairs."
    )
    return [Paragraph(text, "Composer against composer.")] if clauses else []


def study_tables(study: PhraseStudy, confidence: str) -> list[Table]:
    def effects(name: str, title: str, contrasts: dict[str, str], family: str) -> Table:
        figures = {
            Column(split, style=change, group=heading): {
                (composer(name), part): it
                for part in study.parts
                for name, it in study.effects(contrast, split, part).items()
            }
            for contrast, heading in contrasts.items()
            for split in SPLITS
        }
        return _table(study, name, title, _caption(study, confidence, family), figures)

    arms = {
        Column(heading, style=r4, group=split.capitalize()): {
            (composer(name), part): it
            for part in study.parts
            for name, it in study.arm(arm, split, part).items()
        }
        for split in SPLITS
        for arm, heading in _ARMS.items()
    }
    between = {
        Column(split, style=change, group=part.capitalize() * (len(study.parts) > 1)): {
            (" − ".join(map(composer, names)), ALL): it
            for names, it in study.between(split, part).items()
        }
        for part in study.parts
        for split in SPLITS
    }
    paired = f"Their arms with phrases. {_caption(study, confidence, 'all pairs of composers')}"
    tables = [
        effects("phrase_effects", "Phrase effects", _CONTRASTS, "two contrasts for each composer"),
        effects(
            "phrase_labels",
            "Brackets and labels apart,",
            _LABEL_CONTRASTS,
            "two contrasts for each composer that reads labels",
        ),
        _table(study, "phrase_arms", "The phrase study’s arms", f"In {study.measure}.", arms),
        _table(study, "phrase_composers", "Composer against composer", paired, between),
        *seed_tables(study, _ARMS),
    ]
    return [table for table in tables if table.rows]


def _table(
    study: PhraseStudy,
    name: str,
    title: str,
    caption: str,
    figures: Mapping[Column, Mapping[tuple[str, str], Estimate]],
) -> Table:
    """``figures[column][composer, part]``. Rows that are all of one part get no column for it."""
    keys = dict.fromkeys(key for cells in figures.values() for key in cells)
    has_parts = any(part != ALL for _, part in keys)
    rows: list[list[Cell]] = [
        [*[part] * has_parts, who, *(cells.get((who, part)) for cells in figures.values())]
        for who, part in sorted(keys, key=lambda key: study.parts.index(key[1]))
    ]
    columns = [*[Column("Part", "text")] * has_parts, Column("Composer", "text"), *figures]
    title = f"{title} on {study.title}."
    return Table(study.prefix + name, title, caption, columns, rows, merged=int(has_parts))
