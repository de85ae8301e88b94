#include "trees/classify/scores.hpp"

#include "common/parallel.hpp"

namespace pysom {

std::vector<double> linear_scores(const SparseView<float>& features,
                                  std::span<const Id> weight_rows, const SparseView<float>& weights,
                                  int threads) {
  require(std::ssize(weight_rows) == features.n_columns, "each feature needs a row of weights");
  for (Id row : weight_rows) require(row >= kNone && row < weights.rows(), "a row is out of range");
  const Index machines = weights.n_columns;
  std::vector<double> scores(features.rows() * machines);
  parallel_blocks(features.rows(), 32, threads, [&](Index begin, Index end, int) {
    for (Index item = begin; item < end; ++item) {
      double* out = scores.data() + item * machines;
      for (Index at = features.offsets[item]; at < features.offsets[item + 1]; ++at) {
        const Id row = weight_rows[features.columns[at]];
        if (row == kNone) continue;
        const double value = features.values[at];
        const Index first = weights.offsets[row], size = weights.offsets[row + 1] - first;
        const float* own = weights.values.data() + first;
        if (size == machines) {  // as common features have, which are most of the work
          for (Index machine = 0; machine < size; ++machine) out[machine] += value * own[machine];
        } else {
          for (Index k = 0; k < size; ++k) out[weights.columns[first + k]] += value * own[k];
        }
      }
    }
  });
  return scores;
}

}  // namespace pysom
