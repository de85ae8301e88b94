"""Word vectors: from a mapping, a word2vec or GloVe file, or a sentence-embedding model."""
