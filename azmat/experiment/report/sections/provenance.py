"""Overlap between training and test, coverage, and what exactly was run."""

from azmat.experiment.report.document import Block, Paragraph, Section
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.signature import signature
from azmat.experiment.report.tables import Cell, Column, Table
from azmat.experiment.report.wording import counted, listed, percent, r4, whole

_OWN_PARSES = {"conllu": "CoNLL-U", "penn": "Penn", "gcg": "GCG"}


def overlap(evidence: Evidence) -> Section:
    title, test = "Overlap between training and test", evidence.test
    repeated, sharing = int(evidence.repeated.sum()), int(evidence.sharing.sum())
    if not sharing:
        text = "No rated test pair shares a sentence with the training pairs, as exact text."
        return Section("overlap", title, [Paragraph(text)])
    text = (
        f"Rated test pairs that are also training pairs, in either order: {repeated:,} of "
        f"{len(test):,}. Those with at least one sentence of the training pairs: {sharing:,}. "
        "Matching is by exact text, and says nothing of what the pretrained resources saw."
    )
    subsets = {
        "All": test,
        "Without repeated pairs": evidence.without_overlap["pairs"],
        "Without shared sentences": evidence.without_overlap["sentences"],
    }
    columns = [Column("System", "text")]
    columns += [Column(f"{name} ({len(it):,})", style=r4) for name, it in subsets.items()]
    rows: list[list[Cell]] = [
        [name, *(it.r(name) for it in subsets.values())] for name in evidence.headline
    ]
    table = Table(
        "overlap", "With and without it.", "Weighted mean Pearson r on test.", columns, rows
    )
    return Section("overlap", title, [Paragraph(text), table])


def coverage(evidence: Evidence) -> Section:
    results = evidence.results
    rows: list[list[Cell]] = [
        [
            name,
            it["dimensions"],
            it["token_coverage"],
            it["type_coverage"],
            ", ".join(f"{word!r}\u00a0({count:,})" for word, count in it["commonest_unknown"])
            or "none",
        ]
        for name, it in results.coverage.items()
    ]
    columns = [Column("Vectors", "text"), Column("Dimensions", style=whole)]
    columns += [Column("Tokens", style=percent), Column("Types", style=percent)]
    columns.append(Column("Commonest unknown words", "prose"))
    counts = next(iter(results.coverage.values()))
    caption = (
        f"The share with a vector, of {counts['tokens']:,} tokens and {counts['types']:,} types "
        "in the distinct training and test sentences."
    )
    sources = results.parse_sources
    text = f"The parser alone gave the trees of {counted(sources['parser'], 'distinct sentence')}. "
    if results.fallbacks:
        by_set = (f"{count:,} in {name}" for name, count in results.fallbacks.items())
        text += f"Sentences that it could not parse whole have a fallback tree: {listed(by_set)}. "
    if evidence.params["parser"]["own_parses"]:
        own = (
            f"{name} for {counted(sources[kind], 'sentence')}" for kind, name in _OWN_PARSES.items()
        )
        text += f"Your own parses were used as follows: {listed(own)}."
    else:
        text += "No parses of your own were supplied."
    table = Table("coverage", "Words with a vector.", caption, columns, rows)
    return Section("coverage", "Coverage", [Paragraph(text), table])


def provenance(evidence: Evidence) -> Section:
    results = evidence.results
    text = (
        "Two reports with this signature had the same release and pairs, and the same resources, "
        "parameters and libraries, as far as the appendix lists them."
    )
    blocks: list[Block] = [
        Paragraph(signature(results)["text"].replace("|", " | ")),
        Paragraph(text),
    ]
    resources = Table(
        "resources",
        "Resources.",
        "",
        [Column("Role", "text"), Column("Name", "text"), Column("SHA-256", "prose")],
        [[role, it.name, it.sha256] for role, it in results.resources.items()],
    )
    settings: list[list[Cell]] = [[key, _spelled(it)] for key, it in sorted(results.params.items())]
    settings.append(["(libraries)", _spelled(results.libraries)])
    columns = [Column("Section", "text"), Column("Values", "prose")]
    parameters = Table("parameters", "Parameters and libraries.", "", columns, settings)
    return Section("signature", "Signature", blocks, [resources, parameters])


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key} = {_spelled(it)}" for key, it in sorted(value.items())) or "none"
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
