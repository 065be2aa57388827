"""A small, model-labelled data set in SemEval's layout, for trials and tests."""

from pathlib import Path

ASSETS = ("sample_data",)
SAMPLE = Path(__file__).parent / "sample_data"
