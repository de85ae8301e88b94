"""Grids, the training loop, and the maps for vectors, kernels and dissimilarities."""
