"""Tree kernels."""
