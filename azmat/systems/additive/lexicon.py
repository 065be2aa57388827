"""What is known of a word out of context, worked out once per word."""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from wordfreq import top_n_list

from azmat.english.frequency import HALF_WEIGHT, frequency
from azmat.english.tokens import NEGATORS, Canonical, canonical
from azmat.english.wordnet import WordNet
from azmat.files import package_data
from azmat.systems.additive.segments import unit
from azmat.vectors.store import WordVectors

ASSETS = ("priors.toml",)
PRIORS = package_data(__file__, ASSETS[0])
REMEMBERED = 40_000
COMMON_WORDS = 20_000
TRAITS = ("frequency", "number", "negator", "content", "known", "norm", "raw_norm", "crowding")
# A word's crowding is its mean cosine with its few nearest among the commonest words. Where words
# crowd together, as colours and weekdays do, a high cosine says little.
LANDMARKS, NEIGHBOURS = 2000, 5
# The length of a particle's vector, which is added to its verb's: "log in" nears "sign in".
PARTICLE = 1.0
LINKS = (
    *("definition", "synonym", "derivation", "hypernym", "similar", "sister", "antonym"),
    *("spelling", "phrasal", "indirect antonym"),
)
KEY_LETTERS = 5  # by which a word is looked for in definitions
_WORDNET_PARTS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}

Token = tuple[str, str, str, str]  # word, lemma, universal part of speech, a verb's particle


@dataclass(frozen=True)
class Space:
    """Word vectors, centred and half whitened, so that no one direction dominates a cosine."""

    mean: np.ndarray
    axes: np.ndarray  # one row per principal axis, the strongest first

    def project(self, rows: np.ndarray) -> np.ndarray:
        """A typical word comes out with a length of about 1."""
        # In float64, so that a row, once rounded to float32, does not depend on the other rows.
        return (rows - self.mean).astype(float) @ self.axes.T.astype(float)


def fit_space(vectors: WordVectors) -> Space:
    """From common English words, so it depends on no training pair."""
    words = top_n_list("en", COMMON_WORDS)
    rows, known = vectors.lookup(words)
    if known.sum() <= 2 * vectors.dimensions:  # too few to estimate a covariance
        length = np.linalg.norm(rows[known], axis=1).mean() if known.any() else 1
        axes = np.eye(vectors.dimensions) / (length or 1)
        return Space(np.zeros(vectors.dimensions, np.float32), axes.astype(np.float32))
    weights = np.sqrt([frequency(word) for word in words])[known]
    rows = rows[known].astype(float)
    covariance = np.atleast_2d(np.cov(rows.T, aweights=weights))
    variances, directions = (part[..., ::-1] for part in np.linalg.eigh(covariance))
    spreads = np.sqrt(variances.clip(1e-6 * variances[0] + 1e-30))
    axes = directions.T / np.sqrt(spreads * spreads.sum())[:, None]
    mean = np.average(rows, axis=0, weights=weights)
    return Space(mean.astype(np.float32), np.ascontiguousarray(axes, dtype=np.float32))


class Description(NamedTuple):
    """Two words are linked in some way if one seeks a key that the other offers."""

    mention: str  # how the word would appear in another's definition
    definitions: str
    trigrams: int
    offered: np.ndarray
    sought: np.ndarray  # key * len(LINKS) + the kind of link


@dataclass(slots=True)
class Lexeme:
    form: str
    lemma: str
    particle: str
    part: str  # WordNet's letter for the part of speech, or ""
    is_number: bool
    is_content: bool
    is_known: bool  # to the word vectors; a number needs no vector
    row: np.ndarray  # TRAITS, then the unit vector
    description: Description | None = None  # Most words never need one.


class Lexicon:
    def __init__(self, vectors: WordVectors, space: Space, wordnet: WordNet) -> None:
        self.vectors, self.space, self.wordnet = vectors, space, wordnet
        self._remembered: dict[Token, Lexeme] = {}
        # Never forgotten, but WordNet and the trigrams in use bound them.
        self._keys: dict[Hashable, int] = defaultdict(count().__next__)
        rows, known = vectors.lookup(top_n_list("en", LANDMARKS))
        self._landmarks = unit(space.project(rows)) * known[:, None]
        self._rough_landmarks = self._landmarks.T.astype(np.float32)
        self._usual_norm = float(np.linalg.norm(rows, axis=1).sum()) / max(known.sum(), 1) or 1
        self.axes = {name: self._axis(**ends) for name, ends in PRIORS["axes"].items()}

    def lexemes(self, tokens: Sequence[Token]) -> list[Lexeme]:
        if len(self._remembered) > REMEMBERED:
            self._remembered = {}
        remembered = self._remembered
        if new := list(dict.fromkeys(token for token in tokens if token not in remembered)):
            remembered.update(zip(new, self._learn(new), strict=True))
        return [remembered[token] for token in tokens]

    def describe(self, word: Lexeme) -> Description:
        if word.description:
            return word.description
        padded = "" if word.is_number else f"<{word.form}>"
        entry = self.wordnet.entry(word.lemma, word.part, word.particle)
        phrasal = self.wordnet.phrasal_senses(word.lemma, word.particle)
        # A long word may have any ending. A very common one is in too many definitions.
        mention = f" {word.lemma}" if len(word.lemma) > 4 else f" {word.lemma} "
        mention = " \n" if word.row[TRAITS.index("frequency")] > HALF_WEIGHT else mention
        # An adjective is also opposed to what resembles its antonym: happy, unhappy, sad.
        similar = (entry.similar, entry.opposite) if word.part == "a" else ((), ())
        resembles, opposes = ([b"&" + synset for synset in synsets] for synsets in similar)
        links = {
            "definition": {w[:KEY_LETTERS] for w in set(entry.definitions.encode().split(b" "))},
            "synonym": entry.senses,
            "derivation": entry.derived,
            "hypernym": entry.broader,
            "similar": entry.similar,
            "sister": [b"@" + synset for synset in entry.broader],
            "antonym": entry.opposite,
            "spelling": {padded[i : i + 3] for i in range(len(padded) - 2)},
            "phrasal": phrasal + self.wordnet.broader(phrasal),  # To go up is to increase.
            "indirect antonym": opposes,
        }
        key = mention.removesuffix(" ")[1:].encode(errors="replace")[:KEY_LETTERS]
        keys = [links[name] for name in LINKS]
        kinds = np.arange(len(LINKS), dtype=np.int32).repeat(list(map(len, keys)))
        own = [key], entry.senses, links["sister"], links["spelling"], resembles
        sought = self._numbers(keys) * len(LINKS) + kinds
        trigrams, offered = len(links["spelling"]), self._numbers(own)
        word.description = Description(mention, entry.definitions, trigrams, offered, sought)
        return word.description

    def _numbers(self, keys: Iterable[Iterable[Hashable]]) -> np.ndarray:
        return np.fromiter(map(self._keys.__getitem__, chain.from_iterable(keys)), np.int32)

    def _axis(self, towards: str, away: str) -> np.ndarray:
        """Long enough that words differ along it by about 1."""
        rows, known = self.vectors.lookup(f"{towards} {away}".split())
        signs = np.where(np.arange(len(rows)) < len(towards.split()), 1, -1) * known
        return 3.5 * unit(signs[None] @ unit(self.space.project(rows)))[0].astype(np.float32)

    def _learn(self, tokens: list[Token]) -> list[Lexeme]:
        found, lemmas = zip(*map(self._canonical, tokens), strict=True)
        lowers, forms, bases, kinds = zip(*found, strict=True)
        words, _, upos, particles = zip(*tokens, strict=True)
        is_number, is_symbol = np.array(kinds) == "quantity", np.array(kinds) == "symbol"
        rows, known = self._raw_vectors(words, lowers, lemmas)
        vectors = self.space.project(rows)
        for at in np.flatnonzero(~known | is_symbol):  # These resemble nothing but themselves.
            random = np.random.default_rng(zlib.crc32(forms[at].encode(errors="replace")))
            vectors[at] = random.standard_normal(rows.shape[1]) / rows.shape[1] ** 0.5
        if phrasal := [at for at, particle in enumerate(particles) if particle]:
            added = self.space.project(self.vectors.lookup([particles[at] for at in phrasal])[0])
            vectors[phrasal] += PARTICLE * unit(added)
        directions = unit(vectors)

        share = np.array([frequency(lower) for lower in lowers])
        parts = [_WORDNET_PARTS.get(tag, "") for tag in upos]
        traits = {
            "frequency": share,
            "number": is_number,
            "negator": np.array([lower in NEGATORS for lower in lowers]),
            "content": (np.array(parts) != "") | (share < HALF_WEIGHT / 4),
            "known": known | is_number | is_symbol,
            "norm": np.linalg.norm(vectors, axis=1),
            "raw_norm": np.where(known, np.linalg.norm(rows, axis=1) / self._usual_norm, 1),
            "crowding": self._crowding(directions),
        }
        table = np.column_stack([*(traits[name] for name in TRAITS), directions]).astype(np.float32)
        flags = (traits[name].tolist() for name in ("number", "content", "known"))
        return list(map(Lexeme, forms, bases, particles, parts, *flags, table))

    def _crowding(self, directions: np.ndarray) -> np.ndarray:
        """Neighbours are chosen in float32, which is quick, and measured in float64."""
        rough = directions.astype(np.float32) @ self._rough_landmarks
        near = self._landmarks[np.argpartition(rough, -NEIGHBOURS - 2)[:, -NEIGHBOURS - 2 :]]
        cosines = np.sort(np.einsum("ikj,ij->ik", near, directions).astype(np.float32))
        return cosines[:, -1 - NEIGHBOURS : -1].mean(axis=1)  # The nearest may be the word itself.

    def _canonical(self, token: Token) -> tuple[Canonical, str]:
        """Also the lemma under which to look up a vector."""
        found = canonical(*token[:3])
        # In a headline, any word with a capital may be tagged as a name, and keep its ending.
        if token[2] == "PROPN" and found.kind == "word":
            found = found._replace(lemma=self.wordnet.base_form(found.lemma))
        return found, found.lemma

    def _raw_vectors(self, words: Sequence, lowers: Sequence, lemmas: Sequence) -> tuple:
        """The mean of each word's vector, in lower case if it has one so, and its lemma's."""
        own, known = self.vectors.lookup(lowers)
        cased = np.flatnonzero(~known)
        own[cased], known[cased] = self.vectors.lookup([words[at] for at in cased.tolist()])
        base, has_base = self.vectors.lookup(lemmas)
        found = known.astype(np.float32) + has_base
        return (own + base) / found.clip(1)[:, None], found > 0
