#include "maps/search/wide.hpp"

#include <atomic>
#include <utility>

#include "maps/search/nearest.hpp"

namespace pysom {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr Index kTile = 48, kShortTile = 12, kProbedItems = 24, kShortList = 24;
// Measuring one distance costs about as much as this many within a product.
template <class T>
constexpr Index kCheckCost = sizeof(T);

}  // namespace

// The search under one codebook, with one kind of bound.
template <class T>
class WideSearch<T>::Pass {
 public:
  Pass(const WideSearch& search, Matrix<const T> codebook, bool is_sketched, int threads)
      : search_(search),
        codebook_(codebook),
        is_sketched_(is_sketched),
        depth_(search.depth(is_sketched)),
        padded_(round_up(codebook.rows, simd::kPad)),
        kept_(1 - search.tolerance(is_sketched)),
        pitch_(round_up(codebook.cols, 16)),
        ruler_(codebook.cols, search.has_gaps_),
        aligned_(codebook.rows * pitch_),
        biases_(padded_, kInfinity),
        panels_(padded_ * depth_) {
    std::vector<float> sketches(is_sketched ? codebook.rows * (depth_ + 1) : 0);
    if (is_sketched) search.sketch(codebook, {sketches.data(), codebook.rows, depth_ + 1}, threads);
    parallel_blocks(codebook.rows, panel_, depth_ < 256 ? 1 : threads,
                    [&](Index begin, Index end, int) {
                      std::vector<float> row(depth_ + 1);
                      for (Index unit = begin; unit < end; ++unit) {
                        std::copy_n(codebook[unit], codebook.cols, aligned_.data() + unit * pitch_);
                        if (!is_sketched) search.centre(codebook[unit], row.data());
                        pack(unit, is_sketched ? &sketches[unit * (depth_ + 1)] : row.data());
                      }
                    });
  }

  struct Scratch {
    Aligned<float> rows, bounds;
    std::vector<Id> units;
  };

  // Assigns these items, and returns the number of distances measured.
  Index run(std::span<const Id> order, Scratch& scratch, Assignment& result) const {
    // Short rows want their bounds in the first cache level; long ones want each panel reused.
    const Index tile = depth_ < 80 ? kShortTile : kTile, count = std::ssize(order);
    scratch.rows.resize(tile * (depth_ + 1));
    scratch.bounds.resize(tile * padded_);
    scratch.units.resize(padded_);
    Index n_checked = 0;
    for (Index top = 0; top < count; top += tile) {
      const Index height = std::min(tile, count - top);
      const Matrix<float> rows(scratch.rows.data(), height, depth_ + 1);
      const Matrix<float> bounds(scratch.bounds.data(), height, padded_);
      for (Index i = 0; i < height; ++i) {
        const Index item = order[top + i];
        if (is_sketched_)
          std::copy_n(&search_.sketches_[item * rows.cols], rows.cols, rows[i]);
        else
          search_.centre(search_.items_[item], rows[i]);
      }
      for (Index unit = 0; unit < padded_; unit += panel_) {
        const Index depth = unit < codebook_.rows ? depth_ : 0;
        simd::multiply<float>(rows.block(0, 0, height, depth),
                              {&panels_[unit * depth_], depth, panel_},
                              bounds.block(0, unit, height, panel_), &biases_[unit]);
      }
      for (Index i = 0; i < height; ++i) {
        const T* item = search_.items_[order[top + i]];
        Prefetcher coming{search_.items_[order[std::min(top + i + 1, count - 1)]],
                          is_sketched_ ? codebook_.cols : 0};
        const auto best =
            settle(item, coming, rows[i][depth_], bounds[i], scratch.units.data(), n_checked);
        best.write(result, order[top + i], ruler_.gap_factor(item));
      }
    }
    return n_checked;
  }

 private:
  // Fetches the next item a few lines at a time: a whole row at once would stall.
  struct Prefetcher {
    const T* row;
    Index length, done = 0;

    void advance() {
      constexpr Index kLine = 64 / sizeof(T);
      for (const Index end = std::min(length, done + 12 * kLine); done < end; done += kLine)
        __builtin_prefetch(row + done);
    }
  };

  // With gaps, |m|^2 depends on the item: its terms meet the item's ones and zeros in the product.
  void pack(Index unit, const float* row) {
    const Index n_values = search_.has_gaps_ ? depth_ / 2 : depth_;
    if (!(row[depth_] < kLargestNorm)) {
      biases_[unit] = -kLargestNorm;  // no bound is known, so it is always measured
      return;
    }
    biases_[unit] = search_.has_gaps_ ? 0 : kept_ * row[depth_];
    float* column = &panels_[unit / panel_ * panel_ * depth_ + unit % panel_];
    for (Index j = 0; j < n_values; ++j) column[j * panel_] = -2 * row[j];
    for (Index j = n_values; j < depth_; ++j)
      column[j * panel_] = kept_ * row[j - n_values] * row[j - n_values];
  }

  // `bounds` lack the item's part, `norm`. A first round measures the likeliest units, and a second
  // those that the first did not rule out.
  NearestTwo settle(const T* item, Prefetcher& coming, float norm, float* bounds, Id* units,
                    Index& n_checked) const {
    if (!(norm < kLargestNorm) || codebook_.rows <= 2)
      return compare_with_all(ruler_, item, codebook_);
    const double own = double(kept_) * norm - kLeastSquare<float>;
    NearestTwo best;
    float needed = kInfinity;  // no unit with a higher bound can be among the two
    const auto measure_up_to = [&](float limit) {
      const Index count =
          kernels_.select(bounds, padded_, std::min(limit, 8 * kLargestNorm), units);
      for (Index left = count; left > 0; --left) {
        // Lists are short and seldom finished, so the lowest bound is simply sought each time.
        Index lowest = left - 1;
        if (left <= kShortList) {
          float least = bounds[units[lowest]];
          for (Index at = 0; at < left - 1; ++at) {
            const float bound = bounds[units[at]];
            lowest = bound < least ? at : lowest;
            least = std::min(bound, least);
          }
          if (least > needed) return;
        }
        const Id unit = std::exchange(units[lowest], units[left - 1]);
        if (bounds[unit] > needed) continue;
        coming.advance();
        best.offer(unit, ruler_.distance(item, aligned_.data() + unit * pitch_));
        bounds[unit] = kInfinity;
        const double reach = best.next * search_.scale_;
        needed = float(reach * reach - own);
        ++n_checked;
      }
    };
    // With this margin, bounds from whole rows seldom need the second round.
    coming.advance();
    const float low = kernels_.low_score(bounds, padded_);
    const float first_limit = low + 4 * (1 - kept_) * (2 * norm + std::abs(low));
    measure_up_to(first_limit);
    if (needed > first_limit) measure_up_to(needed);
    return best;
  }

  const WideSearch& search_;
  const simd::SearchKernels<float>& kernels_ = simd::search_kernels<float>();
  Matrix<const T> codebook_;
  bool is_sketched_;
  Index depth_, padded_, panel_ = simd::kernels<float>().panel;
  float kept_;
  Index pitch_;
  Ruler<T> ruler_;
  Buffer<T> aligned_;               // the codebook, with each row on a cache line
  Aligned<float> biases_, panels_;  // panels: depth x panel blocks of -2 m, side by side
};

template <class T>
WideSearch<T>::WideSearch(Matrix<const T> items, bool has_gaps, std::span<const T> centre,
                          Matrix<const float> basis, int threads)
    : items_(items),
      has_gaps_(has_gaps),
      centre_(centre.begin(), centre.end()),
      rank_(basis.cols),
      basis_(basis.data, basis[basis.rows]) {
  require(std::ssize(centre) == items.cols && basis.rows == items.cols && !(has_gaps && rank_),
          "the centre or the basis does not fit the items");
  std::vector<T> extents;
  for (Index i = 0; i < items.rows; i += ceil_div(items.rows, kProbedItems)) {
    T extent = 0;
    for (Index j = 0; j < items.cols; ++j)
      extent = std::max(extent, std::abs(items[i][j] - centre[j]));
    extents.push_back(extent);
  }
  scale_ = safe_scale(std::move(extents));
  if (rank_ == 0) return;
  sketches_.resize(items.rows * (rank_ + 2));
  sketch(items, {sketches_.data(), items.rows, rank_ + 2}, threads);
}

template <class T>
Index WideSearch<T>::depth(bool is_sketched) const {
  return is_sketched ? rank_ + 1 : (has_gaps_ ? 2 : 1) * items_.cols;
}

// A sum of n products is off by at most n / 2 epsilons of the sum of their sizes. The product, the
// norms and the measured distance each have such an error, and so has each coordinate of a sketch.
template <class T>
float WideSearch<T>::tolerance(bool is_sketched) const {
  const double errors = 2 + (is_sketched ? std::sqrt(rank_) : 0);
  return float(std::min(1.0, errors * (depth(false) + 16) * std::numeric_limits<float>::epsilon()));
}

template <class T>
void WideSearch<T>::centre(const T* row, float* out) const {
  const Index features = items_.cols;
  float* const present = has_gaps_ ? out + features : nullptr;
  simd::search_kernels<T>().centre_row(row, centre_.data(), scale_, out, present, features);
  out[depth(false)] = simd::kernels<float>().dot(out, out, features);
}

template <class T>
void WideSearch<T>::sketch(Matrix<const T> rows, Matrix<float> out, int threads) const {
  const Index features = items_.cols;
  PerWorker<Aligned<float>> scratch(threads);
  parallel_blocks(rows.rows, kTile, threads, [&](Index begin, Index end, int worker) {
    const Index height = end - begin;
    scratch[worker].resize(kTile * (features + 1));
    const Matrix<float> centred(scratch[worker].data(), height, features + 1);
    for (Index i = 0; i < height; ++i) centre(rows[begin + i], centred[i]);
    simd::multiply<float>(centred.block(0, 0, height, features), {basis_.data(), features, rank_},
                          out.block(begin, 0, height, rank_));
    for (Index i = 0; i < height; ++i) {
      float* row = out[begin + i];
      const float norm = centred[i][features], inside = simd::kernels<float>().dot(row, row, rank_);
      row[rank_] = std::sqrt(std::max(0.f, norm - inside) + tolerance(true) * norm);
      row[rank_ + 1] = norm;
    }
  });
}

template <class T>
std::vector<double> WideSearch<T>::copy_sketches(Matrix<T> coordinates) const {
  require(rank_ > 0 && coordinates.rows == items_.rows && coordinates.cols == rank_,
          "the coordinates do not fit the sketches");
  std::vector<double> remainders(items_.rows);
  const T unscale = 1 / scale_;
  for (Index i = 0; i < items_.rows; ++i) {
    const float* row = &sketches_[i * (rank_ + 2)];
    for (Index j = 0; j < rank_; ++j) coordinates[i][j] = row[j] * unscale;
    const double norm = row[rank_ + 1],
                 outside = norm - simd::kernels<float>().dot(row, row, rank_);
    const bool is_near = norm < kLargestNorm && std::isfinite(T(std::sqrt(norm)) * unscale);
    remainders[i] = is_near ? std::sqrt(std::max(outside, 0.0)) * unscale : HUGE_VAL;
  }
  return remainders;
}

template <class T>
Assignment WideSearch<T>::assign(Matrix<const T> codebook, std::span<const Id> hints,
                                 int threads) const {
  check_search(items_, codebook, hints);
  Assignment result(items_.rows);
  PerWorker<typename Pass::Scratch> scratch(threads);
  const auto run = [&](const Pass& pass, Index depth, std::span<const Id> order) {
    std::atomic<Index> n_checked = 0;
    const Index block = round_up(block_for(codebook.rows * (depth + 16) / 64), kTile);
    parallel_blocks(items_.rows, block, threads, [&](Index begin, Index end, int worker) {
      n_checked += pass.run(order.subspan(begin, end - begin), scratch[worker], result);
    });
    result.n_checked = n_checked;
  };
  std::vector<Id> order(items_.rows);
  std::iota(order.begin(), order.end(), 0);
  if (rank_ > 0) {
    const Pass pass(*this, codebook, true, threads);
    std::vector<Id> probed;
    for (Index i = 0; i < items_.rows; i += ceil_div(items_.rows, kProbedItems))
      probed.push_back(Id(i));
    const Index cost = pass.run(probed, scratch[0], result) * kCheckCost<T> * items_.cols;
    if (cost < std::ssize(probed) * codebook.rows * (items_.cols - rank_)) {
      // Items that had one winner measure the same few prototypes, which then stay in cache.
      if (!hints.empty()) order = Groups(hints, codebook.rows).members;
      run(pass, depth(true), order);
      return result;
    }
  }
  run(Pass(*this, codebook, false, threads), depth(false), order);
  return result;
}

template class WideSearch<float>;
template class WideSearch<double>;

}  // namespace pysom
