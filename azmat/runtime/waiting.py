"""Say at the start of a job that it will take minutes, and what would be faster."""

from azmat.resources.cache import say
from azmat.systems.model_file import ModelFile

# Roughly, on one core. Only the order of magnitude is promised.
RELATED_PAIRS_A_MINUTE = 4000


def announce(file: ModelFile, related_pairs: float) -> None:
    """``related_pairs`` is how many are expected to reach an entailment model."""
    minutes = round(related_pairs / RELATED_PAIRS_A_MINUTE)
    if "entailer" in file.resources and minutes >= 2:
        say(
            f"with the model {file.name}, this may take some {minutes:,} minutes of one "
            "core. With `--model static` (in `train`, `--system`) it is several times as fast."
        )
