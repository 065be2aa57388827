"""Mark responses: measure each, decide, learn from the user's marks, and give the evidence."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile

import joblib
import numpy as np

from azmat.errors import AzmatError, quoted, tell
from azmat.model import Model
from azmat.progress import progress_bar
from azmat.resources.cache import cache_folder
from azmat.runtime.engine import Engine, announce, job
from azmat.runtime.workers import open_pool
from azmat.tasks.mark import answers, ideas
from azmat.tasks.mark.answers import Question, Response
from azmat.tasks.mark.marker import LABELS, Evidence, Marker, Measured, marker_of, resources_lacking
from azmat.tasks.mark.reading import NOTES, Reader
from azmat.tasks.mark.teaching import Lesson, is_blank, read_credits, read_labels, teach, to_review
from azmat.text import batches, normalise
from azmat.version import __version__

MOST_WORDS, MOST_CHARACTERS = 25_000, 400_000
BATCH_CHARACTERS = 10_000

KEPT_DAYS = 30


class Cache:
    """Only numbers, in a file named by a hash of the response and of what measured it."""

    def __init__(self, enabled: bool, settings: object) -> None:
        self._folder = _private_folder() if enabled else None
        self._settings = joblib.hash((__version__, settings), "sha1")

    def read(self, response: object) -> Measured:
        """Empty if it is absent, or cut short or damaged, which a zip's checksums show."""
        with suppress(OSError, EOFError, ValueError, BadZipFile):
            return dict(np.load(self._folder / self._name(response))) if self._folder else {}
        return {}

    def write(self, response: object, measured: Measured) -> None:
        with suppress(OSError):  # A full disk costs only the second run's speed.
            if self._folder:
                (entry := self._folder / self._name(response)).touch(0o600)
                np.savez(entry, allow_pickle=False, **measured)

    def _name(self, response: object) -> str:
        return sha256(ascii((self._settings, response)).encode()).hexdigest() + ".npz"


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

    def summary(self, rows: Sequence[Row], lesson: Lesson | None) -> list[str]:
        flags = [row.review for row in rows if not row.given]
        lines = [str(lesson)] if lesson else []
        if not lesson and len(flags) < len(rows):
            lines.append("teaching needs at least two usable marks, so the untaught marker is used")
        if flags:
            flagged = f"{sum(flags):,} of {len(flags):,} rows are flagged for review"
            left = f"which leaves {1 - sum(flags) / len(flags):.0%} unflagged"
            lines.append(f"for an accuracy of {self.accuracy:.0%} in the rest, {flagged}, {left}")
        return lines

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
            references = row.question.references
            row.evidence = answers.answer_evidence(row.text, references, found[index], verdict)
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
        tasks = [*batches(new, BATCH_CHARACTERS, lambda r: len(r[1]) + 50 * len(r[0].references))]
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


def _problem(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        return f"the text has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}"
    if (words := len(normalise(text).split())) > MOST_WORDS:
        return f"the text has {words:,} words; the limit is {MOST_WORDS:,}"
    return "" if words else "the text is empty"


def _stray(mark: str, expected: str) -> str:
    return f"your mark {quoted(mark)} is not {expected}; it is kept, and teaches nothing"


def _private_folder() -> Path | None:
    folder = cache_folder() / f"marking-{os.getuid()}"  # A lab may share the rest of the cache.
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.lstat().st_uid != os.getuid():
            raise PermissionError(0, "it is not your own")
        folder.chmod(0o700)
    except OSError as error:
        tell(f"nothing is kept for a second run in {folder}: {error.strerror}")
        return None
    for entry in folder.glob("*.npz"):
        with suppress(OSError):  # Another run has removed it.
            if entry.stat().st_mtime < time.time() - KEPT_DAYS * 24 * 3600:
                entry.unlink()
    return folder
