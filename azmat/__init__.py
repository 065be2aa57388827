"""Sentence similarity from trees: score, explain, mark, evaluate and train.

The names in ``__all__`` are the public interface; submodules may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from azmat.errors import AzmatError
from azmat.version import __version__

if TYPE_CHECKING:
    from azmat.model import Explanation, Model, load
    from azmat.tasks.evaluate import evaluate
    from azmat.tasks.mark.frames import mark
    from azmat.tasks.train import SimilarityRegressor
    from azmat.views.notebook import parse

__all__ = ["AzmatError", "Explanation", "Model", "SimilarityRegressor", "__version__"]
__all__ += ["evaluate", "load", "mark", "parse"]

_HOMES = {"Explanation": "model", "Model": "model", "load": "model", "parse": "views.notebook"}
_HOMES |= {"SimilarityRegressor": "tasks.train", "evaluate": "tasks.evaluate"}
_HOMES |= {"mark": "tasks.mark.frames"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `azmat --help` loads neither numpy nor a parser.
    if name not in _HOMES:
        raise AttributeError(f"module 'azmat' has no attribute {name!r}")
    with import_module("azmat.process").fork_waits():
        return getattr(import_module(f"azmat.{_HOMES[name]}"), name)
