"""A list: a text file of one sentence a line, or a table with one column of sentences."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import nan
from pathlib import Path

from azmat.errors import AzmatError
from azmat.tables.columns import (
    LIST_NAMES,
    OTHER_NAMES,
    TAG_NAME,
    WORD_NAMES,
    Columns,
    find_column,
    listing,
    matching,
    name_key,
)
from azmat.tables.contents import (
    column_of,
    is_codes,
    is_ids,
    is_label,
    is_names,
    is_numeric,
    is_prose,
    is_short,
)
from azmat.tables.decoding import display_name
from azmat.tables.formats import open_tables
from azmat.tables.header import title_rows
from azmat.tables.layout import Layout
from azmat.tables.numbers import is_number
from azmat.tables.problems import Problems, quoted, tell
from azmat.tables.reader import PairFile, Row, not_a_sentence
from azmat.tables.records import Record, Table, usual_width
from azmat.text import normalise, sentence_problem


@dataclass(frozen=True)
class ListLayout(Layout):
    """``first`` and ``second`` are both the column of sentences."""

    references: tuple[int, ...] = ()

    @property
    def texts(self) -> tuple[int, ...]:
        return *self.references, self.first


class ListFile(PairFile):
    """A row's sentence is its ``a``."""

    def given(self, row: Row) -> list[str]:
        return [self._unprotected(str(row.cells[column])) for column in self.layout.texts]

    def _row(self, record: Record) -> Row:
        # In a file of one column, commas separate nothing, unless every line ends in one.
        is_padded = not (record.cells[-1] + self._table.head[0].cells[-1]).strip()
        if len(self.header) == 1 and len(record.cells) > 1 and not is_padded:
            record = record._replace(cells=[(self._table.delimiter or ",").join(record.cells)])
        cells, problem = self._fit(record)
        cell = cells[self.layout.first]
        text = normalise(self._unprotected(cell))
        problem = problem or sentence_problem(text, "the text") or not_a_sentence(cell)
        return Row(record.line, cells, text, "", nan, "", problem)


@contextmanager
def open_list(path: Path | str, columns: Columns | None = None) -> Iterator[ListFile]:
    """Open a file, or standard input for "-"."""
    with ExitStack() as stack:
        columns = columns or Columns()
        table = _choose_sheet(display_name(path), open_tables(path, columns, stack, True), columns)
        yield ListFile(path, table, _find_layout(table, columns), need_gold=False)


def read_list(path: Path | str, columns: Columns | None = None) -> list[str]:
    """The sentences as they were typed. Bad rows raise together."""
    problems, texts = Problems(), []
    with open_list(path, columns) as source:
        tell(source.layout.guess)
        for row in source:
            texts.append(source.given(row)[-1])
            if row.problem:
                problems.add(source.name, row.line, row.problem)
    problems.check()
    if not texts:
        raise AzmatError(f"{source.name}: has no sentences")
    return texts


def _choose_sheet(name: str, tables: dict[str, Table], columns: Columns) -> Table:
    filled = {title: table for title, table in tables.items() if table.head}
    named = {t: it for t, it in filled.items() if _named_row(it.head, columns) is not None}
    if len(candidates := named or filled) > 1:
        titles = ", ".join(map(repr, candidates))
        raise AzmatError(f"{name}: several sheets hold text ({titles}). Choose with --sheet.")
    if not candidates:
        raise AzmatError(f"{name}: is empty")
    return next(iter(candidates.values()))


def _find_layout(table: Table, columns: Columns) -> Layout:
    own, skip = (table.header, 0) if table.header is not None else _find_header(table, columns)
    body = table.head[skip:]
    header = own or [f"column{at + 1}" for at in range(_width(body))]
    references = tuple(find_column(header, it, table.name) for it in columns.references)
    guess = ""
    if columns.text is not None:
        column = find_column(header, columns.text, table.name)
    else:
        free = [at for at in range(len(header)) if at not in references]
        found = _by_name(header, free, body) or _by_content(header, free, body, table.has_cells)
        if len(found) != 1:
            raise AzmatError(
                f"{table.name}: cannot tell which column holds the sentences. It has "
                f"{listing(own or body[0].cells)}. Choose it with --column, or for one sentence "
                "a line, give the file a name that ends in .txt."
            )
        [column] = found
        is_usual = name_key(header[column]) in LIST_NAMES
        if (own or len(header) > 1) and not (is_usual and (table.delimiter or len(header) > 1)):
            guess = f"{table.name}: reading the sentences in column {quoted(header[column])}"
    if column in references:
        raise AzmatError(f"{table.name}: --column and --reference-column must be different columns")
    if own is None:
        header[column] = "sentence"
    return ListLayout(
        header, bool(own), skip, column, column, None, None, guess=guess, references=references
    )


def _width(records: Sequence[Record]) -> int:
    """Running text splits at its commas too, but seldom on every line, and with a blank after."""
    split = [cells for _, cells, _ in records if len(cells) > 1]
    firsts = [cells[0] for cells in split]
    if not (is_numeric(firsts) or is_codes(firsts)):
        split = [cells for cells in split if not all(cell.startswith(" ") for cell in cells[1:])]
    return usual_width(records) if 2 * len(split) > len(records) else 1


def _names(columns: Columns) -> list[str]:
    return [name for name in (columns.text, *columns.references) if name and not name.isdecimal()]


def _named_row(head: Sequence[Record], columns: Columns) -> int | None:
    """The row that names the sentences, at the top or below a title."""
    last = len(head[:30]) if _width(head) > 1 else title_rows(head[:3]) + 1
    for index, (_, cells, _) in enumerate(head[:last]):
        if any(matching(cells, name) for name in _names(columns)):
            return index
        usual = LIST_NAMES if any(map(is_number, cells)) else LIST_NAMES | WORD_NAMES
        if any(name_key(cell) in usual for cell in cells) and all(map(_may_be_name, cells)):
            return index
        if head[index].filled > 1 and index > title_rows(head):
            break
    return None


def _may_be_name(cell: str) -> bool:
    return len(cell.split()) < 5 and not cell.rstrip().endswith((".", "!", "?"))


def _find_header(table: Table, columns: Columns) -> tuple[list[str] | None, int]:
    """The header or None, and how many records come before the first sentence."""
    head = table.head
    # In a text file of words, "question" or "idea" is a word like the others.
    is_words = not table.has_cells and len(head) > 1 and not is_prose(column_of(head[1:], 0))
    if columns.header is False or (is_words and not columns.header):
        return None, 0
    if (index := _named_row(head, columns)) is not None:
        return _trimmed(head[index].cells, head), index + 1
    start = title_rows(head) if _width(head) > 1 else 0
    first, rest = head[start].cells, head[start + 1 :]
    below = [(cell.strip(), column_of(rest, at)) for at, cell in enumerate(first)]
    if _width(head) == 1:
        below = [(",".join(first).strip(" ,"), [",".join(record.cells) for record in rest])]
    over_numbers = [not is_number(cell) for cell, column in below if cell and is_numeric(column)]
    over_prose = [is_label(cell) for cell, column in below if is_prose(column)]
    signs = over_numbers or over_prose
    is_header = table.has_cells and bool(signs) and all(signs)
    if columns.header or _names(columns) or is_header:
        return _trimmed(first, head), start + 1
    return None, start


def _trimmed(header: list[str], head: Sequence[Record]) -> list[str]:
    return header[:1] if max(record.filled for record in head) == 1 and header[0] else header


def _by_name(header: Sequence[str], free: Sequence[int], body: Sequence[Record]) -> list[int]:
    """Beside a question or a reference, the answer is what is meant."""
    named = [at for at in free if name_key(header[at]) in LIST_NAMES]
    named = [at for at in named if len(free) == 1 or not is_numeric(column_of(body, at))]
    answers = [at for at in named if name_key(header[at]).startswith(("answer", "respon", "recal"))]
    others = [at for at in free if at not in named and is_prose(column_of(body, at))]
    is_prompt = any(name_key(header[at]).startswith(("question", "reference")) for at in named)
    return answers or (named + others if is_prompt else named)


def _by_content(
    header: Sequence[str], free: Sequence[int], body: Sequence[Record], has_cells: bool
) -> list[int]:
    if len(header) == 1:
        lines = [",".join(record.cells).strip(" ,") for record in body]
        return [] if has_cells and _is_tags(header[0], lines) else list(free)
    columns = {at: column_of(body, at) for at in free if name_key(header[at]) not in OTHER_NAMES}
    texts = [at for at, it in columns.items() if it and not _is_tags(header[at], it)]
    return [at for at in texts if is_prose(columns[at]) and not is_names(columns[at])] or texts


def _is_tags(name: str, column: Sequence[str]) -> bool:
    is_tag = TAG_NAME.fullmatch(name_key(name)) and is_short(column) and not is_prose(column)
    return bool(is_tag) or is_numeric(column) or is_ids(column)
