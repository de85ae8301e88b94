#pragma once
// Building a sparse matrix row by row, on several threads.

#include "common/parallel.hpp"

namespace pysom {

// Sums positive values by column. Columns come out in the order they were first added.
class RowSum {
 public:
  void reserve(Index n_columns) {
    sums_.resize(n_columns);
    touched_.resize(n_columns + 1);
  }
  void add(Id column, double value) {
    touched_[count_] = column;
    count_ += sums_[column] == 0 && value > 0;
    sums_[column] += value > 0 ? value : 0;
  }
  template <class Use>
  void drain(Use use) {
    for (Index at = 0; at < count_; ++at) {
      use(touched_[at], sums_[touched_[at]]);
      sums_[touched_[at]] = 0;
    }
    count_ = 0;
  }

 private:
  std::vector<double> sums_;
  std::vector<Id> touched_;
  Index count_ = 0;
};

// fill(row, scratch, out) pushes the entries of one row onto `out`.
template <class T, class Fill>
Sparse<T> build_rows(Index n_rows, Index n_columns, int threads, Fill fill) {
  const Index height = std::clamp<Index>(n_rows / 32, 1, 64);
  const Index wave = 32 * height * std::max(threads, 1);
  Sparse<T> result;
  result.n_columns = n_columns;
  PerWorker<RowSum> sums(threads);
  std::vector<Sparse<T>> blocks(wave / height);
  // In waves, so that little but the result is ever held.
  for (Index first = 0; first < n_rows; first += wave) {
    const Index count = std::min(wave, n_rows - first);
    parallel_blocks(count, height, threads, [&](Index begin, Index end, int worker) {
      Sparse<T> block = std::move(blocks[begin / height]);
      block.offsets.resize(1);
      block.columns.clear();
      block.values.clear();
      sums[worker].reserve(n_columns);
      for (Index row = begin; row < end; ++row) {
        fill(first + row, sums[worker], block);
        block.end_row();
      }
      blocks[begin / height] = std::move(block);
    });
    for (const Sparse<T>& block : std::span(blocks).first(ceil_div(count, height))) {
      const Index base = result.offsets.back();
      for (Index row = 1; row <= block.rows(); ++row)
        result.offsets.push_back(base + block.offsets[row]);
      result.columns.insert(result.columns.end(), block.columns.begin(), block.columns.end());
      result.values.insert(result.values.end(), block.values.begin(), block.values.end());
    }
    if (first == 0 && count < n_rows) {
      const auto expected = Index(1.2 * result.offsets.back() / count * n_rows);
      result.columns.reserve(std::min<Index>(expected, 1 << 28));
      result.values.reserve(std::min<Index>(expected, 1 << 28));
    }
  }
  return result;
}

}  // namespace pysom
