"""What the parser, the encoder and the entailer have worked out: a module for each role."""
