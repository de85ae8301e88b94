#pragma once
// The exact winner search for inputs with few non-zeros.
//
// The map is cut into patches of kPatch neighbouring units. Neighbours have similar prototypes, so
// the box around a patch's prototypes is small, and the distance to that box rules out most
// patches without a look at their units.

#include "common/aligned.hpp"
#include "common/simd.hpp"
#include "maps/grid.hpp"

namespace pysom {

template <class T>
class SparseSearch {
 public:
  struct Query {
    std::vector<Id> features;
    std::vector<T> values;

    // Scratch space.
    std::vector<T> coefficients;
    std::vector<Id> patches;
    Aligned<T> bounds, scores;
  };

  // `codebook` is units x features; `metric` weighs each feature's part of a squared distance.
  SparseSearch(const Grid& grid, Matrix<const T> codebook, std::span<const double> metric,
               int threads);

  // The two nearest units. `least` is the squared distance to the first.
  simd::TopTwo nearest(Query& query) const;

 private:
  static constexpr Index kPatch = simd::kPad;
  void pack(Matrix<const T> codebook, Index patch);
  simd::TopTwo measure_all(const Query& query) const;
  void score(const Query& query, Index patch, T* out) const;

  Index n_features_, n_patches_ = 0, padded_patches_;
  std::vector<T> metric_;
  std::vector<Id> units_;   // patches x kPatch, kNone past the map's edge
  Aligned<T> norms_;        // patches x kPatch
  Buffer<T> prototypes_;    // patches x features x kPatch
  Aligned<T> boxes_;        // features x (low, high) x patches
  Aligned<T> origin_gaps_;  // the squared distance from the origin to each box
};

}  // namespace pysom
