#pragma once
// An undirected graph with positive weights, as symmetric compressed rows. Loops and edges of
// weight 0 are left out, since neither enters a Laplacian.

#include "common/views.hpp"

namespace pysom {

class Graph {
 public:
  explicit Graph(const SparseView<double>& adjacency);

  Index size() const { return edges_.rows(); }
  const Sparse<double>& edges() const { return edges_; }
  const std::vector<double>& degrees() const { return degrees_; }

  // Each vertex's connected component, numbered by first vertex.
  std::vector<Id> components() const;

  // `vertices` are whole components, and places[v] is v's position among them.
  Graph restricted_to(std::span<const Id> vertices, std::span<const Id> places) const;

 private:
  Graph() = default;

  Sparse<double> edges_;
  std::vector<double> degrees_;
};

}  // namespace pysom
