"""``azmat.mark``, and what it shares with the command: joining the key, and the added columns."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from azmat.errors import AzmatError, quoted
from azmat.model import Model, load
from azmat.runtime.inputs import Sentences, given_sentences, is_frame
from azmat.runtime.locate import PathLike
from azmat.tables.columns import distinct_names, find_column, matching
from azmat.tables.records import Cell, Problems, Typed, value_of
from azmat.tasks.mark.answers import Question
from azmat.tasks.mark.marker import SAID
from azmat.tasks.mark.marking import Marking, Row
from azmat.text import normalise, sentence_problem

# A row of a key: its line, its question's name, a reference, and the question's text.
Entry = tuple[int, str, str, str]


def mark(
    responses: pd.DataFrame | Sentences,
    key: pd.DataFrame | None = None,
    by: str | None = None,
    *,
    reference: str | Sentences | None = None,
    question: str = "",
    ideas: Sentences | None = None,
    column: str | None = None,
    marks: str | None = None,
    labels: Sequence[Any] = (),
    accuracy: float = 0.9,
    model: Model | PathLike | None = None,
    cache: bool = True,
    workers: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """A copy of the responses with the columns of ``azmat mark``, whose flags these are.

    After teaching, ``attrs["agreement"]`` has the held-out agreement with the user's marks.
    """
    kinds = sum(given is not None for given in (key, reference, ideas))
    if kinds != 1 or is_frame(key) != (by is not None):
        raise AzmatError("give one of: a frame as key, with by; reference; or ideas")
    if not isinstance(frame := responses, pd.DataFrame):
        index = frame.index if isinstance(frame, pd.Series) else None
        frame = pd.DataFrame({"response": given_sentences(frame, "responses")}, index)
    if column is None:
        free = [str(name) for name in frame if name not in (by, marks)]
        named = [name for name in free if re.fullmatch("(?i)(answer|response|recall|text)s?", name)]
        if len(named or free) != 1:
            raise AzmatError("cannot tell which column holds the responses; name it with column=")
        [column] = named or free
    if key is None:
        shared = [reference] if isinstance(reference, str) else reference
        shared = given_sentences(ideas if shared is None else shared, "references or ideas")
        entries = [(number, "", text, question) for number, text in enumerate(shared, 1)]
    else:
        asked = "question" if matching(list(map(str, key)), "question") else None
        cells = (_cells(key, name, "key") for name in (by, "reference", asked))
        entries = list(zip(range(1, len(key) + 1), *cells, strict=True))
    texts, names, given = (_cells(frame, name, "responses") for name in (column, by, marks))
    rows = keyed_rows(texts, given, names, entries, "key" if by else "references or ideas")
    if not isinstance(model, Model):
        model = load() if model is None else load(model)
    declared = [Typed.of(str(label), label) for label in labels]
    marking = Marking(model, ideas is not None, declared, accuracy, cache, workers, progress)
    lesson = marking.run(rows)
    header = added_header(0 if ideas is None else len(entries))
    added = [list(map(value_of, added_cells(row, header))) for row in rows]
    renamed = zip(frame, distinct_names(list(map(str, frame)), header), strict=True)
    frame = frame.rename(columns={name: new for name, new in renamed if name in header})
    marked = pd.concat([frame, pd.DataFrame(added, frame.index, header)], axis=1)
    marked.attrs["agreement"] = lesson
    return marked


def keyed_rows(
    texts: Sequence[str], marks: Sequence[str], names: Sequence[str], key: list[Entry], source: str
) -> list[Row]:
    """Each response with its question, or with a note that the key lacks it."""
    questions: dict[str, Question] = {}
    problems = Problems()
    for line, name, reference, asked in key:
        known = questions.get(_spelling(name), Question((), name=str(name)))
        # A column `question` may hold only the questions' numbers.
        asked = known.text or normalise(asked if " " in asked.strip() else "")
        references = *known.references, str(reference)
        questions[_spelling(name)] = Question(references, asked, known.name)
        problems.add(source, line, sentence_problem(normalise(reference), "the reference"))
        problems.add(source, line, asked and sentence_problem(asked, "the question"))
        if not name.strip() and any(entry[1] for entry in key):
            problems.add(source, line, "it does not say which question it is for")
    problems.check()
    if not key:
        raise AzmatError(f"{source}: is empty")
    rows = []
    for text, given, name in zip(texts, marks, names, strict=True):
        note = "" if _spelling(name) in questions else f"the key has no question {quoted(name)}"
        rows.append(Row(str(text), questions.get(_spelling(name), Question(())), given, note))
    return rows


def added_header(ideas: int) -> list[str]:
    names = ["mark", "confidence", "review", "evidence", "missing", "contradicted"]
    names += [f"idea_{number + 1}" for number in range(ideas)]
    return [f"azmat_{name}" for name in (*names, "ideas_total" if ideas else "reference", "note")]


def added_cells(row: Row, header: Sequence[str]) -> list[Cell]:
    parts = row.evidence.parts
    said = [part.probability for part in parts if part.probability is not None]
    cells: dict[str, Cell] = {
        **vars(row),
        **row.evidence._asdict(),
        "review": "yes" if row.review else "no",
        "evidence": row.evidence.words,
        **{f"idea_{number}": probability for number, probability in enumerate(said, 1)},
        "ideas_total": round(sum(said), 3) if said else None,
        "ideas_missing": "; ".join(part.text for part in parts if part.status != SAID),
    }
    return [cells.get(name.removeprefix("azmat_")) for name in header]


def _cells(frame: pd.DataFrame, name: str | None, source: str) -> list[str]:
    """A column's texts. Each remembers its value, so that points come back as numbers."""
    if name is None:
        return [""] * len(frame)
    values = frame.iloc[:, find_column(list(map(str, frame)), str(name), source)].tolist()
    return list(map(Typed.of, given_sentences(values, source), values))


def _spelling(name: str) -> str:
    """Q1 is q1, and 1.0 is 1, as pandas writes a column with a gap; 1.10 is not 1.1."""
    return normalise(name).casefold().removesuffix(".0")
