#pragma once
// exp(-t L) applied to a block of vectors by sparse products alone.
//
// With h at least half of L's largest eigenvalue, Y = I - L / h has its spectrum in [-1, 1], and
// exp(-t L) = sum_k (2 - [k = 0]) exp(-z) I_k(z) T_k(Y) with z = t h. About sqrt(2 z log(1 /
// error)) terms are needed.

#include "graphs/graph.hpp"

namespace pysom {

// The coefficients of that series, up to where the rest sum to less than `error`.
std::vector<double> chebyshev_coefficients(double z, double error);

template <class T>
class ScaledLaplacian {
 public:
  // A normalised Laplacian is divided by `masses`, if given, in place of the degrees. They are at
  // least the degrees; the rest is weight within a vertex, which holds heat back.
  ScaledLaplacian(const Graph& graph, bool normalized, std::span<const double> masses = {});

  Index size() const { return twice_y_.rows(); }
  double half_width() const { return half_width_; }
  const Sparse<T>& twice_y() const { return twice_y_; }

  // out = sum_k coefficients[k] T_k(Y) x, by Clenshaw's recurrence. If x has no data it stands
  // for the identity's columns from `first_column` on. `spare` is scratch space shaped like out.
  void apply(std::span<const double> coefficients, Matrix<const T> x, Index first_column,
             Matrix<T> out, Matrix<T> spare, int threads) const;

 private:
  Sparse<T> twice_y_;
  double half_width_ = 1;
};

}  // namespace pysom
