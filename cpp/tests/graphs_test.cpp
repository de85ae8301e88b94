#include <gtest/gtest.h>

#include <set>

#include "graphs/diffusion.hpp"
#include "graphs/modularity.hpp"
#include "graphs/readers/edge_list.hpp"

namespace pysom {
namespace {

Graph graph_of(Index n, const std::set<std::pair<Id, Id>>& edges) {
  Sparse<double> adjacency;
  adjacency.n_columns = n;
  for (Id a = 0; a < n; ++a) {
    for (Id b = 0; b < n; ++b)
      if (edges.contains({a, b}) || edges.contains({b, a})) adjacency.push(b, 1);
    adjacency.end_row();
  }
  return Graph(adjacency.view());
}

}  // namespace

TEST(Graphs, ComponentsAreNumberedByFirstVertex) {
  EXPECT_EQ(graph_of(6, {{1, 5}, {0, 4}, {3, 4}, {2, 2}}).components(),
            (std::vector<Id>{0, 1, 2, 0, 0, 1}));
}

TEST(Graphs, SeriesAndSquaringsAgreeWithEigen) {
  std::set<std::pair<Id, Id>> edges;
  for (Id v = 3; v < 150; ++v) edges.insert({v, 2 + (v * 37) % (v - 2)});
  const Graph graph = graph_of(150, edges);
  for (double beta : {0.05, 3.0, 500.0})
    for (bool normalized : {false, true}) {
      DenseMatrix ours(150, 150), eigens(150, 150);
      diffusion_kernel(graph, beta, normalized, false, {ours.data(), 150, 150}, 2);
      diffusion_kernel(graph, beta, normalized, true, {eigens.data(), 150, 150}, 2);
      EXPECT_LT((ours - eigens).cwiseAbs().maxCoeff(), 1e-11);
    }
}

TEST(Graphs, AStrayVertexJoinsItsNeighbours) {
  const Graph graph = graph_of(6, {{0, 1}, {1, 2}, {0, 2}, {2, 3}, {3, 4}, {4, 5}, {3, 5}});
  EXPECT_EQ(refine_groups(graph, {1, 0, 0, 1, 1, 1}, 2), (std::vector<Id>{0, 0, 0, 1, 1, 1}));
}

TEST(Graphs, NumbersWithLeadingZerosAreOtherNames) {
  EdgeListParser parser({' ', 0, 1, 2, 2, 3, false});
  parser.feed("7 007\n\"7\" 0 2,5\n", 1);
  EXPECT_EQ(parser.sources, (std::vector<Id>{0, 0}));
  EXPECT_EQ(parser.targets, (std::vector<Id>{1, 2}));
  EXPECT_EQ(parser.weights[1], 2.5);
}

}  // namespace pysom
