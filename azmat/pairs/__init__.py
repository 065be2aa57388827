"""Sentence pairs, read from and written to the files people keep them in."""
