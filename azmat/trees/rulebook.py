"""Read the rule tables in ``rules/``, and find the first rule that fits a dependency."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from azmat.errors import AzmatError

ASSETS = ("rules",)
FOLDER = Path(__file__).parent / "rules"
CACHE_SIZE = 1 << 15


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if cells := line.partition("#")[0].split():
            yield number, cells


CLASSES = {cells[0]: frozenset(cells[1:]) for _, cells in _rows(FOLDER / "classes.txt")}
LISTED_WORDS = frozenset(
    member[1:] for members in CLASSES.values() for member in members if member.startswith("=")
)
# The primitive that a clause takes from its first verb.
FORMS = {"TO": "I", "VB": "B", "VBG": "G", "VBN": "A"}


@dataclass(frozen=True, eq=False)
class Profile:
    """All that a rule may ask about a word. Equal profiles are shared, so lookups are quick."""

    role: str
    traits: frozenset[str]
    # The primitive of the word alone, and the category of its whole phrase.
    form: str
    category: str


@lru_cache(maxsize=CACHE_SIZE)
def profile(
    role: str, tag: str, word: str, first_verb: str, has: tuple[str, ...], wh: bool
) -> Profile:
    traits = {f"is:{role}", *(f"has:{dependent}" for dependent in has)}
    facts = {tag, f"={word}", f"first:{first_verb}", *traits}
    traits |= {name for name, members in CLASSES.items() if members & facts}
    if wh:
        traits.add("wh")
    if role == "punct":
        form = category = tag if "punctuation" in traits else ","
    elif "verb" in traits:
        form = FORMS.get(tag, "V")
        category = FORMS.get(first_verb, "V") + ("" if "clause" in traits else "-aN")
    elif "noun" in traits:
        form = category = "N"
    else:
        form, category = "A", "A" if "clause" in traits else "A-aN"
    return _shared(role, frozenset(traits & _ASKED), form, category)


_shared = lru_cache(maxsize=CACHE_SIZE)(Profile)
# The traits that some rule tests; the tables at the end of this file fill it.
_ASKED: set[str] = set()


class Condition:
    """``*``, or alternatives joined by ``|``, each traits joined by ``+`` and negated by ``!``."""

    def __init__(self, text: str) -> None:
        self.alternatives = []
        for alternative in text.split("|"):
            terms = set(alternative.split("+")) - {"*"}
            banned = {term[1:] for term in terms if term.startswith("!")}
            needed = {term for term in terms if not term.startswith("!")}
            for trait in needed | banned:
                if trait not in (*CLASSES, "wh") and not trait.startswith(("is:", "has:")):
                    raise ValueError(f"{trait!r} is not a class in classes.txt")
            _ASKED.update(needed, banned)
            self.alternatives.append((needed, banned))

    def holds(self, traits: frozenset[str]) -> bool:
        return any(
            needed <= traits and banned.isdisjoint(traits) for needed, banned in self.alternatives
        )


@dataclass(frozen=True, eq=False)
class Rule:
    roles: frozenset[str]
    side: str
    head: Condition
    dependent: Condition
    rank: int
    # The table's remaining columns.
    result: tuple[str, ...]


class Rulebook:
    """A table whose columns are role, side, head, dependent, rank, and then its results."""

    def __init__(self, path: Path, results: int) -> None:
        self.path = path
        self.rules = []
        for number, cells in _rows(path):
            try:
                if len(cells) != 5 + results or cells[1] not in ("left", "right", "*"):
                    raise ValueError(f"needs {5 + results} columns, the second left, right or *")
                roles, side, head, dependent, rank, *result = cells
                conditions = Condition(head), Condition(dependent)
                names = frozenset(roles.split("|"))
                self.rules.append(Rule(names, side, *conditions, int(rank), tuple(result)))
            except ValueError as error:
                raise AzmatError(f"{path}, line {number}: {error}") from None
        self.find = lru_cache(maxsize=CACHE_SIZE)(self._search)

    def for_words(self, heads: list[int], profiles: list[Profile]) -> list[Rule]:
        """The rule by which each word joins its head. The root counts as its own head."""
        find = self.find
        return [
            find(profiles[head if head >= 0 else word], profiles[word], word < head)
            for word, head in enumerate(heads)
        ]

    def _search(self, head: Profile, dependent: Profile, on_left: bool) -> Rule:
        roles, sides = {dependent.role, "*"}, ("left" if on_left else "right", "*")
        for rule in (rule for rule in self.rules if rule.roles & roles and rule.side in sides):
            if rule.head.holds(head.traits) and rule.dependent.holds(dependent.traits):
                return rule
        raise AzmatError(f"{self.path}: no rule fits a {dependent.role}; end with one for *")


GCG_RULES = Rulebook(FOLDER / "gcg.txt", results=3)
PHRASE_RULES = Rulebook(FOLDER / "phrase.txt", results=1)
