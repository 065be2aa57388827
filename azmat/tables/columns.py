"""What a user can say about a table when it should not be guessed, and the usual column names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from azmat.errors import AzmatError, nearest
from azmat.tables.cells import VERDICTS
from azmat.tables.problems import quoted


@dataclass(frozen=True)
class Columns:
    """A column is given by its name, or by its position from 1. None means "work it out"."""

    first: str | None = None
    second: str | None = None
    rating: str | None = None
    domain: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    # Columns of a system's scores, which are therefore not the ratings.
    predictions: tuple[str, ...] = ()
    raters: tuple[str, ...] = ()  # several columns of ratings, in place of ``rating``
    # In a list: the sentences, and any columns of references for them.
    text: str | None = None
    references: tuple[str, ...] = ()
    responses: bool = False  # Its texts answer any questions or references beside them.
    long_texts: bool = False  # The caller has its own limit for a text's length.
    skip_bad_rows: bool = False  # and count them, where they would stop a command
    scale: Sequence[float] | None = None  # the lowest and the highest rating

    @property
    def names(self) -> list[str]:
        """The names that the header must have: not positions, nor names that AZMAT makes up."""
        given = self.first, self.second, self.rating, self.domain, self.text
        named = filter(None, (*given, *self.predictions, *self.raters, *self.references))
        return [name for name in named if not re.fullmatch(r"(sentence|column|)\d+|rating", name)]


_STEMS = ("sentence", "sent", "s", "text", "t", "question", "q", "phrase", "word", "string", "")
_MARKS = (("1", "2"), ("a", "b"), ("one", "two"), ("first", "second"), ("left", "right"))
# In order of preference, and as `name_key` spells them.
PAIRED_NAMES = tuple((stem + x, stem + y) for stem in _STEMS[:-1] for x, y in _MARKS)
SENTENCE_NAMES = (
    *PAIRED_NAMES,
    *((x + stem, y + stem) for stem in _STEMS for x, y in _MARKS[3:]),
    ("a", "b"),
    ("premise", "hypothesis"),
    ("reference", "hypothesis"),
    ("reference", "candidate"),
    ("original", "paraphrase"),
    ("source", "target"),
    ("text", "textpair"),
    ("1string", "2string"),
    ("anchor", "positive"),
)
_LISTED = ("sentence", "text", "response", "answer", "recall", "question", "reference", "idea")
LIST_NAMES = frozenset(stem + ending for stem in _LISTED for ending in ("", "s"))
# These head a list too, but beside one of the above they are not the texts that are meant.
WORD_NAMES = {"word", "words", "term", "terms", "phrase", "phrases", "stimulus", "stimuli"}
# Beside a name of an earlier group, one of a later may well hold a system's scores.
RATING_NAMES = (
    {"gold", "gs", "goldscore", "goldrating", "goldlabel", "goldstandard"}
    | {"rating", "ratings", "meanrating", "human", "humanscore", "humanrating"},
    {"relatedness", "relatednessscore"},
    {"score", "scores", "label", "labels", "sim", "similarity", "similarityscore"},
)
# Taken only if there is no other rating. MRPC's label is `Quality`.
LABEL_NAMES = {"quality", "class", "groundtruth", *VERDICTS, *("is" + word for word in VERDICTS)}
DOMAIN_NAMES = ("domain", "dataset", "subset", "genre")
OTHER_NAMES = {"id", "idx", "index", "pairid", "note", "notes", "comment", "comments", "remarks"}
KNOWN_NAMES = {*DOMAIN_NAMES, *OTHER_NAMES}.union(*RATING_NAMES)
# As `name_key` spells them: columns that say whose row it is, or which; and columns of text.
TAG_NAME = re.compile(
    r"(student|pupil|participant|subject|respondent|candidate|user|author|speaker|worker|who|item"
    r"|trial|status|group|condition|category|file|first|last|full|)(name|number|no|code|id|)(?<=.)"
    r"|.*(email(address)?|timestamp|date|url)"
)
ID_NAME = re.compile(r"(?i:(\b|_|\bq)id(x|[ _]?\d)?$)|[a-z]I[Dd]$")
TEXT_NAME = re.compile("sent|text|word|term|phrase|string|title|quer|question|answer|response")


def name_key(name: str) -> str:
    """`Sentence 1`, `sentence_1` and `SENTENCE1` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:500]).casefold())


def named_sentences(header: Sequence[str]) -> list[tuple[str, str]]:
    """The usual pairs of names that a row holds."""
    keys = {name_key(cell) for cell in header if len(cell) < 40}
    return [(x, y) for x, y in SENTENCE_NAMES if x in keys and y in keys]


def is_usual_header(cells: Sequence[str]) -> bool:
    """Whether a row is names only, several of them usual ones, as in PairID,Text,Score."""
    keys = set(map(name_key, cells))
    are_names = all(len(cell) < 40 and not re.search(r"\t|[.?!]\s*$", cell) for cell in cells)
    return are_names and bool(keys & LIST_NAMES and keys & KNOWN_NAMES)


def matching(header: Sequence[str], name: str) -> list[int]:
    """The columns of exactly this name or, failing that, of this name spelled otherwise."""
    exact = [i for i, cell in enumerate(header) if cell.strip() == name.strip()]
    key = name_key(name)
    return exact or [i for i, cell in enumerate(header) if key and name_key(cell) == key]


def find_column(header: Sequence[str], wanted: str, file: object) -> int:
    """The index of a column given by name, or else by position from 1."""
    found = matching(header, wanted)
    if len(found) > 1:
        positions = " and ".join(str(i + 1) for i in found)
        raise AzmatError(
            f"{file}: columns {positions} are both called {quoted(wanted)}; give one's position"
        )
    if found:
        return found[0]
    if not wanted.isdecimal():
        hint = f"did you mean {quoted(nearest(wanted, (cell[:100] for cell in header)))}?"
        raise AzmatError(f"{file}: no column {quoted(wanted)}; {hint} It has {listing(header)}.")
    if not 1 <= int(wanted) <= len(header):
        raise AzmatError(f"{file}: no column {wanted}; it has {listing(header)}")
    return int(wanted) - 1


def listing(cells: Sequence[str]) -> str:
    shown = [f"{i} {quoted(cell)}" for i, cell in enumerate(cells[:20], 1)]
    return ", ".join(shown + ["..."] * (len(cells) > 20))


def distinct_names(header: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """Names fit to be keys: an empty or repeated one gains its position."""
    names: dict[str, None] = {}
    own = set(header)
    for position, name in enumerate(header, 1):
        if not name or name in names or name in taken:
            name = f"{name}_{position}" if name else f"column{position}"
            while name in own or name in names:
                name += "_"
        names[name] = None
    return list(names)
