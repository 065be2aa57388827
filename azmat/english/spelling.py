"""Rules that give a word one spelling: in full, and American."""

import re
from functools import cache, lru_cache

from dateutil.parser import parserinfo

from azmat.english.frequency import frequency
from azmat.english.rewriting import SPELLINGS, Match, Rule

_CLITICS = {"re": "are", "ve": "have", "ll": "will", "m": "am"}
_NEGATED = {"ca": "cannot", "wo": "will not", "sha": "shall not", "ai": "ain't"}
_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|could|should|would|must|need|might"
_PRONOUN = "it|s?he|that|t?here|what|who|where"
_NAMES = *parserinfo.MONTHS, *parserinfo.WEEKDAYS
_CALENDAR = {short: names[-1] for names in _NAMES for short in names if short != names[-1]}
_CALENDAR |= {"Tues": "Tuesday", "Thur": "Thursday", "Thurs": "Thursday"}
_ALSO_WORDS = ("Jan", "Mar", "Jun", "Sun", "Sat", "Wed", "Mon")
_TITLES, _SHORTENED = SPELLINGS["titles"], SPELLINGS["abbreviations"]
_STREETS = {"St": "Street", "Ave": "Avenue", "Rd": "Road"}
# One of the two spellings is also a name or another word.
_HOMOGRAPHS = re.compile(
    "(?:analyse|cheque|disc|draught|gage|grey|groyne|louvre|mitre|sabre|storey|tyre|busse)s?"
)
# An abbreviation's full stop, unless it also ends the text.
_STOP = r"(?:\.(?!$))?"


def cased_as(old: str, new: str) -> str:
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new[0].upper() + new[1:] if old[0].isupper() else new


def _negation(match: Match) -> str:
    verb = (match[1] or match[2]).lower()
    full = _NEGATED.get(verb, f"{verb} not")
    return full.capitalize() if match.start() == 0 and match[0][0].isupper() else full


def _calendar(match: Match) -> str:
    """Not in "5% APR", "an OCT scan" or "the Sun 5 billion years ago"."""
    short = match[1].capitalize()
    before, after = match.string[: match.start()], match.string[match.end(1) :]
    by_number = re.match(
        r"\.? (?:[0-3]?\d(?:st|nd|rd|th)?|[12]\d{3})\b(?!%|\.\d| [a-z]{3,}s\b| \w+illion)", after
    ) or re.search(r"\b[0-3]?\d(?:st|nd|rd|th)?(?: of)? $(?<!\.\d )", before)
    if short in _ALSO_WORDS:
        is_date = after.startswith(".") and re.search(r"\b(?:in|on|since|until|next) $", before)
        if not (match[1][0].isupper() and (by_number or is_date)):
            return match[0]
    is_dated = by_number and not re.match(r" [a-z]{3,}s\b", after)
    return match[0] if match[1].isupper() and not is_dated else _CALENDAR[short]


def _shortened(match: Match) -> str:
    """Not in "VS Code"."""
    is_acronym = match[1].isupper() and not match.string.isupper()
    return match[0] if is_acronym else cased_as(match[1], _SHORTENED[match[1].lower()])


def _title(match: Match) -> str:
    """Not in "Gen Alpha", nor where a sentence ends: "on Elm Dr. Then we left"."""
    is_word = match[0] in ("Gen", "Sen", "Col", "Rev", "Rep")
    if match[1] == "Dr" and re.search(r"\d (?:[A-Z]\w+ )+$", match.string[: match.start()]):
        return match[0]  # an address
    return match[0] if is_word or frequency(match[2].lower()) > 1e-3 else _TITLES[match[1]]


def _state(match: Match) -> str:
    from spacy.attrs import NORM
    from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS

    name = TOKENIZER_EXCEPTIONS.get(match[2], [{}])[0].get(NORM)
    return match[1] + name + "." * (match.end() == len(match.string)) if name else match[0]


@cache
def _american() -> dict[str, str]:
    from whisper_normalizer.english import EnglishSpellingNormalizer

    listed = EnglishSpellingNormalizer().mapping | SPELLINGS["british"]
    return {british: american for british, american in listed.items() if american.isalpha()}


@cache
def _british() -> dict[str, str]:
    return {american: british for british, american in _american().items()}


@lru_cache(maxsize=50_000)
def doubtful(word: str) -> str | None:
    """For either spelling of a word that is not respelled on its own, the American one."""
    # That one is ambiguous, as "story" is for "storey", or rare, as "monolog" is.
    british = word if word in _american() else _british().get(word)
    if british is None:
        return None
    is_rare = 2.5 * frequency(_american()[british]) < frequency(british)
    return _american()[british] if is_rare or _HOMOGRAPHS.fullmatch(british) else None


def _is_british(word: str) -> bool:
    return not _american().keys().isdisjoint(re.findall(r"\w+", word.lower()))


def _respelled(match: Match) -> str:
    new = _american().get(match[0].lower())
    return cased_as(match[0], new) if new and not doubtful(match[0].lower()) else match[0]


_SHORT_DATES = rf"(?i)(?<![\w/@.])({'|'.join(_CALENDAR)})\b(?!'|-[a-z]){_STOP}"
_SHORT_WORDS = rf"(?i)\b({'|'.join(_SHORTENED)})\b(?!\.\w){_STOP}"
_TITLE, _STREET = rf"\b({'|'.join(_TITLES)})\b", rf"\b({'|'.join(_STREETS)})\b"
RULES = (
    Rule(r"(?i)n'?t\b", rf"(?i)\b(?:({_AUXILIARY})n'?t|(ca|wo|sha|ai)n't)\b", _negation),
    Rule("(?i)^can$|CANNOT", r"\b(?:([Cc]a)n not\b(?! only)|(CA)NNOT\b)", _negation),
    Rule("'", r"(?i)(?<=[a-z])'(re|ve|ll|m)\b", lambda match: f" {_CLITICS[match[1].lower()]}"),
    Rule("'[SD]", r"(?<=\w)'[SD]\b", lambda match: match[0].lower()),
    # Elsewhere only a parser can tell "is" from "has" and from a possessive.
    Rule("'s", r"(?i)(?<=\w)'s(?= (?:not |never )?(?:been|got)\b)", " has"),
    Rule("'s", rf"(?i)\b({_PRONOUN})'s(?= (?:not )?(?:an?|the|here|\w+ing)\b)", r"\1 is"),
    Rule(_SHORT_DATES, _SHORT_DATES, _calendar),
    Rule(_SHORT_WORDS, _SHORT_WORDS, _shortened),
    Rule(_TITLE, rf"{_TITLE}\.?(?= ([A-Z][a-z]+))", _title),
    Rule(_STREET, rf"(?<=\w ){_STREET}(?!\.? [A-Z]){_STOP}", lambda match: _STREETS[match[1]]),
    Rule(r"^[A-Z][\w.]{1,4}\.", r"(?<=\w )([A-Z]\w+, )([A-Z][A-Za-z.]{1,4}\.)(?!\w)", _state),
    Rule(_is_british, r"\w{3,}", _respelled),
)
