"""The questions that the paper left open, each answered on the training pairs."""

from functools import partial

import numpy as np
import pandas as pd

from azmat.experiment.report.document import Block, Figure, Paragraph, Section, not_run
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.curves import draw_c_curve, draw_loss
from azmat.experiment.report.figures.depths import draw_depths
from azmat.experiment.report.figures.spectra import DRAWN, NAMED, draw_spectra
from azmat.experiment.report.figures.widths import SHARES, draw_widths
from azmat.experiment.report.sections import variants
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import counted, general, listed, percent, r4, stated, whole
from azmat.experiment.studies.scores import Estimate

# A matrix counts as saturated if its first singular value holds this share of its squared norm.
SATURATED = 0.9


def depths(evidence: Evidence) -> Section:
    title = "Which depths carry signal?"
    if "grouping" not in evidence.experiments:
        return Section("depths", title, [not_run("grouping")])
    cells = evidence.results.grouping["depth_pairs"]
    found = {
        (it.depth_a, it.depth_b): (
            it.pairs,
            Estimate.of(it.r, it.low, it.high),
            Estimate.of(it.partial_r, it.partial_low, it.partial_high),
        )
        for it in cells.query("depth_a <= depth_b").itertuples()
    }
    text = f"Word–word cosines alone have a weighted mean Pearson r of {stated(found[0, 0][1])}."
    beyond = {key: it[2] for key, it in found.items() if it[2].side() == "above"}
    if beyond:
        x, y = max(beyond, key=lambda key: beyond[key].value or 0)
        text += f" Beyond them, depth {x} against depth {y} adds most: "
        text += f"a partial r of {stated(beyond[x, y])}, not corrected for being the largest."
    else:
        text += " Beyond them, no pair of depths has a clearly positive partial r."
    heat_map = Figure(
        "depths",
        "Depth by depth.",
        "Weighted mean Pearson r between the training ratings and the best head-word (G) cosines "
        "at two depths; the partial r removes what word–word cosines explain. In parentheses: "
        "the interval (in the appendix; uncorrected) holds zero. A dash: undefined.",
        f"Two heat maps of correlation by depth. {text}",
        partial(draw_depths, cells),
    )
    grouped = "The paper groups cosines by depth, and asks about syntactic category. "
    grouped += variants.sentence(evidence, "grouping", "grouping by depth")
    grouped += " A finer grouping has more features, which alone can cost a little accuracy."
    model = "Ridge regression on pooled head-word cosines"
    figure = variants.figure(evidence, "grouping", "Ways to group the cosines.", model)
    columns = [
        Column("Depths", "text"),
        Column("Pairs", style=whole),
        Column("r"),
        Column("Partial r"),
    ]
    rows: list[list[Cell]] = [
        [f"{x} and {y}", pairs, r, partial_r if y else None]
        for (x, y), (pairs, r, partial_r) in found.items()
    ]
    caption = "Weighted mean Pearson r. Depth 0 is a word; the last depth includes deeper nodes."
    appendix = [
        Table("depths", "Signal by depth.", caption, columns, rows),
        variants.table(evidence, "grouping", "Ways to group the cosines."),
    ]
    blocks: list[Block] = [Paragraph(text), heat_map, Paragraph(grouped), figure]
    return Section("depths", title, blocks, appendix)


def first_shares(spectra: pd.DataFrame) -> dict[str, float]:
    """By variant, the first singular value's share, averaged over labels by their triples."""
    return {
        str(variant): float(np.average(rows["share"], weights=rows["triples"]))
        for variant, rows in spectra[spectra["rank"] == 1].groupby("variant", sort=False)
    }


def saturation(evidence: Evidence) -> Section:
    title = "Do the matrices saturate?"
    if "saturation" not in evidence.experiments:
        return Section("saturation", title, [not_run("saturation")])
    spectra = evidence.results.saturation["spectra"]
    appendix = [variants.table(evidence, "saturation", "Cures for saturation.")]
    effect = variants.sentence(evidence, "saturation", "the plain matrices")
    effect = f"Each variant’s phrase cosines were also used, alone, to predict ratings. {effect}"
    if not (shares := first_shares(spectra)):
        return Section("saturation", title, [Paragraph("No matrix was learned.")], appendix)
    plain = shares.pop("plain")
    text = (
        "If one singular value dominates a label’s matrix, every dependent cues the same vector. "
        f"Averaged over labels by frequency, the first holds {plain:.0%} of the squared norm, "
        f"which is {'saturated' if plain >= SATURATED else 'not saturated'} by a threshold of "
        f"{SATURATED:.0%}. It holds {listed(f'{it:.0%} with “{k}”' for k, it in shares.items())}."
    )
    figure = Figure(
        "spectra",
        "Singular spectra.",
        f"One line for each of up to {DRAWN} labels, the commonest {NAMED} in colour, on a "
        "logarithmic scale. A steep first drop is saturation.",
        f"Singular spectra of the matrices under each variant. {text}",
        partial(draw_spectra, spectra),
    )
    return Section("saturation", title, [Paragraph(text), figure, Paragraph(effect)], appendix)


def regulariser(evidence: Evidence) -> Section:
    title = "Does the regressor overfit?"
    if not (curves := evidence.c_curve):
        return Section("regulariser", title, [not_run("regulariser")])
    train, held_out, in_force = curves["train"], curves["unknown"], evidence.params["svr"]["C"]
    largest = max(held_out)
    best = max(held_out, key=lambda c: -2 if (r := held_out[c].value) is None else r)
    text = (
        f"At C = {largest:g}, SUGA reaches {stated(train[largest])} on its own training pairs and "
        f"{stated(held_out[largest])} on held-out ones. "
    )
    if held_out[best].value is not None and len(held_out) > 1:
        text += (
            "No smaller C that was tried scores higher held out. "
            if best == largest
            else f"Held-out r is highest at C = {best:g}: {stated(held_out[best])}. "
        )
    text += f"The replica in this report uses C = {in_force:g}."
    caption = (
        f"Weighted mean Pearson r of SUGA on its training pairs, and with {evidence.held_out}."
    )
    figure = Figure(
        "c_curve",
        "The regulariser.",
        f"{caption} Vertical bars are intervals.",
        f"Training and held-out correlation against C. {text}",
        partial(draw_c_curve, curves, in_force),
    )
    columns = [
        Column("C", style=general),
        Column("Training", style=r4),
        Column("Held out", style=r4),
    ]
    rows: list[list[Cell]] = [[c, train[c], held_out[c]] for c in held_out]
    table = Table("c_curve", "The regulariser.", caption, columns, rows)
    return Section("regulariser", title, [Paragraph(text), figure], [table])


def widths(evidence: Evidence) -> Section:
    title = "What do the fixed widths lose?"
    if "widths" not in evidence.experiments:
        return Section("widths", title, [not_run("widths")])
    losses = evidence.results.regressor["widths"]
    gcg = losses.set_index("subsystem").loc["G"]
    text = (
        f"The paper’s blocks are sized for balanced trees. The median GCG tree here is "
        f"{gcg['median_depth']:g} deep, and {gcg['sentences_too_deep']:.0%} are deeper than the "
        f"last block. Of their cosines {gcg['cosines_kept']:.0%} are kept, and they fill "
        f"{gcg['slots_used']:.1%} of the slots; the other slots are repeats or empty."
    )
    figure = Figure(
        "widths",
        "Where the cosines go, and what fills the slots.",
        "On the training pairs, for the autoencoder (U), head words (G) and matrices (A).",
        f"Stacked bars of the shares of cosines and of slots. {text}",
        partial(draw_widths, losses),
    )
    layouts = "“One leaf block” keeps only G’s word–word block. "
    layouts += variants.sentence(evidence, "widths", "the layout in params.yaml (“published”)")
    blocks: list[Block] = [Paragraph(text), figure, Paragraph(layouts)]
    blocks.append(variants.figure(evidence, "widths", "Other block layouts.", "SUGA at C = 1"))
    shares = {
        key: Column(name, style=percent, group=group)
        for group, parts in SHARES.items()
        for key, name in parts.items()
    }
    table = Table(
        "widths",
        "Losses to the fixed widths.",
        "Shares, on the training pairs.",
        [Column("Subsystem", "text"), *shares.values()],
        losses[["subsystem", *shares]].to_numpy().tolist(),
    )
    appendix = [table, variants.table(evidence, "widths", "Other block layouts.")]
    return Section("widths", title, blocks, appendix)


def autoencoder(evidence: Evidence) -> Section:
    loss = evidence.results.loss
    watched = "held_out" if loss["held_out"].notna().any() else "train"
    kept = loss.loc[loss[watched].idxmin()]
    stopped = len(loss) < evidence.params["autoencoder"]["max_epochs"]
    text = (
        f"Training {'stopped early, after' if stopped else 'ran to its limit of'} "
        f"{counted(len(loss), 'epoch')}. The {'held-out' if watched == 'held_out' else 'training'} "
        f"loss was {loss[watched].iloc[0]:.3g} after the first epoch. It was lowest, at "
        f"{kept[watched]:.3g}, after epoch {kept['epoch']:.0f}, whose weights are used."
    )
    figure = Figure(
        "autoencoder_loss",
        "The unfolding autoencoder’s loss.",
        "Each phrase is decoded down to all of its words. The training loss is an average over "
        "the epoch, and the held-out loss is taken at its end.",
        f"Reconstruction error by epoch. {text}",
        partial(draw_loss, loss, int(kept["epoch"])),
    )
    return Section("autoencoder", "How the autoencoder trained", [Paragraph(text), figure])
