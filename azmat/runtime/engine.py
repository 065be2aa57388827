"""Score one batch of pairs in this process, by the same features as in training."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, wraps
from importlib import import_module
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from azmat.catalog import KINDS
from azmat.errors import AzmatError, printable
from azmat.identity import identify
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Resources, Scorer, prepare_pairs
from azmat.text import TextPair, pair_problem
from azmat.trees.parsers.caching import CachingParser, shared_parser

NO_FINITE_SCORE = "the model gives this pair no finite score"
# What numpy, PyTorch and Python raise for a wrong shape or type.
_MISFITS = ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError
_TRIAL = "The old dog chased two cats.", "A cat did not chase the dog."

Job = TypeVar("Job", bound=Callable[..., Any])


class Scored(NamedTuple):
    score: float | None  # None if the pair cannot be scored; a note then says why
    notes: tuple[str, ...]


@dataclass
class Engine:
    """A model in one process. Each part is opened when it is first used."""

    file: ModelFile
    folders: dict[str, Path]

    @cached_property
    def scorer(self) -> Scorer:
        return open_scorer(self.file, self.folders)

    @cached_property
    def restore(self) -> Callable[[bytes], Any]:
        """Unpickles a prepared sentence. One that comes again soon is the very same object."""
        return lru_cache(maxsize=2048)(pickle.loads)


def open_scorer(file: ModelFile, folders: Mapping[str, Path]) -> Scorer:
    if file.system not in KINDS:
        raise AzmatError(
            f"the model {file.name} is of an unknown kind, {file.kind!r}. Upgrade AZMAT."
        )
    system = import_module(KINDS[file.system]["module"]).SYSTEM
    with _blaming(file):
        if "parser" in KINDS[file.system]["resources"] and "parser" not in folders:
            raise KeyError("parser")
        return system.open(file, Resources(folders, parser_in(folders)))


def job(function: Job) -> Job:
    """Marks work on an engine. If it fails, a trial pair tells whether the model is at fault."""

    @wraps(function)
    def run(engine: Engine, *arguments: Any, **options: Any) -> Any:
        try:
            return function(engine, *arguments, **options)
        except AzmatError:
            raise
        except _MISFITS:
            # An error that the system words itself may be the trial pair's alone.
            with _blaming(engine.file), suppress(AzmatError):
                engine.scorer.scores(prepare_pairs(engine.scorer.prepare, [_TRIAL]))
            raise

    return cast(Job, run)


@contextmanager
def _blaming(file: ModelFile) -> Iterator[None]:
    try:
        yield
    except AzmatError:
        raise
    except KeyError as error:
        raise AzmatError(f"the model {file.name} is incomplete: it lacks {error}") from None
    except _MISFITS as error:
        cause = printable(f"{type(error).__name__}: {error}"[:200])
        raise AzmatError(f"the model {file.name} is damaged, or will not run ({cause})") from error


def parser_in(folders: Mapping[str, Path]) -> CachingParser:
    """It opens nothing until it is used, so a system need not have one."""
    folder = folders.get("parser")
    return shared_parser(folder, identify(folder).sha256) if folder else CachingParser(Path())


@job
def score_batch(engine: Engine, pairs: Sequence[TextPair], unclipped: bool = False) -> list[Scored]:
    scorer = engine.scorer
    problems = [pair_problem(a, b) for a, b in pairs]
    results = [Scored(None, (problem,)) for problem in problems]
    if usable := [position for position, problem in enumerate(problems) if not problem]:
        prepared = prepare_pairs(scorer.prepare, [pairs[position] for position in usable])
        scores = (scorer.raw_scores if unclipped else scorer.scores)(prepared).tolist()
        for position, pair, score in zip(usable, prepared, scores, strict=True):
            results[position] = (
                Scored(score, tuple(scorer.notes(*pair)))
                if isfinite(score)
                else Scored(None, (NO_FINITE_SCORE,))
            )
    return results
