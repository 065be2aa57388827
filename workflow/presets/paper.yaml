# As near to the authors' set-up as public resources allow. Needs the extra `stanza` and a network.
data:
  train_domains: [MSRvid, MSRpar, headlines, images]
parser:
  backend: stanza
vectors:
  default: glove.42B.300d
matrices:
  labels: gcg
  embeddings: svd
