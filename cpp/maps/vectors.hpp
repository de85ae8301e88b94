#pragma once
// The steps of the SOM for vectors.

#include "maps/assignment.hpp"

namespace pysom {

template <class T>
Assignment assign_vectors(Matrix<const T> items, Matrix<const T> codebook, int threads);

template <class T>
void accumulate_vectors(const Grid& grid, Matrix<const T> items, const Assignment& assignment,
                        std::span<const double> weights, Matrix<double> tallies,
                        Matrix<double> sums, int threads);

}  // namespace pysom
