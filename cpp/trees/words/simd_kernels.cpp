// Compiled once for each instruction set, with PYSOM_ISA naming it. See kernels.hpp.

#include "common/simd_vectors.hpp"
#include "trees/words/kernels.hpp"

namespace pysom::simd::PYSOM_ISA {
namespace {

using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;
constexpr int kWidth = kLanes<float>;
// Adding this to a small float leaves the nearest whole number in its lowest bits.
constexpr float kRounder = 12582912;

const auto greater = [](auto a, auto b) { return a > b ? a : b; };

void mix(float* row, Index length) {
  constexpr int kSpan = kMixed / 16, kStep = kWidth < kSpan ? kWidth : kSpan;
  using Part = VectorOf<float, kStep>::type;
  for (float* group = row; group < row + length; group += kMixed)
    for (int lane = 0; lane < kSpan; lane += kStep) {
      Part parts[16];
#pragma GCC unroll 16
      for (int i = 0; i < 16; ++i) parts[i] = load<Part>(group + i * kSpan + lane);
#pragma GCC unroll 4
      for (int level = 0; level < 4; ++level)
#pragma GCC unroll 16
        for (int i = 0; i < 16; ++i)
          if (const int other = i | 1 << level; other != i) {
            const Part sum = parts[i] + parts[other];
            parts[other] = parts[i] - parts[other];
            parts[i] = sum;
          }
#pragma GCC unroll 16
      for (int i = 0; i < 16; ++i) store(group + i * kSpan + lane, parts[i]);
    }
}

float quantize(const float* __restrict row, Index length, std::uint8_t* __restrict out) {
  Floats most = Floats{} + 1e-20f;
  for (Index at = 0; at < length; at += kWidth) {
    const auto values = load<Floats>(row + at);
    most = greater(greater(values, -values), most);
  }
  const float scale = reduce<float, kWidth>(most, greater) / 127, factor = 1 / scale;
  for (Index at = 0; at < length; ++at)
    out[at] = std::uint8_t(__builtin_bit_cast(std::uint32_t, row[at] * factor + (kRounder + 128)));
  return scale;
}

// Of values that are at most 0.
Floats exponential(Floats x) {
  x = greater(x, Floats{} - 80);
  const Floats shifted = x * 1.44269504f + kRounder, whole = shifted - kRounder;
  const Floats r = x - whole * 0.693147181f;
  const Floats series =
      1 +
      r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
  return Floats(Ints(series) + (Ints(shifted) << 23));
}

// The tail of the normal distribution is formula 26.2.17 of Abramowitz and Stegun.
void gelu(float* row, Index length) {
#pragma GCC unroll 2
  for (Index at = 0; at < length; at += kWidth) {
    const auto x = load<Floats>(row + at);
    const Floats size = greater(x, -x), t = 1 / (1 + 0.2316419f * size);
    const Floats series =
        t * (0.31938153f +
             t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    const Floats tail = 0.39894228f * series * exponential(-0.5f * x * x);
    store(row + at, greater(x, Floats{}) - size * tail);
  }
}

void softmax(float* row, Index length, float factor) {
  for (; length % 16; ++length) row[length] = -1e30f;
  Floats most = load<Floats>(row), sums = {};
  for (Index at = kWidth; at < length; at += kWidth) most = greater(load<Floats>(row + at), most);
  const float largest = reduce<float, kWidth>(most, greater);
  for (Index at = 0; at < length; at += kWidth) {
    const Floats shares = exponential((load<Floats>(row + at) - largest) * factor);
    store(row + at, shares);
    sums += shares;
  }
  const float scale = 1 / reduce<float, kWidth>(sums, [](auto a, auto b) { return a + b; });
  for (Index at = 0; at < length; at += kWidth) store(row + at, load<Floats>(row + at) * scale);
}

#if defined(__AVX2__) || defined(PYSOM_MIMIC_AVX512)
// add_products adds to each lane the four products of its unsigned and its signed bytes.
constexpr int kTileRows = kBytes == 64 ? 6 : 4, kTileVectors = kBytes == 64 ? 4 : 2;
#if defined(PYSOM_MIMIC_AVX512)
#define PYSOM_BYTES
[[gnu::noinline]] Ints add_products(Ints sums, Ints values, Ints weights) {
  for (int shift = 0; shift < 32; shift += 8)
    sums += (values >> shift & 255) * (weights << (24 - shift) >> 24);
  return sums;
}
#elif defined(__AVX512F__)
#define PYSOM_BYTES [[gnu::target("avx512vnni")]]
PYSOM_BYTES inline Ints add_products(Ints sums, Ints values, Ints weights) {
  // GCC copies the sums from register to register around the intrinsic.
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(values), "v"(weights));
  return sums;
}
#else
#define PYSOM_BYTES
inline Ints add_products(Ints sums, Ints values, Ints weights) {
  // Weights of seven bits keep the sum of a pair of products within sixteen.
  const __m256i pairs = _mm256_maddubs_epi16(__m256i(values), __m256i(weights));
  sums += Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  asm("" : "+x"(sums));  // likewise keeps them in one register
  return sums;
}
#endif

template <int Rows>
PYSOM_BYTES void tile(const QuantizedProduct& product, Index row, Index column) {
  const Index depth = product.depth;
  const std::uint8_t* rows = product.rows + row * depth;
  const std::int8_t* weights = product.weights + 4 * column;
  Ints sums[Rows][kTileVectors];
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i)
#pragma GCC unroll 4
    for (int j = 0; j < kTileVectors; ++j)
      sums[i][j] = -128 * load<Ints>(product.column_sums + column + j * kWidth);
  Index at = 0;
  do {
#pragma GCC unroll 8
    for (int i = 0; i < Rows; ++i) {
      const Ints values = Ints{} + load<std::int32_t>(rows + i * depth + at);
#pragma GCC unroll 4
      for (int j = 0; j < kTileVectors; ++j)
        sums[i][j] = add_products(sums[i][j], values, load<Ints>(weights + j * kBytes));
    }
    weights += 4 * kPanel;
  } while ((at += 4) < depth);
  const QuantizedProduct own = product;  // a copy that the stores cannot alias
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i)
#pragma GCC unroll 4
    for (int j = 0; j < kTileVectors; ++j) {
      const Index first = column + j * kWidth;
      const Floats scales = own.row_scales[row + i] * load<Floats>(own.column_scales + first);
      store(own.out + (row + i) * own.out_stride + first,
            __builtin_convertvector(sums[i][j], Floats) * scales + load<Floats>(own.bias + first));
    }
}

void multiply_quantized(const QuantizedProduct& product) {
  for (Index column = 0; column < kPanel; column += kTileVectors * kWidth) {
    Index row = 0;
    for (; row + kTileRows <= product.n_rows; row += kTileRows)
      tile<kTileRows>(product, row, column);
    for (; row < product.n_rows; ++row) tile<1>(product, row, column);
  }
}
#else
constexpr auto multiply_quantized = nullptr;
#endif

}  // namespace

TransformerKernels transformer_table() {
  return {mix, quantize, multiply_quantized, gelu, softmax};
}

}  // namespace pysom::simd::PYSOM_ISA
