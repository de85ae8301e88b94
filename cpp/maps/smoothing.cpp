#include "maps/smoothing.hpp"

#include <array>
#include <limits>
#include <numeric>

#include "common/aligned.hpp"
#include "common/parallel.hpp"
#include "common/simd.hpp"
#include "maps/assignment.hpp"

namespace pysom {
namespace {

constexpr Index kPanel = 16;  // columns smoothed together; a panel of every unit fits in cache

template <class T>
constexpr double kNegligible = sizeof(T) == 4 ? 1e-15 : 1e-140;

// A panel's rows lie too far apart for the processor to foresee them.
template <class T>
void fetch_ahead(Matrix<T> table, Index row, Index begin, Index count) {
  constexpr Index kAhead = 16;
  if (row + kAhead >= table.rows) return;
  for (Index j : {Index(0), count / 2, count - 1})
    __builtin_prefetch(table[row + kAhead] + begin + j);
}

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
      if (strip.width * right.cols > 10'000) checkpoint();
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

  // Smooths a table of `width` columns, a panel at a time: fill(first column, panel) supplies its
  // values, and use(first column, panel) gets them back smoothed.
  template <class Fill, class Use>
  void for_each_panel(Index width, int threads, Fill fill, Use use) const {
    const bool is_small = grid_.size() * width < 20'000;
    const auto smooth_panel = [&](Index begin, Index end) {
      const Index size = grid_.size() * kPanel, line = grid_.cols * kPanel;
      // Kept between calls: fresh pages would cost as much as the arithmetic.
      thread_local Aligned<double> scratch;
      scratch.resize((1 + parities_) * size);
      if (end - begin < kPanel) std::fill_n(scratch.data(), size, 0);
      const Matrix<double> panel(scratch.data(), grid_.size(), end - begin, kPanel);
      fill(begin, panel);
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
      use(begin, panel);
    };
    // Adjacent panels share cache lines, so a thread takes several.
    const Index block = kPanel * ceil_div(width, 16 * kPanel);
    parallel_blocks(width, block, is_small ? 1 : threads, [&](Index begin, Index end, int) {
      for (; begin < end; begin += kPanel) smooth_panel(begin, std::min(begin + kPanel, end));
    });
  }

  template <class Use>
  void for_each_panel(Matrix<const double> values, int threads, Use use) const {
    require(values.rows == grid_.size(), "smoothing needs one row for each unit");
    const auto copy = [&](Index begin, Matrix<double> panel) {
      for (Index unit = 0; unit < panel.rows; ++unit) {
        fetch_ahead(values, unit, begin, panel.cols);
        std::copy_n(values[unit] + begin, panel.cols, panel[unit]);
      }
    };
    for_each_panel(values.cols, threads, copy, use);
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
    for (Index unit = 0; unit < units; ++unit) {
      fetch_ahead(prototypes, unit, begin, panel.cols);
      if (const double share = shares[unit]; share > 0)
        for (Index j = 0; j < panel.cols; ++j) {
          T& value = prototypes[unit][begin + j];
          const double mean = (panel[unit][j] + held * value) * share;
          // Inertia shrinks unused features geometrically, into slow subnormal numbers.
          value = held > 0 && std::abs(mean) < kNegligible<T> ? 0 : T(mean);
        }
    }
  });
}

// For x won by v, |x - m_u|^2 = |x|^2 - 2 x.m_u + |m_u|^2, and the tallied |x - m_v|^2 gives |x|^2.
// Taking everything from the prototypes' centre keeps the terms small.
template <class T>
double neighbourhood_energy(const Grid& grid, double radius, Matrix<const double> tallies,
                            Matrix<const double> sums, Matrix<const T> prototypes,
                            std::span<const double> metric, int threads) {
  const Index units = grid.size(), width = prototypes.cols;
  require(tallies.rows == units && tallies.cols == kTallies && sums.rows == units &&
              prototypes.rows == units && sums.cols == width && std::ssize(metric) == width,
          "prototypes, sums and tallies disagree in shape");
  const Smoother smoother(grid, radius);
  // For each unit, the neighbourhood's sum of ones, and of weights.
  std::vector<std::array<double, 2>> around(units);
  std::vector<double> centre(width), by_feature(width);
  for (Index unit = 0; unit < units; ++unit) {
    around[unit] = {1, tallies[unit][kWeight]};
    for (Index j = 0; j < width; ++j) centre[j] += prototypes[unit][j];
  }
  for (double& sum : centre) sum /= units;
  const Matrix<double> both(around[0].data(), units, 2);
  smoother.apply(both, both, 1);

  const auto fill = [&](Index begin, Matrix<double> panel) {
    double terms[kPanel] = {};
    for (Index unit = 0; unit < units; ++unit) {
      fetch_ahead(sums, unit, begin, panel.cols);
      fetch_ahead(prototypes, unit, begin, panel.cols);
      const auto [reach, shared] = around[unit];
      const double weight = tallies[unit][kWeight];
      for (Index j = 0; j < panel.cols; ++j) {
        const double point = prototypes[unit][begin + j] - centre[begin + j];
        const double sum = panel[unit][j] = sums[unit][begin + j] - weight * centre[begin + j];
        terms[j] += point * (reach * (2 * sum - weight * point) + shared * point);
      }
    }
    std::copy_n(terms, panel.cols, &by_feature[begin]);
  };
  smoother.for_each_panel(width, threads, fill, [&](Index begin, Matrix<double> panel) {
    double terms[kPanel] = {};
    for (Index unit = 0; unit < units; ++unit) {
      fetch_ahead(prototypes, unit, begin, panel.cols);
      for (Index j = 0; j < panel.cols; ++j)
        terms[j] += (prototypes[unit][begin + j] - centre[begin + j]) * panel[unit][j];
    }
    for (Index j = 0; j < panel.cols; ++j) by_feature[begin + j] -= 2 * terms[j];
  });
  double energy = std::inner_product(metric.begin(), metric.end(), by_feature.begin(), 0.0);
  for (Index unit = 0; unit < units; ++unit)
    energy += around[unit][0] * tallies[unit][kSquaredDistance];
  return std::max(energy, 0.0);
}

template void update_prototypes(const Grid&, double, Matrix<const double>, std::span<const double>,
                                double, Matrix<float>, int);
template void update_prototypes(const Grid&, double, Matrix<const double>, std::span<const double>,
                                double, Matrix<double>, int);
template double neighbourhood_energy(const Grid&, double, Matrix<const double>,
                                     Matrix<const double>, Matrix<const float>,
                                     std::span<const double>, int);
template double neighbourhood_energy(const Grid&, double, Matrix<const double>,
                                     Matrix<const double>, Matrix<const double>,
                                     std::span<const double>, int);

}  // namespace pysom
