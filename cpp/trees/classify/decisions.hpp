#pragma once
// The decision functions of a group of machines, without their intercepts, as their duals change.
// at(row, coming) gives a row's scores. add(row, amounts, coming) adds to the row's duals, and
// add_after_scoring also returns its scores before that. `coming` is a row that is wanted soon.

#include <algorithm>
#include <array>

#include "common/aligned.hpp"
#include "common/simd.hpp"
#include "trees/classify/sweep.hpp"

namespace pysom {

template <int kMachines>
class LinearDecisions {
 public:
  static constexpr int kLanes = kMachines;
  using Values = std::array<double, kLanes>;

  explicit LinearDecisions(const SparseView<float>& features)
      : x_(features), weights_(features.n_columns * kLanes) {}

  static double self(const SparseView<float>& x, Index row) {
    const float* values = x.values.data() + x.offsets[row];
    return simd::kernels<float>().dot(values, values, x.offsets[row + 1] - x.offsets[row]);
  }
  Values at(Index row, Index coming) { return scored(row, nullptr, coming); }
  void add(Index row, const Values& amounts, Index coming) {
    sweep_({x_, row, coming, weights_.data(), as<float>(amounts).data(), nullptr});
  }
  Values add_after_scoring(Index row, const Values& amounts, Index coming) {
    return scored(row, as<float>(amounts).data(), coming);
  }

 private:
  template <class To, class From>
  static std::array<To, kLanes> as(const std::array<From, kLanes>& values) {
    std::array<To, kLanes> result;
    std::ranges::transform(values, result.begin(), [](From value) { return To(value); });
    return result;
  }
  Values scored(Index row, const float* amounts, Index coming) {
    std::array<float, kLanes> scores;
    sweep_({x_, row, coming, weights_.data(), amounts, scores.data()});
    return as<double>(scores);
  }

  SparseView<float> x_;
  Aligned<float> weights_;
  SweepFunction sweep_ = sweep_for(kLanes);
};

class GramDecisions {
 public:
  static constexpr int kLanes = 1;
  using Values = std::array<double, 1>;

  explicit GramDecisions(Matrix<const float> gram) : gram_(gram), scores_(gram.rows) {}

  static double self(Matrix<const float> gram, Index row) { return gram[row][row]; }
  Values at(Index row, Index) const { return {scores_[row]}; }
  void add(Index row, const Values& amounts, Index) {
    simd::kernels<float>().add_to_doubles(amounts[0], gram_[row], scores_.data(), gram_.cols);
  }
  Values add_after_scoring(Index row, const Values& amounts, Index coming) {
    const Values before = at(row, coming);
    add(row, amounts, coming);
    return before;
  }

 private:
  Matrix<const float> gram_;
  std::vector<double> scores_;
};

}  // namespace pysom
