#include "maps/matrices.hpp"

#include "maps/online.hpp"

namespace pysom {

template <class T>
void sum_rows_by_winner(Matrix<const T> matrix, std::span<const double> weights,
                        std::span<const Id> before, std::span<const Id> after, Matrix<double> sums,
                        int threads) {
  const Index n = matrix.rows, units = sums.rows;
  require(std::ssize(weights) == n && std::ssize(after) == n && sums.cols == matrix.cols &&
              (before.empty() || std::ssize(before) == n),
          "the sums do not fit the matrix");
  require_ids(before, units, "a winner is not on the map");
  require_ids(after, units, "a winner is not on the map");
  const Groups had(before, units), has(after, units);
  const auto add = simd::kernels<T>().add_to_doubles;
  parallel_for(units, n < 256 ? 1 : threads, [&](Index unit, int) {
    Index members = 0, moves = 0;
    double largest_left = 0, total = 0;
    for (Id item : had[unit])
      if (weights[item] > 0 && after[item] != unit) {
        ++moves;
        largest_left = std::max(largest_left, weights[item]);
      }
    for (Id item : has[unit])
      if (weights[item] > 0) {
        ++members;
        total += weights[item];
        moves += before.empty() || before[item] != unit;
      }
    // Starting afresh also clears the rounding that subtraction leaves behind.
    const bool afresh = moves >= members || largest_left > 1e3 * total;
    if (afresh) std::fill_n(sums[unit], sums.cols, 0.0);
    for (Id item : has[unit])
      if (weights[item] > 0 && (afresh || before[item] != unit))
        add(weights[item], matrix[item], sums[unit], sums.cols);
    for (Id item : had[unit])
      if (weights[item] > 0 && !afresh && after[item] != unit)
        add(-weights[item], matrix[item], sums[unit], sums.cols);
  });
}

Assignment assign_from_table(Matrix<const double> table, double factor,
                             std::span<const double> unit_terms, std::span<const double> item_terms,
                             int threads) {
  require(std::ssize(unit_terms) == table.rows && std::ssize(item_terms) == table.cols &&
              table.rows > 0,
          "the terms do not fit the table");
  constexpr Index kWidth = 16;
  const Index padded = round_up(table.rows, simd::kPad), pitch = padded + 8;
  Assignment result(table.cols);
  PerWorker<Aligned<double>> scratch(threads);
  parallel_blocks(
      table.cols, round_up(block_for(4 * padded), kWidth), threads,
      [&](Index begin, Index end, int worker) {
        auto& scores = scratch[worker];
        scores.resize(kWidth * pitch, HUGE_VAL);
        for (Index left = begin; left < end; left += kWidth) {
          const Index width = std::min(kWidth, end - left);
          for (Index unit = 0; unit < table.rows; ++unit)
            for (Index j = 0; j < width; ++j)
              scores[j * pitch + unit] = unit_terms[unit] + factor * table[unit][left + j];
          for (Index j = 0; j < width; ++j) {
            const auto [first, second, score] =
                simd::kernels<double>().top_two(&scores[j * pitch], padded);
            result.winners[left + j] = first;
            result.runners_up[left + j] = second;
            // Rounding, or a dissimilarity that is not Euclidean, can make the square negative.
            result.distances[left + j] = std::sqrt(std::max(0.0, item_terms[left + j] + score));
          }
        }
      });
  return result;
}

std::vector<double> row_products(Matrix<const double> a, Matrix<const double> b, int threads) {
  require(a.rows == b.rows && a.cols == b.cols, "the factors disagree in shape");
  std::vector<double> products(a.rows);
  parallel_blocks(a.rows, block_for(2 * a.cols), threads, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row)
      products[row] = simd::kernels<double>().dot(a[row], b[row], a.cols);
  });
  return products;
}

template <class T>
std::vector<Id> choose_medians(Matrix<const T> dissimilarities, Matrix<const double> costs,
                               std::span<const double> weights, std::span<const Id> order,
                               int threads) {
  const Index n = costs.cols;
  require(
      dissimilarities.rows == n && dissimilarities.cols == n && std::ssize(weights) == n && n > 0,
      "the costs do not fit the matrix");
  require_ids(order, costs.rows, "a unit is not on the map");
  std::vector<double> barred(n);  // 0 or infinity, to add to a cost
  for (Index item = 0; item < n; ++item) barred[item] = weights[item] > 0 ? 0 : HUGE_VAL;
  PerWorker<Aligned<double>> scratch(threads);
  const auto cheapest = [&](Index unit, int worker) {
    auto& scores = scratch[worker];
    scores.resize(round_up(n, simd::kPad), HUGE_VAL);
    for (Index item = 0; item < n; ++item) scores[item] = costs[unit][item] + barred[item];
    return simd::kernels<double>().top_two(scores.data(), std::ssize(scores));
  };
  std::vector<Id> medians(costs.rows);
  parallel_blocks(costs.rows, block_for(4 * n), threads, [&](Index begin, Index end, int worker) {
    for (Index unit = begin; unit < end; ++unit) medians[unit] = cheapest(unit, worker).first;
  });
  for (Id unit : order) {
    if (barred[medians[unit]] != 0) {
      const auto free = cheapest(unit, 0);
      if (std::isinf(free.least)) break;
      medians[unit] = free.first;
    }
    const T* distances = dissimilarities[medians[unit]];
    for (Index item = 0; item < n; ++item)
      barred[item] = distances[item] <= 0 ? HUGE_VAL : barred[item];
    barred[medians[unit]] = HUGE_VAL;
  }
  return medians;
}

// A step needs only one column of `products`. So a run of steps corrects just the columns that it
// reads, and its updates then reach all columns at once, as one matrix product.
template <class T>
void train_mixtures_online(const Grid& grid, Matrix<const T> kernel, std::span<const Id> order,
                           const OnlineStage& stage, Matrix<double> mixtures,
                           Matrix<double> products, int threads) {
  constexpr Index kRun = 32, kWidth = 64;
  const Index n = kernel.rows, units = grid.size();
  require(kernel.cols == n && mixtures.rows == units && mixtures.cols == n,
          "the mixtures do not fit the matrix");
  require_ids(order, n, "an item is out of range");
  const auto& kernels = simd::kernels<double>();
  OnlineSteps steps(grid, stage, row_products(mixtures, products, threads));
  const auto apply_scales = [&] {
    for (const auto& matrix : {mixtures, products})
      for (Index unit = 0; unit < units; ++unit)
        for (double& value : std::span(matrix[unit], n)) value *= steps.scales()[unit];
    steps.reset_scales();
  };
  const Index pitch = round_up(units, 8);
  Aligned<double> gains(kRun * pitch), gains_by_unit(units * kRun), column(pitch);
  Id earlier[kRun];
  double links[kRun];
  for (Index first = 0; first < std::ssize(order); first += kRun) {
    const auto run = order.subspan(first, std::min(kRun, std::ssize(order) - first));
    const Index length = std::ssize(run);
    for (Id t = 0; t < length; ++t) {
      for (Index unit = 0; unit < units; ++unit) column[unit] = products[unit][run[t]];
      for (Id s = 0; s < t; ++s) {
        earlier[s] = s;
        links[s] = kernel[run[s]][run[t]];
      }
      kernels.combine(column.data(), gains.data(), pitch, earlier, links, t, column.data(), pitch);
      const std::span gain(&gains[t * pitch], units);
      steps.step(double(first + t) / std::ssize(order), column.data(), kernel[run[t]][run[t]],
                 gain);
      for (Index unit = 0; unit < units; ++unit)
        mixtures[unit][run[t]] += gains_by_unit[unit * kRun + t] = gain[unit];
    }
    parallel_blocks(n, 8 * kWidth, threads, [&](Index begin, Index end, int) {
      alignas(64) double rows[kRun * kWidth];
      for (Index left = begin; left < end; left += kWidth) {
        const Index width = std::min(kWidth, end - left);
        for (Index t = 0; t < length; ++t)
          std::copy_n(kernel[run[t]] + left, width, rows + t * kWidth);
        const auto target = products.block(0, left, units, width);
        simd::multiply<double>({gains_by_unit.data(), units, length, kRun},
                               {rows, length, width, kWidth}, target, target.data);
      }
    });
    if (steps.scales_are_small()) apply_scales();
  }
  apply_scales();
}

#define PYSOM_INSTANTIATE(T)                                                                      \
  template void sum_rows_by_winner(Matrix<const T>, std::span<const double>, std::span<const Id>, \
                                   std::span<const Id>, Matrix<double>, int);                     \
  template std::vector<Id> choose_medians(Matrix<const T>, Matrix<const double>,                  \
                                          std::span<const double>, std::span<const Id>, int);     \
  template void train_mixtures_online(const Grid&, Matrix<const T>, std::span<const Id>,          \
                                      const OnlineStage&, Matrix<double>, Matrix<double>, int);
PYSOM_INSTANTIATE(float)
PYSOM_INSTANTIATE(double)

}  // namespace pysom
