"""Mark responses: measure each, decide, learn from the user's marks, and give the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from azmat.batches import batches
from azmat.errors import AzmatError
from azmat.model import Model
from azmat.progress import progress_bar
from azmat.runtime.engine import Engine, job
from azmat.runtime.waiting import announce
from azmat.runtime.workers import open_pool
from azmat.tables.problems import quoted, tell
from azmat.tasks.mark import answers, ideas
from azmat.tasks.mark.answers import LABELS, Question, Response
from azmat.tasks.mark.assertion import NOTES
from azmat.tasks.mark.cache import Cache
from azmat.tasks.mark.labels import is_blank, read_credits, read_labels
from azmat.tasks.mark.marker import Evidence, Marker, Measured, marker_of, resources_lacking
from azmat.tasks.mark.reading import Reader
from azmat.tasks.mark.teaching import Lesson, teach, to_review
from azmat.text import normalise

MOST_WORDS, MOST_CHARACTERS = 25_000, 400_000
BATCH_CHARACTERS = 10_000


@dataclass
class Row:
    """A response, and what marking makes of it. Ideas are its question's references."""

    text: str
    question: Question
    given: str = ""  # the user's own mark
    note: str = ""  # If there is one from the start, the row cannot be marked.
    mark: str | None = None
    confidence: float | None = None
    review: bool = True
    evidence: Evidence = field(default_factory=Evidence)


@dataclass
class Marking:
    model: Model
    of_ideas: bool
    labels: Sequence[str]  # the user's, if she has declared them
    accuracy: float
    cache: bool
    workers: int | None
    progress: bool

    def run(self, rows: Sequence[Row]) -> Lesson | None:
        """Fills in every row. Gives what teaching came to, if there was any."""
        if not 0 < self.accuracy <= 1:
            raise AzmatError(f"the accuracy is a share, such as 0.9, not {self.accuracy}")
        marker = marker_of(self.model._file)
        if lacking := ", ".join(resources_lacking(marker, self.model._file).values()):
            tell(f"the marker was fitted with {lacking}, which this model lacks; check its marks")
        for row in rows:
            row.given = "" if is_blank(row.given) else row.given
            row.note = row.note or _problem(row.text)
        usable = [row for row in rows if not row.note]
        decide = self._credit_ideas if self.of_ideas else self._mark_answers
        lesson = decide(marker, usable) if usable else None
        unmarked = [row for row in usable if not row.given]
        flags = to_review(np.array([row.confidence for row in unmarked]), self.accuracy)
        for row, flag in zip(unmarked, flags.tolist(), strict=True):
            row.review = flag or bool(row.note)
        for row in rows:
            if row.given:
                row.mark, row.confidence, row.review = row.given, 1.0, bool(row.note)
        return lesson

    def _mark_answers(self, marker: Marker, rows: list[Row]) -> Lesson | None:
        names, given, classes, shipped = read_labels([row.given for row in rows], self.labels)
        if not (can_teach := (given >= 0).sum() > 1) and not shipped:
            raise AzmatError("mark at least two rows with your labels, so that they can be learned")
        responses = [(row.question, row.text) for row in rows]
        found, lesson = self._measure(marker, responses), None
        decisions = answers.answer_decisions(marker, responses, found)
        verdicts, logs = decisions.untaught.argmax(axis=1), decisions.untaught
        if shipped:
            logs = np.log(np.exp(logs) @ np.eye(len(names))[shipped])
        if can_teach:
            decisions = decisions._replace(untaught=logs)
            logs, lesson = teach(decisions, given, classes, not shipped, "accuracy")
        for index, row in enumerate(rows):
            row.mark = names[logs[index].argmax()]
            row.confidence = round(float(np.exp(logs[index].max())), 3)
            final = normalise(row.given or row.mark).casefold()
            verdict = LABELS.index(final) if final in LABELS else verdicts[index]
            row.evidence = answers.answer_evidence(
                row.text, row.question.references, found[index], verdict
            )
            if row.given and given[index] < 0:
                row.note = _stray(row.given, f"one of your labels ({', '.join(names[:12])})")
            elif not row.given:
                row.note = NOTES.get(int(found[index]["manner"]), "")
        return lesson

    def _credit_ideas(self, marker: Marker, rows: list[Row]) -> Lesson | None:
        listed = rows[0].question.references
        given = np.array([read_credits(row.given, len(listed)) for row in rows])
        found = self._measure(marker, [(row.question, row.text) for row in rows])
        decisions, denied = ideas.idea_decisions(marker, found)
        logs, lesson = decisions.untaught, None
        if (given[:, 0] >= 0).sum() > 1:
            logs, lesson = teach(decisions, given.ravel(), np.eye(2), False, "kappa")
        probabilities = np.exp(logs[:, 1]).reshape(given.shape).round(3)
        for index, row in enumerate(rows):
            passages = found[index]["passages"]
            said = np.where(given[index] < 0, probabilities[index], given[index])
            row.mark = " ".join(map(str, np.flatnonzero(said >= 0.5) + 1)) or "none"
            row.confidence = round(float(np.maximum(said, 1 - said).mean()), 3)
            row.evidence = ideas.idea_evidence(row.text, listed, passages, said, denied[index])
            if row.given and given[index, 0] < 0:
                row.note = _stray(row.given, f"`none` or numbers from 1 to {len(listed)}")
        return lesson

    def _measure(self, marker: Marker, responses: list[Response]) -> list[Measured]:
        """The slow part. It is done once for each distinct response, and kept for a second run."""
        cache = Cache(self.cache, (marker, ideas.FEATURES, self.model._file, self.of_ideas))
        found = {response: cache.read(response) for response in sorted(set(responses))}
        new = [response for response, measured in found.items() if not measured]
        tasks = list(batches(new, BATCH_CHARACTERS, _size))
        passes = sum(len(asked.references) if self.of_ideas else 1 for asked, _ in new)
        if self.progress:
            announce(self.model._file, passes)
        # A batch takes some seconds, and a worker a gigabyte, so only long jobs get several.
        with open_pool(self.model._engine, self.workers, len(tasks) // 3) as run:
            results = chain.from_iterable(run(partial(_measured, of_ideas=self.of_ideas), tasks))
            counted = progress_bar(results, "Marking", len(new), self.progress, "responses")
            for response, measured in zip(new, counted, strict=True):
                found[response] = measured
                cache.write(response, measured)
        return [found[response] for response in responses]


@job
def _measured(engine: Engine, responses: list[Response], of_ideas: bool) -> list[Measured]:
    if of_ideas:
        questions, texts = zip(*responses, strict=True)
        return ideas.measure_ideas(Reader(engine), questions[0].references, texts)
    return answers.measure_answers(Reader(engine), marker_of(engine.file), responses)


def _size(response: Response) -> int:
    return len(response[1]) + 50 * len(response[0].references)


def _problem(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        return f"the text has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}"
    if (words := len(normalise(text).split())) > MOST_WORDS:
        return f"the text has {words:,} words; the limit is {MOST_WORDS:,}"
    return "" if words else "the text is empty"


def _stray(mark: str, expected: str) -> str:
    return f"your mark {quoted(mark)} is not {expected}; it is kept, and teaches nothing"
