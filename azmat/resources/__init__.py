"""Pinned downloads: data sets, parsers, vectors, WordNet and encoders."""
