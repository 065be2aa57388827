"""Composition functions, which put a vector on every node of a tree."""
