"""Sparse features of trees."""
