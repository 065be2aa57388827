# The pipeline, written once. DVC decides what is stale, and Snakemake schedules the same stages.
#
# `configure` checks params.yaml and writes a plan for each job: its own parameters, and checksums
# of its source, libraries and input files. Every other stage depends on its plan and on artifacts.
vars:
  - workflow/sharing.yaml
  - azmat/catalog.yaml
  - package: azmat

metrics:
  - data/report/summary.json
  - data/report/metrics.json
  - data/results/conclusions.json

plots:
  - data/report/plots/test_scores.csv: {template: bar_horizontal, x: r, y: system}
  - data/report/plots/c_curve.csv: {x: log10_C, y: [train, held_out], y_label: r}
  - data/report/plots/autoencoder_loss.csv: {x: epoch, y: [train, held_out], y_label: loss}

stages:
  find:
    foreach: ${files}
    do:
      desc: Say where to put one of your own files, if it is missing.
      cmd: sh workflow/stage find ${key}
      params: ["files.${key}"]
      outs:
        - workflow/found/${key}/.gitignore: {cache: false}

  find_composer:
    foreach: ${composers}
    do:
      desc: Say where to put one of your composers, if it is missing.
      cmd: sh workflow/stage find composers.${key}
      params: ["composers.${key}"]
      outs:
        - workflow/found/composers.${key}/.gitignore: {cache: false}

  watch:
    foreach: ${files}
    do:
      desc: Notice an edit of one of your own files.
      cmd: sh workflow/stage watch ${key}
      deps: ["workflow/found/${key}/.gitignore", "${item}"]
      outs: ["workflow/watch/files/${key}.json"]

  watch_composer:
    foreach: ${composers}
    do:
      desc: Notice an edit of one of your composition functions.
      cmd: sh workflow/stage watch composers.${key}
      deps: ["workflow/found/composers.${key}/.gitignore", "${item}"]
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

  download:
    foreach: ${datasets}
    do:
      desc: 1. Download one data set.
      cmd: sh workflow/stage download ${key}
      deps:
        - data/plans/download-${key}.json
      outs:
        - data/raw/${key}

  download_structure:
    desc: 1. Download the pairs that teach structure.
    cmd: sh workflow/stage download structure
    deps:
      - data/plans/download-structure.json
    outs:
      - data/raw/structure

  download_parser:
    desc: 1. Download the parser.
    cmd: sh workflow/stage install parser
    deps:
      - data/plans/install-parser.json
    outs:
      # Whatever may come of a user's own files goes to the remote that workflow/sharing.yaml names.
      - data/raw/parser: &derived
          remote: ${push_to}

  download_vectors:
    desc: 1. Download or import the word vectors.
    cmd: sh workflow/stage install vectors
    deps:
      - data/plans/install-vectors.json
    outs:
      - data/raw/vectors: *derived
      - data/raw/vectors-in-use: *derived

  download_wordnet:
    desc: 1. Download WordNet.
    cmd: sh workflow/stage install wordnet
    deps:
      - data/plans/install-wordnet.json
    outs:
      - data/raw/wordnet

  download_encoder:
    desc: 1. Download the sentence encoder.
    cmd: sh workflow/stage install encoder
    deps:
      - data/plans/install-encoder.json
    outs:
      - data/raw/encoder: *derived

  download_entailer:
    desc: 1. Download the entailment model.
    cmd: sh workflow/stage install entailer
    deps:
      - data/plans/install-entailer.json
    outs:
      - data/raw/entailer: *derived

  name_resources:
    desc: 1. Record which resources each system uses.
    cmd: sh workflow/stage install in-use
    deps:
      - data/plans/install-in-use.json
      - data/raw/parser
      - data/raw/vectors
      - data/raw/wordnet
      - data/raw/encoder
      - data/raw/entailer
    outs:
      - data/raw/in-use: *derived

  read_pairs:
    desc: 2. List the training pairs and their distinct sentences.
    cmd: sh workflow/stage read_pairs
    deps:
      - data/plans/read_pairs.json
      - data/raw/semeval
    outs:
      - data/parsed/pairs.parquet: *derived
      - data/parsed/sentences.parquet: *derived

  parse:
    foreach: ${parser.shards}
    do:
      desc: 2. Parse one shard of them into GCG and phrase-structure trees.
      cmd: sh workflow/stage parse ${item}
      deps:
        - data/plans/parse-${item}.json
        - data/parsed/sentences.parquet
        - data/raw/parser
      outs:
        - data/parsed/trees/${item}.parquet: *derived
        - data/parsed/corpus/${item}.parquet: *derived

  parse_set:
    foreach: ${datasets}
    do:
      desc: 2. Read and parse one public data set.
      cmd: sh workflow/stage parse ${key}
      deps:
        - data/plans/parse-${key}.json
        - data/raw/${key}
        - data/raw/parser
      outs:
        - data/sets/${key}: *derived

  parse_structure:
    desc: 2. Read and parse the pairs that teach structure.
    cmd: sh workflow/stage parse structure
    deps:
      - data/plans/parse-structure.json
      - data/raw/structure
      - data/raw/parser
    outs:
      - data/sets/structure: *derived

  parse_own:
    foreach: ${data.own_test}
    do:
      desc: 2. Read and parse one of your test sets.
      cmd: sh workflow/stage parse own-${item}
      deps:
        - data/plans/parse-own-${item}.json
        - data/raw/parser
      outs:
        - data/sets/own-${item}: *derived

  # These fill data/store, which is too large to push. Their outputs only say that they are done.
  encode:
    foreach: ${parser.shards}
    do:
      desc: 2. Encode one shard of the sentences that train.
      cmd: sh workflow/stage encode ${item}
      deps:
        - data/plans/encode-${item}.json
        - data/parsed/pairs.parquet
        - data/sets/structure/pairs.parquet
        - data/raw/encoder
      outs:
        - data/encoded/training/${item}.json: *derived

  encode_set:
    foreach: ${datasets}
    do:
      desc: 2. Encode one public data set.
      cmd: sh workflow/stage encode ${key}
      deps:
        - data/plans/encode-${key}.json
        - data/sets/${key}/pairs.parquet
        - data/raw/encoder
      outs:
        - data/encoded/sets/${key}.json: *derived

  encode_own:
    foreach: ${data.own_test}
    do:
      desc: 2. Encode one of your test sets.
      cmd: sh workflow/stage encode own-${item}
      deps:
        - data/plans/encode-own-${item}.json
        - data/sets/own-${item}/pairs.parquet
        - data/raw/encoder
      outs:
        - data/encoded/sets/own-${item}.json: *derived

  train_matrices:
    desc: 3. Train the associative matrices.
    cmd: sh workflow/stage train matrices
    deps:
      - data/plans/train-matrices.json
      - data/parsed/trees
      - data/parsed/corpus
      - data/raw/vectors-in-use/A.json
    outs:
      - data/models/composers/matrices: *derived

  train_autoencoder:
    desc: 4. Train the unfolding recursive autoencoder.
    cmd: sh workflow/stage train autoencoder
    deps:
      - data/plans/train-autoencoder.json
      - data/parsed/trees
      - data/parsed/corpus
      - data/raw/vectors-in-use/U.json
    outs:
      - data/models/composers/autoencoder: *derived

  features:
    foreach: ${systems}
    do:
      desc: 5. Cache one system's features of the training pairs.
      cmd: sh workflow/stage features ${key}
      deps:
        - data/plans/features-${key}.json
        - data/parsed/pairs.parquet
        - data/parsed/trees
        - data/encoded/training
        - data/raw/in-use/${key}.json
        - ${item.needs}
      outs:
        - data/features/${key}: *derived

  features_set:
    matrix:
      system: ${systems}
      set: ${datasets}
    desc: 5. Cache them for one public data set, if the system scores from its features.
    cmd: sh workflow/stage features ${item.system} ${item.set}
    deps:
      - data/plans/features-${item.system}-${item.set}.json
      - data/sets/${item.set}
      - data/encoded/sets/${item.set}.json
      - data/raw/in-use/${item.system}.json
    outs:
      - data/features/tests/${item.set}/${item.system}: *derived

  features_own:
    matrix:
      system: ${systems}
      set: ${data.own_test}
    desc: 5. Cache them for one of your test sets.
    cmd: sh workflow/stage features ${item.system} own-${item.set}
    deps:
      - data/plans/features-${item.system}-own-${item.set}.json
      - data/sets/own-${item.set}
      - data/encoded/sets/own-${item.set}.json
      - data/raw/in-use/${item.system}.json
    outs:
      - data/features/tests/own-${item.set}/${item.system}: *derived

  pool_training:
    desc: 5. Cache each composer's pooled features, for the phrase study.
    cmd: sh workflow/stage pool training
    deps:
      - data/plans/pool-training.json
      - data/parsed/pairs.parquet
      - data/parsed/trees
      - data/encoded/training
      - data/raw/vectors
      - data/raw/encoder
      - data/models/composers
    outs:
      - data/features/pooled/training/built-in: *derived

  pool:
    foreach: ${datasets}
    do:
      desc: 5. Cache them for one public data set.
      cmd: sh workflow/stage pool ${key}
      deps:
        - data/plans/pool-${key}.json
        - data/sets/${key}
        - data/encoded/sets/${key}.json
        - data/raw/vectors
        - data/raw/encoder
        - data/models/composers
      outs:
        - data/features/pooled/${key}/built-in: *derived

  pool_own:
    foreach: ${data.own_test}
    do:
      desc: 5. Cache them for one of your test sets.
      cmd: sh workflow/stage pool own-${item}
      deps:
        - data/plans/pool-own-${item}.json
        - data/sets/own-${item}
        - data/encoded/sets/own-${item}.json
        - data/raw/vectors
        - data/raw/encoder
        - data/models/composers
      outs:
        - data/features/pooled/own-${item}/built-in: *derived

  fit_plugin_training:
    foreach: ${composers}
    do:
      desc: 5. Fit one of your composers to the training pairs, and save it as a model.
      cmd: sh workflow/stage fit_plugin ${key} training
      deps:
        - data/plans/fit_plugin-${key}-training.json
        - data/parsed/pairs.parquet
        - data/parsed/trees
        - data/raw/parser
        - data/raw/vectors-in-use/default.json
      outs:
        - data/models/plugins/${key}-training: *derived

  fit_plugin:
    matrix:
      composer: ${composers}
      set: ${datasets}
    desc: 5. Fit it to one public data set's own training split, if that has one.
    cmd: sh workflow/stage fit_plugin ${item.composer} ${item.set}
    deps:
      - data/plans/fit_plugin-${item.composer}-${item.set}.json
      - data/sets/${item.set}
      - data/raw/parser
      - data/raw/vectors-in-use/default.json
    outs:
      - data/models/plugins/${item.composer}-${item.set}: *derived

  pool_plugin_training:
    foreach: ${composers}
    do:
      desc: 5. Cache the pooled features of one of your composers.
      cmd: sh workflow/stage pool training ${key}
      deps:
        - data/plans/pool-training-${key}.json
        - data/parsed/pairs.parquet
        - data/models/plugins/${key}-training
      outs:
        - data/features/pooled/training/${key}.parquet: *derived

  pool_plugin:
    matrix:
      composer: ${composers}
      set: ${datasets}
    desc: 5. Cache them for one public data set.
    cmd: sh workflow/stage pool ${item.set} ${item.composer}
    deps:
      - data/plans/pool-${item.set}-${item.composer}.json
      - data/sets/${item.set}
      - data/models/plugins/${item.composer}-training
      - data/models/plugins/${item.composer}-${item.set}
      - data/raw/vectors-in-use/default.json
    outs:
      - data/features/pooled/${item.set}/${item.composer}.parquet: *derived

  pool_plugin_own:
    matrix:
      composer: ${composers}
      set: ${data.own_test}
    desc: 5. Cache them for one of your test sets.
    cmd: sh workflow/stage pool own-${item.set} ${item.composer}
    deps:
      - data/plans/pool-own-${item.set}-${item.composer}.json
      - data/sets/own-${item.set}
      - data/models/plugins/${item.composer}-training
      - data/raw/vectors-in-use/default.json
    outs:
      - data/features/pooled/own-${item.set}/${item.composer}.parquet: *derived

  cross_validate:
    desc: 6. Cross-validate the replica on known and unknown domains.
    cmd: sh workflow/stage cross_validate
    deps:
      - data/plans/cross_validate.json
      - data/parsed/pairs.parquet
      - data/features/replica
    outs:
      - data/results/cross_validation: *derived

  fit:
    foreach: ${systems}
    do:
      desc: 6. Tune and fit one system.
      cmd: sh workflow/stage fit ${key}
      deps:
        - data/plans/fit-${key}.json
        - data/parsed/pairs.parquet
        - data/parsed/trees
        - data/features/${key}
        - data/raw/in-use/${key}.json
        - ${item.needs}
      outs:
        - ${item.model}: *derived
        - data/results/${key}: *derived

  predict:
    matrix:
      system: ${systems}
      set: ${datasets}
    desc: 7. Score one public data set with one system.
    cmd: sh workflow/stage predict ${item.system} ${item.set}
    deps:
      - data/plans/predict-${item.system}-${item.set}.json
      - data/results/${item.system}/model.json
      - data/sets/${item.set}
      - data/features/tests/${item.set}/${item.system}
      # Only to wait for it: a system may build on these features, and a matrix cannot ask which.
      - data/features/tests/${item.set}/contextual/about.json
    outs:
      - data/predictions/${item.system}-${item.set}.parquet: *derived

  predict_own:
    matrix:
      system: ${systems}
      set: ${data.own_test}
    desc: 7. Score one of your test sets with one system.
    cmd: sh workflow/stage predict ${item.system} own-${item.set}
    deps:
      - data/plans/predict-${item.system}-own-${item.set}.json
      - data/results/${item.system}/model.json
      - data/sets/own-${item.set}
      - data/features/tests/own-${item.set}/${item.system}
      - data/features/tests/own-${item.set}/contextual/about.json
    outs:
      - data/predictions/${item.system}-own-${item.set}.parquet: *derived

  study_phrases:
    foreach: ${datasets}
    do:
      desc: 7. Test whether comparing phrases helps on one public data set.
      cmd: sh workflow/stage study_phrases ${key}
      deps:
        - data/plans/study_phrases-${key}.json
        - data/parsed/pairs.parquet
        - data/sets/${key}
        - data/features/pooled/training
        - data/features/pooled/${key}
      outs:
        - data/results/phrases/${key}: *derived

  study_phrases_own:
    desc: 7. Test it on your test sets.
    cmd: sh workflow/stage study_phrases own
    deps:
      - data/plans/study_phrases-own.json
      - data/parsed/pairs.parquet
      - data/sets
      - data/features/pooled
    outs:
      - data/results/phrases/own: *derived

  study_conclusions:
    desc: 7. Judge the paper's conclusions, from the replica alone.
    cmd: sh workflow/stage study_conclusions
    deps:
      - data/plans/study_conclusions.json
      - data/parsed/pairs.parquet
      - data/sets/semeval
      - data/results/cross_validation
      - data/predictions/replica-semeval.parquet
    outs:
      - data/results/conclusions.json: *derived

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
      - data/features/replica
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
      - data/raw/entailer
      - data/models/composers/autoencoder
      - data/sets
      - data/predictions
      - data/results
    outs:
      - data/report: *derived

  report:
    desc: 8. Build everything, check the cache, and say where the report is.
    cmd: sh workflow/stage report
    deps:
      - data/hold.json
      - workflow/sharing.yaml
      - data/report
