# The pipeline, written once. DVC decides what is stale, and Snakemake schedules the same stages.
#
# `configure` checks params.yaml and writes a plan for each job: its own parameters, and checksums
# of its source, libraries and input files. Every other stage depends on its plan and on artifacts.
vars:
  - workflow/sharing.yaml
  - package: azmat

metrics:
  - data/report/summary.json
  - data/report/metrics.json

plots:
  - data/report/plots/test_scores.csv: {template: bar_horizontal, x: r, y: system}
  - data/report/plots/c_curve.csv: {x: log10_C, y: [train, held_out], y_label: r}
  - data/report/plots/autoencoder_loss.csv: {x: epoch, y: [train, held_out], y_label: loss}

stages:
  watch:
    foreach: ${files}
    do:
      desc: Notice an edit of one of your own files.
      cmd: sh workflow/stage watch ${key}
      deps: ["${item}"]
      outs: ["workflow/watch/files/${key}.json"]

  watch_composer:
    foreach: ${composers}
    do:
      desc: Notice an edit of one of your composition functions.
      cmd: sh workflow/stage watch composers.${key}
      deps: ["${item}"]
      outs: ["workflow/watch/files/composers.${key}.json"]

  configure:
    desc: Check the parameters and plan each job.
    cmd: sh workflow/stage configure
    params:
      - params.yaml:
    deps:
      - ${package}
      - workflow/presets
      - workflow/watch
    outs:
      # Persisting keeps this stage out of the run cache, which cannot see the libraries.
      - data/plans: {persist: true}
      - data/hold.json
      - data/features/plugins/index.json

  download_semeval:
    desc: 1. Download SemEval 2012-2015 and the official ranking.
    cmd: sh workflow/stage download_semeval
    deps:
      - data/plans/download_semeval.json
    outs:
      - data/raw/semeval

  download_parser:
    desc: 1. Download the parser.
    cmd: sh workflow/stage download_parser
    deps:
      - data/plans/download_parser.json
    outs:
      - data/raw/parser

  download_vectors:
    desc: 1. Download or import the word vectors.
    cmd: sh workflow/stage download_vectors
    deps:
      - data/plans/download_vectors.json
    outs:
      - data/raw/vectors
      - data/raw/vectors-in-use

  download_wordnet:
    desc: 1. Download WordNet.
    cmd: sh workflow/stage download_wordnet
    deps:
      - data/plans/download_wordnet.json
    outs:
      - data/raw/wordnet

  download_encoder:
    desc: 1. Download the sentence encoder.
    cmd: sh workflow/stage download_encoder
    deps:
      - data/plans/download_encoder.json
    outs:
      - data/raw/encoder

  read_pairs:
    desc: 2. List the pairs and their distinct sentences.
    cmd: sh workflow/stage read_pairs
    deps:
      - data/plans/read_pairs.json
      - data/raw/semeval
    outs:
      # Anything derived from sentences goes to the remote that workflow/sharing.yaml names.
      - data/parsed/pairs.parquet: &derived
          remote: ${push_to}
      - data/parsed/sentences.parquet: *derived

  parse:
    foreach: ${parser.shards}
    do:
      desc: 2. Parse one shard into GCG and phrase-structure trees.
      cmd: sh workflow/stage parse ${item}
      deps:
        - data/plans/parse-${item}.json
        - data/parsed/sentences.parquet
        - data/raw/parser
      outs:
        - data/parsed/trees/${item}.parquet: *derived
        - data/parsed/corpus/${item}.parquet: *derived

  train_matrices:
    desc: 3. Train the associative matrices.
    cmd: sh workflow/stage train_matrices
    deps:
      - data/plans/train_matrices.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/parsed/corpus
      - data/raw/vectors-in-use/A.json
    outs:
      - data/models/matrices: *derived

  train_autoencoder:
    desc: 4. Train the unfolding recursive autoencoder.
    cmd: sh workflow/stage train_autoencoder
    deps:
      - data/plans/train_autoencoder.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/parsed/corpus
      - data/raw/vectors-in-use/U.json
    outs:
      - data/models/autoencoder: *derived

  features_S:
    desc: 5. Cache the surface features.
    cmd: sh workflow/stage features_S
    deps:
      - data/plans/features_S.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
    outs:
      - data/features/S.parquet: *derived

  features_U:
    desc: 5. Cache the autoencoder's cosines.
    cmd: sh workflow/stage features_U
    deps:
      - data/plans/features_U.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/U.json
      - data/models/autoencoder
    outs:
      - data/features/U: *derived

  features_G:
    desc: 5. Cache the head words' cosines.
    cmd: sh workflow/stage features_G
    deps:
      - data/plans/features_G.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/G.json
    outs:
      - data/features/G: *derived

  features_A:
    desc: 5. Cache the matrices' cosines.
    cmd: sh workflow/stage features_A
    deps:
      - data/plans/features_A.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/A.json
      - data/models/matrices
    outs:
      - data/features/A: *derived

  features_static:
    desc: 5. Cache the alignment features.
    cmd: sh workflow/stage features_static
    deps:
      - data/plans/features_static.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/default.json
      - data/raw/wordnet
    outs:
      - data/features/static: *derived

  features_contextual:
    desc: 5. Cache the encoder's features.
    cmd: sh workflow/stage features_contextual
    deps:
      - data/plans/features_contextual.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/default.json
      - data/raw/wordnet
      - data/raw/encoder
      - data/features/static
    outs:
      - data/features/contextual: *derived

  features_pooled:
    desc: 5. Cache each composer's pooled features, for the phrase study.
    cmd: sh workflow/stage features_pooled
    deps:
      - data/plans/features_pooled.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/default.json
      - data/raw/vectors-in-use/U.json
      - data/raw/vectors-in-use/G.json
      - data/raw/vectors-in-use/A.json
      - data/models/autoencoder
      - data/models/matrices
    outs:
      - data/features/pooled: *derived

  features_plugin:
    foreach: ${composers}
    do:
      desc: 5. Cache the pooled features of one of your composition functions.
      cmd: sh workflow/stage features_plugin ${key}
      deps:
        - data/plans/features_plugin-${key}.json
        - data/parsed/pairs.parquet
        - data/parsed/trees
        - data/raw/vectors-in-use/default.json
      outs:
        - data/features/plugins/${key}.parquet: *derived

  cross_validate:
    desc: 6. Cross-validate the replica on known and unknown domains.
    cmd: sh workflow/stage cross_validate
    deps:
      - data/plans/cross_validate.json
      - data/parsed/pairs.parquet
      - data/features/S.parquet
      - data/features/U
      - data/features/G
      - data/features/A
    outs:
      - data/results/cross_validation: *derived

  fit_and_test:
    desc: 7. Fit the replica on all training pairs and predict the test set.
    cmd: sh workflow/stage fit_and_test
    deps:
      - data/plans/fit_and_test.json
      - data/parsed/pairs.parquet
      - data/features/S.parquet
      - data/features/U
      - data/features/G
      - data/features/A
      - data/models/autoencoder
      - data/models/matrices
      - data/raw/parser
      - data/raw/vectors-in-use/U.json
      - data/raw/vectors-in-use/G.json
      - data/raw/vectors-in-use/A.json
    outs:
      - data/models/replica: *derived
      - data/results/test: *derived

  fit_static:
    desc: 7. Tune, fit and test the static system.
    cmd: sh workflow/stage fit_static
    deps:
      - data/plans/fit_static.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/features/static
      - data/raw/parser
      - data/raw/wordnet
      - data/raw/vectors-in-use/default.json
    outs:
      - data/models/static.azmat: *derived
      - data/results/static: *derived

  fit_contextual:
    desc: 7. Tune, fit and test the contextual system.
    cmd: sh workflow/stage fit_contextual
    deps:
      - data/plans/fit_contextual.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/features/static
      - data/features/contextual
      - data/raw/parser
      - data/raw/wordnet
      - data/raw/encoder
      - data/raw/vectors-in-use/default.json
    outs:
      - data/models/contextual.azmat: *derived
      - data/results/contextual: *derived

  study_phrases:
    desc: 7. Test whether comparing phrases helps.
    cmd: sh workflow/stage study_phrases
    deps:
      - data/plans/study_phrases.json
      - data/parsed/pairs.parquet
      - data/features/pooled
      - data/features/contextual
      - data/features/plugins
    outs:
      - data/results/phrases: *derived

  study_saturation:
    desc: 7. Measure how far the matrices saturate.
    cmd: sh workflow/stage study_saturation
    deps:
      - data/plans/study_saturation.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/A.json
    outs:
      - data/results/saturation: *derived

  study_grouping:
    desc: 7. Group cosines by category as well as depth.
    cmd: sh workflow/stage study_grouping
    deps:
      - data/plans/study_grouping.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/vectors-in-use/G.json
    outs:
      - data/results/grouping: *derived

  study_regressor:
    desc: 7. Vary C and the layout of the blocks.
    cmd: sh workflow/stage study_regressor
    deps:
      - data/plans/study_regressor.json
      - data/parsed/pairs.parquet
      - data/features/S.parquet
      - data/features/U
      - data/features/G
      - data/features/A
    outs:
      - data/results/regressor: *derived

  write_report:
    desc: 8. Write the page, its tables and figures, and the predictions.
    cmd: sh workflow/stage write_report
    deps:
      - data/plans/write_report.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/raw/semeval
      - data/raw/parser
      - data/raw/vectors
      - data/raw/wordnet
      - data/raw/encoder
      - data/models/autoencoder
      - data/results/cross_validation
      - data/results/test
      - data/results/static
      - data/results/contextual
      - data/results/phrases
      - data/results/saturation
      - data/results/grouping
      - data/results/regressor
    outs:
      - data/report: *derived

  report:
    desc: 8. Build everything, check the cache, and say where the report is.
    cmd: sh workflow/stage report
    deps:
      - data/hold.json
      - workflow/sharing.yaml
      - data/report
