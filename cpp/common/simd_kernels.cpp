// Compiled once for each instruction set, with PYSOM_ISA naming it. See simd.hpp.

#include "common/simd.hpp"
#include "common/simd_vectors.hpp"

namespace pysom::simd::PYSOM_ISA {
namespace {

template <class T>
struct Product {
  const T *a, *b, *bias;
  T* c;
  Index lda, ldb, ldc, m, k;

  // Rows x Width accumulators stay in registers for the whole inner dimension.
  template <class V, int Rows, int Width>
  void tile(Index row, Index col) const {
    constexpr int lanes = sizeof(V) / sizeof(T);
    V sums[Rows][Width];
    const Index bias_stride = bias == c ? ldc : 0;
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i)
#pragma GCC unroll 2
      for (int j = 0; j < Width; ++j)
        sums[i][j] = bias ? load<V>(bias + (row + i) * bias_stride + col + j * lanes) : V{};
    const T* left = a + row * lda;
    const T* right = b + col;
    for (Index p = 0; p < k; ++p, right += ldb) {
#pragma GCC unroll 8
      for (int i = 0; i < Rows; ++i)
#pragma GCC unroll 2
        for (int j = 0; j < Width; ++j)
          sums[i][j] += left[i * lda + p] * load<V>(right + j * lanes);
    }
    T* const out = c + row * ldc + col;
    const Index stride = ldc;
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i)
#pragma GCC unroll 2
      for (int j = 0; j < Width; ++j) store(out + i * stride + j * lanes, sums[i][j]);
  }

  template <class V, int Width>
  void columns(Index col) const {
    Index row = 0;
    for (; row + 6 <= m; row += 6) tile<V, 6, Width>(row, col);
    for (; row + 4 <= m; row += 4) tile<V, 4, Width>(row, col);
    for (; row + 2 <= m; row += 2) tile<V, 2, Width>(row, col);
    if (row < m) tile<V, 1, Width>(row, col);
  }
};

template <class T>
void multiply(const T* a, Index lda, const T* b, Index ldb, const T* bias, T* c, Index ldc, Index m,
              Index n, Index k) {
  const Product<T> product{a, b, bias, c, lda, ldb, ldc, m, k};
  Index col = 0;
  for (; col + 2 * kLanes<T> <= n; col += 2 * kLanes<T>)
    product.template columns<Vector<T>, 2>(col);
  for (; col + kLanes<T> <= n; col += kLanes<T>) product.template columns<Vector<T>, 1>(col);
  for (; col < n; ++col) product.template columns<T, 1>(col);
}

template <class V, int Width, class T>
Index combine_from(Index at, const T* start, const T* rows, Index stride, const Id* which,
                   const T* weights, Index count, T* out, Index length) {
  constexpr int lanes = sizeof(V) / sizeof(T);
  for (; at + Width * lanes <= length; at += Width * lanes) {
    V sums[Width];
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) sums[j] = start ? load<V>(start + at + j * lanes) : V{};
    for (Index p = 0; p < count; ++p) {
      const T* row = rows + which[p] * stride + at;
      const T weight = weights[p];
#pragma GCC unroll 8
      for (int j = 0; j < Width; ++j) sums[j] += weight * load<V>(row + j * lanes);
    }
#pragma GCC unroll 8
    for (int j = 0; j < Width; ++j) store(out + at + j * lanes, sums[j]);
  }
  return at;
}

template <class T>
void combine(const T* start, const T* rows, Index stride, const Id* which, const T* weights,
             Index count, T* out, Index length) {
  Index at = combine_from<Vector<T>, 8>(0, start, rows, stride, which, weights, count, out, length);
  at = combine_from<Vector<T>, 4>(at, start, rows, stride, which, weights, count, out, length);
  at = combine_from<Vector<T>, 1>(at, start, rows, stride, which, weights, count, out, length);
  combine_from<T, 1>(at, start, rows, stride, which, weights, count, out, length);
}

template <class T>
struct Recurrence {
  const Index* offsets;
  const Id* columns;
  const T *values, *source, *x;
  T* out;
  T factor, weight;
  Index width, begin, end;

  template <class V, int Width>
  Index from(Index at) const {
    constexpr int lanes = sizeof(V) / sizeof(T);
    constexpr Index kAhead = 12;   // rows of `source` are scattered, so they are fetched early
    const Recurrence own = *this;  // a copy that the stores cannot alias
    const Index last = offsets[end] - 1;
    for (; at + Width * lanes <= own.width; at += Width * lanes)
      for (Index row = own.begin; row < own.end; ++row) {
        V sums[Width] = {};
        for (Index p = own.offsets[row], stop = own.offsets[row + 1]; p < stop; ++p) {
          const T* coming =
              own.source + own.columns[p + kAhead < last ? p + kAhead : last] * own.width + at;
#pragma GCC unroll 8
          for (std::size_t byte = 0; byte < Width * sizeof(V); byte += 64)
            __builtin_prefetch(coming + byte / sizeof(T));
          const T* neighbour = own.source + own.columns[p] * own.width + at;
#pragma GCC unroll 8
          for (int j = 0; j < Width; ++j) sums[j] += own.values[p] * load<V>(neighbour + j * lanes);
        }
#pragma GCC unroll 8
        for (int j = 0; j < Width; ++j) {
          const Index place = row * own.width + at + j * lanes;
          const V value = own.factor * sums[j] - load<V>(own.out + place);
          store(own.out + place, own.x ? value + own.weight * load<V>(own.x + place) : value);
        }
      }
    return at;
  }
};

template <class T>
void recurrence(const Index* offsets, const Id* columns, const T* values, const T* source, T factor,
                const T* x, T weight, T* out, Index width, Index begin, Index end) {
  const Recurrence<T> step{offsets, columns, values, source, x,  out,
                           factor,  weight,  width,  begin,  end};
  Index at = step.template from<Vector<T>, 8>(0);
  at = step.template from<Vector<T>, 4>(at);
  at = step.template from<Vector<T>, 1>(at);
  step.template from<T, 1>(at);
}

// Two levels of minima, over groups of kPad scores and over all, so that finding where a minimum
// lies, and then the next, reads few scores again. Longer rows get longer groups.
template <class T>
TopTwo top_two(T* scores, Index length) {
  using V = Vector<T>;
  constexpr Index kGroups = 64;
  constexpr T kInfinity = __builtin_huge_val();
  const Index span = (length + kGroups * kPad - 1) / (kGroups * kPad) * kPad;
  const auto group_minimum = [&](Index begin) {
    V least = V{} + kInfinity;
    for (Index at = begin; at < begin + span && at < length; at += kPad) {
      V part = load<V>(scores + at);
#pragma GCC unroll 16
      for (int j = kLanes<T>; j < kPad; j += kLanes<T>)
        part = lesser(load<V>(scores + at + j), part);
      least = lesser(part, least);
    }
    return least;
  };
  V minima[kGroups];
  minima[0] = group_minimum(0);
  Index n_groups = 1;
  for (Index begin = span; begin < length; begin += span) minima[n_groups++] = group_minimum(begin);

  Index group = 0;
  const auto least_position = [&]() -> Id {
    V even = minima[0], odd = minima[n_groups - 1];
    for (Index g = 0; g + 1 < n_groups; g += 2) {
      even = lesser(minima[g], even);
      odd = lesser(minima[g + 1], odd);
    }
    const T least =
        reduce<T, kLanes<T>>(lesser(even, odd), [](auto a, auto b) { return lesser(a, b); });
    std::uint64_t groups = 0;
    for (Index g = n_groups - 1; g >= 0; --g)
      groups = 2 * groups + (lane_bits(minima[g] == least) != 0);
    group = groups ? __builtin_ctzll(groups) : 0;
    for (Index at = group * span; at < length; at += kPad) {
      unsigned bits = 0;
#pragma GCC unroll 16
      for (int j = 0; j < kPad; j += kLanes<T>)
        bits |= lane_bits(load<V>(scores + at + j) == least) << j;
      if (bits) return least < kInfinity ? Id(at + __builtin_ctz(bits)) : 0;
    }
    return 0;
  };
  const Id first = least_position();
  const T least = scores[first];
  scores[first] = kInfinity;
  minima[group] = group_minimum(group * span);
  return {first, least_position(), least};
}

template <class T>
void box_distances(const T* from_origin, const T* boxes, const T* metric, const Id* features,
                   const T* values, Index count, T* out, Index length) {
  using V = Vector<T>;
  const auto clamp = [](V x, V low, V high) { return lesser(x > low ? x : low, high); };
  for (Index at = 0; at < length; at += 2 * kLanes<T>) {
    V sums[2] = {load<V>(from_origin + at), load<V>(from_origin + at + kLanes<T>)};
    for (Index p = 0; p < count; ++p) {
      const V value = values[p] - V{};
      const T* ends = boxes + 2 * length * features[p] + at;
#pragma GCC unroll 2
      for (int j = 0; j < 2; ++j) {
        const V low = load<V>(ends + j * kLanes<T>), high = load<V>(ends + length + j * kLanes<T>);
        const V gap = value - clamp(value, low, high), origin_gap = clamp(V{}, low, high);
        sums[j] += metric[features[p]] * (gap * gap - origin_gap * origin_gap);
      }
    }
    store(out + at, sums[0]);
    store(out + at + kLanes<T>, sums[1]);
  }
}

template <class T>
T squared_distance(const T* a, const T* b, Index length) {
  return sum_of(a, b, length, [](auto x, auto y) { return (x - y) * (x - y); });
}

template <class T>
T dot(const T* a, const T* b, Index length) {
  return sum_of(a, b, length, [](auto x, auto y) { return x * y; });
}

template <class T>
void add_to_doubles(double weight, const T* __restrict x, double* __restrict out, Index length) {
  for (Index i = 0; i < length; ++i) out[i] += weight * x[i];
}

}  // namespace

template <class T>
Kernels<T> table() {
  return {2 * kLanes<T>,    multiply<T>,         combine<T>, recurrence<T>,    top_two<T>,
          box_distances<T>, squared_distance<T>, dot<T>,     add_to_doubles<T>};
}

template Kernels<float> table();
template Kernels<double> table();

}  // namespace pysom::simd::PYSOM_ISA
