"""A trained model, ready to score and explain pairs of sentences."""

import shutil
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence, Sized
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from azmat.catalog import DEFAULT_MODEL
from azmat.errors import AzmatError
from azmat.lazy import pd
from azmat.markup import VIEWS, render, text_view
from azmat.process import fork_waits
from azmat.progress import progress_bar
from azmat.runtime.engine import Engine, Scored, score_batch
from azmat.runtime.inputs import Pairs, Sentences, given_pairs, given_path, text_pairs
from azmat.runtime.locate import PathLike, open_model
from azmat.runtime.workers import BATCHES_PER_WORKER, MOST_WORKERS, open_pool
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Explainer, Scorer
from azmat.tasks.explain.explaining import Reasons, account_batch, explainer_of
from azmat.tasks.lists.matrix import SentenceList, empty_matrix, fill_matrix
from azmat.text import TextPair, chunked
from azmat.views import wording


@fork_waits()
def load(
    name_or_path: PathLike = DEFAULT_MODEL,
    *,
    vectors: PathLike | Sequence[PathLike] | None = None,
    parser: PathLike | None = None,
    encoder: PathLike | None = None,
    entailer: PathLike | None = None,
    composer: PathLike | Sequence[PathLike] | None = None,
) -> "Model":
    """Load a shipped model such as ``static``, a model of the current workspace, or a model file.

    The first use downloads the model's resources. ``vectors``, ``parser``, ``encoder`` and
    ``entailer`` say where your own copies are; any that it was not trained with are refused.
    ``composer`` is the Python file of a model made from your own composer, which will be run.
    """
    own: list[tuple[str, Any]] = [("parser", parser), ("encoder", encoder), ("entailer", entailer)]
    for kind, given in (("vectors", vectors), ("composer", composer)):
        own += [(kind, each) for each in (given if isinstance(given, list | tuple) else [given])]
    return Model(*open_model(name_or_path, [pair for pair in own if pair[1] is not None]))


class Explanation(Reasons):
    """What :meth:`Model.explain` returns. It prints as in the terminal, and shows in a notebook."""

    def __repr__(self) -> str:
        return f"<azmat.Explanation of {self.score:.2f} by {self.model}>"

    def __str__(self) -> str:
        width = max(shutil.get_terminal_size().columns, 60)
        return text_view("terminal").render(why=self, wording=wording, width=width).rstrip("\n")

    def _repr_html_(self) -> str:
        """With styles that leave a notebook's own alone."""
        return render(VIEWS / "notebook.html", why=self, wording=wording)


class Model:
    """What :func:`azmat.load` returns."""

    def __init__(self, file: ModelFile, folders: Mapping[str, Path]) -> None:
        self._file = file
        self._folders = dict(folders)
        self._engine = Engine(file, self._folders)

    @property
    def name(self) -> str:
        return self._file.name

    @property
    def provenance(self) -> dict[str, Any]:
        """What the model was trained on and with."""
        resources = {role: str(identity) for role, identity in self._file.resources.items()}
        return {**self._file.provenance, "resources": resources}

    def __repr__(self) -> str:
        return f"<azmat.Model {self.name}>"

    def __reduce__(self) -> tuple[type["Model"], tuple[ModelFile, dict[str, Path]]]:
        # Copies, such as scikit-learn sends between processes, reopen their resources.
        return Model, (self._file, self._folders)

    @property
    @fork_waits()
    def _scorer(self) -> Scorer:
        return self._engine.scorer

    def save(self, path: PathLike) -> None:
        self._file.save(given_path(path, "the path"))

    def score(
        self,
        pairs: Pairs,
        *,
        unclipped: bool = False,
        workers: int | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """One score per pair. A pair with an empty or over-long sentence gets NaN and a warning.

        ``unclipped`` lets scores leave the scale, which keeps the order among unrelated pairs.
        """
        results = self.stream(pairs, unclipped=unclipped, workers=workers)
        total = len(pairs) if isinstance(pairs, Sized) else None
        scores: list[float] = []
        unscored: list[str] = []
        for score, notes in progress_bar(results, "Scoring", total, progress):
            if score is None and not unscored:
                unscored = [f"item {len(scores)}", *notes]
            scores.append(np.nan if score is None else score)
        if unscored:
            count = f"{np.isnan(scores).sum()} of {len(scores)} pairs"
            warnings.warn(f"no score for {count}; {': '.join(unscored)}", stacklevel=2)
        return np.array(scores, dtype=float)

    def stream(
        self, pairs: Pairs, *, unclipped: bool = False, workers: int | None = None
    ) -> Generator[Scored, None, None]:
        """A (score or None, notes) for each pair, in order, in flat memory.

        ``workers`` is the number of processes. By default a large input gets one per core, up to
        four, and a small one is scored in this process.
        """
        return self._stream(text_pairs(pairs), workers, score_batch, unclipped)

    def matrix(
        self,
        a: Sentences,
        b: Sentences | None = None,
        *,
        unclipped: bool = False,
        workers: int | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """The score of each sentence of ``a``, by row, with each of ``b``, or else of ``a``.

        An empty or over-long sentence gets NaN and a warning. ``unclipped`` is as for ``score``.
        """
        rows = SentenceList.of(a, "a")
        columns = rows if b is None else SentenceList.of(b, "b")
        scores = empty_matrix(len(rows), len(columns))
        fill_matrix(self._engine, scores, (rows, columns), unclipped, workers, progress)
        return scores

    def match(
        self,
        queries: Sentences,
        candidates: Sentences | None = None,
        top: int | None = None,
        *,
        min_score: float | None = None,
        one_to_one: bool = False,
        groups: Iterable[Any] | None = None,
        candidate_groups: Iterable[Any] | None = None,
        exact: bool = False,
        workers: int | None = None,
        progress: bool = False,
    ) -> "pd.DataFrame":
        """Each query's ``top`` best candidates, 5 by default, or its best among the other queries.

        A row per match, as from ``azmat match``, under the query's position or pandas label. None
        is of the query's own group. Unless ``exact``, only a shortlist of a long list is scored.
        """
        from azmat.tasks.lists.matching import Search

        if candidates is None and candidate_groups is not None:
            raise AzmatError("candidate_groups are for a list of candidates; for one list, groups")
        asked = offered = SentenceList.of(queries, "queries", groups)
        if candidates is not None:
            offered = SentenceList.of(candidates, "candidates", candidate_groups)
        search = Search(asked, offered, top, min_score, one_to_one)
        return search.frame(search.run(self._engine, exact, workers, progress), queries)

    def _stream(
        self, pairs: Iterable[TextPair], workers: int | None, job: Callable, unclipped: bool
    ) -> Generator[Any, None, None]:
        batches = chunked(pairs)
        ahead = list(islice(batches, BATCHES_PER_WORKER * MOST_WORKERS if workers is None else 0))
        with open_pool(self._engine, workers, len(ahead)) as run:
            for results in run(partial(job, unclipped=unclipped), chain(ahead, batches)):
                yield from results

    @fork_waits()
    def _explainer(self) -> Explainer:
        return explainer_of(self._engine)

    def _bounds(self) -> tuple[float, float]:
        if not isinstance(self._scorer, Explainer) or self._scorer.bounds is None:
            raise AzmatError(f"the model {self.name} has no fixed scale to map onto the ratings'")
        return self._scorer.bounds

    @fork_waits()
    def explain(self, a: str, b: str) -> Explanation:
        """The pair's score, split by chunk and by term, with the trees and their alignment."""
        [(account, notes)] = account_batch(self._engine, list(given_pairs([(a, b)])))
        if account is None:
            raise AzmatError("; ".join(notes))
        return Explanation.of(self.name, account, notes)
