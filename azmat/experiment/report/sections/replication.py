"""The paper's two tables from our run, its conclusions, the solver, and our departures."""

from azmat.experiment.report import published
from azmat.experiment.report.departures import departures, open_choices
from azmat.experiment.report.document import Block, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.results import ABLATIONS
from azmat.experiment.report.sections.systems import by_domain
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import change, general, ordinal, r4, whole
from azmat.experiment.studies.conclusions import COMPARISONS
from azmat.experiment.studies.scores import STATISTICS

_SCHEMES = {"unknown": "Unknown domain", "known": "Known domain", "test": "Test"}
_TABLE_2 = {"leaf": "Leaf", "comp": "Comp", "cross": "Cross", "SUGA": "Full"}


def replication(evidence: Evidence) -> Section:
    text = (
        "SUGA joins four subsystems in a linear support vector regressor: surface overlap (S), an "
        "unfolding autoencoder (U), head-word vectors (G) and associative matrices (A). "
        "Tables 1 and 2 are numbered as in the paper."
    )
    if (ranking := evidence.results.ranking) is not None and (rank := evidence.rank("SUGA")):
        theirs = ranking["rank"][ranking["run"].str.startswith("AZMAT")].min()
        text += (
            f" Our SUGA would rank {ordinal(rank)} among the {len(ranking)} runs; the authors’ "
            f"best came {ordinal(int(theirs))}."
        )
    blocks: list[Block] = [Paragraph(text), _table_1(evidence), _table_2(evidence)]
    blocks += [_conclusions(evidence), *_official(evidence), _solver_sentence(evidence)]
    columns = [Column("Topic", "text"), Column("The paper", "prose"), Column("This run", "prose")]
    caption = (
        "From the parameters in force. The appendix has our choices where the paper is silent."
    )
    blocks.append(
        Table("departures", "Departures from the paper.", caption, columns, departures(evidence))
    )
    appendix = [
        by_domain(f"replica_{it}", f"The replica: {name.lower()}.", evidence.schemes[it], ABLATIONS)
        for it, name in _SCHEMES.items()
    ]
    columns = [Column("Question", "prose"), Column("Parameter", "text"), Column("Value", "text")]
    choices = Table(
        "choices", "Our choices where the paper is silent.", "", columns, open_choices(evidence)
    )
    return Section(
        "replication", "The replication", blocks, [*appendix, _solver(evidence), choices]
    )


def _table_1(evidence: Evidence) -> Table:
    columns, rows = [Column("Model", "text")], [list[Cell]([model]) for model in ABLATIONS]
    for scheme, name in _SCHEMES.items():
        beside = evidence.is_official or (scheme != "test" and not evidence.is_sample)
        columns += _pair(name, beside)
        for row, model in zip(rows, ABLATIONS, strict=True):
            row.append(evidence.schemes[scheme].r(model))
            row += [published.TABLE_1[model].get(scheme)] * beside
    caption = (
        f"Weighted mean Pearson r; the appendix has each domain and the plain mean. Unknown: "
        f"{evidence.held_out}. Known: folds stratified by domain."
    )
    if not evidence.is_sample:
        caption += " The paper’s folds differ, so compare orderings rather than levels."
    return Table("table_1", "Leaving out one subsystem.", caption, columns, rows, number="1")


def _table_2(evidence: Evidence) -> Table:
    test, beside = evidence.test, evidence.is_official
    domains = list(published.DOMAINS if beside else test.domains)
    means = [it for it in STATISTICS if it != "pooled"]
    rows = [list[Cell]([name]) for name in (*domains, *(STATISTICS[it] for it in means))]
    columns = [Column("Domain", "text")]
    for system, name in _TABLE_2.items():
        columns += _pair(name, beside)
        ours = [test.in_domain(system, it) for it in domains] + [test.r(system, it) for it in means]
        for place, row in enumerate(rows):
            row += [ours[place], published.TABLE_2[system][place]] if beside else [ours[place]]
    caption = (
        f"Pearson r on {evidence.test_name}, for SUGA trained with only word–word (Leaf), "
        "phrase–phrase (Comp) or word–phrase (Cross) cosines, or with all."
    )
    if beside:
        caption += " The paper’s Full column and its test figure in Table 1 are different runs."
    return Table("table_2", "Words against phrases.", caption, columns, rows, len(means), "2")


def _pair(name: str, beside: bool) -> list[Column]:
    if not beside:
        return [Column(name, style=r4)]
    return [Column(source, style=r4, group=name) for source in ("ours", "paper")]


def _conclusions(evidence: Evidence) -> Table:
    rows: list[list[Cell]] = []
    for name, it in evidence.conclusions.items():
        for test, difference in it.differences.items():
            compared = f"{test[0]} − {test[1]}, {_SCHEMES[test[2]].lower()}"
            rows.append([name, it.verdict, compared, difference])
    columns = [Column("Conclusion", "text"), Column("Verdict", "text")]
    columns += [Column("Comparison", "text"), Column("Difference", style=change)]
    caption = (
        f"Paired differences in weighted mean Pearson r, corrected for {COMPARISONS} comparisons. "
        "A conclusion holds if all its intervals lie above zero; the last, which denies a gain, "
        "if one does and none lies below."
    )
    return Table("conclusions", "The paper’s four conclusions.", caption, columns, rows, merged=2)


def _official(evidence: Evidence) -> list[Block]:
    """The baseline learns nothing, so matching its official figures checks data and scoring."""
    if (ranking := evidence.results.ranking) is None:
        return []
    test, winner = evidence.test, ranking.iloc[0]
    baseline = ranking.set_index("run").loc[published.BASELINE]
    systems = ("token-cosine", "static", "contextual")
    ours = {it: [test.in_domain(system, it) for system in systems] for it in published.DOMAINS}
    ours["mean"] = [test.r(system) for system in systems]
    rows: list[list[Cell]] = [
        ["Weighted mean" if key == "mean" else key, it[0], baseline[key], winner[key], *it[1:]]
        for key, it in ours.items()
    ]
    same = all(r4(it[0].value or 0) == r4(baseline[key]) for key, it in ours.items())
    caption = (
        f"Pearson r on {evidence.test_name}. Our token cosine "
        f"{'matches' if same else 'does not match'} the official baseline to four decimals."
    )
    columns = [Column("Domain", "text")]
    columns += [Column(it, style=r4, group="Token cosine") for it in ("ours", "official")]
    columns += [Column(it, style=r4) for it in (f"Winner ({winner['run']})", *systems[1:])]
    return [Table("official", "The baseline and the winner.", caption, columns, rows, totals=1)]


def _solver_sentence(evidence: Evidence) -> Paragraph:
    solver = evidence.results.solver
    failed = int((~solver["converged"]).sum())
    lead = (
        f"{failed} of {len(solver)} regressor fits did not converge."
        if failed
        else f"All {len(solver)} regressor fits converged."
    )
    text = (
        f"The largest relative duality gap is {solver['gap'].max():.3g} (tolerance "
        f"{evidence.params['svr']['tolerance']:g}), after at most {solver['iterations'].max()} "
        "iterations."
    )
    return Paragraph(text, lead)


def _solver(evidence: Evidence) -> Table:
    rows: list[list[Cell]] = []
    for system, fits in evidence.results.solver.groupby("system", sort=False):
        failed = int((~fits["converged"]).sum())
        state = f"NO: {failed} did not" if failed else "all"
        most = int(fits["iterations"].max())
        rows.append([str(system), len(fits), float(fits["gap"].max()), most, state])
    columns = [Column("Model", "text"), Column("Fits", style=whole)]
    columns += [Column("Largest gap", style=general), Column("Most iterations", style=whole)]
    caption = (
        "The duality gap, relative to the objective, bounds a fit’s distance from the optimum."
    )
    return Table("solver", "The solver.", caption, [*columns, Column("Converged", "text")], rows)
