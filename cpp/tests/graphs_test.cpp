#include <gtest/gtest.h>

#include <set>

#include "graphs/diffusion.hpp"
#include "maps/communities/leiden.hpp"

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
  Partition groups{1, 0, 0, 1, 1, 1};
  const double gain = Search(1, 0, 1).move_nodes(Network(graph.edges().view(), 1), groups);
  EXPECT_EQ(groups, (Partition{0, 0, 0, 1, 1, 1}));
  // From 8/14 - (25 + 81)/196 to 12/14 - 1/2.
  EXPECT_NEAR(gain, 4.0 / 14 + 106.0 / 196 - 0.5, 1e-12);
}

TEST(Graphs, ThreadsChangeNoMove) {
  constexpr Id kSize = 60'000;
  Sparse<double> ring;
  ring.n_columns = kSize;
  for (Id vertex = 0; vertex < kSize; ++vertex) {
    for (Id step : {1, 2, 3, 50, -1, -2, -3, -50}) ring.push((vertex + step + kSize) % kSize, 1);
    ring.end_row();
  }
  const auto communities = [&](int threads) {
    const Network network(ring.view(), threads);
    Partition groups = singletons(kSize);
    Search search(1, 7, threads);
    search.move_nodes(network, groups);
    search.move_parts(network, groups);
    return network.connected_pieces(groups, groups, threads);
  };
  EXPECT_EQ(communities(1), communities(3));
}

}  // namespace pysom
