#include "graphs/diffusion.hpp"

#include <cmath>

#include "common/aligned.hpp"
#include "common/dense.hpp"
#include "common/parallel.hpp"
#include "graphs/chebyshev.hpp"

namespace pysom {
namespace {

using Dense = Eigen::Map<DenseMatrix>;
using Laplacian = ScaledLaplacian<double>;

constexpr double kSeriesError = 1e-15;
constexpr double kLongestSeries = 4096;  // in z; a series rounds to about z times epsilon
constexpr double kTaylorReach = 0.75;    // 0.75^17 / 17! is 2e-17
constexpr int kTaylorProducts = 6;

Matrix<double> view(auto& matrix) { return {matrix.data(), matrix.rows(), matrix.cols()}; }

// Polynomials of one symmetric matrix have symmetric products, which cost half.
void multiply(auto& a, auto& b, auto& out, int threads) {
  multiply_transposed<double>(view(a), view(b), view(out), true, threads);
}

DenseMatrix dense_y(const Laplacian& laplacian, double factor) {
  const auto& y = laplacian.twice_y();
  DenseMatrix matrix = DenseMatrix::Zero(y.rows(), y.rows());
  for (Index row = 0; row < y.rows(); ++row)
    for (Index at = y.offsets[row]; at < y.offsets[row + 1]; ++at)
      matrix(row, y.columns[at]) += 0.5 * factor * y.values[at];
  return matrix;
}

void by_chebyshev(const Laplacian& laplacian, double z, Dense out, int threads) {
  const auto coefficients = chebyshev_coefficients(z, kSeriesError);
  const Index n = laplacian.size(), width = 32;
  PerWorker<Aligned<double>> scratch(threads);
  parallel_blocks(n, width, n < 128 ? 1 : threads, [&](Index begin, Index end, int worker) {
    scratch[worker].resize(2 * n * width);
    const Matrix<double> block(scratch[worker].data(), n, width), spare(block[n], n, width);
    laplacian.apply(coefficients, {nullptr, n, width}, begin, block, spare, 1);
    for (Index row = begin; row < n; ++row)
      for (Index col = begin; col < end; ++col)
        out(row, col) = std::max(block[row][col - begin], 0.0);
  });
  mirror_lower(view(out), threads);
}

// exp(z (Y - I)) to degree 16, by Paterson and Stockmeyer's scheme.
void by_taylor(const Laplacian& laplacian, double z, Dense out, int threads) {
  const Index n = laplacian.size();
  DenseMatrix first = dense_y(laplacian, z), second(n, n), third(n, n), fourth(n, n), product(n, n);
  multiply(first, first, second, threads);
  multiply(second, first, third, threads);
  multiply(second, second, fourth, threads);
  double c[17] = {std::exp(-z)};
  for (int k = 1; k <= 16; ++k) c[k] = c[k - 1] / k;
  product = c[16] * fourth;
  for (int k = 12; k >= 0; k -= 4) {
    out = product + c[k + 1] * first + c[k + 2] * second + c[k + 3] * third;
    out.diagonal().array() += c[k];
    if (k > 0) multiply(out, fourth, product, threads);
  }
}

// Each squaring doubles the error in the eigenvalue 1, and so would swamp the slow modes of a
// graph with huge weights. Restoring K v = v for the known eigenvector v prevents that.
void square_repeatedly(Dense kernel, const Eigen::VectorXd& stationary, int squarings,
                       int threads) {
  DenseMatrix square(squarings > 0 ? kernel.rows() : 0, kernel.cols());
  for (int done = 0; done < squarings && kernel.trace() - 1 > 1e-13; ++done) {
    multiply(kernel, kernel, square, threads);
    parallel_blocks(
        kernel.rows(), block_for(kernel.cols()), threads, [&](Index begin, Index end, int) {
          for (Index i = begin; i < end; ++i) {
            kernel.row(i) =
                (square.row(i).array() < 1e-150).select(0, square.row(i));  // no subnormals
            kernel(i, i) =
                std::max(0.0, kernel(i, i) + 1 - kernel.row(i).dot(stationary) / stationary[i]);
          }
        });
  }
}

int halvings_to(double z, double reach) {
  return z > reach ? int(std::ceil(std::log2(z / reach))) : 0;
}

void of_component(const Graph& graph, double beta, bool normalized, bool use_pade, Dense out,
                  int threads) {
  const Laplacian laplacian(graph, normalized);
  const double z = beta * laplacian.half_width(), n = double(graph.size());
  if (use_pade) {
    out =
        pade_exponential(dense_y(laplacian, z) - z * DenseMatrix::Identity(out.rows(), out.cols()));
    return mirror_lower(view(out), threads);
  }
  // Costs in dense multiply-adds for each column; a sparse one takes about four times as long.
  const double product_cost = n * (n / 2 + 100),
               term_cost = 4 * (laplacian.twice_y().values.size() + 3 * n);
  int squarings = halvings_to(z, kTaylorReach);
  double least_cost = (kTaylorProducts + squarings) * product_cost;
  bool use_taylor = true;
  for (int s = halvings_to(z, kLongestSeries), most = squarings; s <= most; ++s) {
    const double cost = (8 + 8 * std::sqrt(std::ldexp(z, -s))) * term_cost + s * product_cost;
    if (cost < least_cost) least_cost = cost, squarings = s, use_taylor = false;
  }
  (use_taylor ? by_taylor : by_chebyshev)(laplacian, std::ldexp(z, -squarings), out, threads);
  Eigen::VectorXd stationary = Eigen::VectorXd::Ones(graph.size());
  if (normalized)
    stationary = Eigen::VectorXd::Map(graph.degrees().data(), graph.size()).cwiseSqrt();
  square_repeatedly(out, stationary, squarings, threads);
}

}  // namespace

void diffusion_kernel(const Graph& graph, double beta, bool normalized, bool use_pade,
                      Matrix<double> out, int threads) {
  const Index n = graph.size();
  require(out.rows == n && out.cols == n && out.stride == n && n > 0,
          "the output has the wrong shape");
  require(beta >= 0 && beta <= 1e100, "beta is out of range");
  const auto labels = graph.components();
  const Groups components(labels, *std::ranges::max_element(labels) + 1);
  std::vector<Id> places(n);
  Index largest = 0;
  for (Index c = 0; c < components.size(); ++c) {
    for (Id at = 0; at < std::ssize(components[c]); ++at) places[components[c][at]] = at;
    if (components[c].size() > components[largest].size()) largest = c;
  }
  const auto compute = [&](Index c, double* storage) {
    const Index size = std::ssize(components[c]);
    if (size == 1)
      *storage = 1;
    else
      of_component(graph.restricted_to(components[c], places), beta, normalized, use_pade,
                   Dense(storage, size, size), threads);
  };
  const auto spread_row = [&](Id vertex, const double* values) {
    std::fill_n(out[vertex], n, 0.0);
    for (Id other : components[labels[vertex]]) out[vertex][other] = *values++;
  };

  // The largest block is made inside the result, and moves to its place from the last row up.
  const auto main = components[largest];
  compute(largest, out.data);
  std::vector<double> block;
  if (components.size() > 1)
    for (Index size = std::ssize(main), row = size; row-- > 0;) {
      block.assign(out.data + row * size, out.data + (row + 1) * size);
      spread_row(main[row], block.data());
    }
  for (Index c = 0; c < components.size(); ++c) {
    if (c == largest) continue;
    const Index size = std::ssize(components[c]);
    block.resize(size * size);
    compute(c, block.data());
    for (Index row = 0; row < size; ++row) spread_row(components[c][row], &block[row * size]);
  }
}

}  // namespace pysom
