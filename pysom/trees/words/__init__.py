"""Vectors of words and texts: from a sentence-embedding model, a file of words, or a mapping."""
