"""A section for each further benchmark: the systems, the phrase study and the worst errors."""

from collections.abc import Iterator

from azmat.experiment.report.benchmark import BenchmarkEvidence
from azmat.experiment.report.document import Block, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.sections.errors import error_table
from azmat.experiment.report.sections.phrases import study_blocks, study_tables
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.training import trained_on
from azmat.experiment.report.wording import counted, listed
from azmat.experiment.studies.effects import ALL


def benchmarks(evidence: Evidence) -> Iterator[Section]:
    for name, it in evidence.benchmarks.items():
        variants = [system for system in evidence.systems if system not in evidence.headline]
        blocks: list[Block] = [
            _introduction(it),
            _scores(evidence, it, "systems", evidence.headline, published=True),
            *study_blocks(it.phrases, evidence.confidence),
        ]
        if len(it.test):
            scale = it.about["scale"]
            blocks.append(error_table(f"{name}_worst_errors", it.test, it.given.predictions, scale))
        appendix = [
            _scores(evidence, it, "replica", variants, published=False),
            *study_tables(it.phrases, evidence.confidence),
        ]
        yield Section(f"benchmark-{name}", it.title, blocks, appendix)


def _introduction(it: BenchmarkEvidence) -> Paragraph:
    low, high = it.about["scale"]
    text = f"{counted(len(it.test), 'test pair')}, rated from {low:g} to {high:g}"
    if parts := [f"{len(scores):,} {part}" for part, scores in it.parts.items() if part != ALL]:
        text += f", among them {listed(parts)}"
    train = it.given.phrases["pairs"].query("split == 'train'")
    whose = "its own" if it.about["trains"] else "the main"
    text += f". The phrase study is fitted to {whose} {counted(len(train), 'training pair')}. "
    if "family" in it.given.pairs:
        text += "Pairs of one family stay together in folds and resamples. "
    if repeated := int(it.repeated.sum()):
        text += (
            f"Test pairs that are also in the main training set, case and punctuation aside: "
            f"{repeated:,}; benchmarks/{it.name}/repeated.csv lists them. "
        )
    text += f"Every prediction is in benchmarks/{it.name}/predictions.csv."
    return Paragraph(text + (f" Terms: {it.about['terms']}" if it.about["terms"] else ""))


def _scores(
    evidence: Evidence, it: BenchmarkEvidence, name: str, systems: list[str], published: bool
) -> Table:
    subsets = {part.capitalize(): scores for part, scores in it.parts.items()}
    if it.repeated.any():
        subsets["Without repeated pairs"] = it.without_repeated
    rows: list[list[Cell]] = [
        [system, trained_on(evidence, system), *(scores.r(system) for scores in subsets.values())]
        for system in systems
    ]
    caption, others = f"Test figures, in {it.measure}.", it.about["published"] if published else ()
    sources = list(dict.fromkeys(other["source"] for other in others if other.get("source")))
    for other in others:
        mark = f" [{sources.index(other['source']) + 1}]" if other.get("source") else ""
        figures = [other.get(part) for part in it.parts] + [None] * (len(subsets) - len(it.parts))
        rows.append([other["system"] + mark, other.get("trained_on"), *figures])
    if others:
        caption += " Rows without an interval are others’ results, with no paired test."
        caption += "".join(f" [{at}] {source}." for at, source in enumerate(sources, 1))
    columns = [Column("System", "text"), Column("Trained on", "prose"), *map(Column, subsets)]
    title = f"The {'systems' if published else 'replica’s variants'} on {it.title}."
    return Table(f"{it.name}_{name}", title, caption, columns, rows)
