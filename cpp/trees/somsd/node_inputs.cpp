#include "trees/somsd/node_inputs.hpp"

#include "common/sparse_rows.hpp"

namespace pysom {

NodeInputs::NodeInputs(std::shared_ptr<const Forest> forest, bool siblings)
    : forest_(std::move(forest)), siblings_(siblings) {
  if (siblings) {
    number_sibling_inputs();
  } else {
    labels_ = forest_->node_labels;
    for (Index item = 0; item < forest_->size(); ++item)
      root_inputs_.push_back(forest_->root(item));
  }
  std::vector<Id> level(size());
  Id highest = 0;
  for (Id input = 0; input < size(); ++input) {
    for (Id slot : slots(input))
      if (slot != kNone) level[input] = std::max(level[input], level[slot] + 1);
    highest = std::max(highest, level[input]);
  }
  // Within a level, equal labels stand together: they read the same row of the codebook.
  const Groups by_label(labels_, forest_->labels.size());
  std::vector<Id> sorted_levels(size());
  for (Index at = 0; at < size(); ++at) sorted_levels[at] = level[by_label.members[at]];
  levels_ = Groups(sorted_levels, highest + 1);
  for (Id& member : levels_.members) member = by_label.members[member];
}

void NodeInputs::number_sibling_inputs() {
  const Forest& forest = *forest_;
  IdTable table;
  edge_inputs_.resize(forest.child_ids.size());
  const auto input_of = [&](Id node, Id next) {
    const Id label = forest.node_labels[node];
    const Id first =
        forest.children(node).empty() ? kNone : edge_inputs_[forest.child_offsets[node]];
    const auto [id, is_new] = table.insert(combine(combine(label, first), next), [&](Index other) {
      return labels_[other] == label && slots_[2 * other] == first && slots_[2 * other + 1] == next;
    });
    if (is_new) {
      labels_.push_back(label);
      slots_.insert(slots_.end(), {first, next});
    }
    return id;
  };
  for (Id node = 0; node < forest.n_subtrees(); ++node) {
    if (node % 4096 == 0) checkpoint();
    Id next = kNone;
    for (Index edge = forest.child_offsets[node + 1]; edge-- > forest.child_offsets[node];)
      edge_inputs_[edge] = next = input_of(forest.child_ids[edge], next);
  }
  for (Index item = 0; item < forest.size(); ++item)
    root_inputs_.push_back(input_of(forest.root(item), kNone));
}

std::vector<double> NodeInputs::weights(std::span<const double> item_weights) const {
  require(std::ssize(item_weights) == forest_->size(), "each item needs one weight");
  std::vector<double> result(size());
  for (Index item = 0; item < forest_->size(); ++item)
    for_each_in(item, [&](Id input, double count) { result[input] += count * item_weights[item]; });
  return result;
}

Sparse<double> NodeInputs::hits(std::span<const Id> winners, Index units, int threads) const {
  require(std::ssize(winners) == size(), "each input needs one winner");
  require_ids(winners, units, "a winner is not on the map");
  return build_rows<double>(
      forest_->size(), units, threads, [&](Index item, RowSum& sum, auto& out) {
        for_each_in(item, [&](Id input, double count) { sum.add(winners[input], count); });
        sum.drain([&](Id unit, double count) { out.push(unit, count); });
      });
}

}  // namespace pysom
