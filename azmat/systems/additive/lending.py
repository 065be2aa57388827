"""The shipped word and conflict models, for a system that has no verdicts on words of its own."""

from dataclasses import replace
from pathlib import Path

from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.model_file import ModelFile
from azmat.systems.resources import DEFAULTS, fetch
from azmat.systems.system import Resources

ASSETS = ("../pretrained/static.azmat",)


def static_on(resources: Resources) -> AdditiveScorer:
    """With that system's own parser and word vectors."""
    vectors = resources.folders[min(role for role in resources.folders if "vectors" in role)]
    folders = {"vectors": vectors, "wordnet": fetch("wordnet", DEFAULTS["wordnet"])}
    formula = Formula.from_settings(ModelFile.read(Path(__file__).parent / ASSETS[0]).settings)
    return AdditiveScorer(formula, Extractor(replace(resources, folders=folders), None))
