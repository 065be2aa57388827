"""Correlations, intervals, tests and folds."""
