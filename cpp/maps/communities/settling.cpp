#include "maps/communities/settling.hpp"

#include <Eigen/Core>

#include "common/parallel.hpp"

namespace pysom {
namespace {

constexpr int kSweeps = 4;  // each step takes a node further from its prototype

// The units that a node could stand on, side by side so that vector instructions price them all.
class Choices {
 public:
  void add(Id unit, const double* centre, double cost) {
    require(count_ < kMost, "a unit touches too many others");
    units_[count_] = unit;
    xs_[count_] = float(centre[0]);
    ys_[count_] = float(centre[1]);
    costs_[count_++] = float(cost);
  }

  // A tie is free up to a diagonal neighbour, whose squared distance is 2. Beyond, its cost rises
  // towards its weight, so that a few far ties do not drag a node from many near ones.
  void add_tie(const double* end, double weight) {
    const Row squares = (xs_ - float(end[0])).square() + (ys_ - float(end[1])).square();
    costs_ +=
        float(weight) * (squares - 2.f).max(0.f).min(1.f) * (1.f - squares.max(1.f).inverse());
  }

  Id cheapest() const {
    return units_[std::min_element(costs_.data(), costs_.data() + count_) - costs_.data()];
  }

 private:
  static constexpr int kMost = 12;
  using Row = Eigen::Array<float, kMost, 1>;
  Row xs_ = Row::Zero(), ys_ = Row::Zero(), costs_ = Row::Zero();
  Id units_[kMost] = {};
  int count_ = 0;
};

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
    if (sizes[node] == 0) continue;
    state[units[node]].load += sizes[node];
    state[units[node]].n_owned += owners[units[node]] == groups[node];
    total_size += sizes[node];
    total_volume += network.volume(node);
  }
  const double price = crowding * n_units / (total_size * total_size);

  Tally tally;
  tally.reserve(n_units);
  for (int sweep = 0; sweep < kSweeps; ++sweep)
    for (Id node = 0; node < size; ++node) {
      if (node % 256 == 0) checkpoint();
      const Id group = groups[node], from = units[node];
      if (sizes[node] == 0 || state[from].owner != group || state[from].n_owned == 1) continue;
      Choices choices;
      const auto add_choice = [&](Id unit, double load) {
        choices.add(unit, centres[unit], price * sizes[node] * load);
      };
      add_choice(from, state[from].load - sizes[node]);
      for (Index at = around.offsets[from]; at < around.offsets[from + 1]; ++at)
        if (const Id unit = around.columns[at]; state[unit].owner == group || state[unit].load == 0)
          add_choice(unit, state[unit].load);
      tally.sum(
          [&](auto add) {
            network.for_each_tie(node, [&](Id other, double weight) { add(units[other], weight); });
          },
          [&](Id unit, double weight) { choices.add_tie(centres[unit], weight / total_volume); });
      const Id best = choices.cheapest();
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
