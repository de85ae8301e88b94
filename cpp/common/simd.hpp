#pragma once
// The vectorised building blocks of every hot loop. simd_kernels.cpp is compiled once for each
// instruction set, and the widest that the processor has is chosen at run time.

#include "common/views.hpp"

namespace pysom::simd {

struct TopTwo {
  Id first, second;
  double least;
};

// Lengths given to top_two are a multiple of this; callers pad with infinity.
constexpr Index kPad = 32;

// Plain pointers only: an inline function shared with other files could be linked in its
// AVX-512 form and then run on a processor without it.
template <class T>
struct Kernels {
  // Columns that `multiply` works on at once.
  Index panel;
  // c (m x n) = a (m x k) b (k x n), added to the row `bias` if there is one, or to c itself
  // if bias is c.
  void (*multiply)(const T* a, Index lda, const T* b, Index ldb, const T* bias, T* c, Index ldc,
                   Index m, Index n, Index k);
  // out = start (or 0) + the sum over j of weights[j] times row which[j] of `rows`.
  void (*combine)(const T* start, const T* rows, Index stride, const Id* which, const T* weights,
                  Index count, T* out, Index length);
  // For rows [begin, end) of blocks `width` wide: out = factor (S source) + weight x - out, where
  // S is in compressed rows and x may be null.
  void (*recurrence)(const Index* offsets, const Id* columns, const T* values, const T* source,
                     T factor, const T* x, T weight, T* out, Index width, Index begin, Index end);
  // The positions of the two least scores, ties to the lower. Overwrites the least.
  TopTwo (*top_two)(T* scores, Index length);
  // The weighted squared distances from a sparse point to `length` boxes, given those from the
  // origin. `boxes` holds, for each feature, a row of low ends and a row of high ends.
  void (*box_distances)(const T* from_origin, const T* boxes, const T* metric, const Id* features,
                        const T* values, Index count, T* out, Index length);
  T (*squared_distance)(const T* a, const T* b, Index length);
  T (*dot)(const T* a, const T* b, Index length);
  // out += weight x
  void (*add_to_doubles)(double weight, const T* x, double* out, Index length);
};

template <class T>
const Kernels<T>& kernels();

// "avx512", "avx2" or "baseline". The variable PYSOM_SIMD may name a narrower one.
const char* instruction_set();

template <class T>
void multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, const T* bias = nullptr) {
  kernels<T>().multiply(a.data, a.stride, b.data, b.stride, bias, c.data, c.stride, c.rows, c.cols,
                        a.cols);
}

}  // namespace pysom::simd
