"""An evaluation as text for the terminal."""

from collections.abc import Iterable, Iterator

from azmat.errors import printable
from azmat.stats.bootstrap import FEWEST_PAIRS
from azmat.tasks.evaluate import METHODS, Figures

_MEASURES = {
    "mean_error": "mean error",
    "bias": "bias (score minus rating)",
    "within_one": "share within one point",
    "weighted_kappa": "weighted kappa",
}
_LEFT_OUT = {
    "unrated": "left out for lack of a rating",
    "unscored": "left out for lack of a score",
    "skipped": "skipped as bad rows",
}


def evaluation_text(result: Figures) -> str:
    counts = [_pairs(result["pairs"]) + " evaluated"]
    counts += [f"{result[key]:,} {why}" for key, why in _LEFT_OUT.items() if result.get(key)]
    lines = ["; ".join(counts) + ".", "", *_tables(result)]
    overlap = result["seen_in_training"]
    if overlap and overlap["pairs"]:
        lines += [
            f"Warning: {_pairs(overlap['pairs'])} also occurred in the model's training data, "
            "which flatters the figures above.",
            f"Without them ({_pairs(overlap['without']['pairs'])}):",
            "",
            *_tables(overlap["without"]),
        ]
    lines.append(
        f"In brackets: {result['confidence']:.0%} bootstrap intervals, "
        f"given for {FEWEST_PAIRS} pairs or more."
    )
    return "\n".join(lines)


def _tables(result: Figures) -> Iterator[str]:
    systems = {result["system"]: result, **result["others"]}
    rows = [["Pooled over all pairs", "Pearson r", "Spearman rho"]]
    rows += [_row(name, found) for name, found in {**systems, **result["baselines"]}.items()]
    yield from _table(rows)
    if len(result["domains"]) > 1:
        for name, figures in systems.items():
            rows = [[f"{name} by domain", "Pearson r", "Spearman rho"]]
            for domain, found in figures["domains"].items():
                rows.append(_row(f"{domain or 'no domain'} ({_pairs(found['pairs'])})", found))
            rows.append(_row("mean of domains", figures["mean"]))
            rows.append(_row("weighted mean, by size", figures["weighted_mean"]))
            yield from _table(rows)
    rows = [["Paired tests", "Difference in pooled r", ""]]
    for test in result["comparisons"]:
        if test["difference"] is not None:
            name = f"  {test['first']} minus {test['second']}"
            rows.append([name, _figure(test["difference"], test["interval"], "+"), _p(test)])
    if len(rows) > 1:
        yield from _table(rows)
    yield from _labels(systems) if result["labels"] else _agreement(systems)
    if raters := result["raters"]:
        columns = {"each other": raters["between"], **raters["systems"]}
        title = f"One of {len(raters['names'])} raters ({_pairs(raters['pairs'])}) against"
        shown = ("mean_error", "weighted_kappa") if result["labels"] else ("pearson", *_MEASURES)
        yield from _measures(title, columns, shown)


def _agreement(systems: dict[str, Figures]) -> Iterator[str]:
    columns = {name: found["agreement"] for name, found in systems.items()}
    apart = [name for name in columns if columns[name]["scales_differ"]]
    if len(apart) < len(columns):
        comparable = {name: columns[name] for name in columns if name not in apart}
        yield from _measures("As a second rater", comparable, _MEASURES)
    if apart:
        yield printable(f"{', '.join(apart)} and the ratings seem to be on different scales, so no")
        yield "agreement is shown. --scale LOW HIGH maps a model's scores onto your scale."
        yield ""


def _measures(title: str, columns: dict[str, Figures], measures: Iterable[str]) -> Iterator[str]:
    rows = [[title, *columns]]
    for key in measures:
        sign = "+" if key == "bias" else ""
        values = ((found[key], found[f"{key}_interval"]) for found in columns.values())
        cells = ("-" if value is None else _figure(value, limits, sign) for value, limits in values)
        rows.append([f"  {_MEASURES.get(key, 'Pearson r')}", *cells])
    return _table(rows)


def _labels(systems: dict[str, Figures]) -> Iterator[str]:
    labels = [found["labels"] for found in systems.values()]
    rows = [
        ["Against yes/no labels", *systems],
        ["  AUC", *(_figure(found["auc"], found["auc_interval"]) for found in labels)],
        ["  yes from a score of", *(f"{found['threshold']:.3f}" for found in labels)],
    ]
    if labels[0]["cross_validated"]:
        for name in ("accuracy", "balanced accuracy", "F1", "kappa"):
            key = name.lower().replace(" ", "_")
            values = (f"{found['cross_validated'][key]:z.3f}" for found in labels)
            rows.append([f"  {name}, cross-validated", *values])
    return _table(rows)


def _table(rows: list[list[str]]) -> Iterator[str]:
    """A row that is too short ends in a remark, which may run over the other columns."""
    rows = [list(map(printable, row)) for row in rows]
    whole = [row if len(row) == len(rows[0]) else [row[0], "", ""] for row in rows]
    widths = [max(map(len, column)) for column in zip(*whole, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield ""


def _row(name: str, figures: Figures) -> list[str]:
    if figures["undefined"]:
        return [f"  {name}", f"Undefined: {figures['undefined']}"]
    values = (_figure(figures[method], figures[f"{method}_interval"]) for method in METHODS)
    return [f"  {name}", *values]


def _figure(value: float, limits: list[float] | None, sign: str = "") -> str:
    interval = f" [{limits[0]:{sign}z.3f}, {limits[1]:{sign}z.3f}]" if limits else ""
    return f"{value:{sign}z.3f}{interval}"


def _p(test: Figures) -> str:
    if test["p"] is None:
        return "too few pairs to test"
    p = "p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
    return p + (f", corrected for {test['corrected_for']}" if test["corrected_for"] > 1 else "")


def _pairs(count: int) -> str:
    return f"{count:,} pair{'s' * (count != 1)}"
