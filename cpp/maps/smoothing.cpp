#include "maps/smoothing.hpp"

#include <limits>
#include <numeric>

#include "common/aligned.hpp"
#include "common/parallel.hpp"
#include "common/simd.hpp"

namespace pysom {
namespace {

constexpr Index kPanel = 16;  // columns smoothed together; a panel of every unit fits in cache

template <class T>
constexpr double kNegligible = sizeof(T) == 4 ? 1e-15 : 1e-140;

// A dense matrix whose non-zeros lie in a band, multiplied six rows at a time within that band.
class Band {
 public:
  template <class Entry>
  Band(Index rows, Index cols, Entry entry) {
    for (Index top = 0; top < rows; top += 6) {
      Strip strip{top, std::min<Index>(6, rows - top), 0, 0, {}};
      const auto is_empty = [&](Index col) {
        for (Index i = 0; i < strip.height; ++i)
          if (entry(top + i, col) != 0) return false;
        return true;
      };
      Index begin = 0, end = cols;
      while (begin < end && is_empty(begin)) ++begin;
      while (begin < end && is_empty(end - 1)) --end;
      strip.begin = begin < end ? begin : 0;
      strip.width = end - begin;
      for (Index i = 0; i < strip.height; ++i)
        for (Index col = begin; col < end; ++col) strip.values.push_back(entry(top + i, col));
      strips_.push_back(std::move(strip));
    }
  }

  void multiply(Matrix<const double> right, Matrix<double> out, bool add) const {
    for (const Strip& strip : strips_) {
      const auto target = out.block(strip.top, 0, strip.height, out.cols);
      simd::multiply<double>({strip.values.data(), strip.height, strip.width},
                             right.block(strip.begin, 0, strip.width, right.cols), target,
                             add ? target.data : nullptr);
    }
  }

 private:
  struct Strip {
    Index top, height, begin, width;
    std::vector<double> values;
  };
  std::vector<Strip> strips_;
};

class Smoother {
 public:
  Smoother(const Grid& grid, double radius)
      : grid_(grid), parities_(grid.hexagonal && grid.rows > 1 ? 2 : 1) {
    require(radius > 0, "the radius must be positive");
    std::vector<double> along_y(grid.rows), along_x(2 * grid.cols + 1);
    for (Id i = 0; i < grid.rows; ++i) along_y[i] = gaussian(grid.down(i), radius);
    for (Id i = 0; i <= 2 * grid.cols; ++i) along_x[i] = gaussian(grid.across(i * 0.5), radius);
    for (Id source = 0; source < parities_; ++source) {
      vertical_.emplace_back(grid.rows, source_rows(source), [&](Index to, Index from) {
        return along_y[std::abs(to - (from * parities_ + source))];
      });
      for (Id target = 0; target < parities_; ++target)
        horizontal_.emplace_back(grid.cols, grid.cols, [&](Index to, Index from) {
          return along_x[std::abs(2 * (to - from) + target - source)];
        });
    }
  }

  // Calls use(first column, smoothed panel) for each panel of `values`.
  template <class Use>
  void for_each_panel(Matrix<const double> values, int threads, Use use) const {
    require(values.rows == grid_.size(), "smoothing needs one row for each unit");
    const bool is_small = values.rows * values.cols < 20'000;
    const auto smooth_panel = [&](Index begin, Index end) {
      const Index size = grid_.size() * kPanel, line = grid_.cols * kPanel;
      // Kept between calls: fresh pages would cost as much as the arithmetic.
      thread_local Aligned<double> scratch;
      scratch.resize((1 + parities_) * size);
      const Matrix<double> panel(scratch.data(), grid_.size(), kPanel);
      for (Index unit = 0; unit < panel.rows; ++unit) {
        if (unit + 8 < panel.rows) __builtin_prefetch(values[unit + 8] + begin);
        if (unit + 8 < panel.rows) __builtin_prefetch(values[unit + 8] + end - 1);
        std::fill(std::copy(values[unit] + begin, values[unit] + end, panel[unit]), panel[unit + 1],
                  0);
      }
      const auto partial = [&](Id source) { return scratch.data() + (1 + source) * size; };
      for (Id source = 0; source < parities_; ++source)
        vertical_[source].multiply(
            {panel.data + source * line, source_rows(source), line, parities_ * line},
            {partial(source), grid_.rows, line}, false);
      for (Id row = 0; row < grid_.rows; ++row)
        for (Id source = 0; source < parities_; ++source)
          horizontal_[source * parities_ + row % parities_].multiply(
              {partial(source) + row * line, grid_.cols, kPanel},
              {panel.data + row * line, grid_.cols, kPanel}, source > 0);
      use(begin, panel.block(0, 0, panel.rows, end - begin));
    };
    // Adjacent panels share cache lines, so a thread takes several.
    const Index block = kPanel * ceil_div(values.cols, 16 * kPanel);
    parallel_blocks(values.cols, block, is_small ? 1 : threads, [&](Index begin, Index end, int) {
      for (; begin < end; begin += kPanel) smooth_panel(begin, std::min(begin + kPanel, end));
    });
  }

  void apply(Matrix<const double> values, Matrix<double> out, int threads) const {
    for_each_panel(values, threads, [&](Index begin, Matrix<double> panel) {
      for (Index unit = 0; unit < panel.rows; ++unit)
        std::copy_n(panel[unit], panel.cols, out[unit] + begin);
    });
  }

 private:
  Index source_rows(Id parity) const { return ceil_div(grid_.rows - parity, parities_); }

  Grid grid_;
  Id parities_;  // hexagonal rows come in two horizontal alignments
  std::vector<Band> vertical_, horizontal_;
};

}  // namespace

void smooth(const Grid& grid, double radius, Matrix<const double> values, Matrix<double> out,
            int threads) {
  Smoother(grid, radius).apply(values, out, threads);
}

template <class T>
void update_prototypes(const Grid& grid, double radius, Matrix<const double> sums,
                       std::span<const double> weights, double inertia, Matrix<T> prototypes,
                       int threads) {
  const Index units = grid.size();
  require(std::ssize(weights) == units && prototypes.rows == units && prototypes.cols == sums.cols,
          "prototypes, sums and weights disagree in shape");
  const Smoother smoother(grid, radius);
  std::vector<double> shares(units);
  smoother.apply({weights.data(), units, 1}, {shares.data(), units, 1}, 1);
  const double held = inertia * std::reduce(shares.begin(), shares.end()) / units;
  for (double& share : shares)
    share = share + held >= std::numeric_limits<double>::min() ? 1 / (share + held) : 0;
  smoother.for_each_panel(sums, threads, [&](Index begin, Matrix<double> panel) {
    for (Index unit = 0; unit < units; ++unit)
      if (const double share = shares[unit]; share > 0)
        for (Index j = 0; j < panel.cols; ++j) {
          T& value = prototypes[unit][begin + j];
          const double mean = (panel[unit][j] + held * value) * share;
          // Inertia shrinks unused features geometrically, into slow subnormal numbers.
          value = held > 0 && std::abs(mean) < kNegligible<T> ? 0 : T(mean);
        }
  });
}

template void update_prototypes(const Grid&, double, Matrix<const double>, std::span<const double>,
                                double, Matrix<float>, int);
template void update_prototypes(const Grid&, double, Matrix<const double>, std::span<const double>,
                                double, Matrix<double>, int);

}  // namespace pysom
