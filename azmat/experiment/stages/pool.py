"""One data set's pooled features under each built-in composer, for the phrase study."""

from azmat.compose.composer import Composer
from azmat.compose.encoder import EncoderComposer
from azmat.compose.role_binding import RoleBinding
from azmat.compose.subsystems import open_subsystems, read_learned
from azmat.compose.weighted_sum import WeightedSum
from azmat.experiment.stages import layout
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.pooling import write_pooled
from azmat.files import atomic
from azmat.vectors.encoder import Encoder
from azmat.vectors.store import open_store


def run(job: Job) -> None:
    [name], seed = job.items, job.params["seed"]
    folders = job.folders([f"vectors.{subsystem}" for subsystem in "UGA"])
    vectors = open_store(job.vectors())
    composers: dict[str, Composer] = {
        **open_subsystems(read_learned(layout.COMPOSERS), folders, job.params),
        "weighted-sum": WeightedSum(vectors, seed),
        "role-binding": RoleBinding(vectors, seed),
        "encoder": EncoderComposer(Encoder(layout.ENCODER, job.threads)),
    }
    with atomic(layout.POOLED / name / "built-in") as folder:
        paths = {key: folder / f"{key}.parquet" for key in composers}
        reading_labels = [paths["A"], paths["role-binding"]]
        write_pooled({paths[key]: it for key, it in composers.items()}, reading_labels, name, seed)
