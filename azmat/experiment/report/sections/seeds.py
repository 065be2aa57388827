"""The trained composers by themselves, seed by seed."""

from collections.abc import Iterator, Mapping

from azmat.experiment.report.phrase_study import PhraseStudy
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import composer, r4
from azmat.experiment.studies.seeds import MEAN


def seed_tables(study: PhraseStudy, arms: Mapping[str, str]) -> Iterator[Table]:
    """``arms`` has each arm's heading."""
    if (figures := study.tables.get("seeds")) is None or figures.empty:
        return
    seeds = sorted(set(figures["seed"]) - {MEAN})
    rows: list[list[Cell]] = []
    shown = figures[figures["arm"].isin(list(arms))]
    for (name, arm), its in shown.groupby(["composer", "arm"], sort=False):
        r = its.dropna().set_index(["split", "seed"])["r"]
        keys = [("train", MEAN), *(("test", seed) for seed in (*seeds, MEAN))]
        rows.append([composer(name), arms[arm], *map(r.get, keys)])
    tests = [*(f"Seed {seed}" for seed in seeds), "Averaged"]
    yield Table(
        f"{study.prefix}phrase_seeds",
        f"The trained composers by themselves on {study.title}.",
        f"Each network’s own ratings, in {study.measure}. Each seed leaves out another part of "
        "the training pairs, and those parts give the development figure. The study’s arms add "
        "the averaged rating to their other features.",
        [
            *(Column(it, "text") for it in ("Composer", "Arm")),
            Column("Development", style=r4),
            *(Column(it, style=r4, group="Test") for it in tests),
        ],
        rows,
        merged=1,
    )
