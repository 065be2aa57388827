"""The static system: trees, word vectors and WordNet."""

from dataclasses import replace

from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.additive.system import additive_system, shipped
from azmat.systems.resources import DEFAULTS, fetch
from azmat.systems.system import Resources

SYSTEM = additive_system(encoder=None)


def static_on(resources: Resources) -> AdditiveScorer:
    """The shipped model, on the parser and vectors of a system with no verdicts on words."""
    vectors = resources.folders[min(role for role in resources.folders if "vectors" in role)]
    folders = {"vectors": vectors, "wordnet": fetch("wordnet", DEFAULTS["wordnet"])}
    formula = Formula.from_settings(shipped(has_encoder=False).settings)
    return AdditiveScorer(formula, Extractor(replace(resources, folders=folders), None))
