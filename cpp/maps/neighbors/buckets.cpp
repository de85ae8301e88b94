#include "maps/neighbors/buckets.hpp"

#include <mutex>
#include <utility>

#include "common/aligned.hpp"
#include "common/parallel.hpp"
#include "maps/neighbors/rulers.hpp"

namespace pysom {
namespace {

constexpr Index kTile = 48, kMostAsking = 2048, kLocks = 4096;

// A value that about `count` of the bounds do not exceed. It has no branch to mispredict.
float low_bound(const float* bounds, Index length, Index count) {
  float least[simd::kPad];
  std::copy_n(bounds, simd::kPad, least);
  for (Index at = simd::kPad; at < length; at += simd::kPad)
    for (Index lane = 0; lane < simd::kPad; ++lane)
      least[lane] = bounds[at + lane] < least[lane] ? bounds[at + lane] : least[lane];
  int ranks[simd::kPad] = {};
  for (float other : least)
    for (Index lane = 0; lane < simd::kPad; ++lane) ranks[lane] += other < least[lane];
  float found = -HUGE_VALF;
  for (Index lane = 0; lane < simd::kPad; ++lane)
    found = std::max(found, ranks[lane] < count ? least[lane] : -HUGE_VALF);
  return found;
}

// A bucket's points, ready to be multiplied.
template <class T>
class PackedBucket {
 public:
  struct Scratch {
    Aligned<float> panels, rows, bounds;
    std::vector<Id> places;
  };

  PackedBucket(Matrix<const T> points, std::span<const Id> members, const T* centre,
               Scratch& scratch)
      : points_(points),
        members_(members),
        centre_(centre),
        padded_(round_up(std::ssize(members), simd::kPad)),
        kept_(1 - std::min(1.f, 2 * (points.cols + 16) * std::numeric_limits<float>::epsilon())),
        ruler_(points.cols, false),
        biases_(padded_, HUGE_VALF),
        scratch_(scratch) {
    const Index depth = points.cols;
    scratch.panels.assign(padded_ * depth, 0);
    scratch.rows.resize(kTile * depth);
    scratch.bounds.resize(kTile * padded_);
    scratch.places.resize(padded_);
    scale_ = safe_scale(extents());
    std::vector<float> row(depth);
    for (Index at = 0; at < std::ssize(members); ++at) {
      const float norm = from_centre(points[members[at]], row.data());
      // Where no bound is known, the point is always measured.
      biases_[at] = norm < kLargestNorm ? kept_ * norm : -4 * kLargestNorm;
      float* const column = &scratch.panels[at / panel_ * panel_ * depth + at % panel_];
      for (Index j = 0; j < depth && norm < kLargestNorm; ++j) column[j * panel_] = -2 * row[j];
    }
  }

  void search(Matrix<const T> queries, std::span<const Id> asking, const NeighborLists& lists,
              std::span<std::mutex> locks) const {
    const Index depth = points_.cols, count = std::ssize(asking);
    for (Index top = 0; top < count; top += kTile) {
      checkpoint();
      const Index height = std::min(kTile, count - top);
      const Matrix<float> rows(scratch_.rows.data(), height, depth);
      const Matrix<float> bounds(scratch_.bounds.data(), height, padded_);
      float norms[kTile];
      for (Index i = 0; i < height; ++i) norms[i] = from_centre(queries[asking[top + i]], rows[i]);
      for (Index at = 0; at < padded_; at += panel_)
        simd::multiply<float>(rows, {&scratch_.panels[at * depth], depth, panel_},
                              bounds.block(0, at, height, panel_), &biases_[at]);
      for (Index i = 0; i < height; ++i) {
        const Id query = asking[top + i];
        if (top + kTile + i < count) prefetch(queries[asking[top + kTile + i]], depth);
        if (i + 1 < height) lists.prefetch(asking[top + i + 1]);
        const std::scoped_lock lock(locks[query % locks.size()]);
        measure(queries[query], query, norms[i], bounds[i], lists, scratch_.places.data());
      }
    }
  }

 private:
  std::vector<T> extents() const {
    std::vector<T> found;
    for (Index at = 0; at < std::ssize(members_); at += simd::kPad / 2)
      found.push_back(T(ruler_.distance(points_[members_[at]], centre_)));
    return found;
  }

  // Returns the squared norm.
  float from_centre(const T* row, float* out) const {
    simd::search_kernels<T>().centre_row(row, centre_, scale_, out, nullptr, points_.cols);
    return simd::kernels<float>().dot(out, out, points_.cols);
  }

  // `bounds` lack the query's part, `norm`.
  void measure(const T* row, Id query, float norm, float* bounds, const NeighborLists& lists,
               Id* places) const {
    if (!(norm < kLargestNorm)) {
      for (Id point : members_) lists.offer(query, point, ruler_.distance(row, points_[point]));
      return;
    }
    const auto highest_useful = [&] {
      const double reach = lists.reach(query) * scale_;
      const double limit = reach * reach - double(kept_) * norm + kLeastSquare<float>;
      return float(std::min<double>(limit, 8 * kLargestNorm));
    };
    float limit = highest_useful();
    const auto up_to = [&](float highest) {
      return std::span(places, kernels_.select(bounds, padded_, highest, places));
    };
    const auto measure_all = [&](std::span<const Id> chosen) {
      for (Id place : chosen) {
        if (std::exchange(bounds[place], HUGE_VALF) > limit) continue;
        const Id point = members_[place];
        if (lists.offer(query, point, ruler_.distance(row, points_[point])))
          limit = highest_useful();
      }
    };
    auto left = up_to(limit);
    // Where many have a chance, the likeliest come first and rule out nearly all the others.
    if (std::ssize(left) > 2 * lists.points.cols) {
      measure_all(up_to(std::min(limit, low_bound(bounds, padded_, lists.points.cols))));
      left = up_to(limit);
    }
    measure_all(left);
  }

  const simd::SearchKernels<float>& kernels_ = simd::search_kernels<float>();
  Matrix<const T> points_;
  std::span<const Id> members_;
  const T* centre_;
  Index padded_, panel_ = simd::kernels<float>().panel;
  float kept_;  // 1, less the share of the norms by which a product can be wrong
  T scale_;
  Ruler<T> ruler_;
  Aligned<float> biases_;
  Scratch& scratch_;  // its panels are depth x panel blocks of -2 x, side by side
};

}  // namespace

template <class T>
void search_buckets(Matrix<const T> points, std::span<const Id> bucket_of_points,
                    Matrix<const T> centres, Matrix<const T> queries, Matrix<const Id> probes,
                    const NeighborLists& lists, int threads) {
  require(points.cols > 0 && queries.cols == points.cols && centres.cols == points.cols &&
              std::ssize(bucket_of_points) == points.rows && probes.rows == queries.rows &&
              probes.cols > 0,
          "the points, buckets and queries do not fit each other");
  const std::span<const Id> all_probes(probes.data, probes.rows * probes.cols);
  require_ids(bucket_of_points, centres.rows, "a bucket is out of range");
  require_ids(all_probes, centres.rows, "a bucket is out of range");
  lists.validate(queries.rows, points.rows);

  const Groups members(bucket_of_points, centres.rows);
  Groups asking(all_probes, centres.rows);
  for (Id& place : asking.members) place /= Id(probes.cols);
  std::vector<std::pair<Id, std::span<const Id>>> tasks;
  for (Id bucket = 0; bucket < centres.rows; ++bucket)
    for (auto left = asking[bucket]; !left.empty() && !members[bucket].empty();) {
      tasks.emplace_back(bucket, left.first(std::min(std::ssize(left), kMostAsking)));
      left = left.subspan(tasks.back().second.size());
    }

  // A bucket is packed where it stays in cache. Threads then share the lists, but the order of
  // the offers does not matter.
  std::vector<std::mutex> locks(std::min(kLocks, queries.rows));
  PerWorker<typename PackedBucket<T>::Scratch> scratch(threads);
  parallel_for(std::ssize(tasks), threads, [&](Index task, int worker) {
    const auto [bucket, some] = tasks[task];
    PackedBucket<T>(points, members[bucket], centres[bucket], scratch[worker])
        .search(queries, some, lists, locks);
  });
}

template void search_buckets(Matrix<const float>, std::span<const Id>, Matrix<const float>,
                             Matrix<const float>, Matrix<const Id>, const NeighborLists&, int);
template void search_buckets(Matrix<const double>, std::span<const Id>, Matrix<const double>,
                             Matrix<const double>, Matrix<const Id>, const NeighborLists&, int);

}  // namespace pysom
