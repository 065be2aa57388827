"""Export a sentence-transformers model with PyTorch, and record its own vectors for some texts.

Run as a program with its own libraries: transformers needs another tokenizers than AZMAT's.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer


class TokenStates(torch.nn.Module):
    def __init__(self, transformer):
        super().__init__()
        self.transformer = transformer

    def forward(self, input_ids, attention_mask):
        return self.transformer(input_ids, attention_mask=attention_mask).last_hidden_state


def main(name, folder, *texts):
    folder = Path(folder)
    model = SentenceTransformer(name, device="cpu", model_kwargs={"use_kernels": False})
    transformer, pooling = model[0].auto_model, model[1]
    model.save(str(folder / "export"), create_model_card=False)
    (folder / "export" / "model.safetensors").unlink()
    given = model.tokenizer(list(texts), padding=True, return_tensors="pt")
    shape = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    torch.onnx.export(
        TokenStates(transformer).eval(),
        (given["input_ids"], given["attention_mask"]),
        folder / "export" / "model.onnx",
        dynamic_shapes=(shape, shape),
    )
    with torch.no_grad():
        ids = model.tokenizer(texts[0], return_tensors="pt")["input_ids"]
        expected = {"input_layer": transformer.embeddings(ids)[0].numpy()}
    for pooling.pooling_mode in ("mean", "cls", "max", "lasttoken", "weightedmean"):
        expected[pooling.pooling_mode] = model.encode(list(texts))
        (folder / pooling.pooling_mode).mkdir()
        pooling.save(str(folder / pooling.pooling_mode))
    np.savez(folder / "expected.npz", **expected)


main(*sys.argv[1:])
