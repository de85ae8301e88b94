// In a file of its own because it is slow to compile.

#include <unsupported/Eigen/MatrixFunctions>

#include "graphs/diffusion.hpp"

namespace pysom {

DenseMatrix pade_exponential(const DenseMatrix& matrix) { return matrix.exp(); }

}  // namespace pysom
