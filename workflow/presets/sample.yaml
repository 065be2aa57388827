# A few hundred model-labelled pairs, to see the pipeline work. The figures mean nothing.
data:
  source: sample
  benchmarks: []
