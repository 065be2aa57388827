"""A list: a text file of one sentence a line, or a table with one column of sentences."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import nan
from pathlib import Path

from azmat.errors import AzmatError, quoted, tell
from azmat.tables.columns import NAMES, Column, Columns, columns_under, find_column, listing
from azmat.tables.layout import Layout, find_header, named_row
from azmat.tables.reader import PairFile, Row, not_a_sentence, open_table
from azmat.tables.records import Problems, Record, Table, usual_width
from azmat.text import normalise, sentence_problem

_ANSWERS = ("answer", "response", "recall")
_PROMPTS = ("question", "reference")


class ListFile(PairFile):
    """A row's sentence is its ``a``."""

    def given(self, row: Row) -> list[str]:
        return [str(self._unprotected(row.cells[column])) for column in self.layout.texts]

    def _row(self, record: Record) -> Row:
        record = record if self.header[1:] else _joined(record, self._table)
        cells, problem = self._fit(record)
        cell = cells[self.layout.first]
        text = normalise(self._unprotected(cell))
        if not (text and self._columns.long_texts):
            problem = problem or sentence_problem(text, "the text")
        return Row(record.line, cells, text, "", nan, "", problem or not_a_sentence(cell))


@contextmanager
def open_list(path: Path | str, columns: Columns | None = None) -> Iterator[ListFile]:
    """Open a file, or standard input for "-"."""
    columns = columns or Columns()

    def fitness(sheet: Table) -> int:
        return bool(sheet.head) + (named_row(sheet.head, columns, is_list=True) is not None)

    with open_table(path, columns, fitness, is_list=True) as table:
        yield ListFile(path, table, _find_layout(table, columns), columns)


def read_whole(path: Path | str, columns: Columns) -> tuple[ListFile, list[Row]]:
    """Bad rows raise together."""
    with open_list(path, columns) as source:
        tell("" if columns.text else source.layout.guess)
        rows = list(source)
    Problems(source.name, ((row.line, row.problem) for row in rows)).check()
    return source, rows


def read_list(path: Path | str, columns: Columns | None = None) -> list[str]:
    """References or ideas, as they were typed."""
    source, rows = read_whole(path, columns or Columns(responses=True))
    if not rows:
        raise AzmatError(f"{source.name}: has no sentences")
    return [source.given(row)[-1] for row in rows]


def _find_layout(table: Table, given: Columns) -> Layout:
    head = table.head if _width(table.head) > 1 else [_joined(row, table) for row in table.head]
    # In a text file of words, "question" or "idea" is a word like the others.
    if not (table.has_cells or given.header or len(head) < 2 or Column(0, "", head[1:]).is_prose):
        given = replace(given, header=False)
    own, skip, remark = find_header(table, given, head, is_list=True)
    body = table.head[skip:]
    if own and own[0] and not "".join(own[1:]) and all(row.filled == 1 for row in body):
        own = own[:1]
    header = own or [f"column{at + 1}" for at in range(_width(body))]
    references = [find_column(header, name, table.name) for name in given.references]
    if given.text is not None:
        index = find_column(header, given.text, table.name)
    else:
        columns = columns_under(own or [""] * len(header), body if header[1:] else head[skip:])
        free = [column for column in columns if column.index not in references]
        found = _texts(free, given.responses) if table.has_cells else free
        if len(found) != 1:
            cause = f"{table.name}: cannot tell which column holds the sentences."
            advice = "Choose it with --column, or for one sentence a line, give the file a name"
            shown = listing(own or body[0].cells)
            raise AzmatError(f"{cause} It has {shown}. {advice} that ends in .txt.")
        index = found[0].index
    if index in references:
        raise AzmatError(f"{table.name}: column {index + 1} holds the texts, and has no other use")
    title = quoted(header[index]) if own else index + 1
    guess = f"{table.name}: reading the sentences in column {title}{remark}"
    if own is None:
        header[index] = "sentence"
    is_plain = not (own or remark or header[1:])
    return Layout(header, bool(own), skip, (*references, index), "" if is_plain else guess)


def _texts(columns: Sequence[Column], responses: bool) -> list[Column]:
    """The columns that could be meant. A name decides only among columns that hold text."""
    usual = [c for c in columns if c.key in NAMES.lists and (len(columns) == 1 or not c.is_numeric)]
    if responses and any(c.key.startswith(_ANSWERS) for c in columns if c.key in NAMES.lists):
        if answers := [c for c in usual if c.key.startswith(_ANSWERS) and not c.is_ratings]:
            return answers
        columns = [column for column in columns if not column.key.startswith(_PROMPTS)]
        usual = [column for column in usual if column in columns]
    texts = [c for c in columns if c.cells and not (c.is_codes or c.is_ratings)]
    texts = [column for column in texts if column.key not in NAMES.others]
    if prose := [c for c in texts if c.is_prose and (c.key == "item" or not c.is_tags)]:
        texts = [c for c in texts if c in prose or c in usual or c.key in NAMES.words]
    else:
        texts = [column for column in texts if column.key == "item" or not column.has_tag_name]
    rivals = [c for c in prose if c.key in NAMES.words or c.key == "item"]
    named = [c for c in prose or texts if c in usual and not c.key.startswith(_ANSWERS + _PROMPTS)]
    return named + rivals if named else texts or usual


def _joined(record: Record, table: Table) -> Record:
    """In a file of one column, commas separate nothing, unless every line ends in one."""
    is_padded = not (record.cells[-1] + table.head[0].cells[-1]).strip()
    if len(record.cells) == 1 or is_padded:
        return record
    return record._replace(cells=[(table.delimiter or ",").join(record.cells)])


def _width(records: Sequence[Record]) -> int:
    """Running text splits at its commas too, but seldom on every line, and with a blank after."""
    split = [record for record in records if len(record.cells) > 1]
    if not Column(0, "", split).is_codes:
        split = [row for row in split if not all(cell.startswith(" ") for cell in row.cells[1:])]
    return usual_width(records) if 2 * len(split) > len(records) else 1
