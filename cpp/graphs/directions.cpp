#include "graphs/directions.hpp"

#include <cmath>
#include <numeric>

#include "common/parallel.hpp"
#include "common/simd.hpp"

namespace pysom {

void take_directions(Matrix<const float> heat, std::span<const double> degrees,
                     Matrix<float> directions, Matrix<float> next, int threads) {
  const Index n = heat.rows, width = heat.cols, block = std::max<Index>(block_for(width), 256);
  require(std::ssize(degrees) == n && directions.rows == n && directions.cols == width &&
              next.rows == n && next.cols == width,
          "the block does not fit the graph");
  const auto& kernels = simd::kernels<float>();
  const double volume = std::reduce(degrees.begin(), degrees.end());
  const auto root = [&](Index row) { return std::sqrt(degrees[row] / volume); };
  std::vector<std::vector<double>> parts(ceil_div(n, block));
  parallel_blocks(n, block, threads, [&](Index begin, Index end, int) {
    std::vector<double> part(width);
    for (Index row = begin; row < end; ++row)
      kernels.add_to_doubles(root(row), heat[row], part.data(), width);
    parts[begin / block] = std::move(part);
  });
  std::vector<float> trivial(width);
  for (Index j = 0; j < width; ++j) {
    double sum = 0;
    for (const auto& part : parts) sum += part[j];
    trivial[j] = float(sum);
  }
  parallel_blocks(n, block, threads, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      // Divided by the root first, so that a vertex of tiny degree does not underflow.
      const float scale = float(std::max(root(row), 1e-18));
      float* const direction = directions[row];
      for (Index j = 0; j < width; ++j) direction[j] = heat[row][j] / scale - trivial[j];
      const float length = std::sqrt(kernels.dot(direction, direction, width));
      const float factor = std::isnormal(length) ? 1 / length : 0;
      for (Index j = 0; j < width; ++j) next[row][j] = scale * (direction[j] *= factor);
    }
  });
}

}  // namespace pysom
