"""A model in this process: opening it, and scoring a batch by the same features as in training."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, wraps
from importlib import import_module
from itertools import starmap
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

from azmat.catalog import KINDS
from azmat.errors import AzmatError, printable, tell
from azmat.files import identify
from azmat.process import fork_waits
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Resources, Scorer, prepare_pairs
from azmat.text import Recent, TextPair, pair_problem
from azmat.trees.parsers import open_parser
from azmat.trees.sentence import Sentence

# Words of parsed sentences kept for reuse: some 2,000 sentences, or 50,000 when training.
STREAMING_WORDS = 25_000
TRAINING_WORDS = 600_000

NO_FINITE_SCORE = "the model gives this pair no finite score"
# What numpy, PyTorch and Python raise for a wrong shape or type.
_MISFITS = ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError
_TRIAL = "The old dog chased two cats.", "A cat did not chase the dog."


# Roughly, on one core. Only the order of magnitude is promised.
RELATED_PAIRS_A_MINUTE = 4000


class CachingParser:
    """Opens the parser only once there is something to parse, and remembers recent sentences."""

    def __init__(self, folder: Path) -> None:
        self._parser = cache(lambda: open_parser(folder))
        self.recent = Recent(STREAMING_WORDS, lambda sentence: len(sentence.words))

    @fork_waits()
    def __call__(self, texts: Sequence[str]) -> list[Sentence]:
        return self.recent.recall(texts, lambda new: self._parser().parse(new))


@lru_cache(maxsize=2)
def shared_parser(folder: Path, checksum: str) -> CachingParser:
    """One for all the models of a process, such as the clones in a grid search."""
    return CachingParser(folder)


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
        file, kind = self.file, KINDS.get(self.file.system)
        if kind is None:
            unknown = f"is of an unknown kind, {file.kind!r}"
            raise AzmatError(f"the model {file.name} {unknown}. Upgrade AZMAT.")
        system = import_module(kind["module"]).SYSTEM
        with _blaming(file):
            if "parser" in kind["resources"] and "parser" not in self.folders:
                raise KeyError("parser")
            return system.open(file, Resources(self.folders, parser_in(self.folders)))

    @cached_property
    def restore(self) -> Callable[[bytes], Any]:
        """Unpickles a prepared sentence. One that comes again soon is the very same object."""
        return lru_cache(maxsize=2048)(pickle.loads)


def job(function: Callable) -> Callable:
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

    return run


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


def with_notes(scorer: Scorer, pairs: Sequence[TextPair], work: Callable) -> list[tuple]:
    """Each pair's result or None, and its notes. ``work`` takes the usable rows, prepared."""
    problems = [pair_problem(a, b) for a, b in pairs]
    results: list[tuple] = [(None, (problem or NO_FINITE_SCORE,)) for problem in problems]
    if rows := [row for row, problem in enumerate(problems) if not problem]:
        prepared = prepare_pairs(scorer.prepare, [pairs[row] for row in rows])
        for row, pair, found in zip(rows, prepared, work(rows, prepared), strict=True):
            results[row] = results[row] if found is None else (found, tuple(scorer.notes(*pair)))
    return results


@job
def score_batch(engine: Engine, pairs: Sequence[TextPair], unclipped: bool = False) -> list[Scored]:
    def scores(_: list[int], prepared: list) -> list[float | None]:
        found = (engine.scorer.raw_scores if unclipped else engine.scorer.scores)(prepared)
        return [score if isfinite(score) else None for score in found.tolist()]

    return list(starmap(Scored, with_notes(engine.scorer, pairs, scores)))


def announce(file: ModelFile, related_pairs: float) -> None:
    """``related_pairs`` is how many are expected to reach an entailment model."""
    minutes = round(related_pairs / RELATED_PAIRS_A_MINUTE)
    if "entailer" in file.resources and minutes >= 2:
        wait = f"with the model {file.name}, this may take some {minutes:,} minutes of one core."
        tell(f"{wait} With `--model static` (in `train`, `--system`) it is several times as fast.")
