"""Graphs, their readers, the diffusion kernel and GraphSOM."""
