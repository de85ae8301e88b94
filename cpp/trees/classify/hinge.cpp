#include "trees/classify/hinge.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "common/parallel.hpp"

namespace pysom {
namespace {

// Machines are taken a few at a time, side by side, so that they share each reading of a row.
constexpr Index kLanes = 8;
using Lanes = Eigen::Array<float, kLanes, 1>;
using Table = std::vector<Lanes>;  // one entry for each feature, and one for the constant

Lanes scores_of(const HingeProblem& problem, Index row, const Table& weights) {
  const auto& x = problem.features;
  // Two sums, so that neither waits for its last addition.
  Lanes even = problem.constant * weights.back(), odd = Lanes::Zero();
  Index at = x.offsets[row];
  const Index end = x.offsets[row + 1];
  for (; at + 1 < end; at += 2) {
    even += x.values[at] * weights[x.columns[at]];
    odd += x.values[at + 1] * weights[x.columns[at + 1]];
  }
  if (at < end) even += x.values[at] * weights[x.columns[at]];
  return even + odd;
}

template <bool kSquared>
void add_row(const HingeProblem& problem, Index row, const Lanes factors, Table& sums) {
  const auto term = [](float value) { return kSquared ? value * value : value; };
  const float* values = problem.features.values.data();
  const Id* columns = problem.features.columns.data();
  Lanes* out = sums.data();
  const Index end = problem.features.offsets[row + 1];
  for (Index at = problem.features.offsets[row]; at < end; ++at)
    out[columns[at]] += term(values[at]) * factors;
  sums.back() += term(problem.constant) * factors;
}

void copy_out(const Table& table, Index first, Index lanes, Index machines,
              std::vector<float>& out) {
  for (Index feature = 0; feature < std::ssize(table); ++feature)
    std::copy_n(table[feature].data(), lanes, out.data() + feature * machines + first);
}

}  // namespace

HingeSums hinge_sums(const HingeProblem& problem, Matrix<const float> weights,
                     bool with_curvatures) {
  const Index n_rows = problem.features.rows(), machines = weights.cols;
  require(weights.rows == problem.features.n_columns + 1 && std::ssize(problem.targets) == machines,
          "the weights do not match the features and the machines");
  require(std::ssize(problem.costs) == n_rows && std::ssize(problem.classes) == n_rows,
          "each row needs a cost and a class");
  HingeSums sums{std::vector<double>(machines), std::vector<float>(weights.rows * machines),
                 std::vector<float>(with_curvatures ? weights.rows * machines : 0)};
  for (Index first = 0; first < machines; first += kLanes) {
    const Index lanes = std::min(kLanes, machines - first);
    Table own(weights.rows, Lanes::Zero());
    Table gradients = own, curvatures(with_curvatures ? weights.rows : 0, Lanes::Zero());
    for (Index feature = 0; feature < weights.rows; ++feature)
      std::copy_n(weights[feature] + first, lanes, own[feature].data());
    for (Index row = 0; row < n_rows; ++row) {
      if (row % 1024 == 0) checkpoint();
      const double cost = problem.costs[row];
      const Lanes scores = scores_of(problem, row, own);
      Lanes slopes = Lanes::Zero(), bends = Lanes::Zero();
      for (Index lane = 0; lane < lanes; ++lane) {
        const double sign = problem.classes[row] == problem.targets[first + lane] ? 1 : -1;
        const double depth = 1 - sign * scores[lane];
        if (depth <= 0) continue;
        sums.losses[first + lane] += cost * depth * depth / 2;
        slopes[lane] = float(-cost * depth * sign);
        bends[lane] = float(cost);
      }
      if ((bends == 0).all()) continue;  // outside every margin, as most rows are
      add_row<false>(problem, row, slopes, gradients);
      if (with_curvatures) add_row<true>(problem, row, bends, curvatures);
    }
    copy_out(gradients, first, lanes, machines, sums.gradients);
    copy_out(curvatures, first, lanes, machines, sums.curvatures);
  }
  return sums;
}

}  // namespace pysom
