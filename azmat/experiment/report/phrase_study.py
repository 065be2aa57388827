"""One data set's phrase study, as the page and metrics.json ask about it."""

from dataclasses import dataclass

import pandas as pd

from azmat.experiment.report.results import Study
from azmat.experiment.studies.effects import ALL, SPLITS
from azmat.experiment.studies.scores import Estimate


@dataclass(frozen=True)
class PhraseStudy:
    title: str  # of the test set
    measure: str  # such as "Spearman ρ"
    tables: Study
    prefix: str = ""  # of its figures' and tables' names

    @property
    def symbol(self) -> str:
        return self.measure[-1]

    @property
    def parts(self) -> list[str]:
        return list(self.tables["effects"].query("split == 'test'")["part"].unique())

    @property
    def composers(self) -> list[str]:
        return list(self.tables["arms"]["composer"].unique())

    def arm(self, arm: str, split: str, part: str = ALL) -> dict[str, Estimate]:
        """By composer."""
        rows = self._rows("arms", split=split, part=part, arm=arm).itertuples()
        return {str(it.composer): Estimate.of(it.r, it.low, it.high) for it in rows}

    def effects(self, contrast: str, split: str, part: str = ALL) -> dict[str, Estimate]:
        """By composer."""
        rows = self._rows("effects", split=split, part=part, contrast=contrast).itertuples()
        return {str(it.composer): Estimate.of(it.difference, it.low, it.high) for it in rows}

    def between(self, split: str, part: str = ALL) -> dict[tuple[str, str], Estimate]:
        """One composer's "phrases" arm minus another's, for each two in one order."""
        return {
            (str(it.composer), str(it.other)): Estimate.of(it.difference, it.low, it.high)
            for it in self._rows("composers", split=split, part=part).itertuples()
        }

    def gains(self, contrast: str, part: str = ALL) -> list[str]:
        """The composers whose interval lies above zero on development and on test.

        Test alone decides for a composer or a part that has no development figure.
        """
        development, test = (self.effects(contrast, split, part) for split in SPLITS)
        return [
            name
            for name, it in test.items()
            if it.side() == development.get(name, it).side() == "above"
        ]

    def _rows(self, table: str, **wanted: str) -> pd.DataFrame:
        rows = self.tables[table]
        return rows[(rows[list(wanted)] == list(wanted.values())).all(axis="columns")]


def highest(estimates: dict[str, Estimate], among: list[str]) -> str:
    """The first of ``among`` if none has a figure."""
    values = {name: it.value for name, it in estimates.items() if it.value is not None}
    return max(among, key=lambda name: values.get(name, -2))
