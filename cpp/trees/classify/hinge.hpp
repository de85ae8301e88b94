#pragma once
// The squared hinge loss of one-against-all machines on some rows, and its derivatives. Those of
// several sets of rows add up, which is how a cluster trains. A machine's loss is
//   sum_i cost_i max(0, 1 - y_i w.x_i)^2 / 2,
// where each row has one more feature, last, whose value is `constant`.

#include "common/views.hpp"

namespace pysom {

struct HingeProblem {
  SparseView<float> features;
  float constant;
  std::span<const double> costs;  // for each row
  std::span<const Id> classes;    // for each row
  std::span<const Id> targets;    // the positive class of each machine
};

struct HingeSums {
  std::vector<double> losses;     // for each machine
  std::vector<float> gradients;   // shaped as the weights
  std::vector<float> curvatures;  // the diagonals of the Hessians, shaped alike; if asked for
};

// `weights` is (features + 1) x machines.
HingeSums hinge_sums(const HingeProblem& problem, Matrix<const float> weights,
                     bool with_curvatures);

}  // namespace pysom
