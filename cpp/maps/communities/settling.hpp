#pragma once

#include "maps/communities/network.hpp"

namespace pysom {

// Lets each node step to a touching unit where that shortens its ties or eases crowding, and
// returns the new units. A node steps only from a unit that its group owns, to another or to an
// empty one, and the last never leaves, so a group's patch stays connected. A node of size 0 is
// not on the map.
//
// `around` lists the units that touch each unit; `centres` is (units, 2). A unit of mean load
// costs a vertex as much as if the share `crowding` of an average vertex's ties were long.
std::vector<Id> settle(const Network& network, std::vector<Id> units, std::span<const Id> groups,
                       std::span<const double> sizes, std::span<const Id> owners,
                       const SparseView<double>& around, Matrix<const double> centres,
                       double crowding);

}  // namespace pysom
