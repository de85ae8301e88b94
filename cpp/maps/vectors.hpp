#pragma once
// Sums by winner, for the SOM for vectors. The winners come from maps/search.

#include "maps/assignment.hpp"

namespace pysom {

// If `sums` is twice as wide as the items, NaN is a gap, and the second half of a row gets the
// weight of the cells that are there.
template <class T>
void accumulate_vectors(const Grid& grid, Matrix<const T> items, const Assignment& assignment,
                        std::span<const double> weights, Matrix<double> tallies,
                        Matrix<double> sums, int threads);

void accumulate_sparse(const Grid& grid, const SparseView<double>& items,
                       const Assignment& assignment, std::span<const double> weights,
                       Matrix<double> tallies, Matrix<double> sums, int threads);

// out[i][p] is the distance from item i to point p.
template <class T>
void distances_between(Matrix<const T> items, bool has_gaps, Matrix<const T> points,
                       Matrix<double> out, int threads);

}  // namespace pysom
