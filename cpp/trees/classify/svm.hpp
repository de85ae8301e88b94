#pragma once
// One-against-all support vector machines with the squared hinge loss, by coordinate descent on
// the dual (Hsieh et al. 2008), for sparse features or a Gram matrix. Each minimises
//   (|w|^2 + b^2 / bias) / 2 + C sum_i weight_i max(0, 1 - y_i (w.x_i + b))^2.
//
// A row may carry several classes. It then has one dual value, not one for each sign: two would
// pull against each other and converge very slowly.

#include "common/views.hpp"

namespace pysom {

struct SvmProblem {
  SparseView<double> class_weights;  // rows x classes; a row without entries takes no part
  SparseView<double> start;          // machines x rows: duals to start from
  std::span<const Id> targets;       // the positive class of each machine
  std::span<const Id> scored_rows;
  double cost, tolerance;
  std::span<const double> offsets = {};  // rows x machines, added to the scores; or empty
  double bias = 1;
};

struct SvmSolution {
  Sparse<double> duals;        // machines x rows; w = sum_i dual_i x_i and b = bias sum_i dual_i
  std::vector<double> scores;  // machines x scored rows
  bool converged = true;
};

SvmSolution solve_svm(const SparseView<float>& features, const SvmProblem& problem, int threads);
SvmSolution solve_svm(Matrix<const float> gram, const SvmProblem& problem, int threads);

}  // namespace pysom
