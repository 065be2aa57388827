"""How the systems score on the test set, overall and by domain."""

from collections.abc import Sequence
from functools import partial

from azmat.experiment.report.document import Block, Figure, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.intervals import draw_rows
from azmat.experiment.report.figures.ranking import draw_ranking, floor
from azmat.experiment.report.figures.scatter import draw_scatter
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.training import trained_on
from azmat.experiment.report.wording import counted, listed, ordinal, r3, r4, stated, whole
from azmat.experiment.studies.scores import STATISTICS, Scores

_DESCRIPTIONS = {
    "contextual": "static, plus a sentence encoder",
    "encoder-cosine": "that encoder’s own cosine",
    "static": "aligned words and their roles",
    "SUGA": "the paper’s system, rebuilt",
    "token-cosine": "word overlap, the task’s baseline",
}
_SCATTERED = ("contextual", "static", "SUGA")
_MOST_SCATTERED_DOMAINS = 5


def standing(evidence: Evidence) -> Section:
    blocks: list[Block] = [_figure(evidence), _table(evidence), _training(evidence)]
    if evidence.is_official:
        text = "The ranks are hindsight: these systems may use resources made after 2015"
        if own := evidence.params["data"]["own_train"]:
            text += f", and were trained on your {listed(own)}"
        text += ". The other runs’ predictions are not at hand, so they get no paired test."
        blocks.append(Paragraph(text))
    return Section("systems", "How the systems score", blocks)


def _figure(evidence: Evidence) -> Figure:
    rows = {system: evidence.test.r(system) for system in evidence.headline}
    alt = "; ".join(f"{system} {stated(r)}" for system, r in rows.items())
    caption = (
        f"Weighted mean Pearson r on {evidence.test_name}, with {evidence.confidence} intervals."
    )
    runs = evidence.results.ranking
    if runs is None:
        draw = partial(draw_rows, rows, "Weighted mean Pearson r")
        return Figure("systems", "The systems on test.", caption, f"Test scores: {alt}.", draw)
    placed = {system: (r, rank) for system, r in rows.items() if (rank := evidence.rank(system))}
    caption += " Grey dots are the runs of 2015"
    if hidden := int((runs["mean"] < floor(placed)).sum()):
        caption += f", of which {hidden} lie below the axis"
    return Figure(
        "systems",
        f"Our systems among the {len(runs)} official runs.",
        f"{caption}. Each of ours is placed as if it alone had been added.",
        f"The official runs, from {r3(runs['mean'].max())} down, and ours among them: {alt}.",
        partial(draw_ranking, runs, placed),
    )


def _table(evidence: Evidence) -> Table:
    columns = [Column("System", "text"), Column("What it is", "prose")]
    columns += [Column("Development", style=r4), Column("Test", style=r4)]
    rows: list[list[Cell]] = [
        [it, _DESCRIPTIONS.get(it), evidence.unknown.r(it), evidence.test.r(it)]
        for it in evidence.headline
    ]
    if evidence.is_official:
        columns.append(Column("Rank", style=lambda rank: ordinal(int(rank))))
        for row, system in zip(rows, evidence.headline, strict=True):
            row.append(evidence.rank(system))
    caption = (
        f"Weighted mean Pearson r. Development is on the training pairs, {evidence.held_out}; "
        "static and contextual were tuned on it, which flatters them there."
    )
    return Table("systems", "Development and test.", caption, columns, rows)


def _training(evidence: Evidence) -> Table:
    columns = [Column("System", "text"), Column("Trained on", "prose")]
    rows: list[list[Cell]] = [[it, trained_on(evidence, it, True)] for it in evidence.headline]
    caption = "Labelled pairs only; the parser, the vectors and the encoder are pretrained."
    if "paws" not in evidence.results.trained["static"].get("data", ()):
        caption += (
            " In this run, static and contextual start from the conflict weights of the shipped "
            "models, which learned them from PAWS-Wiki and STS3k’s development half, parsed by "
            "spaCy. Thousands of ordinary ratings weaken them, so expect lower figures on STS3k."
        )
    aucs = [evidence.results.trained[it].get("auc") for it in evidence.headline]
    if any(auc is not None for auc in aucs):
        columns.append(Column("PAWS AUC"))
        rows = [[*row, auc] for row, auc in zip(rows, aucs, strict=True)]
        caption += " The AUC is for telling PAWS-Wiki’s paraphrases from the rest, cross-validated."
    return Table("training", "What each system was trained on.", caption, columns, rows)


def domains(evidence: Evidence) -> Section:
    test = evidence.test
    title = "Domain by domain"
    if not test.domains:
        return Section("domains", title, [Paragraph("No test pair is rated.")])
    by_size = sorted(test.domains, key=lambda it: -len(test.domains[it]))
    shown = sorted(by_size[:_MOST_SCATTERED_DOMAINS])
    caption = (
        "Each dot is a test pair, and a perfect score lies on the line. Above each panel: its "
        "Pearson r. SUGA’s scores beyond −1 or 6 are drawn at the edge."
    )
    if len(shown) < len(test.domains):
        caption += f" These are the largest of {len(test.domains)} domains; the appendix has all."
    figure = Figure(
        "domains",
        "Scores against ratings.",
        caption,
        f"Scatter plots of score against rating for {listed(_SCATTERED)} in {listed(shown)}.",
        partial(draw_scatter, test, _SCATTERED, shown),
    )
    appendix = [
        by_domain("test_by_domain", "Test, by domain.", test, evidence.headline),
        by_domain(
            "development_by_domain",
            f"Development, by domain, {evidence.held_out}.",
            evidence.unknown,
            [it for it in evidence.headline if it in evidence.unknown],
        ),
    ]
    return Section("domains", title, [*_extremes(test), figure], appendix)


def _extremes(test: Scores) -> list[Paragraph]:
    found = {domain: test.in_domain("static", domain) for domain in test.domains}
    order = sorted((r.value, domain) for domain, r in found.items() if r.value is not None)
    if len(order) < 2:
        return []
    (_, worst), (_, best) = order[0], order[-1]
    text = (
        f"Across {counted(len(order), 'domain')}, the static system’s Pearson r runs from "
        f"{stated(found[worst])} on {worst} to {stated(found[best])} on {best}."
    )
    return [Paragraph(text)]


def by_domain(name: str, title: str, scores: Scores, systems: Sequence[str]) -> Table:
    rows: list[list[Cell]] = [
        [domain, len(at), *(scores.in_domain(system, domain) for system in systems)]
        for domain, at in scores.domains.items()
    ]
    rows += [
        [heading, len(scores), *(scores.r(system, statistic) for system in systems)]
        for statistic, heading in STATISTICS.items()
    ]
    columns = [Column("Domain", "text"), Column("Pairs", style=whole)]
    columns += [Column(system, style=r4) for system in systems]
    caption = (
        "Pearson r in each domain; their mean; their mean weighted by pairs; "
        "and one r over all pairs pooled."
    )
    return Table(name, title, caption, columns, rows, totals=len(STATISTICS))
