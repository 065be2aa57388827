"""What the terminal and the page both do to keep an explanation short."""

from azmat.tasks.explain.explanation import Contribution, Explanation

TREE_NAMES = {"gcg": "GCG", "phrase": "phrase-structure"}
_LEADING = 12
_LEAST_SHOWN = 0.0005  # anything less prints as 0.000


def leading_contributions(explanation: Explanation) -> list[Contribution]:
    """The largest contributions and then the rest as one, so that they still add up."""
    parts = list(explanation.contributions)
    shown = min(_LEADING, sum(abs(part.value) >= _LEAST_SHOWN for part in parts))
    rest = parts[shown:]
    if len(rest) < 2:
        return parts
    total = sum(part.value for part in rest)
    return [*parts[:shown], Contribution(f"{len(rest)} smaller parts together", total)]


def shorten(text: str, longest: int) -> str:
    """Cut from the middle, so that both ends of a phrase still show."""
    if len(text) <= longest:
        return text
    start = longest // 2
    head, tail = text[:start], text[start + 1 - longest :]
    if " " in head and " " in tail:
        return f"{head[: head.rindex(' ')]} … {tail[tail.index(' ') + 1 :]}"
    return f"{head}…{tail}"


def signed(value: float) -> str:
    return f"{value:+z.3f}"
