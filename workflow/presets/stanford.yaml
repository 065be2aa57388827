# The Stanford parser's trees, as the paper's autoencoder had. Needs Java.
data:
  # PAWS's long sentences would roughly double the parsing.
  structure: false
parser:
  backend: corenlp
