#include "maps/vectors.hpp"

#include "maps/search/nearest.hpp"

namespace pysom {

// Up to this length, calling a vectorised loop costs more than it saves.
constexpr Index kShortRow = 8;

template <class T>
void accumulate_vectors(const Grid& grid, Matrix<const T> items, const Assignment& assignment,
                        std::span<const double> weights, Matrix<double> tallies,
                        Matrix<double> sums, int threads) {
  const bool has_gaps = sums.cols == 2 * items.cols;
  require(items.rows == assignment.size() && (has_gaps || sums.cols == items.cols),
          "sums do not fit the items");
  if (!has_gaps && items.cols <= kShortRow) {
    const auto add_short = [items](Id item, double weight, double* __restrict sum) {
      const T* __restrict row = items[item];
#pragma GCC unroll 8
      for (Index j = 0; j < kShortRow; ++j)
        if (j < items.cols) sum[j] += weight * row[j];
    };
    return accumulate(grid, assignment, weights, tallies, sums, threads, add_short);
  }
  const auto add =
      has_gaps ? simd::search_kernels<T>().add_present : simd::kernels<T>().add_to_doubles;
  accumulate(
      grid, assignment, weights, tallies, sums, threads,
      [&](Id item, double weight, double* sum) { add(weight, items[item], sum, items.cols); },
      [&](Id item) { prefetch(items[item], std::min<Index>(items.cols, 2048 / sizeof(T))); });
}

void accumulate_sparse(const Grid& grid, const SparseView<double>& items,
                       const Assignment& assignment, std::span<const double> weights,
                       Matrix<double> tallies, Matrix<double> sums, int threads) {
  require(items.rows() == assignment.size() && sums.cols == items.n_columns,
          "sums do not fit the items");
  accumulate(grid, assignment, weights, tallies, sums, threads,
             [&](Id item, double weight, double* sum) {
               for (Index at = items.offsets[item]; at < items.offsets[item + 1]; ++at)
                 sum[items.columns[at]] += weight * items.values[at];
             });
}

template <class T>
void distances_between(Matrix<const T> items, bool has_gaps, Matrix<const T> points,
                       Matrix<double> out, int threads) {
  require(points.cols == items.cols && out.rows == items.rows && out.cols == points.rows,
          "the points do not fit the items");
  const Ruler<T> ruler(items.cols, has_gaps);
  // A block of items stays in cache while each point passes it.
  parallel_blocks(items.rows, std::clamp<Index>(block_for(8 * items.cols), 4, 64), threads,
                  [&](Index begin, Index end, int) {
                    for (Index p = 0; p < points.rows; ++p)
                      for (Index i = begin; i < end; ++i)
                        out[i][p] = ruler.distance(items[i], points[p]);
                    for (Index i = begin; has_gaps && i < end; ++i) {
                      const double factor = ruler.gap_factor(items[i]);
                      for (Index p = 0; p < points.rows; ++p) out[i][p] *= factor;
                    }
                  });
}

#define PYSOM_INSTANTIATE(T)                                                                    \
  template void distances_between(Matrix<const T>, bool, Matrix<const T>, Matrix<double>, int); \
  template void accumulate_vectors(const Grid&, Matrix<const T>, const Assignment&,             \
                                   std::span<const double>, Matrix<double>, Matrix<double>, int);
PYSOM_INSTANTIATE(float)
PYSOM_INSTANTIATE(double)

}  // namespace pysom
