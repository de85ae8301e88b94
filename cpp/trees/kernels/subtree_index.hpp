#pragma once
// The subtrees of some items, grouped so that only members of one group can match.
//
// Subtrees are ranked group by group, and within a group in order of first appearance. So the
// part of a group that the first k items use is a prefix, and a symmetric matrix costs half.

#include "trees/forest/forest.hpp"

namespace pysom {

enum class KernelKind { kSubtree, kSubsetTree, kPartialTree };

// What two nodes must share to match: the whole subtree, the production, or the label.
struct MatchKey {
  Hash hash;
  Index arity;  // for the partial-tree kernel 0, or -1 for a class of words
  bool operator==(const MatchKey&) const = default;
};

std::vector<MatchKey> match_keys(const Forest& forest, KernelKind kind);

struct SubtreeIndex {
  struct Occurrence {
    Id item, rank;
    double count;
  };

  IdTable table;
  std::vector<MatchKey> keys;             // of each group
  std::vector<Index> group_ranks;         // where each group starts
  std::vector<Id> nodes, first_items;     // by rank
  std::vector<Index> child_offsets;       // by rank
  std::vector<Id> children;               // ranks
  std::vector<Index> occurrence_offsets;  // by group
  std::vector<Occurrence> occurrences;    // by item within a group

  // `marks` has a kNone for each node of the forest, and is left so.
  SubtreeIndex(const Forest& forest, std::span<const MatchKey> node_keys,
               std::span<const Index> items, std::vector<Id>& marks);

  Id n_groups() const { return Id(keys.size()); }
  // The members of the group that the first `n_items` use.
  Id count_members(Id group, Index n_items) const {
    const auto first = first_items.begin() + group_ranks[group];
    return Id(std::lower_bound(first, first_items.begin() + group_ranks[group + 1], n_items) -
              first);
  }
  Id find(const MatchKey& key) const {
    return table.find(key.hash, [&](Id group) { return keys[group] == key; });
  }
};

}  // namespace pysom
