"""Experiments on the questions that the paper left open."""
