#pragma once
// The children of an index's subtrees, laid out for the partial-tree kernel's sum over
// subsequences.
//
// The members of a group that have about equally many children stand side by side in blocks, one
// in each lane, so that a recurrence along the children is a vector operation. Child j of the
// member in lane l is the block's cell j * kLanes + l, or just j for a member that is alone. Few
// children match any one node, so the cells are also listed by their child's group.

#include "trees/kernels/subtree_index.hpp"

namespace pysom {

class ChildBlocks {
 public:
  static constexpr int kLanes = 8;  // enough independent work to hide an addition's latency

  // Cells and members count from the start of their group.
  struct Block {
    Id members[kLanes];  // rising, and then kNone
    Id end_cell;

    bool is_alone() const { return members[1] == kNone; }
  };
  struct Match {
    Id cell, member, child;  // `child` counts from the start of its own group
  };
  // The matches that lie in one block, from the first that does.
  struct Stretch {
    Index first_match;
    Id block, first_member;
    Id first_cell;  // rounded down to a multiple of kLanes
  };

  ChildBlocks() = default;
  explicit ChildBlocks(const SubtreeIndex& index);

  // The cells of the blocks that hold the group's first `n_members`.
  Index count_cells(Id group, Id n_members) const;
  // Where those blocks have children of `child_group`. A further Stretch follows the last.
  std::span<const Stretch> stretches(Id group, Id n_members, Id child_group) const;

  std::vector<Block> blocks;  // by group, and then by first member
  std::vector<Match> matches;

 private:
  void add_blocks(const SubtreeIndex& index, Id group);
  void list_matches(const SubtreeIndex& index, Id group, std::span<const Id> rank_groups);

  std::vector<Index> block_offsets_{0}, stretch_offsets_{0};  // by group
  std::vector<Stretch> stretches_;
  std::vector<Id> child_groups_;  // by stretch; rising within a group
};

}  // namespace pysom
