#include <gtest/gtest.h>

#include "maps/search/narrow.hpp"
#include "maps/smoothing.hpp"
#include "maps/sparse_search.hpp"
#include "maps/ward.hpp"
#include "tests/random.hpp"

namespace pysom {

TEST(Maps, SeparableSmoothingIsTheFullSum) {
  for (const Grid grid :
       {Grid(7, 13, false), Grid(8, 9, true), Grid(1, 5, true), Grid(15, 1, true)})
    for (double radius : {0.3, 2.5}) {
      const Index units = grid.size(), width = 19;
      const auto values = random_values(units * width, 3);
      std::vector<double> out(values.size()), row(units);
      smooth(grid, radius, {values.data(), units, width}, {out.data(), units, width}, 2);
      for (Id u = 0; u < units; ++u) {
        grid.neighbourhood(u, radius, 1, row);
        double expected = 0;
        for (Id v = 0; v < units; ++v) {
          const double z = std::hypot(grid.x(u) - grid.x(v), grid.y(u) - grid.y(v)) / radius;
          ASSERT_NEAR(row[v], std::exp(-z * z / 2), 1e-14);
          expected += row[v] * values[v * width + 17];
        }
        ASSERT_NEAR(out[u * width + 17], expected, 1e-12);
      }
    }
}

TEST(Maps, PrunedSparseSearchFindsTheDenseWinners) {
  const Grid grid(21, 18, false);
  const Index units = grid.size(), width = 12, n = 500;
  auto noise = random_values(units * width, 4), items = random_values(n * width, 5);
  std::vector<double> codebook(noise.size());
  smooth(grid, 1.5, {noise.data(), units, width}, {codebook.data(), units, width}, 1);
  for (double& value : items) value = std::abs(value) < 0.6 ? 0 : 3 * value;
  const Assignment dense = assign_narrow<double>({items.data(), n, width}, false,
                                                 {codebook.data(), units, width}, {}, 2);
  const SparseSearch<double> search(grid, {codebook.data(), units, width},
                                    std::vector<double>(width, 1), 2);
  for (Index i = 0; i < n; ++i) {
    SparseSearch<double>::Query query;
    for (Id k = 0; k < width; ++k)
      if (items[i * width + k] != 0)
        query.features.push_back(k), query.values.push_back(items[i * width + k]);
    const auto best = search.nearest(query);
    ASSERT_EQ(best.first, dense.winners[i]);
    ASSERT_EQ(best.second, dense.runners_up[i]);
  }
}

TEST(Maps, WardMergesLightPointsFirst) {
  const std::vector<double> squared{0, 1, 9, 1, 0, 4, 9, 4, 0};  // points 0, 1 and 3
  EXPECT_EQ(ward_merges({squared.data(), 3, 3}, std::vector{1.0, 1.0, 1.0}),
            (std::vector<Id>{0, 1, 0, 2}));
  EXPECT_EQ(ward_merges({squared.data(), 3, 3}, std::vector{99.0, 99.0, 1.0}),
            (std::vector<Id>{1, 2, 0, 1}));
}

}  // namespace pysom
