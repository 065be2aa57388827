"""Parameters, staleness and upkeep of a folder in which the pipeline runs."""
