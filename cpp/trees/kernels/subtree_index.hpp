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
  Index arity;  // 0 for the partial-tree kernel
  bool operator==(const MatchKey&) const = default;
};

std::vector<MatchKey> match_keys(const Forest& forest, KernelKind kind);

struct SubtreeIndex {
  struct Edge {
    Id child, parent;  // ranks
  };
  struct Occurrence {
    Id item, rank;
    double count;
  };

  IdTable table;
  std::vector<MatchKey> keys;       // of each group
  std::vector<Index> group_ranks;   // where each group starts
  std::vector<Id> first_items;      // by rank
  std::vector<Index> edge_offsets;  // by rank
  std::vector<Edge> edges;
  std::vector<Index> occurrence_offsets;  // by group
  std::vector<Occurrence> occurrences;    // by item within a group

  // `marks` has a kNone for each node of the forest, and is left so.
  SubtreeIndex(const Forest& forest, std::span<const MatchKey> node_keys,
               std::span<const Index> items, std::vector<Id>& marks);

  Id find(const MatchKey& key) const {
    return table.find(key.hash, [&](Id group) { return keys[group] == key; });
  }
};

}  // namespace pysom
