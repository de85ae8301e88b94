#include "trees/classify/likelihoods.hpp"

#include <bit>
#include <cmath>

#include "common/parallel.hpp"

namespace pysom {
namespace {

// Of a positive number, to about 1e-6. Unlike std::log, it lets the compiler vectorise a loop.
float logarithm(float x) {
  const std::int32_t bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t exponent = (bits - std::bit_cast<std::int32_t>(0.70710678f)) >> 23;
  const float near_one = std::bit_cast<float>(bits - exponent * (1 << 23));
  const float s = (near_one - 1) / (near_one + 1), square = s * s;
  return 0.69314718f * float(exponent) + s * (2 + square * (2 / 3.f + square * (2 / 5.f)));
}

}  // namespace

void left_out_likelihoods(const SparseView<float>& words, Matrix<const float> shares, float odds,
                          Matrix<float> out, int threads) {
  const Index n = words.rows(), classes = shares.cols;
  require(shares.rows == n && out.rows == n && out.cols == classes,
          "the words and the shares disagree in shape");
  std::vector<float> counts(words.n_columns * classes), factors(classes);
  std::vector<double> word_totals(words.n_columns), class_totals(classes);
  double total = 0;
  for (Index item = 0; item < n; ++item) {
    const float* own = shares[item];
    double length = 0;
    for (Index at = words.offsets[item]; at < words.offsets[item + 1]; ++at) {
      const float amount = words.values[at];
      float* row = counts.data() + words.columns[at] * classes;
      for (Index c = 0; c < classes; ++c) row[c] += amount * own[c];
      word_totals[words.columns[at]] += amount;
      length += amount;
    }
    for (Index c = 0; c < classes; ++c) class_totals[c] += length * own[c];
    total += length;
  }
  for (Index c = 0; c < classes; ++c) factors[c] = float(odds * total / (class_totals[c] + 1e-6));

  parallel_blocks(n, 64, threads, [&](Index begin, Index end, int) {
    for (Index item = begin; item < end; ++item) {
      const float* own = shares[item];
      float* sums = out[item];
      std::fill_n(sums, classes, 0.f);
      for (Index at = words.offsets[item]; at < words.offsets[item + 1]; ++at) {
        const float amount = words.values[at], rarity = float(1 / word_totals[words.columns[at]]);
        const float* row = counts.data() + words.columns[at] * classes;
        // A rounded sum is never less than one of its terms, so abs changes nothing unless the
        // compiler fuses the product.
        for (Index c = 0; c < classes; ++c)
          sums[c] +=
              amount * logarithm(1 + std::abs(row[c] - amount * own[c]) * rarity * factors[c]);
      }
    }
  });
}

}  // namespace pysom
