#pragma once

#include "graphs/network.hpp"

namespace pysom {

// Ward's method on a point and a size for each node, but only along ties within a group, so that
// every cluster is connected. Returns pairs (kept, absorbed), end to end, in the order of merging.
std::vector<Id> merge_along_ties(const Network& network, std::span<const Id> groups,
                                 Matrix<const float> points, std::span<const double> sizes);

}  // namespace pysom
