"""From a graph of neighbours to clusters: communities, one hierarchy, and their stability."""
