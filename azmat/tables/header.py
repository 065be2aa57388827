"""Which row is a table's header, and where its data begin. In doubt, refuse."""

import re
from collections.abc import Sequence
from itertools import takewhile

from azmat.errors import AzmatError
from azmat.tables.cells import is_missing, is_number, is_yes_or_no
from azmat.tables.columns import (
    NAMES,
    TIME,
    Column,
    Columns,
    columns_under,
    is_ids,
    is_usual_header,
    listing,
    matching,
    name_key,
    named_sentences,
)
from azmat.tables.records import Record, Table, usual_width

_MAX_TITLE_ROWS = 30
BENCHMARK = ["genre", "dataset", "year", "id", "score", "sentence1", "sentence2"]
BENCHMARK += ["source1", "source2"]
_STOPS = (".", "?", "!")
_HEADINGS = {*NAMES.lists, *NAMES.words, *NAMES.items}
# One word, or a few that end as a column's name would.
_LABEL = re.compile(
    r"(?i)[^\s.!?]+|(\w+ ){1,2}(\d|[ab]|sentence|text|answer|response|question|version|translation)"
)
_DETAIL = re.compile(r"[^\t,;]{1,40}:\s*[\t,;]")  # such as Author:,J. Smith
# The last row of headings from Qualtrics, and from SurveyMonkey.
_SURVEY_HEADING = re.compile(r'\{\s*["\']ImportId|ResponseID$|Open-Ended Response$')


def find_header(
    table: Table, given: Columns, head: Sequence[Record], is_list: bool
) -> tuple[list[str] | None, int, str]:
    """The names, the number of records before the data, and a remark if some are skipped.

    ``head`` is the table's; in a list of one column, with each row as one cell.
    """
    names, start = table.header, 0
    if names is None and given.header is not False:
        found = named_row(table.head, given, is_list)
        start = _title_rows(head) if found is None else found
        if found is None and not (is_list or given.header) and _is_benchmark(head[start:]):
            return BENCHMARK, start, ""
        if found is None and (given.header or given.names):
            # A column given by name implies a header; "no such column" is then the useful message.
            rows = (at for at, row in enumerate(head) if at >= start and row.filled > 1)
            found = start if is_list else next(rows, start)
        elif found is None and table.has_cells:
            found = start if _is_header(table.name, head[start:], is_list) else None
        if found is not None:
            names, start = _with_row_names(table.head[found:]), found
    first = start + (names is not None and table.header is None)
    skip = first + (_further_headings(names, head[first:]) if names else 0)
    is_skipped = (start or skip > first) and skip < len(head)
    return names, skip, f", from line {head[skip].line}" if is_skipped else ""


def _is_benchmark(rows: Sequence[Record]) -> bool:
    """The STS Benchmark has no header, and two more cells on some rows than on others."""
    if not (7 <= len(first := rows[0].cells) <= 10 and first[2].strip()[:1].isdecimal()):
        return False
    numeric = {column.index for column in columns_under([""] * 7, rows) if column.is_numeric}
    return numeric - {2} == {3, 4}


def named_row(head: Sequence[Record], given: Columns, is_list: bool) -> int | None:
    """The row that has a flag's name or a usual one, at the top or below a title."""
    sentences = 0
    for index, row in enumerate(head[:_MAX_TITLE_ROWS]):
        if _names_a_list(head, index, given) if is_list else _names_pairs(head[index:], given):
            # A title may be such a name too: Stimuli, and then Sentence.
            is_title = is_list and row.filled == 1 and _names_a_list(head, index + 1, given)
            return index + is_title
        is_set_off = index and (_gap_after(head, index - 1) or head[index - 1].filled < row.filled)
        if is_set_off and row.filled > 1 and _over_codes(row.cells, head[index + 1 : index + 2]):
            return index
        texts = [cell.strip() for cell in row.cells if len(cell.split()) > 2]
        if is_list:
            sentences += any(text.endswith(_STOPS) or text.islower() for text in texts)
        elif len(texts) > 1 and row.filled >= usual_width(head) and row.cells[0][:1] != "#":
            break
        if sentences > 1:
            break
    return None


def _names_pairs(rows: Sequence[Record], given: Columns) -> bool:
    cells = rows[0].cells
    if is_usual_header(cells) and any(c.holds_pairs for c in columns_under(cells, rows[1:])):
        return True
    is_given = rows[0].filled > 1 and any(matching(cells, name) for name in given.names)
    return is_given or bool(named_sentences(cells))


def _names_a_list(head: Sequence[Record], index: int, given: Columns) -> bool:
    cells = head[index].cells if index < len(head) else []
    if any(matching(cells, name) for name in given.names):
        return True
    usual = NAMES.lists if any(map(is_number, cells)) else _HEADINGS
    if any(len(cell.split()) > 4 or cell.rstrip().endswith(_STOPS) for cell in cells):
        return False
    named = [Column(at, c, head[index + 1 :]) for at, c in enumerate(cells) if name_key(c) in usual]
    # Further down a list of words, "question" or "idea" is a word like the others.
    is_top = all(" " in "".join(row.cells) for row in head[_title_rows(head) : index])
    return any((is_top or column.is_prose) and not column.is_numeric for column in named)


def _title_rows(head: Sequence[Record]) -> int:
    """Details such as "Date:", and in a wider table lone cells that are comments or above a gap."""

    def is_detail(row: Record) -> bool:
        return row.filled <= 2 and _DETAIL.match("\t".join(row.cells).strip()) is not None

    is_wide = 2 * sum(row.filled > 1 for row in head[-_MAX_TITLE_ROWS:]) >= min(len(head), 2)
    top = list(takewhile(lambda row: is_detail(row) or (is_wide and row.filled == 1), head))
    if len(top) > min(_MAX_TITLE_ROWS, len(head) - 1):
        return 0
    ends = (
        index + 1
        for index, row in enumerate(top)
        if is_detail(row) or row.cells[0].startswith("# ") or _gap_after(head, index)
    )
    return max(ends, default=0)


def _gap_after(head: Sequence[Record], index: int) -> bool:
    row = head[index]
    return head[index + 1].line > row.line + 1 + "".join(row.cells).count("\n")


def _over_codes(cells: Sequence[str], below: Sequence[Record]) -> list[Column]:
    """Where a usual name stands over numbers, times or ids, as Timestamp does."""
    return [c for c in columns_under(cells, below) if c.is_codes and _is_usual(c)]


def _is_usual(column: Column) -> bool:
    is_tag = column.has_tag_name and len(column.name.split()) < 4 and "@" not in column.name
    return is_tag or column.key in NAMES.known or column.key in _HEADINGS


def _is_header(file: str, rows: Sequence[Record], is_list: bool) -> bool:
    """Whether a first row that does not name the sentences is a header all the same."""
    first = rows[0].cells
    columns = [column for column in columns_under(first, rows[1:]) if not is_missing(column.name)]
    usual = [column for column in columns if _is_usual(column)]
    if any(c.is_codes or (c.has_tag_name and c.is_names and c.name not in c.cells) for c in usual):
        return True
    if len(usual) == len(columns) > 1 and any(column.key in NAMES.lists for column in usual):
        return True  # such as student,answer, even if each answer is one word
    coded = [column for column in columns if column.is_codes]
    if first[:2] != ["0", "1"] and any(is_number(c.name) or TIME.fullmatch(c.name) for c in coded):
        return False

    # What is left is how the row's cells differ from those below them.
    prose = [column for column in columns if column.is_prose and not column.is_codes]
    over_numbers = any(column.is_numeric for column in coded)
    over_codes = over_numbers or any(not is_ids([column.name]) for column in coded)
    are_labels = bool(prose) and all(_LABEL.fullmatch(column.name) for column in prose)
    is_stopped = any(column.name.endswith(_STOPS) for column in prose)
    asks = any(c.name[-1] == "?" and c.cells[1:] and "?" not in "".join(c.cells) for c in prose)
    if (usual and (are_labels or asks)) or (over_codes and are_labels):
        return True
    if is_list and (
        (are_labels and not is_yes_or_no(first)) or (over_codes and (asks or not is_stopped))
    ):
        return True
    if is_list:
        is_doubtful = over_numbers or asks
    else:  # A header in other words, or a first pair with a bad rating?
        is_doubtful = not is_stopped if over_numbers else are_labels and len(prose) > 1
    if is_doubtful:
        raise AzmatError(
            f"{file}, line {rows[0].line}: is this a header or a {'text' if is_list else 'pair'}? "
            f"It has {listing(first)}. Say which with --header or --no-header, or use the "
            f"{'name sentence' if is_list else 'names sentence1 and sentence2'}."
        )
    return False


def _further_headings(names: Sequence[str], body: Sequence[Record]) -> int:
    """A survey's export has up to two more rows of headings: its questions, and their ids."""
    for count in range(min(2, len(body)), 0, -1):
        if any(map(_SURVEY_HEADING.match, body[count - 1].cells)):
            return count
    named = _over_codes(body[0].cells[: len(names)], body[1:]) if body else []
    return int(len(named) > 1 or any(c.key == name_key(names[c.index]) for c in named))


def _with_row_names(rows: Sequence[Record]) -> list[str]:
    """The first row. R's write.table numbers the others in a column that it leaves out."""
    names = rows[0].cells
    is_numbered = len(rows) > 2 and all(
        len(row.cells) == len(names) + 1 and row.cells[0] == str(number) and row.cells[-1]
        for number, row in enumerate(rows[1:], 1)
    )
    return ["", *names] if is_numbered and name_key(names[0]) != "id" else names
