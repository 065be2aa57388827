"""Mark responses against references or ideas."""
