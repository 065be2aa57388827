"""The one form in which a sentence is parsed, its limits, and batches that bound memory."""

import re
import unicodedata
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

TextPair = tuple[str, str]
CHUNK_PAIRS = 200
CHUNK_CHARACTERS = 40_000

MAX_WORDS = 500
# Text without spaces would pass the word limit and still give the parser any number of tokens.
MAX_TOKENS = 3 * MAX_WORDS
MAX_CHARACTERS = 30 * MAX_WORDS
# The tokenizer's time grows with the square of this. Web addresses stop at about 2,000.
MAX_UNBROKEN = 2_500

# Byte-order mark, zero-width space, word joiner and soft hyphen: unseen, but they hide a word.
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\xad]")
_WORD = re.compile(r"[^\W_]\S*")  # a mark that stands alone is no word
_TOKEN = re.compile(r"[^\W_]+|\S")

Item = TypeVar("Item")


def normalise(text: str) -> str:
    """Composed accents (NFC), no invisible marks, and single spaces between words only."""
    if text.isascii():
        return " ".join(text.split())
    text = " ".join(_INVISIBLE.sub("", text).split())
    # Sorting a heap of accents takes quadratic time, and so long a text is refused anyway.
    return text if len(text) > 2 * MAX_CHARACTERS else unicodedata.normalize("NFC", text)


def sentence_problem(text: str, name: str = "the sentence") -> str:
    """Why a normalised sentence cannot be scored, or "" if it can."""
    if not text:
        return f"{name} is empty"
    if len(text) <= MAX_WORDS:
        return ""
    if (words := sum(1 for _ in _WORD.finditer(text))) > MAX_WORDS:
        return f"{name} has {words} words; the limit is {MAX_WORDS}"
    if len(text) > MAX_CHARACTERS:
        return f"{name} has {len(text)} characters; the limit is {MAX_CHARACTERS}"
    if (tokens := len(_TOKEN.findall(text))) > MAX_TOKENS:
        return f"{name} has {tokens} words and punctuation marks; the limit is {MAX_TOKENS}"
    if (longest := max(map(len, text.split()), default=0)) > MAX_UNBROKEN:
        return f"{name} has {longest} characters without a space; the limit is {MAX_UNBROKEN}"
    return ""


def pair_problem(a: str, b: str) -> str:
    """Why a normalised pair cannot be scored, or "" if it can."""
    problems = sentence_problem(a, "the first sentence"), sentence_problem(b, "the second sentence")
    return "; ".join(filter(None, problems))


def chunked(pairs: Iterable[TextPair]) -> Iterator[list[TextPair]]:
    """Few enough pairs, and little enough text, for their node vectors to fit in memory."""
    least = CHUNK_CHARACTERS // CHUNK_PAIRS
    return batches(pairs, CHUNK_CHARACTERS, lambda pair: max(len(pair[0]) + len(pair[1]), least))


def batches(
    items: Iterable[Item], limit: float, size: Callable[[Item], float] = lambda _: 1
) -> Iterator[list[Item]]:
    """The items in order. A batch ends once its sizes add up to ``limit``."""
    batch: list[Item] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def text_batches(texts: Iterable[str], words: int) -> Iterator[list[str]]:
    """The non-blank texts, by their number of words, on which a parser's memory depends."""
    return batches(filter(str.strip, texts), words, lambda text: len(text.split()))


class Recent:
    """The results for the latest texts, up to a total size."""

    def __init__(self, capacity: int, size: Callable[[Any], int]) -> None:
        self.capacity, self._size, self._total = capacity, size, 0
        self._kept: OrderedDict[str, Any] = OrderedDict()

    def recall(self, texts: Sequence[str], compute: Callable[[list[str]], Iterable]) -> list[Any]:
        new = [text for text in dict.fromkeys(texts) if text not in self._kept]
        for text, result in zip(new, compute(new) if new else (), strict=True):
            self._kept[text], self._total = result, self._total + self._size(result)
        for text in texts:
            self._kept.move_to_end(text)
        # What was just asked for always stays: the next call often asks for it again.
        asked = len(set(texts))
        while self._total > self.capacity and len(self._kept) > asked:
            self._total -= self._size(self._kept.popitem(last=False)[1])
        return [self._kept[text] for text in texts]
