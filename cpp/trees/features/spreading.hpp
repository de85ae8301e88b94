#pragma once
// The Activation Mask: what each unit won, spread over its neighbours.

#include "common/sparse_rows.hpp"

namespace pysom {

// counts times spread. Neither has negative entries.
template <class T>
Sparse<T> spread_counts(const SparseView<double>& counts, const SparseView<double>& spread,
                        int threads) {
  require(spread.rows() == counts.n_columns, "the counts and the spread disagree in shape");
  return build_rows<T>(
      counts.rows(), spread.n_columns, threads, [&](Index row, RowSum& sum, auto& out) {
        for (Index at = counts.offsets[row]; at < counts.offsets[row + 1]; ++at) {
          const Id source = counts.columns[at];
          for (Index to = spread.offsets[source]; to < spread.offsets[source + 1]; ++to)
            sum.add(spread.columns[to], counts.values[at] * spread.values[to]);
        }
        sum.drain([&](Id column, double value) { out.push(column, T(value)); });
      });
}

}  // namespace pysom
