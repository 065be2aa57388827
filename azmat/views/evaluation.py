"""An evaluation as text for the terminal."""

from collections.abc import Iterable, Iterator

from azmat.markup import printable
from azmat.stats.bootstrap import FEWEST_PAIRS
from azmat.tasks.evaluate.evaluation import METHODS, Figures

_MEASURES = {
    "mean_error": "mean error",
    "bias": "bias (score minus rating)",
    "within_one": "share within one point",
    "weighted_kappa": "weighted kappa",
}
_LABEL_MEASURES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "kappa": "kappa",
}


def evaluation_text(result: Figures) -> str:
    counts = [_pairs(result["pairs"]) + " evaluated"]
    if result["unrated"]:
        counts.append(f"{result['unrated']:,} left out for lack of a rating")
    if result["unscored"]:
        counts.append(f"{result['unscored']:,} left out for lack of a score")
    if result.get("skipped"):
        counts.append(f"{result['skipped']:,} skipped as bad rows")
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
    rows += [_row(name, it) for name, it in {**systems, **result["baselines"]}.items()]
    yield from _aligned(rows)
    if len(result["domains"]) > 1:
        for name, figures in systems.items():
            rows = [[f"{printable(name)} by domain", "Pearson r", "Spearman rho"]]
            for domain, it in figures["domains"].items():
                rows.append(_row(f"{domain or 'no domain'} ({_pairs(it['pairs'])})", it))
            rows.append(_row("mean of domains", figures["mean"]))
            rows.append(_row("weighted mean, by size", figures["weighted_mean"]))
            yield from _aligned(rows)
    rows = [["Paired tests", "Difference in pooled r", ""]]
    for test in result["comparisons"]:
        if test["difference"] is not None:
            name = printable(f"  {test['first']} minus {test['second']}")
            rows.append([name, _figure(test["difference"], test["interval"], "+"), _p(test)])
    if len(rows) > 1:
        yield from _aligned(rows)
    yield from _labels(systems) if result["labels"] else _agreement(systems)
    if raters := result["raters"]:
        columns = {"each other": raters["between"], **raters["systems"]}
        title = f"One of {len(raters['names'])} raters ({_pairs(raters['pairs'])}) against"
        shown = ("mean_error", "weighted_kappa") if result["labels"] else ("pearson", *_MEASURES)
        yield from _measures(title, columns, shown)


def _agreement(systems: dict[str, Figures]) -> Iterator[str]:
    columns = {name: it["agreement"] for name, it in systems.items()}
    yield from _measures("As a second rater", columns, _MEASURES)
    if apart := [printable(name) for name, it in columns.items() if it["scales_differ"]]:
        yield f"Warning: {', '.join(apart)} and the ratings seem to be on different scales, which"
        yield "spoils these four figures. --scale LOW HIGH maps a model's scores onto yours."
        yield ""


def _measures(title: str, columns: dict[str, Figures], measures: Iterable[str]) -> Iterator[str]:
    rows = [[title, *map(printable, columns)]]
    for key in measures:
        sign = "+" if key == "bias" else ""
        values = ((it[key], it[f"{key}_interval"]) for it in columns.values())
        cells = ("-" if value is None else _figure(value, limits, sign) for value, limits in values)
        rows.append([f"  {_MEASURES.get(key, 'Pearson r')}", *cells])
    return _table(rows)


def _labels(systems: dict[str, Figures]) -> Iterator[str]:
    found = [it["labels"] for it in systems.values()]
    rows = [
        ["Against yes/no labels", *map(printable, systems)],
        ["  AUC", *(_figure(it["auc"], it["auc_interval"]) for it in found)],
        ["  yes from a score of", *(f"{it['threshold']:.3f}" for it in found)],
    ]
    if found[0]["cross_validated"]:
        for key, name in _LABEL_MEASURES.items():
            values = (f"{it['cross_validated'][key]:z.3f}" for it in found)
            rows.append([f"  {name}, cross-validated", *values])
    return _table(rows)


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield ""


def _row(name: str, figures: Figures) -> list[str]:
    if figures["undefined"]:
        return [f"  {printable(name)}", f"Undefined: {figures['undefined']}", ""]
    values = (_figure(figures[method], figures[f"{method}_interval"]) for method in METHODS)
    return [f"  {printable(name)}", *values]


def _figure(value: float, limits: list[float] | None, sign: str = "") -> str:
    interval = f" [{limits[0]:{sign}z.3f}, {limits[1]:{sign}z.3f}]" if limits else ""
    return f"{value:{sign}z.3f}{interval}"


def _p(test: Figures) -> str:
    if test["p"] is None:
        return "too few pairs to test"
    p = "p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
    return p + (f", corrected for {test['corrected_for']}" if test["corrected_for"] > 1 else "")


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    first = max(len(row[0]) for row in rows)
    second = max(len(row[1]) for row in rows if row[2] or row is rows[0])
    for name, left, right in rows:
        yield f"{name:{first}}  {left:{second}}  {right}".rstrip()
    yield ""


def _pairs(count: int) -> str:
    return f"{count:,} pair{'s' * (count != 1)}"
