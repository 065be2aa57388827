"""The pipeline's stages, its studies and its report."""
