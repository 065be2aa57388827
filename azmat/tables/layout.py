"""A table's layout, worked out from its first rows: its header, and which column holds what."""

from collections.abc import Sequence
from dataclasses import dataclass

from azmat.errors import AzmatError
from azmat.tables.column_finder import ColumnFinder
from azmat.tables.columns import Columns
from azmat.tables.header import BENCHMARK_HEADER, find_header, with_row_names
from azmat.tables.joined import holds_pairs
from azmat.tables.records import Record, Table, usual_width


@dataclass(frozen=True)
class Layout:
    header: list[str]  # made up, if the file has none
    has_header: bool
    skip: int  # records before the first pair
    first: int
    second: int  # the same as ``first``, if each of its cells holds both
    rating: int | None
    domain: int | None
    raters: tuple[int, ...] = ()  # If ``rating`` is one of them, their mean is the rating.
    guess: str = ""  # what the user should be told was guessed

    @property
    def texts(self) -> tuple[int, ...]:
        """The columns of sentences."""
        return self.first, self.second


def find_layout(table: Table, columns: Columns, need_gold: bool) -> Layout:
    if not table.head:
        raise AzmatError(f"{table.name}: is empty")
    own, skip = find_header(table, columns)
    body = [record for record in table.head[skip:] if not record.problem]
    if own is None:
        header = _numbered_header(table, body)
    else:
        header = with_row_names(own, body) if table.header is None else own
    finder = ColumnFinder(table.name, header, own is not None, body, columns)
    first, second, guessed = finder.sentences()
    if own is None:
        header[first], header[second] = "sentence1", "sentence2" if first != second else "sentences"
    raters = finder.raters()
    rating = finder.rating((first, second), raters, need_gold)
    if own is None and rating is not None:
        header[rating] = "rating"
    domain = finder.domain()
    if rating in (first, second) or (first == second and not holds_pairs(body, first)):
        raise AzmatError(f"{table.name}: --first, --second and --rating must be different columns")

    # The STS Benchmark has no header, and is known by its shape.
    unnamed = own is None or (table.header is None and tuple(own) == BENCHMARK_HEADER)
    guesses = []
    if first == second and guessed:
        guesses.append(f"both sentences from each cell of column {finder.title(first)}")
    elif guessed or (unnamed and None in (columns.first, columns.second)):
        guesses.append(f"the sentences in columns {finder.title(first)} and {finder.title(second)}")
    if need_gold and unnamed and rating is not None and not (columns.rating or columns.raters):
        guesses.append(f"the ratings in column {finder.title(rating)}")
    if guesses and unnamed:
        guesses[-1] += ", with no header"
    guess = f"{table.name}: reading {', and '.join(guesses)}" if guesses else ""
    return Layout(header, own is not None, skip, first, second, rating, domain, raters, guess)


def _numbered_header(table: Table, body: Sequence[Record]) -> list[str]:
    # Running text splits at its commas too, but seldom on every line.
    several = sum(len(record.cells) > 1 for record in body)
    if not several or (table.delimiter != "\t" and 2 * several <= len(body)):
        raise AzmatError(
            f"{table.name}: has one column, and a pair needs two. Separate the sentences with a "
            "tab, comma or semicolon, or name the separator with --delimiter."
        )
    return [f"column{i + 1}" for i in range(usual_width(body))]
