// The vector kernels against plain loops, at lengths that leave every kind of tail. The others are
// reached through the searches in maps_test.cpp.

#include "maps/search/kernels.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/simd.hpp"
#include "tests/random.hpp"
#include "trees/words/kernels.hpp"

namespace pysom {
namespace {

constexpr Index kLengths[] = {1, 7, 16, 33, 64, 217};

// Runs check(T{}, length) for both types and every length.
template <class Check>
void for_every_length(Check check) {
  for (Index length : kLengths) {
    SCOPED_TRACE(length);
    check(float{}, length);
    check(double{}, length);
  }
}

template <class T>
constexpr double kError = sizeof(T) == 4 ? 1e-4 : 1e-12;

}  // namespace

TEST(Kernels, Multiply) {
  for_every_length([]<class T>(T, Index n) {
    const Index k = 19;
    for (Index m : {1, 5, 9, 12}) {
      const auto a = random_values<T>(m * k, 1), b = random_values<T>(k * n, 2);
      const auto bias = random_values<T>(n, 3);
      std::vector<T> c(m * n);
      simd::multiply<T>({a.data(), m, k}, {b.data(), k, n}, {c.data(), m, n}, bias.data());
      simd::multiply<T>({a.data(), m, k}, {b.data(), k, n}, {c.data(), m, n}, c.data());
      for (Index at = 0; at < m * n; ++at) {
        double expected = bias[at % n];
        for (Index p = 0; p < k; ++p) expected += 2.0 * a[at / n * k + p] * b[p * n + at % n];
        ASSERT_NEAR(c[at], expected, kError<T>);
      }
    }
  });
}

TEST(Kernels, CombineAndRecurrence) {
  for_every_length([]<class T>(T, Index n) {
    const std::vector<Index> offsets{0, 3, 3, 4};
    const std::vector<Id> which{2, 0, 1, 2};
    const std::vector<T> weights{0.5, -2, 3, 1.5};
    const auto rows = random_values<T>(3 * n, 1), x = random_values<T>(3 * n, 2);
    const auto before = random_values<T>(3 * n, 3);
    std::vector<T> combined(n), after = before;
    const auto& kernels = simd::kernels<T>();
    kernels.combine(x.data(), rows.data(), n, which.data(), weights.data(), 3, combined.data(), n);
    kernels.recurrence(offsets.data(), which.data(), weights.data(), rows.data(), 2, x.data(), 3,
                       after.data(), n, 0, 3);
    for (Index at = 0; at < 3 * n; ++at) {
      double sum = 0;
      for (Index p = offsets[at / n]; p < offsets[at / n + 1]; ++p)
        sum += double(weights[p]) * rows[which[p] * n + at % n];
      ASSERT_NEAR(after[at], 2 * sum + 3.0 * x[at] - before[at], kError<T>);
      if (at >= n) continue;
      ASSERT_NEAR(combined[at], x[at] + sum, kError<T>);
    }
  });
}

TEST(Kernels, SumsOverARow) {
  for_every_length([]<class T>(T, Index n) {
    const auto a = random_values<T>(n, 1), b = random_values<T>(n, 2);
    auto gapped = a;
    for (Index j = 1; j < n; j += 3) gapped[j] = NAN;
    std::vector<double> sums(n, 1), present_sums(2 * n, 1);
    simd::kernels<T>().add_to_doubles(3, a.data(), sums.data(), n);
    simd::search_kernels<T>().add_present(3, gapped.data(), present_sums.data(), n);
    double dot = 0, squared = 0, squared_present = 0, count = 0;
    for (Index j = 0; j < n; ++j) {
      const double is_present = j % 3 != 1, square = std::pow(double(a[j]) - b[j], 2);
      dot += double(a[j]) * b[j];
      squared += square;
      squared_present += is_present * square;
      count += is_present;
      ASSERT_NEAR(sums[j], 1 + 3.0 * a[j], 1e-12);
      ASSERT_NEAR(present_sums[j], 1 + 3 * is_present * a[j], 1e-12);
      ASSERT_EQ(present_sums[n + j], 1 + 3 * is_present);
    }
    EXPECT_NEAR(simd::kernels<T>().dot(a.data(), b.data(), n), dot, kError<T>);
    EXPECT_NEAR(simd::kernels<T>().squared_distance(a.data(), b.data(), n), squared, kError<T>);
    EXPECT_NEAR(simd::search_kernels<T>().squared_distance_present(gapped.data(), b.data(), n),
                squared_present, kError<T>);
    EXPECT_EQ(simd::search_kernels<T>().count_present(gapped.data(), n), count);
  });
}

TEST(Kernels, TheLeastScoresAreFoundAndTiesGoToTheLowestIndex) {
  for_every_length([]<class T>(T, Index groups) {
    const Index n = groups * simd::kPad;
    auto scores = random_values<T>(n, unsigned(n));
    for (T& score : scores) score = std::round(score * 20);
    std::vector<Id> order(n), low, selected(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::copy_if(order, std::back_inserter(low), [&](Id at) { return scores[at] <= -9; });
    selected.resize(simd::search_kernels<T>().select(scores.data(), n, -9, selected.data()));
    EXPECT_EQ(selected, low);

    std::ranges::stable_sort(order, {}, [&](Id at) { return scores[at]; });
    const T limit = simd::search_kernels<T>().low_score(scores.data(), n);
    EXPECT_GE(limit, scores[order[1]]);
    EXPECT_LE(limit, scores[order[n / 2]]);
    const auto best = simd::kernels<T>().top_two(scores.data(), n);
    EXPECT_EQ(best.first, order[0]);
    EXPECT_EQ(best.second, order[1]);
  });
}

TEST(Kernels, BoxDistances) {
  for_every_length([]<class T>(T, Index groups) {
    const Index n = groups * simd::kPad;
    const std::vector<T> metric{2, 5, 3}, point{0.5, 0, -0.25}, values{point[2], point[0]};
    const std::vector<Id> features{2, 0};
    auto boxes = random_values<T>(3 * 2 * n, 1);
    std::vector<T> from_origin(n), found(n);
    std::vector<double> expected(n);
    for (Index j = 0; j < 3; ++j)
      for (Index box = 0; box < n; ++box) {
        const T low = boxes[2 * j * n + box], high = boxes[(2 * j + 1) * n + box] = low + T(0.3);
        from_origin[box] += metric[j] * std::pow(std::clamp<T>(0, low, high), 2);
        expected[box] += metric[j] * std::pow(point[j] - std::clamp(point[j], low, high), 2);
      }
    simd::kernels<T>().box_distances(from_origin.data(), boxes.data(), metric.data(),
                                     features.data(), values.data(), 2, found.data(), n);
    for (Index box = 0; box < n; ++box) ASSERT_NEAR(found[box], expected[box], kError<T>);
  });
}

TEST(Kernels, MixingIsAHadamardTransform) {
  const Index n = 3 * simd::kMixed, span = simd::kMixed / 16;
  const auto row = random_values<float>(n, 1);
  auto mixed = row;
  simd::transformer_kernels().mix(mixed.data(), n);
  for (Index at = 0; at < n; ++at) {
    const Index first = at / simd::kMixed * simd::kMixed + at % span;
    const auto own = unsigned(at % simd::kMixed / span);
    double expected = 0;
    for (unsigned other = 0; other < 16; ++other)
      expected += (std::popcount(own & other) % 2 ? -1 : 1) * row[first + other * span];
    ASSERT_NEAR(mixed[at], expected, 1e-5);
  }
}

TEST(Kernels, QuantizingRoundsToTheNearestStep) {
  auto row = random_values<float>(2 * simd::kMixed, 1);
  row[141] = -2.54f;
  std::vector<std::uint8_t> bytes(row.size());
  const float step = simd::transformer_kernels().quantize(row.data(), row.size(), bytes.data());
  EXPECT_FLOAT_EQ(step, 0.02f);
  for (std::size_t at = 0; at < row.size(); ++at)
    ASSERT_NEAR(bytes[at] - 128, row[at] / step, 0.501);
}

TEST(Kernels, QuantizedProduct) {
  const auto multiply = simd::transformer_kernels().multiply_quantized;
  if (!multiply) {
    EXPECT_EQ(simd::kernels<float>().panel, 8) << "only the narrowest vectors do without";
    return;
  }
  const Index n_rows = 15, depth = simd::kMixed, width = simd::kPanel;
  std::vector<std::uint8_t> rows;
  std::vector<std::int8_t> weights;
  for (float value : random_values<float>(n_rows * depth, 1)) rows.push_back(128 + 127 * value);
  for (float value : random_values<float>(depth * width, 2)) weights.push_back(63 * value);
  const auto weight = [&](Index p, Index j) { return weights[(p / 4 * width + j) * 4 + p % 4]; };
  std::vector<std::int32_t> column_sums(width);
  for (Index at = 0; at < depth * width; ++at) column_sums[at / 4 % width] += weights[at];
  const auto row_scales = random_values<float>(n_rows, 3), bias = random_values<float>(width, 4);
  const auto column_scales = random_values<float>(width, 5);
  std::vector<float> out(n_rows * width);
  multiply({rows.data(), row_scales.data(), weights.data(), column_sums.data(),
            column_scales.data(), bias.data(), out.data(), n_rows, depth, width});
  for (Index i = 0; i < n_rows; ++i)
    for (Index j = 0; j < width; ++j) {
      double sum = 0;
      for (Index p = 0; p < depth; ++p) sum += (rows[i * depth + p] - 128) * weight(p, j);
      ASSERT_NEAR(out[i * width + j], sum * row_scales[i] * column_scales[j] + bias[j], 0.02);
    }
}

TEST(Kernels, GeluAndSoftmax) {
  for (Index n : kLengths) {
    auto row = random_values<float>(round_up(n, 16), 1);
    for (float& value : row) value *= 6;
    auto gelus = row, shares = row;
    simd::transformer_kernels().gelu(gelus.data(), gelus.size());
    simd::transformer_kernels().softmax(shares.data(), n, 0.5f);
    double total = 0;
    for (Index j = 0; j < n; ++j) total += std::exp(0.5 * row[j]);
    for (Index j = 0; j < n; ++j) {
      ASSERT_NEAR(gelus[j], row[j] * std::erfc(-row[j] / std::sqrt(2)) / 2, 1e-5);
      ASSERT_NEAR(shares[j], std::exp(0.5 * row[j]) / total, 1e-6);
    }
  }
}

}  // namespace pysom
