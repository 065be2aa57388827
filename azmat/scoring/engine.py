"""Score one chunk of pairs in this process, by the same features as in training."""

from collections.abc import Mapping, Sequence
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from azmat.english.frequency import is_punctuation
from azmat.errors import AzmatError
from azmat.scoring.parsing import TextPair, shared_parser
from azmat.systems.model_file import ModelFile
from azmat.systems.system import ParsedPair, System, predict
from azmat.text import pair_problem

MOST_WORDS_NOTED = 8
LONGEST_WORD_NOTED = 30


class Scored(NamedTuple):
    score: float | None  # None if the pair cannot be scored; a note then says why
    notes: tuple[str, ...]


class Engine:
    def __init__(self, file: ModelFile, folders: Mapping[str, Path]) -> None:
        try:
            self.parser = shared_parser(folders["parser"], file.resources["parser"].sha256)
            self.system = _open_system(file, folders)
        except KeyError as error:
            raise AzmatError(f"the model {file.name} is incomplete: it lacks {error}") from None

    def score(self, pairs: Sequence[TextPair]) -> list[Scored]:
        problems = [pair_problem(a, b) for a, b in pairs]
        results = [Scored(None, (problem,)) for problem in problems]
        usable = [position for position, problem in enumerate(problems) if not problem]
        if usable:
            parsed = self.parser.parse_pairs([pairs[position] for position in usable])
            scores = predict(self.system, parsed).tolist()
            for position, pair, score in zip(usable, parsed, scores, strict=True):
                results[position] = (
                    Scored(score, self.notes(pair))
                    if isfinite(score)
                    else Scored(None, ("the model gives this pair no finite score",))
                )
        return results

    def notes(self, pair: ParsedPair) -> tuple[str, ...]:
        """Why a score may deserve less trust."""
        notes = [
            f"the {place} sentence has no words"
            for place, sentence in zip(("first", "second"), pair, strict=True)
            if all(map(is_punctuation, sentence.words))
        ]
        unknown = list(dict.fromkeys(w for s in pair for w in self.system.unknown_words(s)))
        if unknown:
            shown = ", ".join(map(_shorten, unknown[:MOST_WORDS_NOTED]))
            more = len(unknown) - MOST_WORDS_NOTED
            notes.append(f"unknown words: {shown}" + (f" and {more} more" if more > 0 else ""))
        return tuple(notes)


def _shorten(word: str) -> str:
    return word if len(word) <= LONGEST_WORD_NOTED else f"{word[:LONGEST_WORD_NOTED]}..."


def _open_system(file: ModelFile, folders: Mapping[str, Path]) -> System:
    if file.kind == "additive":
        from azmat.systems.additive import scorer as additive

        return additive.open_system(file, folders)
    if file.kind == "replica":
        from azmat.systems.replica import scorer as replica

        return replica.open_system(file, folders)
    raise AzmatError(f"the model {file.name} is of an unknown kind, {file.kind!r}. Upgrade AZMAT.")
