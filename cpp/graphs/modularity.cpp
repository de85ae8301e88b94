#include "graphs/modularity.hpp"

#include <numeric>

#include "common/sparse_rows.hpp"

namespace pysom {

std::vector<Id> refine_groups(const Graph& graph, std::vector<Id> groups, Index n_groups) {
  constexpr int kMaxSweeps = 30;
  require(std::ssize(groups) == graph.size(), "each vertex needs a group");
  require_ids(groups, n_groups, "a group is out of range");
  const auto& edges = graph.edges();
  const auto& degrees = graph.degrees();
  const double volume = std::reduce(degrees.begin(), degrees.end());
  std::vector<double> shares(n_groups);
  for (Index v = 0; v < graph.size(); ++v) shares[groups[v]] += degrees[v] / volume;
  std::vector<char> is_due(graph.size(), true);  // a neighbour moved since the last look
  RowSum links;
  links.reserve(n_groups);
  bool moved = true;
  for (int sweep = 0; sweep < kMaxSweeps && moved; ++sweep) {
    moved = false;
    for (Index v = 0; v < graph.size(); ++v) {
      if (v % 4096 == 0) checkpoint();
      if (!is_due[v]) continue;
      is_due[v] = false;
      for (Index at = edges.offsets[v]; at < edges.offsets[v + 1]; ++at)
        links.add(groups[edges.columns[at]], edges.values[at]);
      const Id own = groups[v];
      shares[own] -= degrees[v] / volume;
      double own_gain = -degrees[v] * shares[own], best_gain = -volume;
      Id best = own;
      links.drain([&](Id group, double weight) {
        const double gain = weight - degrees[v] * shares[group];
        if (group == own)
          own_gain = gain;
        else if (gain > best_gain)
          best_gain = gain, best = group;
      });
      if (best_gain > own_gain + 1e-9 * degrees[v]) {
        groups[v] = best, moved = true;
        for (Index at = edges.offsets[v]; at < edges.offsets[v + 1]; ++at)
          is_due[edges.columns[at]] = true;
      }
      shares[groups[v]] += degrees[v] / volume;
    }
  }
  return groups;
}

}  // namespace pysom
