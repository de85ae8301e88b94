#pragma once
// Ward's method on weighted points. SciPy's linkage has no weights, and without them the empty
// corners of a map would count as much as its crowded units.

#include "common/views.hpp"

namespace pysom {

// n - 1 pairs (kept, absorbed), the cheapest merge first. The kept point has the lower index.
std::vector<Id> ward_merges(Matrix<const double> squared_distances,
                            std::span<const double> weights);

}  // namespace pysom
