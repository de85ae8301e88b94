#pragma once
// An item that has several trees is stored as one, with a root above them.

#include "trees/forest/forest.hpp"

namespace pysom {

// The label of the lone leaf that stands for an absent tree. It is written "()".
constexpr std::string_view kEmptyTree = "";

inline bool is_empty_tree(const Forest& forest, Index item) {
  const Id root = forest.root(item);
  return forest.children(root).empty() && forest.labels[forest.node_labels[root]] == kEmptyTree;
}

// Item i has the items table[i] of `trees` below its root, where kNone is an absent tree. With one
// column no root is added.
Forest join_trees(const Forest& trees, Matrix<const Id> table);

// Each item's tree at that position.
Forest pick_tree(const Forest& joined, Index position);

}  // namespace pysom
