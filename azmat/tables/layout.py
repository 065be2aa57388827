"""Which row is the header, and which columns hold sentences and ratings. In doubt, refuse."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from azmat.errors import AzmatError, quoted
from azmat.tables import columns as cols
from azmat.tables.columns import NAMES, TIME, Column, Columns, columns_under, name_key
from azmat.tables.delimited import domain_in_name
from azmat.tables.records import Record, Table, usual_width

_MAX_TITLE_ROWS = 30
BENCHMARK = ["genre", "dataset", "year", "id", "score", "sentence1", "sentence2"]

_NOT_SENTENCES = {*NAMES.known, "azmatscore", "azmatnote"}
# `rater1` may hold that person's ratings, or who gave `rating1`.
_RATER = re.compile(rf"{NAMES.rater}(\d+|[a-f])(id|name)?")
_RATING = re.compile(r"rating(\d+|[a-f])")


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
    if cols.is_usual_header(cells) and any(c.holds_pairs for c in columns_under(cells, rows[1:])):
        return True
    is_given = rows[0].filled > 1 and any(cols.matching(cells, name) for name in given.names)
    return is_given or bool(cols.named_sentences(cells))


def _names_a_list(head: Sequence[Record], index: int, given: Columns) -> bool:
    cells = head[index].cells if index < len(head) else []
    if any(cols.matching(cells, name) for name in given.names):
        return True
    usual = NAMES.lists if any(map(cols.is_number, cells)) else _HEADINGS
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
    is_end = [is_detail(row) or row.cells[0].startswith("# ") for row in top]
    ends = (at + 1 for at in range(len(top)) if is_end[at] or _gap_after(head, at))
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
    columns = [c for c in columns_under(first, rows[1:]) if not cols.is_missing(c.name)]
    usual = [column for column in columns if _is_usual(column)]
    if any(c.is_codes or (c.has_tag_name and c.is_names and c.name not in c.cells) for c in usual):
        return True
    if len(usual) == len(columns) > 1 and any(column.key in NAMES.lists for column in usual):
        return True  # such as student,answer, even if each answer is one word
    coded = [column for column in columns if column.is_codes]
    is_data = any(cols.is_number(c.name) or TIME.fullmatch(c.name) for c in coded)
    if is_data and first[:2] != ["0", "1"]:
        return False

    # What is left is how the row's cells differ from those below them.
    prose = [column for column in columns if column.is_prose and not column.is_codes]
    over_numbers = any(column.is_numeric for column in coded)
    over_codes = over_numbers or any(not cols.is_ids([column.name]) for column in coded)
    are_labels = bool(prose) and all(_LABEL.fullmatch(column.name) for column in prose)
    is_stopped = any(column.name.endswith(_STOPS) for column in prose)
    asks = any(c.name[-1] == "?" and c.cells[1:] and "?" not in "".join(c.cells) for c in prose)
    if (usual and (are_labels or asks)) or (over_codes and are_labels):
        return True
    if is_list and (
        (are_labels and not cols.is_yes_or_no(first)) or (over_codes and (asks or not is_stopped))
    ):
        return True
    if is_list:
        is_doubtful = over_numbers or asks
    else:  # A header in other words, or a first pair with a bad rating?
        is_doubtful = not is_stopped if over_numbers else are_labels and len(prose) > 1
    if is_doubtful:
        raise AzmatError(
            f"{file}, line {rows[0].line}: is this a header or a {'text' if is_list else 'pair'}? "
            f"It has {cols.listing(first)}. Say which with --header or --no-header, or use the "
            f"{'name sentence' if is_list else 'names sentence1 and sentence2'}."
        )
    return False


def _further_headings(names: Sequence[str], body: Sequence[Record]) -> int:
    """A survey's export has up to two more rows of headings: its questions, and their ids."""
    for rows in range(min(2, len(body)), 0, -1):
        if any(map(_SURVEY_HEADING.match, body[rows - 1].cells)):
            return rows
    named = _over_codes(body[0].cells[: len(names)], body[1:]) if body else []
    return int(len(named) > 1 or any(c.key == name_key(names[c.index]) for c in named))


def _with_row_names(rows: Sequence[Record]) -> list[str]:
    """The first row. R's write.table numbers the others in a column that it leaves out."""
    names = rows[0].cells
    numbers = [r.cells[0] for r in rows[1:] if len(r.cells) == len(names) + 1 and r.cells[-1]]
    is_numbered = len(rows) > 2 and numbers == list(map(str, range(1, len(rows))))
    return ["", *names] if is_numbered and name_key(names[0]) != "id" else names


@dataclass(frozen=True)
class Layout:
    header: list[str]  # made up, if the file has none
    has_header: bool
    skip: int  # records before the data
    # The two sentences, or one column twice if it holds both; a list's references and its texts.
    texts: tuple[int, ...]
    guess: str  # what the user should be told of how the file was read
    rating: int | None = None
    domain: int | None = None
    raters: tuple[int, ...] = ()  # If ``rating`` is one of them, their mean is the rating.

    @property
    def first(self) -> int:
        """A list's column of texts."""
        return self.texts[-1]


def find_layout(table: Table, given: Columns, need_gold: bool) -> Layout:
    own, skip, remark = find_header(table, given, table.head, is_list=False)
    finder = _Finder(table, own, skip, given)
    first, second, guessed = finder.sentences()
    header = finder.header
    if own is None:
        header[first], header[second] = "sentence1", "sentence2" if first != second else "sentences"
    raters = finder.raters(need_gold)
    rating = finder.rating((first, second), raters, need_gold)
    if own is None and rating is not None:
        header[rating] = "rating"
    if rating in (first, second) or (first == second and not finder.columns[first].holds_pairs):
        raise AzmatError(f"{table.name}: --first, --second and --rating must be different columns")

    guesses, title, is_unnamed = [], finder.title, own is None or own is BENCHMARK
    if first == second and guessed:
        guesses.append(f"both sentences from each cell of column {title(first)}")
    elif guessed or remark or (is_unnamed and None in (given.first, given.second)):
        guesses.append(f"the sentences in columns {title(first)} and {title(second)}")
    if need_gold and is_unnamed and rating is not None and not (given.rating or given.raters):
        guesses.append(f"the ratings in column {title(rating)}")
    remark += ", with no header" * is_unnamed
    guess = f"{table.name}: reading {', and '.join(guesses)}{remark}" if guesses else ""
    return Layout(header, bool(own), skip, (first, second), guess, rating, finder.domain(), raters)


class _Finder:
    def __init__(self, table: Table, own: list[str] | None, skip: int, given: Columns) -> None:
        body = [record for record in table.head[skip:] if not record.problem]
        # Running text splits at its commas too, but seldom on every line.
        several = sum(len(record.cells) > 1 for record in body)
        if not own and several <= (0 if table.delimiter == "\t" else len(body) / 2):
            raise AzmatError(
                f"{table.name}: has one column, and a pair needs two. Separate the sentences with "
                "a tab, comma or semicolon, or name the separator with --delimiter."
            )
        self.file, self.named, self.given = table.name, bool(own), given
        self.header = [*own] if own else [f"column{at + 1}" for at in range(usual_width(body))]
        self.columns = columns_under(own or [""] * len(self.header), body)
        self.shown = cols.listing(own or body[0].cells)

    def _find(self, wanted: str) -> int:
        return cols.find_column(self.header, wanted, self.file)

    def title(self, index: int) -> str:
        """A column as a message names it."""
        return quoted(self.header[index]) if self.named else str(index + 1)

    def sentences(self) -> tuple[int, int, bool]:
        """The two columns, or one twice if its cells hold both; and whether that is a guess."""
        wanted = self.given.first, self.given.second
        first, second = (None if name is None else self._find(name) for name in wanted)
        if first is not None and second is not None:
            return first, second, False
        named = self._sentences_by_name()
        columns = self._checked(named) if named else self._sentences_by_content()
        found = [column.index for column in columns]
        if len(found) == 2 and {first, second} <= {None, *found}:
            guessed = columns != named or any(column.is_codes for column in columns)
            swapped = first == found[1] or second == found[0]
            return found[swapped], found[not swapped], guessed
        if len(found) == 1:
            cause = f"has one column of sentences, {self.title(found[0])}, and a pair needs two"
            advice = "Choose two with --first and --second, or compare each sentence with a "
            advice += "reference: azmat score --reference TEXT."
        else:
            cause = "cannot tell which two columns hold the sentences"
            advice = "Call them sentence1 and sentence2, or choose them with --first and --second."
        raise AzmatError(f"{self.file}: {cause}. It has {self.shown}. {advice}")

    def _sentences_by_name(self) -> list[Column]:
        usual = cols.named_sentences([column.key for column in self.columns])
        pairs = [[c for key in keys for c in self.columns if c.key == key] for keys in usual]
        # Beside sentence1 and sentence2, `source` and `target` may be languages.
        pairs = [pair for pair in pairs if pair[0].is_prose] or pairs[:1]
        return list(dict.fromkeys(column for pair in pairs for column in pair))

    def _checked(self, named: list[Column]) -> list[Column]:
        """Usual names can mislead: `candidate` may hold ids, and `source` a language."""
        if len(named) != 2 or not any(column.is_codes or column.is_tags for column in named):
            return named
        prose = [column for column in self._texts() if column.is_prose]
        has_ids = any(c.is_codes and not re.search(NAMES.text, c.key) for c in named)
        return prose if len(prose) == 2 or (has_ids and len(prose) == 1) else named

    def _sentences_by_content(self) -> list[Column]:
        if any(column.key in pair for pair in NAMES.paired for column in self.columns):
            return []  # sentence1 without sentence2: its partner is missing, not renamed
        texts = self._texts()
        joined = [column for column in texts if column.holds_pairs]
        is_joined = len(joined) == 1 and not any(c.is_prose for c in texts if c not in joined)
        return joined * 2 if is_joined else texts

    def _texts(self) -> list[Column]:
        free = [column for column in self.columns if column.key not in _NOT_SENTENCES]
        free = [column for column in free if not column.is_codes or column.holds_pairs]
        # Beside sentences, names and categories are not sentences. By themselves they may be.
        untagged = [column for column in free if not column.is_tags]
        if (len(free), len(untagged)) == (2, 1):
            free = untagged if _is_list(*sorted(free, key=untagged.__contains__)) else free
        elif any(column.is_prose for column in untagged):
            free = untagged
        if len(free) > 2:
            free = [column for column in free if column.cells]
        return [column for column in free if column.is_prose] if len(free) > 2 else free

    def raters(self, needed: bool) -> tuple[int, ...]:
        """Two or more columns, or none."""
        if self.given.raters or self.given.rating is not None:
            chosen = tuple(map(self._find, self.given.raters))
            if len(set(chosen)) < len(chosen):
                raise AzmatError(f"{self.file}: --rating names one column twice")
            return chosen
        taken = set(map(self._find, self.given.predictions))
        numeric = [c for c in self.columns if c.is_ratings and c.index not in taken]
        people = {c.key: named[2] for c in self.columns if (named := _RATER.fullmatch(c.key))}
        theirs = set(people.values())
        found = [c for c in numeric if _RATING.fullmatch(c.key) or _is_verdict_of(theirs, c)]
        if not found:
            numeric = [column for column in numeric if not column.has_id_name]
            found = [column for column in numeric if column.key in people]
            numbered = [c for c in numeric if re.sub(r"^\D+(?=\d)", "", c.key) in theirs]
            if needed and len(numbered) >= 2 * len(found) > 2:
                raise self._no_rating("several columns could be", numbered)
        return tuple(column.index for column in found) if len(found) > 1 else ()

    def rating(self, sentences: Sequence[int], raters: Sequence[int], needed: bool) -> int | None:
        if self.given.rating is not None:
            return self._find(self.given.rating)
        if self.given.raters:
            return raters[0]
        taken = {*sentences, *map(self._find, self.given.predictions)}
        free = [column for column in self.columns if column.index not in taken]
        numeric = [column for column in free if column.is_ratings]
        # A usual name over other cells comes last, so that those cells are named as the fault.
        groups = [_called(keys, among) for among in (numeric, free) for keys in NAMES.ratings]
        if not raters:
            groups.append(_called(NAMES.labels, numeric))
        if not self.named:
            groups = [[c for c in numeric if c.index > min(sentences) or not c.may_be_row_numbers]]
        if len(found := next(filter(None, groups), [])) == 1:
            return found[0].index
        if raters and not found:
            return raters[0]
        if not needed:
            return None
        if not numeric and domain_in_name(Path(self.file)):
            raise AzmatError(f"{self.file}: has no ratings: its STS.gs file is not beside it")
        cause = "several columns could be" if found else "no column is clearly"
        raise self._no_rating(cause, found or [c for c in numeric if not c.has_id_name])

    def _no_rating(self, cause: str, likely: Sequence[Column]) -> AzmatError:
        flags = " or ".join(f"--rating {column.index + 1}" for column in likely[:10]) or "--rating"
        advice = f"Call one `gold`, or choose it with {flags}."
        return AzmatError(f"{self.file}: {cause} the ratings. It has {self.shown}. {advice}")

    def domain(self) -> int | None:
        if self.given.domain is not None:
            return self._find(self.given.domain)
        return next((c.index for key in NAMES.domains for c in self.columns if c.key == key), None)


def _called(keys: Container[str], columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.key in keys]


def _is_list(tags: Column, texts: Column) -> bool:
    """Short texts may be the partners of what seem tags, so they need two signs more."""
    is_named = tags.has_tag_name and tags.key not in ("item", "category")
    signs = is_named, texts.key in NAMES.lists, texts.is_prose and not texts.is_names
    return texts.is_sentences or sum(signs) > 1


def _is_verdict_of(raters: set[str], column: Column) -> bool:
    """Such as score1 or rater1_score. ``raters`` are their numbers or letters."""
    key = re.sub(NAMES.rater + "(?!ment)", "", column.key)
    whose, is_verdict = re.subn(NAMES.verdict, "", key, count=1)
    return bool(is_verdict) and whose in raters
