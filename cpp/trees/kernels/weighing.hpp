#pragma once
// From kernel values to decision values.

#include "common/parallel.hpp"

namespace pysom {

// out = values duals^T, summed in doubles, which large opposed duals need.
template <class T>
void weigh_columns(Matrix<const T> values, const SparseView<double>& duals, Matrix<double> out,
                   int threads) {
  require(values.cols == duals.n_columns && out.rows == values.rows && out.cols == duals.rows(),
          "the values and duals disagree in shape");
  constexpr int kSums = 4;  // so that no addition waits for the one before
  const auto score = [&](const T* row, Index machine) {
    double sums[kSums] = {};
    Index at = duals.offsets[machine];
    const Index end = duals.offsets[machine + 1];
    for (; at + kSums <= end; at += kSums)
      for (int k = 0; k < kSums; ++k) sums[k] += row[duals.columns[at + k]] * duals.values[at + k];
    for (; at < end; ++at) sums[0] += row[duals.columns[at]] * duals.values[at];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  };
  parallel_blocks(values.rows, block_for(std::ssize(duals.values)), threads,
                  [&](Index begin, Index end, int) {
                    for (Index i = begin; i < end; ++i)
                      for (Index machine = 0; machine < out.cols; ++machine)
                        out[i][machine] = score(values[i], machine);
                  });
}

}  // namespace pysom
