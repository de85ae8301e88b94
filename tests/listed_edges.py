from scipy import sparse


def edges(graph):
    """The weight of each pair of names, in alphabetical order."""
    upper = sparse.triu(graph.adjacency).tocoo()
    ends = zip(upper.row, upper.col, upper.data, strict=True)
    return {tuple(sorted((graph.names[a], graph.names[b]))): weight for a, b, weight in ends}
