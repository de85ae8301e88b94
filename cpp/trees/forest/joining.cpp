#include "trees/forest/joining.hpp"

#include "common/parallel.hpp"

namespace pysom {
namespace {

void copy_tree(const Forest& source, Id root, ForestBuilder& builder) {
  Index steps = 0;
  const auto enter = [&](Id node) {
    if (++steps % 100'000 == 0) checkpoint();
    builder.open(source.labels[source.node_labels[node]]);
    return true;
  };
  walk(source, root, enter, [&](Id) { builder.close(); });
}

}  // namespace

Forest join_trees(const Forest& trees, Matrix<const Id> table) {
  require(table.cols > 0, "an item needs a tree");
  ForestBuilder builder;
  for (Index item = 0; item < table.rows; ++item) {
    if (item % 1024 == 0) checkpoint();
    if (table.cols > 1) builder.open("#trees");
    for (Id tree : std::span(table[item], table.cols)) {
      require(tree >= kNone && tree < trees.size(), "a tree is out of range");
      if (tree == kNone)
        builder.leaf(kEmptyTree);
      else
        copy_tree(trees, trees.root(tree), builder);
    }
    if (table.cols > 1) builder.close();
    builder.end_item();
  }
  return builder.finish();
}

Forest pick_tree(const Forest& joined, Index position) {
  ForestBuilder builder;
  for (Index item = 0; item < joined.size(); ++item) {
    if (item % 1024 == 0) checkpoint();
    const auto trees = joined.children(joined.root(item));
    require(position >= 0 && position < std::ssize(trees), "an item has no such tree");
    copy_tree(joined, trees[position], builder);
    builder.end_item();
  }
  return builder.finish();
}

}  // namespace pysom
