#pragma once
// What the searches for neighbours fill in. A list holds the nearest points that it was offered,
// with ties to the lower number, so it does not depend on the order of the offers.

#include <algorithm>
#include <cmath>

#include "common/views.hpp"

namespace pysom {

// Each query's nearest points so far, the nearest first. Free places hold kNone and infinity.
struct NeighborLists {
  Matrix<Id> points;
  Matrix<double> distances;
  bool is_own;  // whether query i is point i, which is then not its own neighbour

  void validate(Index n_queries, Index n_points) const {
    require(points.rows == n_queries && distances.rows == n_queries && points.cols > 0 &&
                distances.cols == points.cols,
            "each query needs a list of neighbours");
    require(std::all_of(points[0], points[n_queries],
                        [&](Id point) { return point >= kNone && point < n_points; }),
            "a neighbour is out of range");
  }

  // No farther point can join the list.
  double reach(Index query) const { return distances[query][points.cols - 1]; }

  void prefetch(Index query) const { __builtin_prefetch(&distances[query][points.cols - 1]); }

  // Returns whether the point joined. It must not be in the list already.
  bool offer(Index query, Id point, double distance) const {
    if (is_own && point == query) return false;
    Id* const ids = points[query];
    double* const values = distances[query];
    const auto precedes = [&](Index at) {
      return distance < values[at] ||
             (distance == values[at] && unsigned(point) < unsigned(ids[at]));
    };
    Index at = points.cols - 1;
    if (!precedes(at)) return false;
    for (; at > 0 && precedes(at - 1); --at) {
      ids[at] = ids[at - 1];
      values[at] = values[at - 1];
    }
    ids[at] = point;
    values[at] = distance;
    return true;
  }
};

}  // namespace pysom
