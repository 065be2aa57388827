"""Stage 2: parse one shard of the distinct sentences, and of the extra corpus."""

from collections.abc import Iterator
from itertools import islice

from azmat.artifacts import open_table
from azmat.stages import layout
from azmat.stages.job import Job
from azmat.trees.parsers import open_parser
from azmat.trees.table import write_sentences


def run(job: Job) -> None:
    shards = [str(shard) for shard in job.params["parser"]["shards"]]
    share = (shards.index(job.item), None, len(shards))
    parser = open_parser(layout.PARSER)
    write_sentences(layout.TREES / f"{job.item}.parquet", parser.parse(islice(_texts(), *share)))
    write_sentences(layout.CORPUS / f"{job.item}.parquet", [])


def _texts() -> Iterator[str]:
    with open_table(layout.SENTENCES) as table:
        for batch in table.iter_batches(columns=["text"]):
            yield from batch["text"].to_pylist()
