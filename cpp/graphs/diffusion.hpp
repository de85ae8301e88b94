#pragma once
// The diffusion kernel exp(-beta L) as a dense matrix.

#include <Eigen/Core>

#include "graphs/graph.hpp"

namespace pysom {

using DenseMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Component by component: a Chebyshev or Taylor series for a fraction of beta, then squarings, in
// whichever mix costs least. With `use_pade`, Eigen's matrix exponential instead.
void diffusion_kernel(const Graph& graph, double beta, bool normalized, bool use_pade,
                      Matrix<double> out, int threads);

DenseMatrix pade_exponential(const DenseMatrix& matrix);

}  // namespace pysom
