"""Notes on a parsed pair's words."""

from collections.abc import Callable

from azmat.english.frequency import is_punctuation
from azmat.trees.sentence import ParsedPair, Sentence

MOST_WORDS_NOTED = 8
LONGEST_WORD_NOTED = 30


def word_notes(pair: ParsedPair, unknown_words: Callable[[Sentence], list[str]]) -> list[str]:
    notes = [
        f"the {place} sentence has no words"
        for place, sentence in zip(("first", "second"), pair, strict=True)
        if all(map(is_punctuation, sentence.words))
    ]
    if unknown := list(dict.fromkeys(word for side in pair for word in unknown_words(side))):
        shown = ", ".join(map(_shorten, unknown[:MOST_WORDS_NOTED]))
        more = len(unknown) - MOST_WORDS_NOTED
        notes.append(f"unknown words: {shown}" + (f" and {more} more" if more > 0 else ""))
    return notes


def _shorten(word: str) -> str:
    return word if len(word) <= LONGEST_WORD_NOTED else f"{word[:LONGEST_WORD_NOTED]}..."
