#include "maps/search/narrow.hpp"

#include <atomic>
#include <bit>

#include "common/aligned.hpp"
#include "maps/search/nearest.hpp"

namespace pysom {
namespace {

using simd::kFan;

// Items are sorted by hint within runs of this many, which stay in cache.
constexpr Index kRun = 1 << 13;
constexpr Index kBatch = 8 * simd::kMostLanes;
// Without hints, a first search of this share of the units supplies them.
constexpr Index kUnitsPerScout = 16;

template <class T>
class BoxTree {
 public:
  explicit BoxTree(Matrix<const T> codebook)
      : codebook_(codebook), units_(codebook.rows), places_(codebook.rows) {
    std::vector<T> magnitudes(codebook.rows);
    for (Index unit = 0; unit < codebook.rows; ++unit)
      for (Index j = 0; j < codebook.cols; ++j)
        magnitudes[unit] = std::max(magnitudes[unit], std::abs(codebook[unit][j]));
    scale_ = safe_scale(std::move(magnitudes));
    std::iota(units_.begin(), units_.end(), 0);
    halve(units_);
    for (Id place = 0; place < codebook.rows; ++place) places_[units_[place]] = place;
    fill_leaves();
    fill_boxes();
  }

  simd::BoxTreeView<T> view() const {
    return {codebook_.cols, int(counts_.size()) - 1, counts_.data(), box_starts_.data(),
            points_.data(), barred_.data(),          units_.data()};
  }
  T scale() const { return scale_; }
  Id place_of(Id unit) const { return places_[unit]; }
  Id unit_at(Index place) const { return units_[place]; }

 private:
  // Splits across the widest column, at a power of two, so that every node is a run of places.
  void halve(std::span<Id> units) const {
    if (std::ssize(units) <= kFan) return;
    if (units.size() > 1024) checkpoint();
    Index axis = 0;
    T widest = 0;
    for (Index j = 0; j < codebook_.cols; ++j) {
      T low = codebook_[units[0]][j], high = low;
      for (Id unit : units) {
        low = std::min(low, codebook_[unit][j]);
        high = std::max(high, codebook_[unit][j]);
      }
      if (high - low > widest) {
        axis = j;
        widest = high - low;
      }
    }
    const auto half = std::bit_floor(units.size() - 1);
    std::ranges::nth_element(units, units.begin() + half, {},
                             [&](Id unit) { return codebook_[unit][axis]; });
    halve(units.first(half));
    halve(units.subspan(half));
  }

  void fill_leaves() {
    const Index features = codebook_.cols, n_places = round_up(codebook_.rows, kFan);
    units_.resize(n_places, std::numeric_limits<Id>::max());
    barred_.assign(n_places, std::numeric_limits<T>::infinity());
    points_.resize(n_places * features);
    for (Index place = 0; place < codebook_.rows; ++place) {
      barred_[place] = 0;
      for (Index j = 0; j < features; ++j)
        points_[(place / kFan * features + j) * kFan + place % kFan] =
            codebook_[units_[place]][j] * scale_;
    }
    counts_ = {n_places / kFan};
  }

  void fill_boxes() {
    const Index features = codebook_.cols;
    box_starts_ = {nullptr};
    for (Index span = kFan; counts_.size() == 1 || counts_.back() > 1; span *= kFan) {
      const Index n_children = counts_.back();
      counts_.push_back(ceil_div(n_children, kFan));
      auto& boxes = boxes_.emplace_back(counts_.back() * features * 2 * kFan);
      box_starts_.push_back(boxes.data());
      for (Index child = 0; child < n_children; ++child)
        for (Index j = 0; j < features; ++j) {
          const Index begin = child * span, end = std::min(begin + span, codebook_.rows);
          T low = codebook_[units_[begin]][j], high = low;
          for (Index place = begin; place < end; ++place) {
            low = std::min(low, codebook_[units_[place]][j]);
            high = std::max(high, codebook_[units_[place]][j]);
          }
          T* ends = &boxes[(child / kFan * features + j) * 2 * kFan + child % kFan];
          ends[0] = low * scale_;
          ends[kFan] = high * scale_;
        }
    }
  }

  Matrix<const T> codebook_;
  T scale_;
  std::vector<Id> units_, places_;
  std::vector<Index> counts_;
  std::vector<T> points_, barred_;
  std::vector<std::vector<T>> boxes_;
  std::vector<const T*> box_starts_;
};

// The place of each item's hint or, if there are none, of the nearest of a few units.
template <class T>
std::vector<Id> likely_places(Matrix<const T> items, bool has_gaps, Matrix<const T> codebook,
                              const BoxTree<T>& tree, std::span<const Id> hints, int threads) {
  std::vector<Id> places(items.rows);
  const Index n_scouts = codebook.rows / kUnitsPerScout;
  if (!hints.empty()) {
    for (Index i = 0; i < items.rows; ++i) places[i] = tree.place_of(hints[i]);
  } else if (n_scouts >= kFan) {
    std::vector<T> scouts;
    for (Index scout = 0; scout < n_scouts; ++scout) {
      const T* prototype = codebook[tree.unit_at(scout * kUnitsPerScout)];
      scouts.insert(scouts.end(), prototype, prototype + codebook.cols);
    }
    places =
        assign_narrow<T>(items, has_gaps, {scouts.data(), n_scouts, codebook.cols}, {}, threads)
            .winners;
    for (Id& place : places) place *= kUnitsPerScout;
  }
  return places;
}

template <class T>
struct PacketRunner {
  Matrix<const T> items, codebook;
  bool has_gaps;
  const BoxTree<T>& tree;
  std::span<const Id> places;
  Assignment& result;

  // Searches the items in this order, and returns the number of distances taken.
  Index operator()(std::span<const Id> order) const {
    const auto& kernels = simd::search_kernels<T>();
    const Index lanes = kernels.lanes, features = items.cols;
    const auto view = tree.view();
    Aligned<T> values(features * kBatch), present(has_gaps ? features * kBatch : 0);
    Id first[kBatch], second[kBatch];
    T least[kBatch], next[kBatch];
    Index n_leaves = 0;
    for (Index top = 0; top < std::ssize(order); top += kBatch) {
      const auto batch = order.subspan(top, std::min(kBatch, std::ssize(order) - top));
      gather(batch, lanes, values, present);
      for (Index at = 0; at < std::ssize(batch); at += lanes) {
        const Id middle = batch[std::min(at + lanes / 2, std::ssize(batch) - 1)];
        n_leaves += kernels.search_packet(
            view, {&values[at * features], has_gaps ? &present[at * features] : nullptr,
                   places[middle] / kFan, first + at, second + at, least + at, next + at});
      }
      write(batch, first, second, least, next);
    }
    return n_leaves * kFan * lanes;
  }

  // Lays the items out packet by packet. The last item fills up the last packet.
  void gather(std::span<const Id> batch, Index lanes, Aligned<T>& values,
              Aligned<T>& present) const {
    const Index features = items.cols, count = std::ssize(batch);
    for (Index top = 0; top < count; top += lanes) {
      const T* rows[simd::kMostLanes];
      for (Index lane = 0; lane < lanes; ++lane)
        rows[lane] = items[batch[std::min(top + lane, count - 1)]];
      simd::search_kernels<T>().transpose(rows, features, tree.scale(), &values[top * features]);
    }
    for (Index at = 0; at < std::ssize(present); ++at) {
      const T value = values[at];
      present[at] = value == value ? 1 : 0;
      values[at] = value == value ? value : 0;
    }
  }

  void write(std::span<const Id> batch, const Id* first, const Id* second, const T* least,
             const T* next) const {
    const Ruler<T> ruler(items.cols, has_gaps);
    const double unscale = 1.0 / tree.scale();
    const Index units = codebook.rows;
    for (Index at = 0; at < std::ssize(batch); ++at) {
      const T* item = items[batch[at]];
      NearestTwo best{first[at], second[at], std::sqrt(least[at]) * unscale};
      // Squares that left T's range may be in the wrong order.
      const bool is_sure = std::isfinite(next[at]) && next[at] > kLeastSquare<T> && least[at] >= 0;
      if (!is_sure || std::max(best.first, best.second) >= units)
        best = compare_with_all(ruler, item, codebook);
      else if (least[at] <= kLeastSquare<T>)
        best.least = ruler.distance(item, codebook[best.first]);
      best.write(result, batch[at], ruler.gap_factor(item));
    }
  }
};

}  // namespace

template <class T>
Assignment assign_narrow(Matrix<const T> items, bool has_gaps, Matrix<const T> codebook,
                         std::span<const Id> hints, int threads) {
  check_search(items, codebook, hints);
  require(std::all_of(codebook.data, codebook[codebook.rows],
                      [](T value) { return std::isfinite(value); }),
          "a prototype is not finite");
  const BoxTree<T> tree(codebook);
  const auto places = likely_places(items, has_gaps, codebook, tree, hints, threads);
  // A large map needs longer runs to find neighbours for each item.
  const Index run = std::max(kRun, 16 * codebook.rows);
  std::vector<Id> order(items.rows);
  parallel_blocks(items.rows, run, threads, [&](Index begin, Index end, int) {
    const std::span<const Id> keys(&places[begin], end - begin);
    const Groups sorted(keys, codebook.rows);
    for (Index i = begin; i < end; ++i) order[i] = Id(begin + sorted.members[i - begin]);
  });
  Assignment result(items.rows);
  const PacketRunner<T> search{items, codebook, has_gaps, tree, places, result};
  std::atomic<Index> n_checked = 0;
  const Index block = round_up(block_for(codebook.rows * items.cols / 64), simd::kMostLanes);
  parallel_blocks(items.rows, block, threads, [&](Index begin, Index end, int) {
    n_checked += search(std::span(order).subspan(begin, end - begin));
  });
  result.n_checked = n_checked;
  return result;
}

template Assignment assign_narrow(Matrix<const float>, bool, Matrix<const float>,
                                  std::span<const Id>, int);
template Assignment assign_narrow(Matrix<const double>, bool, Matrix<const double>,
                                  std::span<const Id>, int);

}  // namespace pysom
