"""Train the chunk aligner that AZMAT ships, on SemEval-2016's interpretable STS.

python scripts/train_aligner.py

Pairs that are also in SemEval 2015 are left out. benchmarks/chunks.py cross-validates this fit.
"""

from azmat.tasks.explain.chunks.linking import SHIPPED, write_aligner
from azmat.tasks.explain.chunks.training import fit_aligner, training_data

if __name__ == "__main__":
    gold, parsed, lexicon = training_data()
    write_aligner(SHIPPED, fit_aligner(gold, parsed, lexicon))
    print(f"Wrote {SHIPPED}, from {len(gold):,} pairs")
