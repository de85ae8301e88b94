#include <gtest/gtest.h>

#include <numeric>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "common/dense.hpp"
#include "common/hash.hpp"
#include "common/parallel.hpp"
#include "tests/random.hpp"

namespace pysom {

TEST(Common, EveryTaskRunsOnce) {
  std::vector<int> runs(1000);
  parallel_for(1000, 4, [&](Index task, int) { ++runs[task]; });
  EXPECT_EQ(runs, std::vector<int>(1000, 1));
}

TEST(Common, AnExceptionStopsLongTasksAndReachesTheCaller) {
  const auto body = [](Index task, int) {
    if (task == 0) throw std::out_of_range("task 0");
    while (true) checkpoint();
  };
  EXPECT_THROW(parallel_for(8, 3, body), std::out_of_range);
}

TEST(Common, ProductsOfAwkwardShapesMatchPlainLoops) {
  const Index m = 101, n = 37, k = 300;
  const auto a = random_values(m * k, 1), b = random_values(n * k, 2);
  std::vector<double> out(m * n);
  multiply_transposed<double>({a.data(), m, k}, {b.data(), n, k}, {out.data(), m, n}, false, 3);
  for (Index i = 0; i < m; ++i)
    for (Index j = 0; j < n; ++j)
      ASSERT_NEAR(out[i * n + j], std::inner_product(&a[i * k], &a[i * k] + k, &b[j * k], 0.0),
                  1e-12);
}

#ifdef __linux__
TEST(Common, OffsetsHoldPast32Bits) {
  constexpr Index n = 70'000, bytes = n * n * sizeof(float);  // reserved, but never touched
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "the system refuses that much address space";
  float* values = static_cast<float*>(memory);
  values[n * n - 2] = 7;
  mirror_lower(Matrix<float>(values, n, n).block(n - 2, n - 2, 2, 2), 1);
  EXPECT_EQ(values[n * n - n - 1], 7);
  munmap(memory, bytes);
}
#endif

TEST(Common, EqualHashesDoNotMergeDifferentThings) {
  IdTable table;
  for (Id thing = 0; thing < 200; ++thing)
    EXPECT_EQ(table.insert(7, [&](Id other) { return other == thing; }), std::pair(thing, true));
  EXPECT_EQ(table.find(7, [](Id other) { return other == 150; }), 150);
}

}  // namespace pysom
