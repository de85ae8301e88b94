#include "graphs/graph.hpp"

#include <cmath>
#include <numeric>

namespace pysom {

Graph::Graph(const SparseView<double>& adjacency) : degrees_(adjacency.rows()) {
  require(adjacency.rows() == adjacency.n_columns, "the adjacency matrix is not square");
  edges_.n_columns = adjacency.n_columns;
  edges_.columns.reserve(adjacency.columns.size());
  edges_.values.reserve(adjacency.values.size());
  for (Id vertex = 0; vertex < adjacency.rows(); ++vertex) {
    for (Index at = adjacency.offsets[vertex]; at < adjacency.offsets[vertex + 1]; ++at) {
      const double weight = adjacency.values[at];
      require(weight >= 0 && weight < 1e150, "a weight is negative, not finite or beyond 1e150");
      if (weight == 0 || adjacency.columns[at] == vertex) continue;
      edges_.push(adjacency.columns[at], weight);
      degrees_[vertex] += weight;
    }
    edges_.end_row();
  }
}

std::vector<Id> Graph::components() const {
  std::vector<Id> parents(size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](Id vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (Id vertex = 0; vertex < size(); ++vertex)
    for (Index at = edges_.offsets[vertex]; at < edges_.offsets[vertex + 1]; ++at) {
      const Id a = root(vertex), b = root(edges_.columns[at]);
      parents[std::max(a, b)] = std::min(a, b);
    }
  // A parent comes before its child, so it has its number by then.
  Id count = 0;
  for (Id vertex = 0; vertex < size(); ++vertex)
    parents[vertex] = parents[vertex] == vertex ? count++ : parents[parents[vertex]];
  return parents;
}

Graph Graph::restricted_to(std::span<const Id> vertices, std::span<const Id> places) const {
  require(std::ssize(places) == size(), "each vertex needs a place");
  require_ids(vertices, size(), "a vertex is out of range");
  Graph part;
  part.edges_.n_columns = std::ssize(vertices);
  Index entries = 0;
  for (Id vertex : vertices) entries += edges_.offsets[vertex + 1] - edges_.offsets[vertex];
  part.edges_.columns.reserve(entries);
  part.edges_.values.reserve(entries);
  for (Id vertex : vertices) {
    for (Index at = edges_.offsets[vertex]; at < edges_.offsets[vertex + 1]; ++at)
      part.edges_.push(places[edges_.columns[at]], edges_.values[at]);
    part.edges_.end_row();
    part.degrees_.push_back(degrees_[vertex]);
  }
  part.edges_.view().validate();
  return part;
}

}  // namespace pysom
