"""Parsers, and the binary trees derived from their output."""
