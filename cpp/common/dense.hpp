#pragma once
// Large dense products whose bits do not depend on the number of threads, unlike those of a BLAS.

#include "common/views.hpp"

namespace pysom {

// Copies the lower triangle of a square matrix onto the upper.
template <class T>
void mirror_lower(Matrix<T> matrix, int threads);

// out = a b^T. With `is_symmetric`, only the lower triangle is computed, and then mirrored.
// Each row of the result depends only on that row of a.
template <class T>
void multiply_transposed(Matrix<const T> a, Matrix<const double> b, Matrix<double> out,
                         bool is_symmetric, int threads);

void multiply_sparse(const SparseView<float>& a, Matrix<const float> b, Matrix<float> out,
                     int threads);

}  // namespace pysom
