"""One data set's phrase study, and its verdicts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import pandas as pd

from azmat.experiment.report.results import Study
from azmat.experiment.studies.effects import ALL, SPLITS
from azmat.experiment.studies.scores import Estimate

Key = TypeVar("Key")
HELPS, NO_HELP, HURTS, UNJUDGED = "helps", "does not detectably help", "hurts", "cannot be judged"


class Finding(NamedTuple):
    """The verdict on one part of a data set, which is that on its best composer."""

    study: "PhraseStudy"
    part: str
    title: str
    figure: str  # the name of the one that shows it
    composer: str
    verdict: str

    def effect(self, contrast: str, split: str) -> Estimate:
        return self.study.effects(contrast, split, self.part).get(self.composer, Estimate(None))


@dataclass(frozen=True)
class PhraseStudy:
    title: str  # of the test set
    measure: str  # such as "Spearman ρ"
    tables: Study
    name: str = ""  # of the data set, unless it is the main one

    @property
    def prefix(self) -> str:
        """Of its figures' and tables' names."""
        return self.name and f"{self.name}_"

    @property
    def parts(self) -> list[str]:
        return list(self.tables["effects"].query("split == 'test'")["part"].unique())

    @property
    def composers(self) -> list[str]:
        return list(self.tables["arms"]["composer"].unique())

    def arm(self, arm: str, split: str, part: str = ALL) -> dict[str, Estimate]:
        """By composer."""
        rows = self._rows("arms", split=split, part=part, arm=arm).itertuples()
        return {str(row.composer): Estimate.of(row.r, row.low, row.high) for row in rows}

    def effects(self, contrast: str, split: str, part: str = ALL) -> dict[str, Estimate]:
        """By composer."""
        rows = self._rows("effects", split=split, part=part, contrast=contrast).itertuples()
        return {str(row.composer): Estimate.of(row.difference, row.low, row.high) for row in rows}

    def between(self, split: str, part: str = ALL) -> dict[tuple[str, str], Estimate]:
        """One composer's "phrases" arm minus another's, for each two in one order."""
        return {
            (str(row.composer), str(row.other)): Estimate.of(row.difference, row.low, row.high)
            for row in self._rows("composers", split=split, part=part).itertuples()
        }

    def verdicts(self, contrast: str, part: str = ALL) -> dict[str, list[str]]:
        """The composers that get each verdict. To help or to hurt, both splits must agree.

        Test alone decides for a composer or a part that has no development figure.
        """
        development, test = (self.effects(contrast, split, part) for split in SPLITS)
        verdicts: dict[str, list[str]] = {HELPS: [], NO_HELP: [], HURTS: [], UNJUDGED: []}
        for name, effect in test.items():
            sides = {effect.side(), development.get(name, effect).side()}
            agreed = HELPS if sides == {"above"} else HURTS if sides == {"below"} else NO_HELP
            verdicts[UNJUDGED if "unknown" in sides else agreed].append(name)
        return verdicts

    @cached_property
    def findings(self) -> list[Finding]:
        return list(map(self._finding, self.parts))

    def _finding(self, part: str) -> Finding:
        """Of the composers with the best verdict, development chooses."""
        verdict, names = next(pair for pair in self.verdicts("phrases", part).items() if pair[1])
        development = self.effects("phrases", "development", part)
        composer = by_value({name: development.get(name, Estimate(None)) for name in names})[0]
        title, figure = self.title, f"{self.prefix}phrase_effects"
        if part != ALL:
            title, figure = f"{title}’s {part} pairs", re.sub(r"[^\w-]", "_", f"{figure}_{part}")
        elif len(self.parts) > 1:
            title += " as a whole"
        return Finding(self, part, title, figure, composer, verdict)

    def _rows(self, table: str, **wanted: str) -> pd.DataFrame:
        rows = self.tables[table]
        return rows[(rows[list(wanted)] == list(wanted.values())).all(axis="columns")]


def by_value(estimates: Mapping[Key, Estimate]) -> list[Key]:
    """The highest first, and the undefined last."""
    return sorted(
        estimates, key=lambda key: (estimates[key].value is None, -(estimates[key].value or 0))
    )


def on_side(estimates: Mapping[Key, Estimate], side: str) -> dict[Key, Estimate]:
    return {key: estimate for key, estimate in estimates.items() if estimate.side() == side}
