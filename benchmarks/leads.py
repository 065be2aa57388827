"""What each lead adds to the static and contextual systems, holding out one domain at a time.

    python benchmarks/leads.py [--workspace .] [--only WORD ...] [--pairs N]

It needs a workspace whose features are built, and reads only the training pairs. A lead that the
system uses is taken out; one that was dropped is put in. Either way the gain is the score with
the lead minus the score without, and everything learned is refitted in each fold.
"""

import argparse
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from azmat.experiment.stages.train_system import cached_features
from azmat.systems.additive.encoder_features import EncoderFeatures
from azmat.systems.additive.static_features import align, open_lexicon, static_features

from azmat.english import wordnet
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.settings import default_params
from azmat.stats.correlation import Summary, summarise
from azmat.stats.folds import domain_folds
from azmat.systems.additive import curves as additive_curves
from azmat.systems.additive import fitting as additive_fitting
from azmat.systems.additive import word_model as additive_words
from azmat.systems.additive.alignment import aligner, lexicon, relations
from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.extractor import batched
from azmat.systems.additive.features import Features, concatenate
from azmat.systems.additive.ratings import Ratings
from azmat.systems.additive.sides import dots, unit
from azmat.trees.parsers import open_parser
from azmat.trees.sentence import ParsedPair
from azmat.vectors import encoder
from azmat.vectors.store import open_store

Patch = AbstractContextManager[Any]
Leads = dict[str, Callable[[], Summary]]
PENALTY = 0.03


class Bench:
    def __init__(self, system: str, size: int | None) -> None:
        pairs = read_pairs()
        train = pairs[pairs["split"] == "train"]
        self.rows = train.sample(size, random_state=0).sort_index() if size else train
        self.gold, self.folds = self.rows["gold"].to_numpy(), domain_folds(self.rows["domain"])
        self.features = concatenate(
            list(cached_features(system, pairs.index.isin(self.rows.index)))
        )
        self.vectors = layout.VECTORS / default_params()["vectors"]["default"]

    @cached_property
    def parsed(self) -> list[ParsedPair]:
        return [pair for _, chunk in parsed_chunks(self.rows) for pair in chunk]

    def score(
        self,
        *patches: Patch,
        without: tuple[str, ...] = (),
        features: Features | None = None,
        penalty: float = PENALTY,
        centred: bool = True,
    ) -> Summary:
        """``without`` lists the beginnings of the names of columns to blank out."""

        def blanked(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {name: it * (not name.startswith(without)) for name, it in columns.items()}

        features, domains = features or self.features, self.rows["domain"].tolist()
        blank = Features(features.lengths, blanked(features.words), features.pairs)
        curves = additive_curves.fit_curves
        groups = self.rows["dataset"].tolist() if centred else [""] * len(domains)
        blanking = patch.object(
            additive_fitting, "fit_curves", lambda m, *it: curves(blanked(m), *it)
        )
        with applied(*patches, blanking):
            fit = additive_fitting.fit_additive(
                lambda: [blank], self.gold, domains, self.folds, [penalty], (0, 5), groups
            )
        return summarise(self.gold, fit.held_out, domains)

    def extract(
        self,
        *patches: Patch,
        extractor: Callable[[aligner.Alignment], Features] = static_features,
        space: Space | None = None,
        parsed: list[ParsedPair] | None = None,
    ) -> Features:
        with applied(*patches):
            words = open_lexicon(self.vectors, layout.WORDNET, space)
            return concatenate(
                [extractor(align(it, words)) for it in batched(parsed or self.parsed)]
            )

    def adding(self, extractor: Callable[[aligner.Alignment], Features]) -> Summary:
        return self.score(features=self.features | self.extract(extractor=extractor))


def applied(*patches: Patch) -> ExitStack:
    stack = ExitStack()
    for it in patches:
        stack.enter_context(it)
    return stack


def static_kept(bench: Bench) -> Leads:
    def blank(*names: str) -> Callable[[], Summary]:
        return lambda: bench.score(without=names)

    def change(module: object, name: str, value: object) -> Callable[[], Summary]:
        return lambda: bench.score(patch.object(module, name, value))

    def realign(change: Patch, *names: str) -> Callable[[], Summary]:
        return lambda: bench.score(features=bench.extract(change), without=names)

    def unrelate(kinds: tuple[str, ...], *names: str) -> Callable[[], Summary]:
        columns = (f"match.relation.{kind}" for kind in kinds)
        return realign(patch.dict(relations.RELATIONS, dict.fromkeys(kinds, 0)), *columns, *names)

    def unwhitened() -> Summary:
        width = open_store(bench.vectors).dimensions
        space = Space(np.zeros(width, np.float32), np.eye(width, dtype=np.float32) / 6)
        return bench.score(features=bench.extract(space=space))

    links = ("synonym", "derivation", "hypernym", "similar", "sister", "antonym")
    syntax = ("match.context", "match.kind.role", "weight.role", "predicates", "arguments")
    return {
        "learned word model": change(additive_words, "STEPS", ()),
        "learned word metric": blank("match.metric"),
        "one-to-one word alignment": blank("match.one_to_one", "word alignment: one"),
        "one-to-one phrase alignment": blank("phrase alignment"),
        "frequency weights": realign(patch.object(lexicon, "frequency", lambda word: 1e-5)),
        "centring and whitening": unwhitened,
        "crowding": blank("match.crowding", "weight.crowding"),
        "kind of word in the match": blank("match.kind"),
        "dependency context and roles": realign(patch.object(aligner, "CONTEXT", 0), *syntax),
        "WordNet links": unrelate(links, "antonyms"),
        "WordNet definitions": blank("match.relation.definition"),
        "spelling, character trigrams": unrelate(("spelling", "affix"), "spelling"),
        "compounds and acronyms": realign(patch.object(aligner, "written_as_one", lambda *_: ())),
        "base forms of capitalised words": realign(
            patch.object(wordnet.WordNet, "base_form", lambda _, word: word)
        ),
        "numbers": blank("match.number", "numbers"),
        "names": blank("match.name", "names"),
        "negation": blank("weight.negator", "negation"),
        "role swaps": blank("role swap"),
        "heaviest unmatched word": blank("heaviest"),
        "sentence vectors (SIF)": blank("sentence vectors", "match.topic"),
        "length": blank("length", "match.other_length"),
        "splines": change(additive_curves, "SEGMENTS", 1),
        "monotone curves": change(additive_curves, "UNSIGNED", Everything()),
        "ridge penalty": lambda: bench.score(penalty=1e-6),
        "expected deductions": change(additive_curves, "PRIOR_PAIRS", 0),
        "centring within data sets": lambda: bench.score(centred=False),
        "domain weighting": change(additive_fitting, "domain_weights", lambda d: np.ones(len(d))),
    }


class Everything:
    def __contains__(self, name: str) -> bool:
        return True


def static_dropped(bench: Bench) -> Leads:
    def order(alignment: aligner.Alignment) -> Features:
        words, nearest = alignment.words, alignment.nearest
        following = np.roll(words.lemma, -1)
        bigrams = words.same(nearest) & (following == following[nearest])
        arcs = words.same(nearest) & words.same(words.governor[nearest], words.governor)
        shares = {"bigrams": bigrams, "arcs": arcs}
        pairs = {name: 1 - words.sides.f_score(it, words.weight) for name, it in shares.items()}
        return Features.of(words.sides, {}, pairs)

    def propagate(alignment: aligner.Alignment) -> Features:
        words, governor = alignment.words, alignment.nearest_similarity[alignment.words.governor]
        return Features.of(words.sides, {"match.above": governor, "weight.above": governor}, {})

    def matched(alignment: aligner.Alignment) -> Features:
        same, similarity = alignment.words.same(alignment.nearest), alignment.nearest_similarity
        return Features.of(
            alignment.words.sides, {"weight.same": same, "weight.near": similarity}, {}
        )

    def topics(alignment: aligner.Alignment) -> Features:
        axes = alignment.words.vectors.T[:24]
        columns = {f"weight.axis.{k}": 5 * axis for k, axis in enumerate(axes)}
        return Features.of(alignment.words.sides, columns, {})

    def lower_case() -> Summary:
        parser = open_parser(layout.PARSER)
        a, b = (parser.parse(map(untitled, bench.rows[side])) for side in "ab")
        return bench.score(features=bench.extract(parsed=list(zip(a, b, strict=True))))

    def untitled(text: str) -> str:
        words = text.split()
        return text.lower() if sum(word[0].isupper() for word in words) > 0.6 * len(words) else text

    return {
        "shared bigrams and arcs": lambda: bench.adding(order),
        "whether the governor is matched": lambda: bench.adding(propagate),
        "word weights from the match": lambda: bench.adding(matched),
        "word weights from the vector": lambda: bench.adding(topics),
        "lower-casing headlines to parse": lower_case,
        "six spline segments": lambda: bench.score(patch.object(additive_curves, "SEGMENTS", 6)),
    }


def contextual_kept(bench: Bench) -> Leads:
    last = ("match.encoder.last", "encoder's word")
    return {
        "the whole encoder": lambda: bench.score(without=("match.enc", "weight.enc", "encoder")),
        "word alignment, last layer": lambda: bench.score(without=last),
        "word alignment, input layer": lambda: bench.score(without=("match.encoder.first",)),
        "word weights from the encoder": lambda: bench.score(without=("weight.encoder",)),
        "sentence vectors": lambda: bench.score(without=("encoder's sentence",)),
        "phrase alignment": lambda: bench.score(without=("encoder's phrase",)),
        "splines": lambda: bench.score(patch.object(additive_curves, "SEGMENTS", 1)),
    }


def contextual_dropped(bench: Bench) -> Leads:
    def middle_layer() -> Summary:
        with patch.object(encoder, "INPUT_LAYER", "layer.2/output/LayerNorm"):
            found = bench.extract(extractor=EncoderFeatures(layout.ENCODER).features)
        middle = {f"{name}.middle": it for name, it in found.words.items() if ".first." in name}
        return bench.score(features=bench.features | Features(found.lengths, middle, {}))

    def projection() -> Summary:
        model = encoder.Encoder(layout.ENCODER)
        texts = ([s.text for pair in batch for s in pair] for batch in batched(bench.parsed))
        vectors = np.concatenate([model.sentence_vectors(batch) for batch in texts])
        # Each domain's distances come from a projection fitted without that domain.
        distances, groups = np.zeros(len(bench.gold)), domain_folds(bench.rows["dataset"])
        for fold in np.unique(bench.folds):
            held = bench.folds == fold
            mapped = unit(
                vectors @ fit_projection(vectors, Ratings(bench.gold, 1.0 * ~held, groups))
            )
            distances[held] = 1 - dots(mapped[::2], mapped[1::2])[held]
        extra = Features.of(bench.features.sides, {}, {"projection": distances})
        return bench.score(features=bench.features | extra)

    return {"a middle layer too": middle_layer, "a learned projection": projection}


def fit_projection(vectors: np.ndarray, ratings: Ratings) -> np.ndarray:
    """A matrix near the identity, after which cosines follow the ratings: descent with momentum."""
    identity = np.eye(vectors.shape[1], dtype=np.float32)
    matrix, velocity = identity.copy(), np.zeros_like(identity)
    target, other = ratings.centre(ratings.values), np.arange(len(vectors)) ^ 1
    for _ in range(12):
        mapped = vectors @ matrix
        units, lengths = unit(mapped), np.linalg.norm(mapped, axis=1, keepdims=True)
        cosines = dots(units, units[other])
        centred = ratings.centre(cosines[::2].astype(float))
        slope = centred @ target / (centred @ centred)
        errors = (slope * (slope * centred - target) / len(target)).repeat(2).astype(np.float32)
        by_mapped = errors[:, None] * (units[other] - cosines[:, None] * units) / lengths
        velocity = 0.7 * velocity - 6 * (vectors.T @ by_mapped + 0.02 * (matrix - identity))
        matrix += velocity
    return matrix


def report(system: str, only: list[str], size: int | None) -> Iterator[str]:
    bench = Bench(system, size)
    base = bench.score()
    yield f"\n{system}: weighted mean r {base.weighted_mean:.4f}, mean r {base.mean:.4f}"
    yield ", ".join(f"{domain} {r:.3f}" for domain, r in base.by_domain.items())
    yield "\n| Lead | Kept | Weighted mean | Mean | Domains helped |\n|---|---|---|---|---|"
    static = system == "static"
    groups = (static_kept, static_dropped) if static else (contextual_kept, contextual_dropped)
    for kept, leads in zip((True, False), groups, strict=True):
        for name, run in leads(bench).items():
            if not only or any(word in f"{system} {name}" for word in only):
                difference = correlations(run()) - correlations(base)
                gains = -difference if kept else difference
                weighted = np.average(gains, weights=list(base.sizes.values()))
                cells = (name, "yes" if kept else "no", f"{weighted:+.4f}", f"{gains.mean():+.4f}")
                yield f"| {' | '.join(cells)} | {(gains > 0).sum()} |"


def correlations(summary: Summary) -> np.ndarray:
    return np.array(list(summary.by_domain.values()), dtype=float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workspace", type=Path, default=Path())
    parser.add_argument("--only", nargs="+", default=[], help="words in a system's or lead's name")
    parser.add_argument("--pairs", type=int, help="a random subset, for a quick trial")
    args = parser.parse_args()
    os.chdir(args.workspace)
    for system in ("static", "contextual"):
        for line in report(system, args.only, args.pairs):
            print(line, flush=True)


if __name__ == "__main__":
    main()
