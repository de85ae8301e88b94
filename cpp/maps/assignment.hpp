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
enum TallyColumn { kWeight, kDistance, kSquaredDistance, kMisplaced, kTallies };

// Sums this narrow are cheap to keep for each run of items, which are then read in their order.
constexpr Index kNarrowSums = 32;

struct NoFetch {
  void operator()(Id) const {}
};

// Fills `tallies` (units x kTallies) and `sums` (units x features). add(item, weight, row) must add
// the weighted item to a row of sums. The order of additions does not depend on the threads.
// fetch(item) is told of an item a little before it is added out of order.
template <class Add, class Fetch = NoFetch>
void accumulate(const Grid& grid, const Assignment& assignment, std::span<const double> weights,
                Matrix<double> tallies, Matrix<double> sums, int threads, Add add,
                Fetch fetch = {}) {
  const Index units = grid.size(), n = assignment.size();
  require(std::ssize(weights) == n, "each item needs one weight");
  require(tallies.rows == units && tallies.cols == kTallies && sums.rows == units,
          "sums need one row for each unit");
  require_ids(assignment.winners, units, "a winner is not on the map");
  require_ids(assignment.runners_up, units, "a runner-up is not on the map");
  std::vector<Grid::Place> places(units);
  for (Id unit = 0; unit < units; ++unit) {
    places[unit] = grid.place(unit);
    std::fill_n(tallies[unit], kTallies, 0.0);
  }
  const auto count = [&](Id item, double* tally, double* sum) {
    const double weight = weights[item], distance = assignment.distances[item];
    const bool is_placed =
        grid.are_adjacent(places[assignment.winners[item]], places[assignment.runners_up[item]]);
    tally[kWeight] += weight;
    tally[kDistance] += weight * distance;
    tally[kSquaredDistance] += weight * distance * distance;
    tally[kMisplaced] += weight * int(!is_placed);
    add(item, weight, sum);
  };
  if (sums.cols > kNarrowSums) {
    const Groups won(assignment.winners, units);
    const bool is_small = (n + units) * sums.cols < 100'000;
    parallel_blocks(units, ceil_div(units, 64), is_small ? 1 : threads,
                    [&](Index begin, Index end, int) {
                      for (Index unit = begin; unit < end; ++unit) {
                        std::fill_n(sums[unit], sums.cols, 0.0);
                        for (Index at = won.offsets[unit]; at < won.offsets[unit + 1]; ++at) {
                          fetch(won.members[std::min(at + 2, n - 1)]);
                          count(won.members[at], tallies[unit], sums[unit]);
                        }
                      }
                    });
    return;
  }
  const Index run = std::max<Index>(1 << 14, 32 * units), width = kTallies + sums.cols;
  std::vector<double> storage(ceil_div(n, run) * units * width);
  const Matrix<double> parts(storage.data(), ceil_div(n, run) * units, width);
  parallel_blocks(n, run, threads, [&](Index begin, Index end, int) {
    const auto own = parts.block(begin / run * units, 0, units, width);
    for (Index item = begin; item < end; ++item) {
      double* row = own[assignment.winners[item]];
      count(Id(item), row, row + kTallies);
    }
  });
  for (Index unit = 0; unit < units; ++unit) {
    std::fill_n(sums[unit], sums.cols, 0.0);
    for (Index part = unit; part < parts.rows; part += units) {
      for (Index j = 0; j < kTallies; ++j) tallies[unit][j] += parts[part][j];
      for (Index j = 0; j < sums.cols; ++j) sums[unit][j] += parts[part][kTallies + j];
    }
  }
}

}  // namespace pysom
