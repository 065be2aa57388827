"""The encoder's features for every pair, and its pooled features for the phrase study."""

from collections.abc import Iterator

import pandas as pd

from azmat.artifacts import read_arrays, write_table
from azmat.compose.encoder import EncoderComposer
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import parsed_chunks, read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.studies.pooled import pool_pairs
from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.encoder_features import EncoderFeatures
from azmat.systems.additive.features import Features, write_features
from azmat.systems.additive.static_features import align, open_lexicon


def run(job: Job) -> None:
    space = Space(**read_arrays(layout.FEATURES / "static" / "space.npz"))
    lexicon = open_lexicon(job.vectors(), layout.WORDNET, space)
    extractor = EncoderFeatures(layout.ENCODER, job.threads)
    composer = EncoderComposer(extractor.encoder)
    pooled = []

    def chunks() -> Iterator[Features]:
        # One pass serves both tables, while the encoder still remembers the chunk's sentences.
        for rows, parsed in parsed_chunks(read_pairs()):
            yield extractor.features(align(parsed, lexicon))
            is_rated = rows["gold"].notna()
            if rated := [pair for pair, keep in zip(parsed, is_rated, strict=True) if keep]:
                table = pool_pairs(composer, rated, job.params["seed"])
                pooled.append(table.assign(pair=rows["pair"][is_rated].to_numpy()))

    folder = layout.FEATURES / "contextual"
    write_features(folder / "features.parquet", chunks())
    write_table(folder / "pooled.parquet", pd.concat(pooled))
