"""Forests, their readers, tree kernels, SOM-SD and the classifiers."""
