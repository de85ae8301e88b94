#include "trees/kernels/subtree_index.hpp"

namespace pysom {

std::vector<MatchKey> match_keys(const Forest& forest, KernelKind kind) {
  const auto label_hash = [&](Id node) { return forest.labels.hashes[forest.node_labels[node]]; };
  std::vector<MatchKey> keys(forest.n_subtrees());
  for (Id node = 0; node < forest.n_subtrees(); ++node) {
    const auto children = forest.children(node);
    Hash hash = kind == KernelKind::kSubtree ? forest.node_hashes[node] : label_hash(node);
    if (kind == KernelKind::kSubsetTree)
      for (Id child : children) hash = combine(hash, label_hash(child));
    keys[node] = {hash, kind == KernelKind::kPartialTree ? 0 : std::ssize(children)};
  }
  return keys;
}

SubtreeIndex::SubtreeIndex(const Forest& forest, std::span<const MatchKey> node_keys,
                           std::span<const Index> items, std::vector<Id>& marks) {
  std::vector<Id> seen, groups, firsts;
  const std::size_t expected = items.empty() ? 0 : forest.nodes_of(items[0]).size();
  for (auto* list : {&seen, &groups, &firsts}) list->reserve(expected);
  keys.reserve(expected);
  Index n_children = 0;
  for (Id at = 0; at < std::ssize(items); ++at)
    for (Id node : forest.nodes_of(items[at])) {
      if (marks[node] != kNone) continue;
      const MatchKey key = node_keys[node];
      const auto [group, is_new] =
          table.insert(key.hash, [&](Id other) { return keys[other] == key; });
      if (is_new) keys.push_back(key);
      marks[node] = Id(seen.size());
      seen.push_back(node);
      groups.push_back(group);
      firsts.push_back(at);
      n_children += std::ssize(forest.children(node));
    }

  Groups by_group(groups, table.size());
  const auto& order = by_group.members;
  const auto group_of = [&](Id node) { return groups[order[marks[node]]]; };
  nodes.resize(order.size());
  first_items.resize(order.size());
  for (Id rank = 0; rank < std::ssize(order); ++rank) {
    nodes[rank] = seen[order[rank]];
    first_items[rank] = firsts[order[rank]];
    marks[nodes[rank]] = rank;
  }
  children.reserve(n_children);
  child_offsets.reserve(order.size() + 1);
  child_offsets.push_back(0);
  for (Id node : nodes) {
    for (Id child : forest.children(node)) children.push_back(marks[child]);
    child_offsets.push_back(std::ssize(children));
  }

  occurrence_offsets.assign(table.size() + 2, 0);
  for (Index item : items)
    for (Id node : forest.nodes_of(item)) ++occurrence_offsets[group_of(node) + 2];
  for (Index g = 2; g < table.size() + 2; ++g) occurrence_offsets[g] += occurrence_offsets[g - 1];
  occurrences.resize(occurrence_offsets.back());
  for (Id at = 0; at < std::ssize(items); ++at) {
    const double* count = forest.counts_of(items[at]).data();
    for (Id node : forest.nodes_of(items[at]))
      occurrences[occurrence_offsets[group_of(node) + 1]++] = {at, marks[node], *count++};
  }
  group_ranks = std::move(by_group.offsets);
  for (Id node : nodes) marks[node] = kNone;
}

}  // namespace pysom
