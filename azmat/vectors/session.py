"""ONNX Runtime, which is imported nowhere else, and the batches that it is given."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx

# Otherwise importing it starts an uploader and stores a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

# More tokens at once would not fit in a core's cache.
BATCH_TOKENS = 512


def open_session(
    model: onnx.ModelProto, folder: Path, threads: int
) -> onnxruntime.InferenceSession:
    """``folder`` holds any weights that are kept beside the graph."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Idle threads would otherwise spin while the features are computed.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    weights_key = "session.model_external_initializers_file_folder_path"
    options.add_session_config_entry(weights_key, str(folder))
    onnxruntime.disable_telemetry_events()  # Windows does not read the variable.
    # On a CPU, the fused operator takes three times as long as its parts.
    unfused = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"], disabled_optimizers=unfused
    )


def run_by_length(
    run: Callable[[np.ndarray], Sequence[np.ndarray]], sequences: Sequence[Sequence[int]]
) -> list[tuple[np.ndarray, ...]]:
    """Each sequence's outputs. A batch holds one length, so no time goes on padding."""
    by_length = defaultdict(list)
    for position, sequence in enumerate(sequences):
        by_length[len(sequence)].append(position)
    outputs: dict[int, tuple[np.ndarray, ...]] = {}
    for length, members in by_length.items():
        size = max(1, BATCH_TOKENS // length)
        for start in range(0, len(members), size):
            batch = members[start : start + size]
            ids = np.array([sequences[position] for position in batch], np.int64)
            outputs.update(zip(batch, zip(*run(ids), strict=True), strict=True))
    return [outputs[position] for position in range(len(sequences))]
