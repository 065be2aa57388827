"""What users run on their own sentences: a package for each task."""
