# The systems and the public data sets. Both Python and dvc.yaml read this; see docs/extending.md.

# module      defines SYSTEM
# resources   its roles: parser, vectors, vectors.U and so on, wordnet, encoder, entailer
# needs       one more artifact that it is made from. A data set's pairs also train it, and so do
#             those of another system whose features it builds on.
# model       where the pipeline saves it: a file, or a folder for several models
# Optional:
# about       a phrase for the report
# extract     the parameters that its features read
# fit         those that fitting reads; a system without this key learns nothing
# trained_as  its name for `azmat train`
systems:
  replica:
    module: azmat.systems.replica.system
    about: the paper’s system, rebuilt
    resources: [parser, vectors.U, vectors.G, vectors.A]
    extract: [seed, matrices]
    fit: [blocks, svr, matrices, autoencoder]
    needs: data/models/composers
    model: data/models/replica
    trained_as: SUGA
  static:
    module: azmat.systems.additive.static
    about: aligned words and their roles
    resources: [parser, vectors, wordnet]
    fit: [static]
    needs: data/sets/structure
    model: data/models/static.azmat
  contextual:
    module: azmat.systems.additive.contextual
    about: static, plus a sentence encoder
    resources: [parser, vectors, wordnet, encoder]
    fit: [contextual]
    needs: data/sets/structure
    model: data/models/contextual.azmat
  entailment:
    module: azmat.systems.entailment.system
    about: contextual, plus a model of entailment and contradiction
    resources: [parser, vectors, wordnet, encoder, entailer]
    fit: [entailment]
    needs: data/features/contextual
    model: data/models/entailment.azmat
  encoder-cosine:
    module: azmat.systems.encoder_cosine
    about: the sentence encoder alone
    resources: [encoder]
    needs: data/parsed/pairs.parquet
    model: data/models/encoder-cosine.azmat

# Each module defines DATASET.
datasets:
  semeval: azmat.datasets.semeval
  sts3k: azmat.datasets.sts3k
  sick: azmat.datasets.sick
