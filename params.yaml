# Every choice that shapes a result. After an edit, run `dvc repro` or `snakemake --cores 8 report`.
# docs/parameters.md says what each edit reruns.

# none, stanford (the Stanford parser), paper (Stanza, GloVe 42B, SVD embeddings) or sample (the
# small data set shipped for trials).
# A preset, from workflow/presets/, sets only the keys below that you have left at their defaults.
preset: none

# Seeds the folds, the autoencoder, unknown-word vectors, random trees and the bootstrap.
seed: 2015

# Your own files and folders, as `name: path`. Keys below refer to them by name, and both tools
# notice when one changes. For example: {ratings: inputs/ratings.xlsx, fasttext: inputs/cc.en.vec.gz}
files: {}

# Your own composers, as `name: path`. Each joins the phrase study and the report, and becomes a
# model. `make learned` adds two that are trained on the ratings. See docs/composers.md.
# For example: {dilation: workflow/composers/dilation.py}
composers: {}

data:
  # semeval, or sample: model-labelled pairs that show the pipeline works and nothing else.
  source: semeval
  # The source's 2012-2014 domains to train on; [all] for every one, [] for none.
  # The authors used [MSRvid, MSRpar, headlines, images].
  train_domains: [all]
  # The other public data sets to test on; [all] for every one, [] for none.
  benchmarks: [all]
  # Whether static, contextual and entailment learn their conflict weights from PAWS and STS3k. If
  # false, they keep the shipped models' weights, and 16,000 long sentences are not parsed. The
  # same holds without SemEval, or if either set cannot be had.
  structure: true
  # Names under `files`: rated pairs added to the training data.
  own_train: []
  # Names under `files`: rated pairs that replace the 2015 test set.
  own_test: []
  # Leave out and count the rows of those files that cannot be used, rather than stop.
  skip_bad_rows: false
  # Names under `files`: unlabelled text, one sentence a line, for the matrices and the autoencoder.
  corpus: []
  # While false, nothing made from your own files is pushed or put in a shared cache.
  share_own: false

parser:
  # spacy, corenlp (the Stanford parser; needs Java) or stanza.
  backend: spacy
  # default (that parser's English models), or a name under `files`: a model folder.
  model: default
  # Names under `files`: corrected CoNLL-U, Penn or ModelBlocks GCG trees, used where they match.
  own_parses: []
  # One job per entry parses the training pairs and the corpus, and one encodes them.
  # Number them from 0.
  shards: [0, 1]

vectors:
  # en_core_web_lg, glove.42B.300d, or a name under `files`: GloVe, word2vec or fastText vectors.
  default: en_core_web_lg
  # Each subsystem of the replica may have its own: the same choices, or `default`.
  U: default
  G: default
  A: default

# A, the associative matrices.
matrices:
  # One matrix per label: gcg (GCG's few numbered relations), dependency, or fine (dependency
  # label and the head's part of speech).
  labels: dependency
  # words (the word vectors), or svd (embeddings of dependency contexts, as the authors had).
  embeddings: words
  svd_dimensions: 300
  # Subtract the mean vector first, against saturation.
  centre: false
  # Scale each composed vector to unit length, so that deep products stay in range.
  normalise: true
  # For a label not seen in training: head (keep the head's vector) or pooled (sum of all matrices).
  unseen_labels: head

# U, the unfolding recursive autoencoder.
autoencoder:
  # The word vectors are reduced to this many principal components.
  dimensions: 100
  max_epochs: 12
  # Stop after this many epochs without a better held-out loss.
  patience: 2
  # The share of training sentences held out to measure that loss.
  held_out: 0.05
  batch_size: 128
  learning_rate: 0.003
  weight_decay: 0.00001

# The published features: cosines grouped by the depths of the two nodes.
blocks:
  # Block (x, y) has (words / 2^x) * (words / 2^y) slots.
  words: 50
  max_depth: 6
  # How each factor is rounded: up or down (to at least 1).
  rounding: up
  # Nodes below max_depth: drop, or merge into the deepest block.
  deep_nodes: drop
  # The value that fills a block with no cosines.
  empty: 0.0
  # A block with more cosines than slots keeps: quantiles (evenly spaced) or largest.
  overfull: quantiles

# The replica's linear support vector regressor.
svr:
  C: 1.0
  epsilon: 0.1
  # Stop at this duality gap, relative to the objective, or else after max_iterations.
  tolerance: 0.001
  max_iterations: 400
  # Clip the replica's scores to 0-5.
  clip: false

cross_validation:
  # Folds in the known-domain condition. The unknown-domain one has a fold per domain.
  folds: 10

# The two additive systems. Each tries these ridge penalties, holding out one domain at a time.
static:
  penalties: [0.0001, 0.001, 0.01, 0.1]
contextual:
  penalties: [0.0001, 0.001, 0.01, 0.1]
  # all-MiniLM-L6-v2-int8 (run in 8 bits), all-MiniLM-L6-v2 (in 32), a Hugging Face repository with
  # an ONNX export (owner/name or owner/name@revision), or a name under `files`: a folder with
  # model.onnx and tokenizer.json.
  encoder: all-MiniLM-L6-v2-int8

# contextual, joined to an entailment model.
entailment:
  # nli-deberta-v3-xsmall, a Hugging Face repository (owner/name or owner/name@revision), or a name
  # under `files`: a folder with config.json, model.safetensors and tokenizer.json.
  entailer: nli-deberta-v3-xsmall
  # Those of its additive part.
  penalties: [0.0001, 0.001, 0.01, 0.1]

# Does comparing phrases help?
phrases:
  # Ridge penalties; each arm of each comparison picks its own.
  penalties: [0.0001, 0.001, 0.01, 0.1, 1.0]

statistics:
  resamples: 2000
  confidence: 0.95

# The paper's open points. An experiment that is switched off is reported as not run.
experiments:
  saturation: true
  grouping: true
  regulariser: true
  widths: true
  # The values of C on the regulariser's curve.
  C_grid: [0.00001, 0.0001, 0.001, 0.01, 0.1, 1.0]
