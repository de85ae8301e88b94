#pragma once
// Vector types, for the files that are compiled once for each instruction set. Everything here is
// private to the file that includes it, so the linker cannot mix instruction sets.

#include "common/views.hpp"

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace pysom::simd::PYSOM_ISA {
namespace {

// The tests define PYSOM_MIMIC_AVX512 to run that width with any processor's instructions.
#if defined(__AVX512F__) || defined(PYSOM_MIMIC_AVX512)
constexpr int kBytes = 64;
#elif defined(__AVX2__)
constexpr int kBytes = 32;
#else
constexpr int kBytes = 16;
#endif

template <class T, int Lanes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));
};
template <class T>
constexpr int kLanes = kBytes / sizeof(T);
template <class T>
using Vector = typename VectorOf<T, kLanes<T>>::type;

// V is a vector or a scalar, so one body serves the bulk of a row and its tail.
template <class V, class T>
V load(const T* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof(V));
  return value;
}
template <class V, class T>
void store(T* to, V value) {
  __builtin_memcpy(to, &value, sizeof(V));
}
template <class V>
V lesser(V a, V b) {
  return a < b ? a : b;
}

template <class T, int Lanes, class Join>
T reduce(typename VectorOf<T, Lanes>::type value, Join join) {
  if constexpr (Lanes == 2) {
    return join(value[0], value[1]);
  } else {
    typename VectorOf<T, Lanes / 2>::type halves[2];
    __builtin_memcpy(halves, &value, sizeof(value));
    return reduce<T, Lanes / 2>(join(halves[0], halves[1]), join);
  }
}

// One bit for each lane in which a comparison of vectors holds.
template <class Mask>
unsigned lane_bits(Mask mask) {
  [[maybe_unused]] constexpr bool is_narrow = sizeof(mask[0]) == 4;
#if defined(__AVX512F__)
  return is_narrow ? _mm512_movepi32_mask(__m512i(mask)) : _mm512_movepi64_mask(__m512i(mask));
#elif defined(__AVX2__) && !defined(PYSOM_MIMIC_AVX512)
  return is_narrow ? _mm256_movemask_ps(__m256(mask)) : _mm256_movemask_pd(__m256d(mask));
#elif defined(__SSE2__) && !defined(PYSOM_MIMIC_AVX512)
  return is_narrow ? _mm_movemask_ps(__m128(mask)) : _mm_movemask_pd(__m128d(mask));
#else
  unsigned bits = 0;
  for (unsigned lane = 0; lane < sizeof(mask) / sizeof(mask[0]); ++lane)
    bits |= unsigned(mask[lane] != 0) << lane;
  return bits;
#endif
}

template <class T, class Term>
T sum_of(const T* a, const T* b, Index length, Term term) {
  using V = Vector<T>;
  V sums[4] = {};
  Index at = 0;
  for (; at + 4 * kLanes<T> <= length; at += 4 * kLanes<T>)
#pragma GCC unroll 4
    for (int j = 0; j < 4; ++j)
      sums[j] += term(load<V>(a + at + j * kLanes<T>), load<V>(b + at + j * kLanes<T>));
  for (; at + kLanes<T> <= length; at += kLanes<T>)
    sums[0] += term(load<V>(a + at), load<V>(b + at));
  T total = reduce<T, kLanes<T>>((sums[0] + sums[1]) + (sums[2] + sums[3]),
                                 [](auto x, auto y) { return x + y; });
  for (; at < length; ++at) total += term(a[at], b[at]);
  return total;
}

}  // namespace
}  // namespace pysom::simd::PYSOM_ISA
