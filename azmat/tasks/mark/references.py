"""Score each row's text against its references: one, as in a file of pairs, or several."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import islice, tee
from typing import Any, NamedTuple

from azmat.model import Model
from azmat.tasks.explain.explaining import Explained
from azmat.text import TextPair


class Response(NamedTuple):
    references: Sequence[str]  # each is sentence A in turn; there is at least one
    text: str
    problem: str = ""  # why the row cannot be scored


class Compared(NamedTuple):
    response: Response
    results: list[Explained]  # one for each reference

    @property
    def choice(self) -> int:
        """The reference with the highest score, or the first of several such."""
        scored = [at for at, result in enumerate(self.results) if result.score is not None]
        return max(scored, key=lambda at: self.results[at].score or 0, default=0)

    @property
    def best(self) -> Explained:
        return self.results[self.choice]

    @property
    def texts(self) -> TextPair:
        return self.response.references[self.choice], self.response.text

    @property
    def note(self) -> str:
        return self.response.problem or "; ".join(self.best.notes)


def score_responses(
    model: Model, responses: Iterable[Response], explain: bool, workers: int | None, unclipped: bool
) -> Generator[Compared, None, None]:
    """In order, and in flat memory."""
    responses, ahead = tee(responses)
    # A row that the reader could not use still takes its place in the stream.
    pairs = ((a, "" if row.problem else row.text) for row in ahead for a in row.references)
    stream: Generator[Any, None, None] = (
        model._explain_all(pairs, workers, unclipped)
        if explain
        else model.stream(pairs, workers=workers, unclipped=unclipped)
    )
    with closing(stream):
        for response in responses:
            found = islice(stream, len(response.references))
            yield Compared(response, [Explained(*result) for result in found])
