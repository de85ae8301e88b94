#pragma once
// The exact winner search for sparse rows: an item costs its non-zeros times the units.

#include "maps/assignment.hpp"

namespace pysom {

// No row may hold a column twice.
Assignment assign_sparse(const SparseView<double>& items, Matrix<const double> codebook,
                         int threads);

}  // namespace pysom
