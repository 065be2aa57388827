"""Numbers and names as the report's sentences write them."""

from collections.abc import Callable, Iterable

from azmat.experiment.studies.scores import Estimate

Style = Callable[[float], str]
_COMPOSERS = {
    "U": "autoencoder (U)",
    "G": "head word (G)",
    "A": "matrices (A)",
    "weighted-sum": "weighted sum",
    "role-binding": "role binding",
    "encoder": "encoder",
}


def _trim(text: str) -> str:
    return text.replace("0.", ".", 1).replace("-", "−")


def r3(value: float) -> str:
    """A correlation, without the leading zero, as the field writes it."""
    return _trim(f"{value:z.3f}")


def r2(value: float) -> str:
    return _trim(f"{value:z.2f}")


def r4(value: float) -> str:
    return _trim(f"{value:z.4f}")


def change(value: float) -> str:
    """A difference of correlations. A small one gets a further digit, so that its sign shows."""
    return _trim(f"{value:+.4f}" if 0 < abs(value) < 0.0005 else f"{value:+z.3f}")


def score(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def whole(value: float) -> str:
    return f"{value:,.0f}"


def interval(estimate: Estimate, style: Style = r3) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"[{style(estimate.low)},\u00a0{style(estimate.high)}]"


def stated(estimate: Estimate, style: Style = r3) -> str:
    """For example ".801 [.785, .816]"."""
    if estimate.value is None:
        return f"undefined ({estimate.why})"
    return f"{style(estimate.value)} {interval(estimate, style) or f'({estimate.why})'}"


def listed(items: Iterable[str]) -> str:
    *rest, last = list(items) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10) if number % 100 // 10 != 1 else None
    return f"{number}{ending or 'th'}"


def composer(name: str) -> str:
    # No plug-in's name has a hyphen.
    return _COMPOSERS.get(name, name if "-" in name else f"{name} (plug-in)")
