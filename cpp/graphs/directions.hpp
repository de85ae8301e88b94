#pragma once
// The step between two diffusions of GraphSOM's embedding.

#include "common/views.hpp"

namespace pysom {

// Takes the trivial eigenvector, the square roots of the degrees, out of each column of `heat`.
// Its rows scaled to unit length go to `directions`, and those times the roots to `next`.
void take_directions(Matrix<const float> heat, std::span<const double> degrees,
                     Matrix<float> directions, Matrix<float> next, int threads);

}  // namespace pysom
