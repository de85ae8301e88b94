#include <gtest/gtest.h>

#include "maps/search/narrow.hpp"
#include "maps/search/sparse_rows.hpp"
#include "maps/search/wide.hpp"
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

// Values in eighths have exact sums of squares, and so many ties.
template <class T>
std::vector<T> eighths(Index count, unsigned seed) {
  auto values = random_values<T>(count, seed);
  for (T& value : values) value = std::round(8 * value) / 8;
  return values;
}

template <class T>
void expect_nearest_two(const Assignment& found, Matrix<const T> items, Matrix<const T> codebook) {
  for (Index i = 0; i < items.rows; ++i) {
    std::vector<std::pair<double, Id>> order;
    const auto n_present = std::count_if(items[i], items[i + 1], [](T x) { return x == x; });
    for (Id unit = 0; unit < codebook.rows; ++unit) {
      double sum = 0;
      for (Index j = 0; j < items.cols; ++j)
        if (const double gap = items[i][j] - codebook[unit][j]; gap == gap) sum += gap * gap;
      order.emplace_back(sum, unit);
    }
    std::ranges::sort(order);
    ASSERT_EQ(found.winners[i], order[0].second);
    ASSERT_EQ(found.runners_up[i], order[1].second);
    ASSERT_NEAR(found.distances[i], std::sqrt(order[0].first * items.cols / n_present), 1e-5);
  }
}

template <class T>
void check_searches(Index width, Index units, bool has_gaps) {
  SCOPED_TRACE(testing::Message() << width << " columns, " << units << " units, " << has_gaps);
  const Index n = 101, rank = 16;
  auto cells = eighths<T>(n * width, 6), prototypes = eighths<T>(units * width, 7);
  // Sketches are used only if they rule out most units.
  for (Index at = 0; at < units * width; ++at) prototypes[at] *= at % width < rank;
  for (Index at = 0; has_gaps && at < n * width; at += 7) cells[at] = NAN;
  const Matrix<const T> items(cells.data(), n, width), codebook(prototypes.data(), units, width);
  expect_nearest_two(assign_narrow(items, has_gaps, codebook, {}, 2), items, codebook);

  const std::vector<T> centre(width, T(0.1));
  std::vector<float> basis(width * rank);
  for (Index axis = 0; axis < std::min(rank, width); ++axis) basis[axis * rank + axis] = 1;
  for (Index used : {Index(0), has_gaps || width < rank ? 0 : rank}) {
    const WideSearch<T> search(items, has_gaps, centre, {basis.data(), width, used}, 2);
    expect_nearest_two(search.assign(codebook, {}, 2), items, codebook);
  }
}

TEST(Maps, DenseSearchesFindTheNearestTwo) {
  for (Index width : {3, 16, 77})
    for (Index units : {3, 64, 333})
      for (bool has_gaps : {false, true}) {
        check_searches<float>(width, units, has_gaps);
        check_searches<double>(width, units, has_gaps);
      }
}

TEST(Maps, SparseRowsFindTheNearestTwo) {
  const Index n = 60, units = 150, width = 40;
  auto cells = eighths<double>(n * width, 8);
  const auto prototypes = eighths<double>(units * width, 9);
  Sparse<double> rows;
  rows.n_columns = width;
  for (Index at = 0; at < n * width; ++at) {
    if (cells[at] *= cells[at] > 0.5) rows.push(Id(at % width), cells[at]);
    if ((at + 1) % width == 0) rows.end_row();
  }
  const Matrix<const double> codebook(prototypes.data(), units, width);
  expect_nearest_two(assign_sparse(rows.view(), codebook, 2), {cells.data(), n, width}, codebook);
}

TEST(Maps, WardMergesLightPointsFirst) {
  const std::vector<double> squared{0, 1, 9, 1, 0, 4, 9, 4, 0};  // points 0, 1 and 3
  EXPECT_EQ(ward_merges({squared.data(), 3, 3}, std::vector{1.0, 1.0, 1.0}),
            (std::vector<Id>{0, 1, 0, 2}));
  EXPECT_EQ(ward_merges({squared.data(), 3, 3}, std::vector{99.0, 99.0, 1.0}),
            (std::vector<Id>{1, 2, 0, 1}));
}

}  // namespace pysom
