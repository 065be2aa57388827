"""Encode one shard of the sentences that train, or one test set's, for all the later stages."""

from azmat.english.normalisation import normalise_english
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import distinct_texts, read_pairs
from azmat.experiment.stages.job import Job
from azmat.files import write_json


def run(job: Job) -> None:
    [name] = job.items
    if name.isdigit():
        written = read_pairs()
        respelled = distinct_texts(written) + distinct_texts(read_pairs(layout.STRUCTURE))
    else:
        written = read_pairs(name)
        respelled = distinct_texts(written[written["split"] == "test"])
    texts = sorted({*distinct_texts(written), *map(normalise_english, respelled)})
    if name.isdigit():
        texts = texts[int(name) :: len(job.params["parser"]["shards"])]
    job.stored("encoder").store.fill(sorted(texts, key=len))  # Texts of one length share a pass.
    # Later stages wait for this file. It never changes, so it makes none of them stale.
    write_json((layout.ENCODED_SHARDS if name.isdigit() else layout.ENCODED) / f"{name}.json", {})
