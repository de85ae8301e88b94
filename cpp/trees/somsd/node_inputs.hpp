#pragma once
// The distinct inputs that a Forest presents to a SOM-SD. An input is a label and some slots, and
// a slot names the input whose winner fills it.
//
// - Positional: one input for each distinct subtree; its slots are its children.
// - Siblings: one input for each distinct (label, first child, next sibling). Those belong to
//   edges, since a shared subtree has other siblings under each parent; a root has one of its own.
//
// An input's level is above its slots' levels, so the inputs of one level are independent.

#include <memory>

#include "trees/forest/forest.hpp"

namespace pysom {

class NodeInputs {
 public:
  NodeInputs(std::shared_ptr<const Forest> forest, bool siblings);

  const Forest& forest() const { return *forest_; }
  Index size() const { return std::ssize(labels_); }

  Id label(Id input) const { return labels_[input]; }
  // A slot is kNone where there is no first child or next sibling.
  std::span<const Id> slots(Id input) const {
    return siblings_ ? std::span(slots_).subspan(2 * Index(input), 2) : forest_->children(input);
  }
  const Groups& levels() const { return levels_; }
  // The input of each child in Forest::child_ids, and of each item's root.
  const std::vector<Id>& edge_inputs() const {
    return siblings_ ? edge_inputs_ : forest_->child_ids;
  }
  const std::vector<Id>& root_inputs() const { return root_inputs_; }

  // Calls visit(input, occurrences) for the inputs of an item, slots first. One may come twice.
  template <class Visit>
  void for_each_in(Index item, Visit visit) const {
    const double* count = forest_->counts_of(item).data();
    for (Id node : forest_->nodes_of(item)) {
      if (!siblings_)
        visit(node, *count);
      else
        for (Index edge = forest_->child_offsets[node + 1]; edge-- > forest_->child_offsets[node];)
          visit(edge_inputs_[edge], *count);
      ++count;
    }
    if (siblings_) visit(root_inputs_[item], 1.0);
  }

  // The summed weight of the items in which each input occurs, once for each occurrence.
  std::vector<double> weights(std::span<const double> item_weights) const;

  // Items x units: how many of an item's inputs each unit wins.
  Sparse<double> hits(std::span<const Id> winners, Index units, int threads) const;

 private:
  void number_sibling_inputs();

  std::shared_ptr<const Forest> forest_;
  bool siblings_;

  std::vector<Id> labels_, slots_, edge_inputs_, root_inputs_;
  Groups levels_;
};

}  // namespace pysom
