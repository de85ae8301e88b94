#include "graphs/chebyshev.hpp"

#include <cmath>

#include "common/parallel.hpp"
#include "common/simd.hpp"

namespace pysom {

std::vector<double> chebyshev_coefficients(double z, double error) {
  require(z >= 0 && z < 1e12, "beta times the largest degree is too large for a series");
  // The ratios I_k / I_(k-1) by their continued fraction, which is stable downwards.
  std::vector<double> terms(Index(12 * std::sqrt(z)) + 40);
  double ratio = 0;
  for (Index k = std::ssize(terms) - 1; k > 0; --k) terms[k] = ratio = z / (2 * k + z * ratio);
  double total = 1, bessel = terms[0] = 1;
  for (Index k = 1; k < std::ssize(terms); ++k) total += terms[k] = 2 * (bessel *= terms[k]);
  for (double& term : terms) term /= total;
  for (double rest = terms.back(); terms.size() > 2 && rest < error; rest += terms.back())
    terms.pop_back();
  return terms;
}

template <class T>
ScaledLaplacian<T>::ScaledLaplacian(const Graph& graph, bool normalized,
                                    std::span<const double> masses) {
  const auto& edges = graph.edges();
  const auto& degrees = graph.degrees();
  if (masses.empty()) masses = degrees;
  require(std::ssize(masses) == graph.size(), "each vertex needs a mass");
  std::vector<double> scales(graph.size(), 1.0);
  if (normalized) {
    for (Index v = 0; v < graph.size(); ++v)
      scales[v] = degrees[v] > 0 ? 1 / std::sqrt(masses[v]) : 0;
  } else {
    // Merris's bound: a degree plus the mean degree of the neighbours.
    double bound = 0;
    for (Index v = 0; v < graph.size(); ++v) {
      double sum = degrees[v];
      for (Index at = edges.offsets[v]; at < edges.offsets[v + 1]; ++at)
        sum += edges.values[at] / degrees[v] * degrees[edges.columns[at]];
      bound = std::max(bound, sum);
    }
    half_width_ = bound > 0 ? bound / 2 : 1;
  }
  twice_y_.n_columns = graph.size();
  twice_y_.columns.reserve(edges.columns.size() + graph.size());
  twice_y_.values.reserve(edges.columns.size() + graph.size());
  for (Id v = 0; v < graph.size(); ++v) {
    const double diagonal =
        degrees[v] > 0 ? 1 - degrees[v] / (normalized ? masses[v] : half_width_) : 1;
    if (diagonal != 0) twice_y_.push(v, T(2 * diagonal));
    for (Index at = edges.offsets[v]; at < edges.offsets[v + 1]; ++at) {
      const Id other = edges.columns[at];
      twice_y_.push(other, T(2 * (edges.values[at] / half_width_ * scales[v] * scales[other])));
    }
    twice_y_.end_row();
  }
}

template <class T>
void ScaledLaplacian<T>::apply(std::span<const double> coefficients, Matrix<const T> x,
                               Index first_column, Matrix<T> out, Matrix<T> spare,
                               int threads) const {
  const Index n = size(), width = out.cols, last = std::ssize(coefficients) - 1;
  require(out.rows == n && spare.rows == n && spare.cols == width && out.stride == width &&
              spare.stride == width &&
              (!x.data || (x.rows == n && x.cols == width && x.stride == width)) && last > 0,
          "the block does not fit the graph");
  const auto step = simd::kernels<T>().recurrence;
  const Index block =
      block_for(width * (2 + std::ssize(twice_y_.columns) / std::max<Index>(n, 1)) / 4);
  // b_k = c_k x + 2 Y b_(k+1) - b_(k+2), over b_(k+2). The last, c_0 x + Y b_1 - b_2, lands in out.
  for (Index k = last; k >= 0; --k) {
    const Matrix<T> target = k % 2 ? spare : out, source = k % 2 ? out : spare;
    const T coefficient = T(coefficients[k]);
    parallel_blocks(n, block, threads, [&](Index begin, Index end, int) {
      if (k >= last - 1) std::fill(target[begin], target[end], T(0));
      if (k < last)
        step(twice_y_.offsets.data(), twice_y_.columns.data(), twice_y_.values.data(), source.data,
             k == 0 ? T(0.5) : T(1), x.data, coefficient, target.data, width, begin, end);
      else if (x.data)
        std::transform(x[begin], x[end], target[begin],
                       [&](T value) { return coefficient * value; });
    });
    if (!x.data)
      for (Index j = 0; j < std::min(width, n - first_column); ++j)
        target[first_column + j][j] += coefficient;
  }
}

template class ScaledLaplacian<float>;
template class ScaledLaplacian<double>;

}  // namespace pysom
