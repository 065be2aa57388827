"""The findings, in sentences that stay true whichever way the results fall."""

from collections.abc import Iterator, Mapping

from azmat.experiment.report import published
from azmat.experiment.report.conclusions import HOLDS, conclusions
from azmat.experiment.report.document import Alert, Paragraph
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.scores import Estimate
from azmat.experiment.report.wording import (
    COST_OF_FEATURES,
    change,
    compared,
    composer,
    listed,
    ordinal,
    r4,
    stated,
)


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


def findings(evidence: Evidence) -> list[Paragraph]:
    return [_phrases(evidence), _static(evidence), _contextual(evidence), _replica(evidence)]


def both_splits(evidence: Evidence, contrast: str, side: str) -> list[str]:
    """The composers whose interval lies on that side of zero on development and on test."""
    development, test = (evidence.effects(contrast, it) for it in ("development", "test"))
    return [name for name in test if development[name].side() == test[name].side() == side]


def _phrases(evidence: Evidence) -> Paragraph:
    development, test = (evidence.effects("phrases", it) for it in ("development", "test"))
    helped, sides = both_splits(evidence, "phrases", "above"), {it.side() for it in test.values()}
    if sides == {"unknown"}:
        lead = "The test data cannot tell whether phrases help."
    elif helped:
        lead = f"Comparing phrases helps with {_share(helped, test)}."
    elif "above" in sides | {it.side() for it in development.values()}:
        lead = "Comparing phrases brings no gain that shows on both development and test."
    else:
        lead = "Comparing phrases brings no detectable gain."
    text = (
        f"Across {len(test)} composers (ways to give a phrase a vector), adding phrases to words "
        f"changes r by {_tally(development, 'development')} and by {_tally(test, 'test')}. "
    )
    if any(it.side() == "below" for it in (*development.values(), *test.values())):
        text += f"{COST_OF_FEATURES} "
    if syntax := both_splits(evidence, "syntax", "above"):
        text += f"On both, real trees clearly beat random ones with {_share(syntax, test)}."
    else:
        text += "No composer clearly beats its random-tree control on both."
    return Paragraph(text, lead, "phrases")


def _share(names: list[str], effects: Mapping[str, Estimate]) -> str:
    if len(names) == len(effects):
        return f"all {len(effects)} composers"
    return f"{len(names)} of {len(effects)} composers: {listed(map(composer, names))}"


def _tally(effects: Mapping[str, Estimate], split: str) -> str:
    values = [it.value for it in effects.values() if it.value is not None]
    if not values:
        return f"an undefined amount on {split}"
    sides = [it.side() for it in effects.values()]
    counts = [
        f"{sides.count(side)} clearly {direction}"
        for side, direction in (("above", "up"), ("below", "down"))
        if side in sides
    ]
    extent = f"{change(min(values))} to {change(max(values))}"
    return f"{extent} on {split} ({', '.join(counts) or 'none clearly'})"


def _lead(evidence: Evidence, system: str, name: str) -> str:
    r, ranking = evidence.test.r(system), evidence.results.ranking
    if r.value is None:
        return f"{name} has no test figure."
    if ranking is None or (rank := evidence.rank(system)) is None:
        return f"{name} scores {r4(r.value)}."
    place = f"{ordinal(rank)} among the {len(ranking)} runs"
    return f"{name} scores {r4(r.value)}, which would rank {place}."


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
    return Paragraph(text, _lead(evidence, "static", "The static system"), "systems")


def _contextual(evidence: Evidence) -> Paragraph:
    difference = evidence.test.difference("contextual", "encoder-cosine")
    text = (
        f"{_against_winner(evidence, 'contextual')} It adds a pretrained sentence encoder, and is "
        f"{compared(difference, 'that encoder alone')}."
    )
    return Paragraph(text, _lead(evidence, "contextual", "The contextual system"), "systems")


def _replica(evidence: Evidence) -> Paragraph:
    r = evidence.test.r("SUGA")
    lead = "The paper’s own system, rebuilt, " + (
        "has no test figure." if r.value is None else f"scores {stated(r, r4)}."
    )
    text = f"It is {compared(evidence.test.difference('SUGA', 'token-cosine'), 'word overlap')}"
    if evidence.is_official:
        text += f"; the authors got {r4(published.TABLE_1['SUGA']['test'])}"
    text += "."
    if not evidence.is_sample:
        found = conclusions(evidence)
        others = [f"“{it.claim.lower()}” ({it.verdict})" for it in found if it.verdict != HOLDS]
        held = len(found) - len(others)
        count = ("None", "One", "Two", "Three", "All")[held]
        text += f" {count} of their four conclusions {'is' if held < 2 else 'are'} confirmed here"
        text += f". Not confirmed: {listed(others)}." if others else "."
    return Paragraph(text, lead, "replication")
