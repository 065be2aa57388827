"""The columns that ``azmat score`` adds to a user's rows."""

from dataclasses import dataclass

from azmat.tables.records import Cell, Typed
from azmat.tasks.mark.references import Marked
from azmat.views.wording import cells

_EXPLAINED = ("only_a", "only_b", "changed", "conflicts", "a_covered", "b_covered")
# An idea of which a response says less than this counts as missing.
LEAST_COVERAGE = 0.8


@dataclass(frozen=True)
class AddedColumns:
    explain: bool
    with_chunks: bool  # for a format that holds lists
    several_references: bool
    ideas: int

    @property
    def header(self) -> list[str]:
        if self.ideas:
            names = [*(f"idea_{n + 1}" for n in range(self.ideas)), "ideas_total", "note"]
            names += ["ideas_missing"] * self.explain
        else:
            names = ["score", "note", *("reference", "reference_number") * self.several_references]
            names += [*_EXPLAINED, *["chunks"] * self.with_chunks] * self.explain
        return [f"azmat_{name}" for name in names]

    def cells(self, marked: Marked) -> list[Cell]:
        found = self._of_ideas(marked) if self.ideas else self._of_best(marked)
        return [found.get(name.removeprefix("azmat_")) for name in self.header]

    def _of_best(self, marked: Marked) -> dict[str, Cell]:
        found: dict[str, Cell] = {"note": marked.note}
        score, _, chunked = marked.best
        if score is not None:
            found["score"] = float(f"{score:.7g}")
            found |= {"reference": marked.texts[0], "reference_number": marked.choice + 1}
        if chunked:
            found |= cells(chunked)
            found["a_covered"] = round(chunked.a_covered, 3)
            found["b_covered"] = round(chunked.b_covered, 3)
            if self.with_chunks:
                found["chunks"] = Typed.of("", [link.to_dict() for link in chunked.links])
        return found

    def _of_ideas(self, marked: Marked) -> dict[str, Cell]:
        found: dict[str, Cell] = {"note": marked.note}
        if marked.total is not None:
            shares = [round(share or 0.0, 3) for share in marked.coverages]
            found |= {f"idea_{number}": share for number, share in enumerate(shares, 1)}
            ideas = zip(marked.response.references, shares, strict=True)
            found["ideas_missing"] = "; ".join(it for it, share in ideas if share < LEAST_COVERAGE)
            found["ideas_total"] = round(sum(shares), 3)
        return found
