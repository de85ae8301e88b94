#include "maps/neighbors/buckets.hpp"

#include <optional>

#include "common/aligned.hpp"
#include "common/parallel.hpp"
#include "maps/search/nearest.hpp"

namespace pysom {
namespace {

constexpr float kLargestNorm = 1e36f;  // squared; beyond it a product could overflow
constexpr Index kTile = 48;

// A bucket's points, ready to be multiplied.
template <class T>
class PackedBucket {
 public:
  struct Scratch {
    Aligned<float> rows, bounds;
    std::vector<Id> places;
  };

  PackedBucket(Matrix<const T> points, std::span<const Id> members, const T* centre)
      : points_(points),
        members_(members),
        centre_(centre),
        padded_(round_up(std::ssize(members), simd::kPad)),
        kept_(1 - std::min(1.f, 2 * (points.cols + 16) * std::numeric_limits<float>::epsilon())),
        ruler_(points.cols, false),
        biases_(padded_, HUGE_VALF),
        panels_(padded_ * points.cols) {
    const Index depth = points.cols;
    scale_ = safe_scale(extents());
    std::vector<float> row(depth);
    for (Index at = 0; at < std::ssize(members); ++at) {
      const float norm = from_centre(points[members[at]], row.data());
      // Where no bound is known, the point is always measured.
      biases_[at] = norm < kLargestNorm ? kept_ * norm : -4 * kLargestNorm;
      float* const column = &panels_[at / panel_ * panel_ * depth + at % panel_];
      for (Index j = 0; j < depth && norm < kLargestNorm; ++j) column[j * panel_] = -2 * row[j];
    }
  }

  // For up to kTile queries.
  void search(Matrix<const T> queries, std::span<const Id> asking, const NeighborLists& lists,
              Scratch& scratch) const {
    const Index height = std::ssize(asking), depth = points_.cols;
    scratch.rows.resize(kTile * depth);
    scratch.bounds.resize(std::max(std::ssize(scratch.bounds), kTile * padded_));
    scratch.places.resize(std::max(std::ssize(scratch.places), padded_));
    const Matrix<float> rows(scratch.rows.data(), height, depth);
    const Matrix<float> bounds(scratch.bounds.data(), height, padded_);
    float norms[kTile];
    for (Index i = 0; i < height; ++i) norms[i] = from_centre(queries[asking[i]], rows[i]);
    for (Index at = 0; at < padded_; at += panel_)
      simd::multiply<float>(rows, {&panels_[at * depth], depth, panel_},
                            bounds.block(0, at, height, panel_), &biases_[at]);
    for (Index i = 0; i < height; ++i)
      measure(queries[asking[i]], asking[i], norms[i], bounds[i], lists, scratch.places.data());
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
  void measure(const T* row, Id query, float norm, const float* bounds, const NeighborLists& lists,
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
    const Index count = simd::search_kernels<float>().select(bounds, padded_, limit, places);
    for (Index at = 0; at < count; ++at) {
      if (bounds[places[at]] > limit) continue;
      const Id point = members_[places[at]];
      if (lists.offer(query, point, ruler_.distance(row, points_[point]))) limit = highest_useful();
    }
  }

  Matrix<const T> points_;
  std::span<const Id> members_;
  const T* centre_;
  Index padded_, panel_ = simd::kernels<float>().panel;
  float kept_;  // 1, less the share of the norms by which a product can be wrong
  T scale_;
  Ruler<T> ruler_;
  Aligned<float> biases_, panels_;  // panels: depth x panel blocks of -2 x, side by side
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
  std::vector<char> is_probed(centres.rows);
  for (Id bucket : all_probes) is_probed[bucket] = true;
  std::vector<std::optional<PackedBucket<T>>> packed(centres.rows);
  parallel_for(centres.rows, threads, [&](Index bucket, int) {
    if (is_probed[bucket]) packed[bucket].emplace(points, members[bucket], centres[bucket]);
  });

  // Queries with one first bucket share most others, so they are searched together.
  std::vector<Id> firsts(queries.rows);
  for (Index query = 0; query < queries.rows; ++query) firsts[query] = probes[query][0];
  const std::vector<Id> order = Groups(firsts, centres.rows).members;
  const Index block = std::clamp<Index>(queries.rows / (4 * std::max(threads, 1)), kTile, 4096);
  PerWorker<typename PackedBucket<T>::Scratch> scratch(threads);
  parallel_blocks(queries.rows, block, threads, [&](Index begin, Index end, int worker) {
    // The first bucket shortens the reach most, which spares measuring in the others.
    for (const auto& [from, to] : {std::pair<Index, Index>{0, 1}, {1, probes.cols}}) {
      std::vector<Id> wanted;
      for (Index at = begin; at < end; ++at)
        wanted.insert(wanted.end(), probes[order[at]] + from, probes[order[at]] + to);
      Groups asking(wanted, centres.rows);
      for (Id& place : asking.members) place = order[begin + place / (to - from)];
      for (Index bucket = 0; bucket < centres.rows; ++bucket)
        for (auto left = asking[bucket]; !left.empty();) {
          checkpoint();
          const auto tile = left.first(std::min(std::ssize(left), kTile));
          packed[bucket]->search(queries, tile, lists, scratch[worker]);
          left = left.subspan(tile.size());
        }
    }
  });
}

template void search_buckets(Matrix<const float>, std::span<const Id>, Matrix<const float>,
                             Matrix<const float>, Matrix<const Id>, const NeighborLists&, int);
template void search_buckets(Matrix<const double>, std::span<const Id>, Matrix<const double>,
                             Matrix<const double>, Matrix<const Id>, const NeighborLists&, int);

}  // namespace pysom
