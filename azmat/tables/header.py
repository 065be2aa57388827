"""Whether a table has a header, and below how many rows of title. In doubt, refuse."""

import re
from collections.abc import Sequence

from azmat.errors import AzmatError
from azmat.tables.columns import (
    KNOWN_NAMES,
    LIST_NAMES,
    TAG_NAME,
    WORD_NAMES,
    Columns,
    is_usual_header,
    listing,
    matching,
    name_key,
    named_sentences,
)
from azmat.tables.contents import column_of, is_ids, is_label, is_names, is_numeric, is_prose
from azmat.tables.joined import holds_pairs
from azmat.tables.numbers import is_missing, is_number
from azmat.tables.records import Record, Table, usual_width

_MAX_TITLE_ROWS = 30
BENCHMARK_HEADER = (
    *("genre", "dataset", "year", "id", "score"),
    *("sentence1", "sentence2", "source1", "source2"),
)


def find_header(table: Table, columns: Columns) -> tuple[list[str] | None, int]:
    """The header or None, and how many records come before the first pair."""
    if table.header is not None:
        return table.header, 0
    head = table.head
    given: tuple[str | None, ...] = columns.first, columns.second, columns.rating, columns.domain
    given += (*columns.predictions, *columns.raters)
    names = [name for name in given if name and not name.isdecimal()]
    if columns.header is not False:
        for index, record in enumerate(head[:_MAX_TITLE_ROWS]):
            named = record.filled > 1 and any(matching(record.cells, name) for name in names)
            if named or named_sentences(record.cells) or _heads_joined(record, head[index + 1 :]):
                return record.cells, index + 1
            if _is_pair(record, head):
                break
    start = 0 if columns.header is False else title_rows(head)
    if not columns.header and _is_benchmark(head[start:]):
        return [*BENCHMARK_HEADER], start
    if columns.header is False:
        return None, 0
    # A column given by name implies a header; "no such column" is then the useful message.
    if columns.header or any(not re.fullmatch(r"(sentence|column)\d+|rating", n) for n in names):
        start = next((i for i, record in enumerate(head) if record.filled > 1), start)
    elif not _is_unusual_header(table.name, head[start], head[start + 1 :]):
        return None, start
    return head[start].cells, start + 1


def _heads_joined(record: Record, rest: Sequence[Record]) -> bool:
    cells = record.cells
    return is_usual_header(cells) and any(holds_pairs(rest, at) for at in range(len(cells)))


def _is_benchmark(records: Sequence[Record]) -> bool:
    """The STS Benchmark has no header, and two more cells on some rows than on others."""
    first = records[0].cells
    if len(first) < 7 or is_number(first[0]) or not first[2].strip()[:1].isdecimal():
        return False
    _, dataset, _, number, score, a, b = (column_of(records, i) for i in range(7))
    texts = not any(map(is_numeric, (dataset, a, b)))
    return texts and is_numeric(number) and is_numeric(score) and usual_width(records) <= 10


def _is_pair(record: Record, head: Sequence[Record]) -> bool:
    """Whether a row is too much like data to be skipped as a title."""
    sentences = sum(len(cell.split()) > 2 for cell in record.cells)
    return sentences > 1 and record.filled >= usual_width(head) and record.cells[0][:1] != "#"


def title_rows(head: Sequence[Record]) -> int:
    """Lone cells at the top count as a title only if they are comments or a gap follows them."""
    start = 0
    for index, record in enumerate(head[:-1][:_MAX_TITLE_ROWS]):
        if record.filled > 1:
            break
        if record.cells[0].startswith("# ") or head[index + 1].line > record.line + 1:
            start = index + 1
    return start


def _is_unusual_header(name: str, first: Record, rest: Sequence[Record]) -> bool:
    """Whether a first row without the usual names is a header all the same."""
    below = [(cell.strip(), column_of(rest, i)) for i, cell in enumerate(first.cells)]
    over_numbers = [cell for cell, column in below if is_numeric(column) and not is_missing(cell)]
    if any(name_key(cell) in KNOWN_NAMES for cell in over_numbers):
        return True
    over_prose = [cell for cell, column in below if is_prose(column)]
    labels = list(map(is_label, over_prose))
    if over_numbers:
        if any(is_number(cell) for cell in over_numbers) and first.cells[:2] != ["0", "1"]:
            return False
        if all(labels) and labels:
            return True
        # A header in other words, or a first pair with a bad rating?
        doubtful = not any(cell.endswith((".", "?", "!")) for cell in over_prose)
    else:
        doubtful = len(labels) > 1 and all(labels)
        if doubtful and any(name_key(cell) in KNOWN_NAMES for cell in first.cells):
            return True
        if _heads_a_list(below):
            return True
    if doubtful:
        raise AzmatError(
            f"{name}, line {first.line}: is this a header or a pair? "
            f"It has {listing(first.cells)}. Call the columns sentence1 and sentence2, "
            "or say which with --header or --no-header."
        )
    return False


def _heads_a_list(below: Sequence[tuple[str, Sequence[str]]]) -> bool:
    """Whether a row is such as `student,answer`, with one column of sentences under it."""
    keys = [name_key(cell) for cell, _ in below if cell]
    untagged = [key for key in keys if not TAG_NAME.fullmatch(key)]
    if len(keys) > len(untagged) == 1 and untagged[0] in LIST_NAMES:
        return True  # even if each answer is one word
    prose = [it for it in below if is_prose(it[1]) and not (is_ids(it[1]) or is_names(it[1]))]
    others = [it for it in below if it not in prose]
    if len(prose) != 1 or not others or not all(is_label(cell) for cell, _ in below if cell):
        return False
    return name_key(prose[0][0]) in LIST_NAMES or all(_is_heading(*it) for it in others)


def _is_heading(cell: str, column: Sequence[str]) -> bool:
    key = name_key(cell)
    is_usual = key in KNOWN_NAMES or key in WORD_NAMES or key.endswith("id")
    return bool(is_usual or TAG_NAME.fullmatch(key)) or (is_ids(column) and not is_ids([cell]))


def with_row_names(header: list[str], body: Sequence[Record]) -> list[str]:
    """R's write.table numbers the rows in a column that the header leaves out."""
    numbered = all(
        len(record.cells) == len(header) + 1 and record.cells[0] == str(number) and record.cells[-1]
        for number, record in enumerate(body, 1)
    )
    return ["", *header] if numbered and len(body) > 1 and name_key(header[0]) != "id" else header
