#pragma once
// The exact winner search for items of many columns.
//
// One float product gives, for each item and unit, a lower bound on |x|^2 - 2 x.m + |m|^2 that
// allows for all rounding. Only the units whose bound leaves them a chance are then measured.
//
// The product is of whole rows or, given an orthonormal basis, of sketches: a row's coordinates in
// the basis, and the length of the remainder. By Cauchy and Schwarz, the product of two sketches is
// at least that of the rows. The basis and the centre affect only the speed.

#include "common/aligned.hpp"
#include "maps/assignment.hpp"

namespace pysom {

template <class T>
class WideSearch {
 public:
  // `basis` is features x rank. Its rank may be 0, and must be if there are gaps.
  WideSearch(Matrix<const T> items, bool has_gaps, std::span<const T> centre,
             Matrix<const float> basis, int threads);

  Assignment assign(Matrix<const T> codebook, std::span<const Id> hints, int threads) const;

  Index rank() const { return rank_; }
  // Writes the items' coordinates, and returns the lengths of the remainders: infinity for an item
  // that is too far out to be sketched.
  std::vector<double> copy_sketches(Matrix<T> coordinates) const;

 private:
  class Pass;

  // A row of a product has depth() factors, and then the squared norm.
  Index depth(bool is_sketched) const;
  // The share of |x|^2 + |m|^2 by which a product can be wrong.
  float tolerance(bool is_sketched) const;
  void centre(const T* row, float* out) const;
  void sketch(Matrix<const T> rows, Matrix<float> out, int threads) const;

  Matrix<const T> items_;
  bool has_gaps_;
  std::vector<T> centre_;
  T scale_;
  Index rank_;
  Aligned<float> basis_, sketches_;
};

}  // namespace pysom
