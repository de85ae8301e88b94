#include "common/dense.hpp"

#include "common/aligned.hpp"
#include "common/parallel.hpp"
#include "common/simd.hpp"

namespace pysom {

template <class T>
void mirror_lower(Matrix<T> matrix, int threads) {
  constexpr Index kTile = 64, kPitch = kTile + 8;
  parallel_blocks(
      matrix.rows, kTile, matrix.rows < 512 ? 1 : threads, [&](Index top, Index bottom, int) {
        T tile[kTile * kPitch];  // so that the matrix is only ever touched along its rows
        for (Index left = top; left < matrix.rows; left += kTile) {
          const Index right = std::min(left + kTile, matrix.rows);
          for (Index j = left; j < right; ++j)
            std::copy(matrix[j] + top, matrix[j] + bottom, tile + (j - left) * kPitch);
          for (Index i = top; i < bottom; ++i)
            for (Index j = std::max(left, i + 1); j < right; ++j)
              matrix[i][j] = tile[(j - left) * kPitch + i - top];
        }
      });
}

template <class T>
void multiply_transposed(Matrix<const T> a, Matrix<const double> b, Matrix<double> out,
                         bool is_symmetric, int threads) {
  require(a.cols == b.cols && out.rows == a.rows && out.cols == b.rows && a.cols > 0,
          "the factors disagree in shape");
  constexpr Index kHeight = 96, kDepth = 256, kPitch = kDepth + 8;
  const Index panel = simd::kernels<double>().panel, width = round_up(b.rows, panel),
              depth = a.cols;
  const Buffer<double> packed(width * depth);  // panels of b^T, each depth x panel
  parallel_blocks(width, panel, threads, [&](Index first, Index, int) {
    double* target = packed.data() + first * depth;
    for (Index k = 0; k < depth; ++k)
      for (Index j = first; j < first + panel; ++j) *target++ = j < b.rows ? b[j][k] : 0;
  });
  PerWorker<Aligned<double>> scratch(threads);
  const Index n_blocks = ceil_div(a.rows, kHeight);
  parallel_for(n_blocks, threads, [&](Index task, int worker) {
    const Index top = (n_blocks - 1 - task) * kHeight, height = std::min(kHeight, a.rows - top);
    const Index needed = is_symmetric ? std::min(top + height, b.rows) : b.rows;
    // The block of a, then the sums, panel after panel.
    scratch[worker].resize(height * (kPitch + width));
    double* const sums = scratch[worker].data() + height * kPitch;
    for (Index start = 0; start < depth; start += kDepth) {
      checkpoint();
      const Matrix<double> left(scratch[worker].data(), height, std::min(kDepth, depth - start),
                                kPitch);
      for (Index i = 0; i < height; ++i) std::copy_n(a[top + i] + start, left.cols, left[i]);
      for (Index first = 0; first < needed; first += panel) {
        double* const part = sums + first * height;
        simd::multiply<double>(left,
                               {packed.data() + first * depth + start * panel, left.cols, panel},
                               {part, height, panel}, start > 0 ? part : nullptr);
      }
    }
    for (Index i = 0; i < height; ++i)
      for (Index first = 0; first < needed; first += panel)
        std::copy_n(sums + first * height + i * panel, std::min(panel, needed - first),
                    out[top + i] + first);
  });
  if (is_symmetric) mirror_lower(out, threads);
}

void multiply_sparse(const SparseView<float>& a, Matrix<const float> b, Matrix<float> out,
                     int threads) {
  require(a.n_columns == b.rows && out.rows == a.rows() && out.cols == b.cols,
          "the factors disagree in shape");
  parallel_blocks(a.rows(), 32, threads, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row)
      simd::kernels<float>().combine(nullptr, b.data, b.stride, a.columns.data() + a.offsets[row],
                                     a.values.data() + a.offsets[row],
                                     a.offsets[row + 1] - a.offsets[row], out[row], out.cols);
  });
}

template void mirror_lower(Matrix<float>, int);
template void mirror_lower(Matrix<double>, int);
template void multiply_transposed(Matrix<const float>, Matrix<const double>, Matrix<double>, bool,
                                  int);
template void multiply_transposed(Matrix<const double>, Matrix<const double>, Matrix<double>, bool,
                                  int);

}  // namespace pysom
