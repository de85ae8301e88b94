#include "graphs/settling.hpp"

#include "common/parallel.hpp"

namespace pysom {
namespace {

constexpr int kSweeps = 4;  // each step takes a node further from its prototype

// A tie is free up to a diagonal neighbour. Beyond, its cost rises towards 1, so that a few far
// ties do not drag a node from many near ones.
float tie_cost(float squared_length) { return squared_length < 2.1f ? 0 : 1 - 1 / squared_length; }

struct Unit {
  double load = 0;
  Id owner = kNone;  // a group
  Id n_owned = 0;    // how many of the owner's nodes are here
};

}  // namespace

std::vector<Id> settle(const Network& network, std::vector<Id> units, std::span<const Id> groups,
                       std::span<const double> sizes, std::span<const Id> owners,
                       const SparseView<double>& around, Matrix<const double> centres,
                       double crowding) {
  const Index size = network.size(), n_units = centres.rows;
  require(std::ssize(units) == size && std::ssize(groups) == size && std::ssize(sizes) == size &&
              std::ssize(owners) == n_units && around.rows() == n_units &&
              around.n_columns == n_units && centres.cols == 2,
          "the arrays do not fit the graph and the map");
  require_ids(units, n_units, "a unit is out of range");
  std::vector<Unit> state(n_units);
  double total_size = 0, total_volume = 0;
  for (Index unit = 0; unit < n_units; ++unit) state[unit].owner = owners[unit];
  for (Id node = 0; node < size; ++node) {
    state[units[node]].load += sizes[node];
    state[units[node]].n_owned += owners[units[node]] == groups[node];
    total_size += sizes[node];
    if (sizes[node] > 0) total_volume += network.volume(node);
  }
  const double price = crowding * n_units / (total_size * total_size);

  struct Tie {
    float x, y, share;
  };
  std::vector<Tie> ties;
  Tally tally;
  tally.reserve(n_units);
  const auto cost_at = [&](Id unit, double load, double node_size) {
    const float x = float(centres[unit][0]), y = float(centres[unit][1]);
    float cost = 0;
    for (const Tie& tie : ties)
      cost += tie.share * tie_cost((tie.x - x) * (tie.x - x) + (tie.y - y) * (tie.y - y));
    return cost + price * node_size * load;
  };
  for (int sweep = 0; sweep < kSweeps; ++sweep)
    for (Id node = 0; node < size; ++node) {
      if (node % 256 == 0) checkpoint();
      const Id group = groups[node], from = units[node];
      if (state[from].owner != group || state[from].n_owned == 1) continue;
      ties.clear();
      tally.sum(
          [&](auto add) {
            network.for_each_tie(node, [&](Id other, double weight) { add(units[other], weight); });
          },
          [&](Id unit, double weight) {
            const double* const centre = centres[unit];
            ties.push_back({float(centre[0]), float(centre[1]), float(weight / total_volume)});
          });
      Id best = from;
      double best_cost = cost_at(from, state[from].load - sizes[node], sizes[node]);
      for (Index at = around.offsets[from]; at < around.offsets[from + 1]; ++at) {
        const Id unit = around.columns[at];
        if (state[unit].owner != group && state[unit].load > 0) continue;
        const double cost = cost_at(unit, state[unit].load, sizes[node]);
        if (cost >= best_cost) continue;
        best = unit;
        best_cost = cost;
      }
      state[from].load -= sizes[node];
      --state[from].n_owned;
      state[best].load += sizes[node];
      ++state[best].n_owned;
      state[best].owner = group;
      units[node] = best;
    }
  return units;
}

}  // namespace pysom
