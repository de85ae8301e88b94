#pragma once
// The outcome of a winner search, and its sums by unit.

#include "common/parallel.hpp"
#include "maps/grid.hpp"

namespace pysom {

struct Assignment {
  std::vector<Id> winners, runners_up;
  std::vector<double> distances;  // to the winner
  Index n_checked = 0;            // distances that a search for vectors computed in full

  explicit Assignment(Index n) : winners(n), runners_up(n), distances(n) {}
  Index size() const { return std::ssize(winners); }
};

// Columns of the tallies: weighted sums over the items that a unit wins.
enum Tally { kWeight, kDistance, kSquaredDistance, kMisplaced, kTallies };

// Fills `tallies` (units x kTallies), zeroes `sums` (units x features) and calls
// add(item, weight, the winner's row of sums), in item order within each unit.
template <class Add>
void accumulate(const Grid& grid, const Assignment& assignment, std::span<const double> weights,
                Matrix<double> tallies, Matrix<double> sums, int threads, Add add) {
  const Index units = grid.size();
  require(std::ssize(weights) == assignment.size(), "each item needs one weight");
  require(tallies.rows == units && tallies.cols == kTallies && sums.rows == units,
          "sums need one row for each unit");
  require_ids(assignment.winners, units, "a winner is not on the map");
  const Groups won(assignment.winners, units);
  const Index cost = 20 * assignment.size() + (assignment.size() + units) * sums.cols;
  parallel_blocks(
      units, ceil_div(units, 64), cost < 100'000 ? 1 : threads, [&](Index begin, Index end, int) {
        for (Id unit = Id(begin); unit < end; ++unit) {
          double totals[kTallies] = {};
          std::fill_n(sums[unit], sums.cols, 0.0);
          for (Id item : won[unit]) {
            const double weight = weights[item], distance = assignment.distances[item];
            totals[kWeight] += weight;
            totals[kDistance] += weight * distance;
            totals[kSquaredDistance] += weight * distance * distance;
            totals[kMisplaced] += weight * !grid.touches(unit, assignment.runners_up[item]);
            add(item, weight, sums[unit]);
          }
          std::copy_n(totals, kTallies, tallies[unit]);
        }
      });
}

}  // namespace pysom
