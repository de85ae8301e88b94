#include "maps/sparse_search.hpp"

#include <limits>

#include "common/parallel.hpp"
#include "maps/search/nearest.hpp"

namespace pysom {

template <class T>
SparseSearch<T>::SparseSearch(const Grid& grid, Matrix<const T> codebook,
                              std::span<const double> metric, int threads)
    : n_features_(codebook.cols), metric_(metric.begin(), metric.end()) {
  require(codebook.rows == grid.size() && std::ssize(metric) == codebook.cols,
          "the codebook does not fit the map");
  const Index width = grid.rows < 4 ? kPatch : grid.cols < 8 ? 4 : 8, height = kPatch / width;
  for (Index top = 0; top < grid.rows; top += height)
    for (Index left = 0; left < grid.cols; left += width, ++n_patches_)
      for (Index row = top; row < top + height; ++row)
        for (Index col = left; col < left + width; ++col)
          units_.push_back(row < grid.rows && col < grid.cols ? Id(row * grid.cols + col) : kNone);
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  padded_patches_ = round_up(n_patches_, simd::kPad);
  norms_.assign(units_.size(), kInfinity);
  origin_gaps_.assign(padded_patches_, kInfinity);
  prototypes_ = Buffer<T>(units_.size() * n_features_);
  boxes_.resize(2 * n_features_ * padded_patches_);
  // One run for each thread: the boxes of adjacent patches share cache lines.
  const Index block =
      std::max(block_for(4 * kPatch * n_features_), ceil_div(n_patches_, std::max(threads, 1)));
  parallel_blocks(n_patches_, block, threads, [&](Index begin, Index end, int) {
    for (Index patch = begin; patch < end; ++patch) pack(codebook, patch);
  });
}

template <class T>
void SparseSearch<T>::pack(Matrix<const T> codebook, Index patch) {
  const Index n = n_features_;
  const Id* units = &units_[patch * kPatch];
  std::vector<T> low(codebook[units[0]], codebook[units[0]] + n), high = low, weighted(n);
  const T* rows[kPatch];
  for (Index slot = 0; slot < kPatch; ++slot) {
    const T* row = rows[slot] = codebook[units[units[slot] == kNone ? 0 : slot]];
    if (units[slot] == kNone) continue;
    for (Index k = 0; k < n; ++k) {
      low[k] = std::min(low[k], row[k]);
      high[k] = std::max(high[k], row[k]);
    }
    for (Index k = 0; k < n; ++k) weighted[k] = metric_[k] * row[k];
    norms_[patch * kPatch + slot] = simd::kernels<T>().dot(weighted.data(), row, n);
  }
  T* target = prototypes_.data() + patch * n * kPatch;
  double origin_gap = 0;
  for (Index k = 0; k < n; ++k) {
    for (Index slot = 0; slot < kPatch; ++slot) target[k * kPatch + slot] = rows[slot][k];
    boxes_[2 * k * padded_patches_ + patch] = low[k];
    boxes_[(2 * k + 1) * padded_patches_ + patch] = high[k];
    const double gap = std::clamp<T>(0, low[k], std::max(low[k], high[k]));
    origin_gap += metric_[k] * gap * gap;
  }
  origin_gaps_[patch] = T(origin_gap);
}

template <class T>
void SparseSearch<T>::score(const Query& query, Index patch, T* out) const {
  simd::kernels<T>().combine(
      &norms_[patch * kPatch], prototypes_.data() + patch * n_features_ * kPatch, kPatch,
      query.features.data(), query.coefficients.data(), std::ssize(query.features), out, kPatch);
}

template <class T>
simd::TopTwo SparseSearch<T>::nearest(Query& query) const {
  const auto& kernels = simd::kernels<T>();
  const Index count = std::ssize(query.features);
  query.coefficients.resize(count);
  query.patches.resize(n_patches_);
  query.bounds.resize(padded_patches_);
  query.scores.resize(units_.size());
  double precise_self = 0;
  for (Index j = 0; j < count; ++j) {
    const T weighted = metric_[query.features[j]] * query.values[j];
    query.coefficients[j] = -2 * weighted;
    precise_self += double(weighted) * query.values[j];
  }
  const T self = T(precise_self);
  T* const bounds = query.bounds.data();
  T* const scores = query.scores.data();
  kernels.box_distances(origin_gaps_.data(), boxes_.data(), metric_.data(), query.features.data(),
                        query.values.data(), count, bounds, padded_patches_);

  // No unit beyond the second best of the likeliest patch can be among the best two.
  const Id likeliest = kernels.top_two(bounds, padded_patches_).first;
  bounds[likeliest] = 0;
  score(query, likeliest, scores);
  const T second = scores[kernels.top_two(scores, kPatch).second];
  const T rounding = 64 * std::numeric_limits<T>::epsilon() * (2 * self + std::abs(second));
  const T reach = self + second + rounding;
  Index kept = 0;
  for (Id patch = 0; patch < n_patches_; ++patch) {
    query.patches[kept] = patch;
    kept += !(bounds[patch] > reach) || patch == likeliest;
  }
  for (Index at = 0; at < kept; ++at) score(query, query.patches[at], scores + at * kPatch);

  const auto unit_at = [&](Index at) {
    return units_[query.patches[at / kPatch] * kPatch + at % kPatch];
  };
  const simd::TopTwo best = kernels.top_two(scores, kept * kPatch);
  // Vector labels, which come in double, may lie so far from 0 that the terms cancel.
  if (sizeof(T) == 8 && self + scores[best.second] < kTrustedShare * self)
    return measure_all(query);
  Id winner = unit_at(best.first), runner_up = unit_at(best.second);
  if (scores[best.second] == best.least) {  // a tie, and patches are not in the order of units
    runner_up = std::numeric_limits<Id>::max();
    for (Index at = 0; at < kept * kPatch; ++at)
      if (scores[at] == best.least && unit_at(at) != kNone) {
        runner_up = std::min(runner_up, std::max(winner, unit_at(at)));
        winner = std::min(winner, unit_at(at));
      }
  }
  // Only a codebook that is not finite can leave the map.
  const auto on_map = [&](Id unit) {
    return unit == kNone || unit == std::numeric_limits<Id>::max() ? 0 : unit;
  };
  return {on_map(winner), on_map(runner_up), std::max(0.0, precise_self + best.least)};
}

template <class T>
simd::TopTwo SparseSearch<T>::measure_all(const Query& query) const {
  std::vector<T> input(n_features_);
  for (Index j = 0; j < std::ssize(query.features); ++j) input[query.features[j]] = query.values[j];
  NearestTwo best;
  for (Index patch = 0; patch < n_patches_; ++patch) {
    const T* prototypes = prototypes_.data() + patch * n_features_ * kPatch;
    T squared[kPatch] = {};
    for (Index k = 0; k < n_features_; ++k)
      for (Index slot = 0; slot < kPatch; ++slot) {
        const T gap = input[k] - prototypes[k * kPatch + slot];
        squared[slot] += metric_[k] * gap * gap;
      }
    for (Index slot = 0; slot < kPatch; ++slot)
      if (const Id unit = units_[patch * kPatch + slot]; unit != kNone)
        best.offer(unit, squared[slot]);
  }
  return {best.first, best.second, best.least};
}

template class SparseSearch<float>;
template class SparseSearch<double>;

}  // namespace pysom
