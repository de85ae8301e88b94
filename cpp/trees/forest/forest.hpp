#pragma once
// A Forest is one minimal DAG: equal subtrees are stored once, as one "node".
//
// - A node's children have lower ids than the node.
// - Row i of `counts` lists the nodes of item i and how often each occurs there, children before
//   parents, so the root comes last. In a DAG a vertex counts once, however many paths reach it.
// - Nodes are numbered in order of first appearance, so equal sequences of items give equal
//   arrays, however they were put together.
// - Labels are byte strings: UTF-8 text, or the float64 values of a vector.
// - A leaf that a reader took from text has kTextMark before its label, so that the word "title"
//   and the element <title/> are different nodes. UTF-8 never has that byte.

#include <string>

#include "common/hash.hpp"

namespace pysom {

constexpr char kTextMark = '\xFF';

inline bool is_text(std::string_view label) { return label.starts_with(kTextMark); }
inline std::string_view unmarked(std::string_view label) { return label.substr(is_text(label)); }

struct Forest {
  Strings labels;
  std::vector<Id> node_labels;
  std::vector<Index> child_offsets{0};
  std::vector<Id> child_ids;
  std::vector<Hash> node_hashes;  // of the whole subtree; the same in every Forest
  Sparse<double> counts;

  Index size() const { return counts.rows(); }
  Index n_subtrees() const { return std::ssize(node_labels); }
  Id root(Index item) const { return counts.columns[counts.offsets[item + 1] - 1]; }
  std::span<const Id> children(Id node) const {
    return {child_ids.data() + child_offsets[node], child_ids.data() + child_offsets[node + 1]};
  }
  std::span<const Id> nodes_of(Index item) const {
    return {counts.columns.data() + counts.offsets[item],
            counts.columns.data() + counts.offsets[item + 1]};
  }
  std::span<const double> counts_of(Index item) const {
    return {counts.values.data() + counts.offsets[item],
            counts.values.data() + counts.offsets[item + 1]};
  }
  Hash hash_node(Id label, std::span<const Id> children) const;

  // Checks arrays that came from outside against the invariants, and computes the hashes.
  void validate_and_hash();
};

class ForestBuilder {
 public:
  Id label(std::string_view text) { return forest_.labels.intern(text, label_table_); }

  // Trees, in document order.
  void open(std::string_view text) { open_.push_back({label(text), std::ssize(pending_)}); }
  void close();
  void leaf(std::string_view text);
  void text_leaf(std::string_view text);
  // A text leaf for each word, as parted by spaces. Encoded data give none.
  void words(std::string_view text);
  // A node with its whole value as one text leaf.
  void attribute(std::string_view name, std::string_view value);
  Index depth() const { return std::ssize(open_); }

  // DAGs, children first. Returns the node, and counts it once in the current item.
  Id vertex(Id label, std::span<const Id> children);
  // The same without counting.
  Id node(Id label, std::span<const Id> children);
  Id count(Id node, double times = 1);

  void end_item();
  void discard_item();
  // Copies whole items.
  void append(const Forest& source, std::span<const Index> items);

  const Forest& so_far() const { return forest_; }
  Forest finish();

 private:
  struct OpenNode {
    Id label;
    Index first_child;
  };
  Forest forest_;
  IdTable label_table_, node_table_;
  std::vector<OpenNode> open_;
  std::vector<Id> pending_;        // finished children of the open nodes
  std::vector<Index> last_entry_;  // where each node was last counted
  std::vector<Id> leaf_of_label_;  // saves a second look-up for most leaves
  std::string marked_, plain_;
  bool has_orphans_ = false;
};

std::vector<Index> all_items(const Forest& forest);
Forest take(const Forest& forest, std::span<const Index> items);
Forest without_text_marks(const Forest& forest);

// For each item, the first item equal to it.
std::vector<Index> first_equal_items(const Forest& forest);

// The nodes of each subtree once shared vertices are written out, as a double: it can be huge.
std::vector<double> unfolded_sizes(const Forest& forest);

// Visits a subtree in document order without recursion. enter(node) returns whether to descend;
// leave(node) follows if it did.
template <class Enter, class Leave>
void walk(const Forest& forest, Id root, Enter enter, Leave leave) {
  std::vector<std::pair<Id, std::size_t>> path;
  if (enter(root)) path.emplace_back(root, 0);
  while (!path.empty()) {
    const auto [node, next] = path.back();
    if (const auto children = forest.children(node); next < children.size()) {
      ++path.back().second;
      if (enter(children[next])) path.emplace_back(children[next], 0);
    } else {
      path.pop_back();
      leave(node);
    }
  }
}

}  // namespace pysom
