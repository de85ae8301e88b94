#include "maps/checks.hpp"

#include <cmath>
#include <limits>

#include "common/parallel.hpp"

namespace pysom {

template <class T>
Index first_out_of_range(std::span<const T> values, double low, double high, int threads) {
  constexpr Index kBlock = 1 << 16;
  constexpr double kLargest = std::numeric_limits<T>::max();
  const T least = T(std::max(low, -kLargest)), greatest = T(std::min(high, kLargest));
  const auto is_bad = [=](T value) { return !((value >= least) & (value <= greatest)); };
  std::vector<Index> firsts(ceil_div(std::ssize(values), kBlock), -1);
  parallel_blocks(std::ssize(values), kBlock, threads, [&](Index begin, Index end, int) {
    T any = 0;  // a select on T vectorises where a bool does not
    for (Index at = begin; at < end; ++at) any = is_bad(values[at]) ? 1 : any;
    if (any != 0)
      firsts[begin / kBlock] =
          std::find_if(values.begin() + begin, values.end(), is_bad) - values.begin();
  });
  for (Index first : firsts)
    if (first >= 0) return first;
  return -1;
}

template <class T>
MatrixSurvey survey_square(Matrix<const T> matrix, int threads) {
  require(matrix.rows == matrix.cols && matrix.rows > 0, "the matrix is not square");
  constexpr Index kTile = 128;
  const Index n = matrix.rows;
  const MatrixSurvey blank{matrix[0][0], matrix[0][0], 0};
  std::vector<MatrixSurvey> parts(ceil_div(n, kTile), blank);
  parallel_blocks(n, kTile, threads, [&](Index top, Index bottom, int) {
    // By column, so that the inner loop has no reduction and vectorises.
    std::vector<T> least(kTile, matrix[0][0]), greatest = least, gap(kTile), poison(kTile);
    constexpr Index kPitch = kTile + 8;
    std::vector<T> mirror(kTile * kPitch);
    for (Index left = top; left < n; left += kTile) {
      const Index width = std::min(kTile, n - left);
      for (Index j = 0; j < width; ++j)
        for (Index i = top; i < bottom; ++i) mirror[(i - top) * kPitch + j] = matrix[left + j][i];
      for (Index i = top; i < bottom; ++i) {
        const T *upper = matrix[i] + left, *lower = &mirror[(i - top) * kPitch];
        T* __restrict low = least.data(), * __restrict high = greatest.data();
        T* __restrict widest = gap.data(), * __restrict nan = poison.data();
        for (Index j = 0; j < width; ++j) {
          const T difference = std::abs(upper[j] - lower[j]);
          low[j] = std::min(low[j], upper[j]);
          high[j] = std::max(high[j], upper[j]);
          widest[j] = std::max(widest[j], difference);
          nan[j] += 0 * difference;
        }
      }
    }
    const bool is_finite = std::ranges::all_of(poison, [](T value) { return value == 0; });
    parts[top / kTile] = {std::ranges::min(least),
                          is_finite ? std::ranges::max(greatest) : HUGE_VAL, std::ranges::max(gap)};
  });
  MatrixSurvey whole = parts[0];
  for (const MatrixSurvey& part : parts)
    whole = {std::min(whole.least, part.least), std::max(whole.greatest, part.greatest),
             std::max(whole.asymmetry, part.asymmetry)};
  return whole;
}

template Index first_out_of_range(std::span<const float>, double, double, int);
template Index first_out_of_range(std::span<const double>, double, double, int);
template MatrixSurvey survey_square(Matrix<const float>, int);
template MatrixSurvey survey_square(Matrix<const double>, int);

}  // namespace pysom
