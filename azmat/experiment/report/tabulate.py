"""The contents of each table. The templates give them their names, titles and captions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from azmat.experiment.report import evidence as facts
from azmat.experiment.report import tables
from azmat.experiment.report.evidence import PUBLISHED, REFERENCES, Evidence, Finding, PhraseStudy
from azmat.experiment.report.paper_figures import SHARES
from azmat.experiment.report.tables import Cell, Column, Style, Table, change, r4, score, whole
from azmat.experiment.scores import ALL, SPLITS, STATISTICS, Scores
from azmat.experiment.stages.phrases import MEAN
from azmat.stats.bootstrap import Estimate
from azmat.systems.baselines import token_cosine
from azmat.views.wording import HEADINGS, cells

SCHEMES = {"unknown": "Unknown domain", "known": "Known domain", "test": "Test"}
_GENERAL, _PERCENT = "{:.3g}".format, "{:.1%}".format
_TABLE_2 = {"leaf": "Leaf", "comp": "Comp", "cross": "Cross", "SUGA": "Full"}
_ARMS = {"leaves": "Words", "phrases": "With phrases", "random": "With random trees"}


def texts(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Rows that a template wrote."""
    columns = zip(headings, zip(*rows, strict=True), strict=False)
    return Table(*(Column(*column, prose=place > 0) for place, column in enumerate(columns)))


def answer(findings: Sequence[Finding]) -> Table:
    gains = {"phrases": "Gain over words", "syntax": "Over random trees"}
    columns = [
        Column("Benchmark", (f"{row.title}\u00a0({row.study.measure[-1]})" for row in findings)),
        Column("Answer", (row.verdict for row in findings), prose=True),
        Column("Composer", (tables.composer(row.composer) for row in findings)),
    ]
    for contrast, heading in gains.items():
        columns.append(Column(heading, (row.effect(contrast, "test") for row in findings), change))
    return Table(*columns)


def phrase_effects(study: PhraseStudy, contrasts: Mapping[str, str]) -> Table:
    """``contrasts`` has each one's heading."""
    cases = product(contrasts, SPLITS)
    columns = {(contrasts[c], split): partial(study.effects, c, split) for c, split in cases}
    return _by_part(study, columns, change)


def phrase_arms(study: PhraseStudy) -> Table:
    cases = product(SPLITS, _ARMS)
    columns = {(s.capitalize(), _ARMS[arm]): partial(study.arm, arm, s) for s, arm in cases}
    return _by_part(study, columns, r4)


def phrase_composers(study: PhraseStudy) -> Table:
    return _by_part(study, {("", split): partial(study.between, split) for split in SPLITS}, change)


def _by_part(
    study: PhraseStudy, columns: Mapping[tuple[str, str], Callable], style: Style
) -> Table:
    """Under its group and name, each column gives a part's figures by composer, or by two."""
    figures = {}
    for heading, of_part in columns.items():
        figures[heading] = {(p, key): cell for p in study.parts for key, cell in of_part(p).items()}
    keys = dict.fromkeys(key for cells in figures.values() for key in cells)
    rows = sorted(keys, key=lambda row: study.parts.index(row[0]))
    names = (" − ".join(map(tables.composer, [k] if isinstance(k, str) else k)) for _, k in rows)
    parts = [Column("Part", (part for part, _ in rows))] if study.parts != [ALL] else []
    values = (Column(name, map(figures[top, name].get, rows), style, top) for top, name in figures)
    return Table(*parts, Column("Composer", names), *values, merged=len(parts))


def phrase_seeds(seeds: pd.DataFrame) -> Table:
    """From the figures of ``seed_figures``."""
    r = seeds.dropna().set_index(["composer", "arm", "split", "seed"])["r"].to_dict()
    rows = [row for row in dict.fromkeys(key[:2] for key in r) if row[1] in _ARMS]
    columns = [
        Column("Composer", (tables.composer(name) for name, _ in rows)),
        Column("Arm", (_ARMS[arm] for _, arm in rows)),
        Column("Development", (r.get((*row, "train", MEAN)) for row in rows), r4),
    ]
    for seed in sorted(set(seeds["seed"])):
        heading = "Averaged" if seed == MEAN else f"Seed {seed}"
        columns.append(Column(heading, (r.get((*row, "test", seed)) for row in rows), r4, "Test"))
    return Table(*columns, merged=1)


def systems(evidence: Evidence) -> Table:
    names, trained = evidence.ranked, evidence.results.trained
    columns = [
        Column("System", names),
        Column("What it is", (trained[name].get("about") for name in names), prose=True),
        Column("Development", map(evidence.development.r, names), r4),
        Column("Test", map(evidence.test.r, names), r4),
    ]
    if evidence.is_official:
        ahead = (rank and rank - 1 for rank in map(evidence.rank, names))
        columns.append(Column("2015 runs ahead", ahead, whole))
    return Table(*columns)


def training(evidence: Evidence) -> Table:
    sizes = map(evidence.training_sets, evidence.ranked)
    sets = (tables.listed(f"{n} ({of[n]:,} pairs)" for n in of) or "no ratings" for of in sizes)
    columns = [Column("System", evidence.ranked), Column("Trained on", sets, prose=True)]
    if any(aucs := [evidence.results.trained[name].get("auc") for name in evidence.ranked]):
        columns.append(Column("PAWS AUC", aucs))
    return Table(*columns)


def by_domain(scores: Scores, names: Sequence[str]) -> Table:
    sizes = [*map(len, scores.domains.values()), *[len(scores)] * len(STATISTICS)]
    rows = [*scores.domains, *STATISTICS.values()]
    columns = [Column("Domain", rows), Column("Pairs", sizes, whole)]
    for name in filter(scores.__contains__, names):
        domains = (scores.in_domain(name, domain) for domain in scores.domains)
        columns.append(Column(name, [*domains, *(scores.r(name, key) for key in STATISTICS)], r4))
    return Table(*columns, totals=len(STATISTICS))


def benchmark(
    evidence: Evidence, found: facts.BenchmarkEvidence, names: list[str], others: Sequence = ()
) -> Table:
    """``others`` are published results, numbered so that the caption can give their sources."""
    cited = (f"{other['system']} [{number}]" for number, other in enumerate(others, 1))
    sets = [tables.listed(evidence.training_sets(name)) or "no ratings" for name in names]
    sets += [other.get("trained_on") for other in others]
    columns = [Column("System", [*names, *cited]), Column("Trained on", sets, prose=True)]
    for part, scores in (found.parts | {"without repeated pairs": found.unrepeated}).items():
        if scores is not None:
            theirs = (other.get(part) for other in others)
            columns.append(Column(part.capitalize(), [*map(scores.r, names), *theirs]))
    return Table(*columns)


def worst_errors(errors: Sequence[facts.WorstError], system: str) -> Table:
    def why(error: facts.WorstError) -> str:
        found = cells(error.reasons.chunked) if error.reasons else {}
        return ". ".join(f"{HEADINGS[heading]}: {text}" for heading, text in found.items() if text)

    return Table(
        Column("From", (error.group for error in errors)),
        Column("A", (error.a for error in errors), prose=True),
        Column("B", (error.b for error in errors), prose=True),
        Column("Rating", (error.rating for error in errors), score),
        Column(system, (error.score for error in errors), score),
        Column("Why", map(why, errors), prose=True),
    )


def contrasts(frame: pd.DataFrame) -> Table:
    """One frame's sentences, as each system scores them."""
    pairs = frame.drop_duplicates("kind")
    columns = [Column("Change", pairs["kind"]), Column("Sentence", pairs["b"], prose=True)]
    columns += [Column(str(name), rows["score"], score) for name, rows in frame.groupby("system")]
    columns.append(Column("token-cosine", map(token_cosine, pairs["a"], pairs["b"]), score))
    return Table(*columns)


def table_1(evidence: Evidence) -> Table:
    columns = [Column("Model", PUBLISHED.TABLE_1)]
    for scheme, name in SCHEMES.items():
        ours = [evidence.schemes[scheme].r(model) for model in PUBLISHED.TABLE_1]
        theirs = [figures.get(scheme) for figures in PUBLISHED.TABLE_1.values()]
        comparable = evidence.is_official or (scheme != "test" and not evidence.is_sample)
        columns += _beside(name, ours, theirs if comparable else ())
    return Table(*columns)


def table_2(evidence: Evidence) -> Table:
    test = evidence.test
    domains = PUBLISHED.DOMAINS if evidence.is_official else test.domains
    columns = [Column("Domain", [*domains, "Mean", "Weighted mean"])]
    for model, name in _TABLE_2.items():
        ours = [test.in_domain(model, domain) for domain in domains]
        ours += [test.r(model, "mean"), test.r(model)]
        columns += _beside(name, ours, PUBLISHED.TABLE_2[model] if evidence.is_official else ())
    return Table(*columns, totals=2)


def _beside(name: str, ours: Sequence[Cell], theirs: Sequence[Cell]) -> list[Column]:
    if not theirs:
        return [Column(name, ours, r4)]
    return [Column("ours", ours, r4, name), Column("paper", theirs, r4, name)]


def conclusions(evidence: Evidence, claims: Mapping[str, str]) -> Table:
    rows = [
        (claims[name], verdict, f"{first} − {second}, {SCHEMES[scheme].lower()}", difference)
        for name, (differences, verdict) in evidence.conclusions.items()
        for (first, second, scheme), difference in differences.items()
    ]
    headings = "Conclusion", "Verdict", "Comparison", "Difference"
    columns = map(partial(Column, style=change), headings, zip(*rows, strict=True))
    return Table(*columns, merged=2)


def official(evidence: Evidence, ranking: pd.DataFrame) -> Table:
    def ours(system: str) -> list[Estimate]:
        domains = (evidence.test.in_domain(system, domain) for domain in PUBLISHED.DOMAINS)
        return [*domains, evidence.test.r(system)]

    runs = ranking.set_index("run")[[*PUBLISHED.DOMAINS, "mean"]].T
    return Table(
        Column("Domain", [*PUBLISHED.DOMAINS, "Weighted mean"]),
        Column("ours", ours("token-cosine"), r4, "Token cosine"),
        Column("official", runs[PUBLISHED.BASELINE], r4, "Token cosine"),
        Column(f"Winner ({runs.columns[0]})", runs.iloc[:, 0], r4),
        Column(evidence.best, ours(evidence.best), r4),
        totals=1,
    )


def solver(fits: pd.DataFrame) -> Table:
    models = fits.groupby("system", sort=False)
    failures = models.size() - models["converged"].sum()
    return Table(
        Column("Model", fits["system"].unique()),
        Column("Fits", models.size(), whole),
        Column("Largest gap", models["gap"].max(), _GENERAL),
        Column("Most iterations", models["iterations"].max(), whole),
        Column("Converged", (f"NO: {count} did not" if count else "all" for count in failures)),
    )


def variants(evidence: Evidence, experiment: str) -> Table:
    figures, effects = evidence.experiments[experiment].of(), evidence.variant_effects(experiment)
    against = Column(f"Against “{REFERENCES[experiment]}”", map(effects.get, figures), change)
    return Table(Column("Variant", figures), Column("r", figures.values(), r4), against)


def depths(evidence: Evidence) -> Table:
    alone, beyond = evidence.depth_signal(), evidence.depth_signal("partial_")
    sizes = evidence.results.grouping["depth_pairs"].query("depth_a <= depth_b")["pairs"]
    return Table(
        Column("Depths", (f"{x} and {y}" for x, y in alone)),
        Column("Pairs", sizes, whole),
        Column("r", alone.values()),
        Column("Partial r", (r if y else None for (_, y), r in beyond.items())),
    )


def c_curve(curves: Mapping[str, Mapping[float, Estimate]]) -> Table:
    training = Column("Training", curves["train"].values(), r4)
    held_out = Column("Held out", curves["unknown"].values(), r4)
    return Table(Column("C", curves["train"], _GENERAL), training, held_out)


def widths(losses: pd.DataFrame) -> Table:
    shares = (
        Column(name, losses[f"{group.lower()}_{key}"], _PERCENT, group)
        for group, parts in SHARES.items()
        for key, name in parts.items()
    )
    return Table(Column("Subsystem", losses["subsystem"]), *shares)


def overlap(evidence: Evidence) -> Table:
    names, without = evidence.ranked, evidence.without_overlap
    subsets = {"All": evidence.test, "Without repeated pairs": without["pairs"]}
    subsets["Without shared sentences"] = without["sentences"]
    figures = (Column(f"{key} ({len(on):,})", map(on.r, names), r4) for key, on in subsets.items())
    return Table(Column("System", names), *figures)


def coverage(vectors: Mapping[str, Mapping[str, Any]]) -> Table:
    table = pd.DataFrame(vectors.values())
    lists = table["commonest_unknown"]
    unknown = (", ".join(f"{w!r}\u00a0({n:,})" for w, n in words) or "none" for words in lists)
    return Table(
        Column("Vectors", vectors),
        Column("Dimensions", table["dimensions"], whole),
        Column("Tokens", table["token_coverage"], _PERCENT),
        Column("Types", table["type_coverage"], _PERCENT),
        Column("Commonest unknown words", unknown, prose=True),
    )
