"""A correlation, or a difference of two, with its interval or the reason why it has none."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

Side = Literal["above", "below", "around", "unknown"]


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    why: str = ""  # why the value, or else the interval, is missing

    @classmethod
    def of(cls, value: Any, low: Any, high: Any, why: str = "") -> "Estimate":
        """From numbers of which any may be None or NaN."""
        if pd.isna(value):
            return cls(None, why=why or "too few rated pairs, or constant ratings or scores")
        if pd.isna(low) or pd.isna(high):
            return cls(float(value), why=why or "too few pairs for an interval")
        return cls(float(value), float(low), float(high))

    def side(self, of: float = 0.0) -> Side:
        """Where the whole interval lies; "around" if it holds the number."""
        if self.low is None or self.high is None:
            return "unknown"
        return "above" if self.low > of else "below" if self.high < of else "around"
