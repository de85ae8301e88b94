#pragma once
// Merging nodes along their ties, and only within a group, so that every cluster is connected.
// Both functions return pairs (kept, absorbed), end to end, in the order of merging.

#include "maps/communities/network.hpp"

namespace pysom {

// Ward's method on a point and a size for each node.
std::vector<Id> merge_along_ties(const Network& network, std::span<const Id> groups,
                                 Matrix<const float> points, std::span<const double> sizes);

// First the two whose tie is heaviest for their volumes: those that modularity would join at the
// highest resolution (Bonald, Charpentier, Galland and Hollocou 2018).
std::vector<Id> merge_strongest_ties(const Network& network, std::span<const Id> groups);

}  // namespace pysom
