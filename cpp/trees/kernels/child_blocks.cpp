#include "trees/kernels/child_blocks.hpp"

#include <array>
#include <bit>

namespace pysom {
namespace {

constexpr int kSizeClasses = 128;

// Sizes that agree in their two highest bits, so that at most a third of a block is padding.
int size_class(std::uint64_t size) {
  const int shift = std::max(int(std::bit_width(size)) - 2, 0);
  return 2 * shift + int(size >> shift);
}

std::span<const Id> children_of(const SubtreeIndex& index, Id group, Id member) {
  const Index rank = index.group_ranks[group] + member;
  return {index.children.data() + index.child_offsets[rank],
          index.children.data() + index.child_offsets[rank + 1]};
}

}  // namespace

ChildBlocks::ChildBlocks(const SubtreeIndex& index) {
  std::vector<Id> rank_groups;
  for (Id group = 0; group < index.n_groups(); ++group)
    rank_groups.resize(index.group_ranks[group + 1], group);
  matches.reserve(index.children.size());
  for (Id group = 0; group < index.n_groups(); ++group) {
    add_blocks(index, group);
    list_matches(index, group, rank_groups);
  }
  stretches_.push_back({std::ssize(matches), kNone, kNone, kNone});
}

void ChildBlocks::add_blocks(const SubtreeIndex& index, Id group) {
  struct Open {
    Id block = kNone, lane = kLanes;
  };
  std::array<Open, kSizeClasses> open;
  std::vector<Index> widths;
  const Index first = std::ssize(blocks);
  const Index n_members = index.group_ranks[group + 1] - index.group_ranks[group];
  for (Id member = 0; member < n_members; ++member) {
    const Index width = std::ssize(children_of(index, group, member));
    if (width == 0) continue;
    Open& filling = open[size_class(width)];
    if (filling.lane == kLanes) {
      filling = {Id(widths.size()), 0};
      widths.push_back(0);
      std::ranges::fill(blocks.emplace_back().members, kNone);
    }
    blocks[first + filling.block].members[filling.lane++] = member;
    widths[filling.block] = std::max(widths[filling.block], width);
  }
  Index cells = 0;
  for (Index at = 0; at < std::ssize(widths); ++at) {
    cells += blocks[first + at].is_alone() ? round_up(widths[at], kLanes) : kLanes * widths[at];
    if (cells > std::numeric_limits<Id>::max())
      throw std::length_error("the nodes of one label have over 2^31 children; split the input");
    blocks[first + at].end_cell = Id(cells);
  }
  block_offsets_.push_back(std::ssize(blocks));
}

void ChildBlocks::list_matches(const SubtreeIndex& index, Id group,
                               std::span<const Id> rank_groups) {
  struct Entry {
    Id child_group, block;
    Match match;
  };
  std::vector<Entry> entries;
  Id start = 0;
  for (Id block = Id(block_offsets_[group]); block < block_offsets_[group + 1]; ++block) {
    for (Id lane = 0; lane < kLanes && blocks[block].members[lane] != kNone; ++lane) {
      const Id member = blocks[block].members[lane];
      Id cell = start + lane;
      for (Id child : children_of(index, group, member)) {
        const Id own = rank_groups[child];
        entries.push_back({own, block, {cell, member, Id(child - index.group_ranks[own])}});
        cell += blocks[block].is_alone() ? 1 : kLanes;
      }
    }
    start = blocks[block].end_cell;
  }
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return Index(entry.child_group) << 32 | entry.match.cell;
  });
  const Entry* last = nullptr;
  for (const Entry& entry : entries) {
    if (!last || last->child_group != entry.child_group || last->block != entry.block) {
      stretches_.push_back({std::ssize(matches), entry.block, blocks[entry.block].members[0],
                            entry.match.cell / kLanes * kLanes});
      child_groups_.push_back(entry.child_group);
    }
    matches.push_back(entry.match);
    last = &entry;
  }
  stretch_offsets_.push_back(std::ssize(stretches_));
}

Index ChildBlocks::count_cells(Id group, Id n_members) const {
  const auto first = blocks.begin() + block_offsets_[group];
  const auto end =
      std::partition_point(first, blocks.begin() + block_offsets_[group + 1],
                           [&](const Block& block) { return block.members[0] < n_members; });
  return end == first ? 0 : end[-1].end_cell;
}

std::span<const ChildBlocks::Stretch> ChildBlocks::stretches(Id group, Id n_members,
                                                             Id child_group) const {
  const auto keys = child_groups_.begin();
  const auto [low, high] = std::equal_range(keys + stretch_offsets_[group],
                                            keys + stretch_offsets_[group + 1], child_group);
  const Stretch* first = stretches_.data() + (low - keys);
  return {first, std::partition_point(first, first + (high - low), [&](const Stretch& stretch) {
            return stretch.first_member < n_members;
          })};
}

}  // namespace pysom
