#include <gtest/gtest.h>

#include "trees/classify/svm.hpp"
#include "trees/forest/brackets.hpp"
#include "trees/forest/collapse.hpp"
#include "trees/kernels/kernels.hpp"
#include "trees/readers/records.hpp"
#include "trees/somsd/node_inputs.hpp"

namespace pysom {
namespace {

std::shared_ptr<Forest> forest_of(const std::vector<std::string_view>& strings) {
  return std::make_shared<Forest>(parse_strings(strings));
}

}  // namespace

TEST(Trees, EqualSubtreesAreStoredOnce) {
  const auto forest = forest_of({"(a (b c) (b c))", "(b (c))"});
  EXPECT_EQ(forest->n_subtrees(), 3);
  EXPECT_EQ(forest->counts.values, (std::vector<double>{2, 2, 1, 1, 1}));
}

TEST(Trees, ACycleInOutsideArraysIsRefused) {
  const auto forest = forest_of({"(a (b c))"});
  forest->child_ids[0] = 2;
  EXPECT_THROW(forest->validate_and_hash(), std::invalid_argument);
}

TEST(Trees, CollapsingDropsRepeatsAndJoinsChains) {
  const Forest collapsed = collapse(*forest_of({"(r a b a b (c (d e) (d e)))"}));
  EXPECT_EQ(to_brackets(collapsed, collapsed.root(0)), "(r a b c/d/e)");
}

TEST(Trees, AnUnfinishedTreeWaitsForTheNextBlock) {
  RecordOptions options;
  options.is_last_block = false;
  const RecordBlock block = parse_records("(a b)\n(c\n  d\n", options);
  EXPECT_EQ(block.trees.size(), 1);
  EXPECT_EQ(block.consumed, 6u);
  EXPECT_EQ(block.next_line, 2);
}

TEST(Trees, ASharedLeafHasASiblingInputForEachContext) {
  EXPECT_EQ(NodeInputs(forest_of({"(r x x x)"}), false).size(), 2);
  EXPECT_EQ(NodeInputs(forest_of({"(r x x x)"}), true).size(), 4);
}

TEST(Trees, SubsetTreeKernelCountsFragments) {
  const auto forest = forest_of({"(S (A a) (B b))", "(S (A a) (B z))", "(S (A a) (B b))"});
  std::vector<double> gram(9);
  KernelColumns({forest}, {KernelKind::kSubsetTree, Leaves::kNone, 1, 1}, false, 2)
      .gram<double>({gram.data(), 3, 3}, 2);
  EXPECT_EQ(gram, (std::vector<double>{6, 3, 6, 3, 6, 3, 6, 3, 6}));
}

TEST(Trees, OneRowWithBothClassesScoresTheirBalance) {
  // With f = 2 dual, dual = 6 (1 - f) - 2 (1 + f), so dual = 4 / 17.
  const std::vector<float> gram{1};
  const Sparse<double> weights{{0, 2}, {0, 1}, {1, 3}, 2}, start{{0, 0}, {}, {}, 1};
  const std::vector<Id> targets{1}, rows{0};
  const auto solution = solve_svm(Matrix<const float>(gram.data(), 1, 1),
                                  {weights.view(), start.view(), targets, rows, 1, 1e-9}, 1);
  EXPECT_NEAR(solution.scores[0], 8.0 / 17, 1e-12);
}

}  // namespace pysom
