#pragma once

#include "maps/communities/network.hpp"

namespace pysom {

// Spreads each unit's vertices evenly over a disc around its centre, (units, 2). Each group in the
// unit gets a wedge, and within that each vertex stands on the side of its neighbours.
void vertex_positions(const Network& network, std::span<const Id> units, std::span<const Id> groups,
                      Matrix<const double> centres, Matrix<double> positions, int threads);

}  // namespace pysom
