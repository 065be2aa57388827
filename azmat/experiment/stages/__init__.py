"""The pipeline's stages: each reads artifacts under data/ and writes its own."""
