"""The columns that ``azmat score`` adds to a user's rows."""

from dataclasses import dataclass

from azmat.tables.records import Cell, Typed
from azmat.tasks.mark.references import Compared
from azmat.views.wording import cells

_EXPLAINED = ("only_a", "only_b", "changed", "conflicts", "a_covered", "b_covered")


@dataclass(frozen=True)
class AddedColumns:
    explain: bool
    with_chunks: bool  # for a format that holds lists
    several_references: bool

    @property
    def header(self) -> list[str]:
        names = ["score", "note", *("reference", "reference_number") * self.several_references]
        names += [*_EXPLAINED, *["chunks"] * self.with_chunks] * self.explain
        return [f"azmat_{name}" for name in names]

    def cells(self, compared: Compared) -> list[Cell]:
        found: dict[str, Cell] = {"note": compared.note}
        score, _, chunked = compared.best
        if score is not None:
            found["score"] = float(f"{score:.7g}")
            found |= {"reference": compared.texts[0], "reference_number": compared.choice + 1}
        if chunked:
            found |= cells(chunked)
            found["a_covered"] = round(chunked.a_covered, 3)
            found["b_covered"] = round(chunked.b_covered, 3)
            if self.with_chunks:
                found["chunks"] = Typed.of("", [link.to_dict() for link in chunked.links])
        return [found.get(name.removeprefix("azmat_")) for name in self.header]
