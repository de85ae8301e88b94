#include "maps/vectors.hpp"

#include <limits>

#include "common/aligned.hpp"
#include "common/simd.hpp"

namespace pysom {
namespace {

// The codebook laid out for |m|^2 - 2 x.m as a matrix product. It is centred, because that form
// cancels badly far from the origin, and scaled by a power of two, so that squares stay in range.
template <class T>
struct PackedCodebook {
  Index features, padded, panel = simd::kernels<T>().panel;
  T scale = 1;
  Aligned<T> centre, norms, panels;  // panels: features x panel blocks of -2 m, side by side

  PackedCodebook(Matrix<const T> codebook, int threads)
      : features(codebook.cols),
        padded(round_up(codebook.rows, simd::kPad)),
        centre(features),
        norms(padded, std::numeric_limits<T>::infinity()),
        panels(padded * features) {
    const auto& kernels = simd::kernels<T>();
    std::vector<double> mean(features);
    std::vector<T> extent(features);
    for (Index unit = 0; unit < codebook.rows; ++unit) {
      kernels.add_to_doubles(1.0 / codebook.rows, codebook[unit], mean.data(), features);
      for (Index j = 0; j < features; ++j)
        extent[j] = std::max(extent[j], std::abs(codebook[unit][j]));
    }
    std::copy(mean.begin(), mean.end(), centre.begin());
    const T largest = *std::max_element(extent.begin(), extent.end());
    if (std::isnormal(largest) && (largest > 1e6 || largest < 1e-6))
      scale = std::ldexp(T(1), -std::ilogb(largest));
    parallel_blocks(
        codebook.rows, panel, features < 256 ? 1 : threads, [&](Index begin, Index end, int) {
          std::vector<T> row(features);
          for (Index unit = begin; unit < end; ++unit) {
            kernels.standardise(codebook[unit], centre.data(), scale, row.data(), features);
            norms[unit] = kernels.dot(row.data(), row.data(), features);
            for (Index j = 0; j < features; ++j)
              panels[begin * features + j * panel + unit - begin] = -2 * row[j];
          }
        });
  }
};

template <class T>
double distance_between(const T* a, const T* b, Index length) {
  const T squared = simd::kernels<T>().squared_distance(a, b, length);
  if (std::isnormal(squared) && squared > 1e-30) return std::sqrt(double(squared));
  // The square left T's range, or the points coincide.
  double distance = 0;
  if (!std::equal(a, a + length, b))
    for (Index j = 0; j < length; ++j) distance = std::hypot(distance, double(a[j]) - b[j]);
  return distance;
}

}  // namespace

template <class T>
Assignment assign_vectors(Matrix<const T> items, Matrix<const T> codebook, int threads) {
  require(items.cols == codebook.cols && items.cols > 0 && codebook.rows > 0,
          "items and prototypes differ in length");
  const auto& kernels = simd::kernels<T>();
  const PackedCodebook<T> packed(codebook, threads);
  const Index features = items.cols, padded = packed.padded;
  // Short rows want their scores in the first cache level; long ones want each panel reused.
  const Index tile = features < 32 ? 12 : 48;
  Assignment result(items.rows);
  PerWorker<Aligned<T>> scratch(threads);
  const Index block = round_up(block_for(padded * (features + 16) / 16), tile);
  parallel_blocks(items.rows, block, threads, [&](Index begin, Index end, int worker) {
    scratch[worker].resize(tile * (padded + features));
    for (Index top = begin; top < end; top += tile) {
      const Index height = std::min(tile, end - top);
      const Matrix<T> scores(scratch[worker].data(), height, padded);
      const Matrix<T> rows(scores.data + tile * padded, height, features);
      for (Index i = 0; i < height; ++i)
        kernels.standardise(items[top + i], packed.centre.data(), packed.scale, rows[i], features);
      for (Index unit = 0; unit < padded; unit += packed.panel) {
        const Index depth = unit < codebook.rows ? features : 0;
        simd::multiply<T>(rows.block(0, 0, height, depth),
                          {&packed.panels[unit * features], depth, packed.panel},
                          scores.block(0, unit, height, packed.panel), &packed.norms[unit]);
      }
      for (Index i = 0; i < height; ++i) {
        const auto [first, second, score] = kernels.top_two(scores[i], padded);
        result.winners[top + i] = first;
        result.runners_up[top + i] = second;
        result.distances[top + i] = distance_between(items[top + i], codebook[first], features);
      }
    }
  });
  return result;
}

template <class T>
void accumulate_vectors(const Grid& grid, Matrix<const T> items, const Assignment& assignment,
                        std::span<const double> weights, Matrix<double> tallies,
                        Matrix<double> sums, int threads) {
  require(items.rows == assignment.size() && sums.cols == items.cols, "sums do not fit the items");
  const auto add_to_doubles = simd::kernels<T>().add_to_doubles;
  accumulate(grid, assignment, weights, tallies, sums, threads,
             [&](Id item, double weight, double* sum) {
               add_to_doubles(weight, items[item], sum, items.cols);
             });
}

#define PYSOM_INSTANTIATE(T)                                                        \
  template Assignment assign_vectors(Matrix<const T>, Matrix<const T>, int);        \
  template void accumulate_vectors(const Grid&, Matrix<const T>, const Assignment&, \
                                   std::span<const double>, Matrix<double>, Matrix<double>, int);
PYSOM_INSTANTIATE(float)
PYSOM_INSTANTIATE(double)

}  // namespace pysom
