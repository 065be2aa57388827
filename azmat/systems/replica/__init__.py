"""The paper's system: node cosines in blocks, and a linear SVR."""
