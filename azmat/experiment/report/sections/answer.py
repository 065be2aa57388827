"""The findings, in sentences that stay true whichever way the results fall."""

from collections.abc import Iterator

from azmat.experiment.report import published
from azmat.experiment.report.document import Alert, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.phrase_study import PhraseStudy, highest
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import (
    COST_OF_FEATURES,
    change,
    compared,
    composer,
    listed,
    ordinal,
    r3,
    r4,
    stated,
)
from azmat.experiment.studies.effects import ALL, CONTRASTS, SPLITS

# As the table says it, and as it follows "Comparing phrases".
_VERDICTS = {
    "Yes": "helps",
    "On one split only": "brings only an unconfirmed gain",
    "Not detectably": "brings no detectable gain",
    "Cannot tell": "cannot be judged",
}


def alerts(evidence: Evidence) -> Iterator[Alert]:
    """What a reader must know before believing any figure."""
    if evidence.is_sample:
        yield Alert(
            "Model-labelled sample: these figures mean nothing.",
            "The sample’s pairs were written and rated by a language model, to show that the "
            "pipeline works. They are not SemEval’s, and nothing here bears on the paper.",
        )
    solver = evidence.results.solver
    if len(failed := solver[~solver["converged"]]):
        yield Alert(
            f"{len(failed)} of {len(solver)} regressor fits did not converge.",
            f"Figures are provisional for: {'; '.join(failed['system'].unique())}. The largest "
            f"duality gap is {failed['gap'].max():.2g}, against a tolerance of "
            f"{evidence.params['svr']['tolerance']:g}. Raise svr.max_iterations in params.yaml.",
        )
    if evidence.repeated.sum() > 0.05 * len(evidence.test):
        yield Alert(
            f"{evidence.repeated.mean():.0%} of the rated test pairs were also trained on.",
            "That flatters the test figures; the section on overlap gives them without.",
        )
    if left_out := sorted({*evidence.test.left_out(), *evidence.unknown.left_out()}):
        yield Alert(
            "Some domains are left out of the means.",
            f"No correlation is defined where ratings do not vary: {listed(left_out)}.",
        )


def answer(evidence: Evidence) -> Section:
    first, *rest = findings(evidence)
    return Section("answer", "Findings", [first, answer_table(evidence), *rest])


def findings(evidence: Evidence) -> list[Paragraph]:
    return [_phrases(evidence), _static(evidence), _contextual(evidence), _replica(evidence)]


def _studies(evidence: Evidence) -> list[PhraseStudy]:
    return [evidence.phrases, *(it.phrases for it in evidence.benchmarks.values())]


def _verdict(study: PhraseStudy, part: str = ALL) -> str:
    development, test = (
        {it.side() for it in study.effects("phrases", split, part).values()} for split in SPLITS
    )
    if test == {"unknown"}:
        return "Cannot tell"
    if study.gains("phrases", part):
        return "Yes"
    return "On one split only" if "above" in development | test else "Not detectably"


def _verdicts(study: PhraseStudy) -> dict[str, str]:
    """By what was judged. A part is named if phrases help there, though not on the whole set."""
    whole = _verdict(study)
    parts = [it for it in study.parts if whole != "Yes" == _verdict(study, it)]
    named = {f"{study.title}’s {it} pairs": "Yes" for it in parts}
    return named | {study.title + " as a whole" * bool(parts): whole}


def _phrases(evidence: Evidence) -> Paragraph:
    studies = _studies(evidence)
    verdicts = {title: it for study in studies for title, it in _verdicts(study).items()}
    clauses = (
        f"{clause} on {listed(titles)}"
        for verdict, clause in _VERDICTS.items()
        if (titles := [title for title, it in verdicts.items() if it == verdict])
    )
    syntax = (
        f"on {it.title} with {_share(names, it)}" for it in studies if (names := it.gains("syntax"))
    )
    text = "A composer is a way to give a phrase a vector. "
    if where := "; ".join(syntax):
        text += f"Real trees beat random ones {where}."
    else:
        text += "None clearly beats its random-tree control on both development and test."
    effects = (it.effects("phrases", split).values() for it in studies for split in SPLITS)
    if any(effect.side() == "below" for split in effects for effect in split):
        text += f" {COST_OF_FEATURES}"
    return Paragraph(text, f"Comparing phrases {'; it '.join(clauses)}.", "phrases")


def _share(names: list[str], study: PhraseStudy) -> str:
    return "every composer" if names == study.composers else listed(map(composer, names))


def answer_table(evidence: Evidence) -> Table:
    rows: list[list[Cell]] = []
    for study in _studies(evidence):
        for part in study.parts:
            helped, verdict = study.gains("phrases", part), _verdict(study, part)
            best = highest(study.effects("phrases", "development", part), helped or study.composers)
            title = study.title[0].upper() + study.title[1:] + f", {part}" * (part != ALL)
            rows.append(
                [
                    f"{title}\u00a0({study.symbol})",
                    f"Yes: {len(helped)} of {len(study.composers)}" if helped else verdict,
                    composer(best),
                    *(study.effects(it, "test", part).get(best) for it in CONTRASTS),
                ]
            )
    rows += [
        [it.about["title"], f"Not included. {it.about['missing']}", None, None, None]
        for it in evidence.results.benchmarks.values()
        if "missing" in it.about
    ]
    columns = [Column("Benchmark", "text"), Column("Answer", "prose")]
    columns += [Column("Composer", "text"), Column("Gain over words", style=change)]
    columns.append(Column("Over random trees", style=change))
    caption = (
        "“Yes” counts the composers that clearly gain on both development and test. Of those, or "
        "else of all, each row has the test figures of the one that gains most on development."
    )
    return Table("answer", "Do phrases help?", caption, columns, rows)


def _elsewhere(evidence: Evidence, system: str) -> str:
    figures = (
        f"{it.phrases.symbol}\u00a0{r3(r)} on {it.title}"
        for it in evidence.benchmarks.values()
        if (r := it.test.r(system).value) is not None
    )
    return f" It has {listed(found)}." if (found := list(figures)) else ""


def _lead(evidence: Evidence, system: str, name: str) -> str:
    r, ranking = evidence.test.r(system), evidence.results.ranking
    if r.value is None:
        return f"{name} has no test figure."
    if ranking is None or (rank := evidence.rank(system)) is None:
        return f"{name} scores {r4(r.value)} on {evidence.test_name}."
    place = f"{ordinal(rank)} among the {len(ranking)} runs"
    return f"{name} scores {r4(r.value)} on {evidence.test_name}, which would rank {place}."


def _against_winner(evidence: Evidence, system: str) -> str:
    r, ranking = evidence.test.r(system), evidence.results.ranking
    if r.low is None or r.high is None:
        return f"Its r is {stated(r)}."
    limits = f"Its interval, {r4(r.low)} to {r4(r.high)},"
    if ranking is None:
        return f"Its interval is {r4(r.low)} to {r4(r.high)}."
    best = ranking["mean"].max()
    relation = {"above": "lies above", "below": "lies below", "around": "includes"}[r.side(best)]
    return f"{limits} {relation} the 2015 winner’s {r4(best)}."


def _static(evidence: Evidence) -> Paragraph:
    baseline = compared(evidence.test.difference("static", "token-cosine"), "plain word overlap")
    text = f"{_against_winner(evidence, 'static')} It uses no transformer, and is {baseline}."
    text += _elsewhere(evidence, "static")
    return Paragraph(text, _lead(evidence, "static", "The static system"), "systems")


def _contextual(evidence: Evidence) -> Paragraph:
    difference = evidence.test.difference("contextual", "encoder-cosine")
    text = (
        f"{_against_winner(evidence, 'contextual')} It adds a pretrained sentence encoder, and is "
        f"{compared(difference, 'that encoder alone')}."
    )
    text += _elsewhere(evidence, "contextual")
    return Paragraph(text, _lead(evidence, "contextual", "The contextual system"), "systems")


def _replica(evidence: Evidence) -> Paragraph:
    r = evidence.test.r("SUGA")
    lead = "The paper’s own system, rebuilt, " + (
        "has no test figure."
        if r.value is None
        else f"scores {stated(r, r4)} on {evidence.test_name}."
    )
    text = f"It is {compared(evidence.test.difference('SUGA', 'token-cosine'), 'word overlap')}"
    if evidence.is_official:
        text += f"; the authors got {r4(published.TABLE_1['SUGA']['test'])}"
    text += "."
    if not evidence.is_sample:
        found = evidence.conclusions
        others = [f"“{k}” ({it.verdict})" for k, it in found.items() if it.verdict != "holds"]
        held = len(found) - len(others)
        count = ("None", "One", "Two", "Three", "All")[held]
        text += f" {count} of their four conclusions {'is' if held < 2 else 'are'} confirmed here"
        text += f". Not confirmed: {listed(others)}." if others else "."
    return Paragraph(text, lead, "replication")
