#pragma once
// One row of a tree kernel: one tree against every indexed item at once.
//
// For a node a of the tree, Delta(a, .) is an array over a's group. It is made once for each
// distinct subtree, folded into its parents' arrays, and dropped. The arrays, summed by group,
// are then spread over the items in which each member occurs.

#include <utility>

#include "common/parallel.hpp"
#include "trees/kernels/subsequences.hpp"
#include "trees/kernels/word_similarities.hpp"

namespace pysom {

enum class Leaves { kNodes, kWords, kNone };

struct KernelOptions {
  KernelKind kind;
  Leaves leaves;
  double decay, mu;
  double terminal_factor = 1;  // partial trees: on a pair in which either node is a leaf
};

// Some items, prepared to be the columns of a row.
struct KernelIndex {
  SubtreeIndex subtrees;
  ChildBlocks children;  // partial trees only
  WordColumns words;

  KernelIndex(SubtreeIndex index, KernelKind kind, const Words& own_words)
      : subtrees(std::move(index)),
        children(kind == KernelKind::kPartialTree ? ChildBlocks(subtrees) : ChildBlocks()),
        words(subtrees, own_words) {}
};

template <class Number>
class KernelRow {
 public:
  KernelRow(const KernelOptions& options, const Forest& forest, std::span<const MatchKey> keys,
            const Words& words, WordSimilarities& similarities)
      : options_(options),
        forest_(forest),
        keys_(keys),
        words_(words),
        similarities_(similarities),
        subsequences_(options.decay),
        slots_(forest.n_subtrees()) {}

  // The kernel of `item` with the first `n_items` of the index.
  std::span<const Number> compute(Index item, const KernelIndex& index, Index n_items) {
    match(item, index, n_items);
    row_.assign(n_items, 0);
    const SubtreeIndex& subtrees = index.subtrees;
    for (Id group : touched_) {
      const auto* at = subtrees.occurrences.data() + subtrees.occurrence_offsets[group];
      const auto* end = subtrees.occurrences.data() + subtrees.occurrence_offsets[group + 1];
      for (; at < end && at->item < n_items; ++at)
        row_[at->item] = row_[at->item] + sums_[at->rank] * at->count;
    }
    clear_sums();
    return row_;
  }

 private:
  using Values = std::vector<Number>;
  struct Node {
    Id id, group, start = 0, length = 0;  // the ranks it is compared with
    Index arity, next_child = 0, uses = 0;
    double count;
    bool is_done = false;
    Values deltas{};  // length + 1: the last is 0, for ranks outside the group
    Prefixes<Number> prefixes{};
  };
  static constexpr Index kWorkBetweenChecks = 1'000'000;

  bool is_partial() const { return options_.kind == KernelKind::kPartialTree; }

  // Leaves in `sums_`, for each indexed subtree, its Delta summed over the item's nodes.
  void match(Index item, const KernelIndex& index, Index n_items) {
    index_ = &index;
    item_ = item;
    n_items_ = n_items;
    prepare();
    const auto enter = [&](Id node) {
      Node& own = nodes_[slots_[node]];
      if (own.is_done)
        hand_up(own);
      else
        path_.push_back(&own);
      return !own.is_done;
    };
    walk(forest_, forest_.root(item), enter, [&](Id) {
      Node& own = *path_.back();
      path_.pop_back();
      finish(own);
      hand_up(own);
    });
  }

  void prepare() {
    nodes_.clear();
    touched_.clear();
    const SubtreeIndex& subtrees = index_->subtrees;
    const double* count = forest_.counts_of(item_).data();
    for (Id node : forest_.nodes_of(item_)) {
      const auto children = forest_.children(node);
      Node own{.id = node,
               .group = subtrees.find(keys_[node]),
               .arity = std::ssize(children),
               .count = *count++};
      if (own.group != kNone) {
        own.start = Id(subtrees.group_ranks[own.group]);
        own.length = subtrees.count_members(own.group, n_items_);
      }
      if (own.length > 0) touched_.push_back(own.group);
      slots_[node] = Id(nodes_.size());
      nodes_.push_back(std::move(own));
      for (Id child : children) ++nodes_[slots_[child]].uses;
    }
    std::ranges::sort(touched_);
    touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());
    if (sums_.size() < subtrees.nodes.size()) sums_.resize(subtrees.nodes.size());
  }

  void clear_sums() {
    for (Id group : touched_)
      std::fill_n(sums_.begin() + index_->subtrees.group_ranks[group],
                  index_->subtrees.count_members(group, n_items_), Number());
  }

  Values take(Index size, Number fill) {
    Values values;
    if (!pool_.empty()) {
      values = std::move(pool_.back());
      pool_.pop_back();
    }
    values.assign(size, fill);
    return values;
  }
  void release(Values& values) {
    if (values.capacity() > 0) pool_.push_back(std::move(values));
  }

  // Arrays are made as late as possible, so a deep chain holds two at a time.
  void begin(Node& node) {
    if (!node.deltas.empty()) return;
    const double first = is_partial() ? options_.decay * options_.decay : options_.decay;
    node.deltas = take(node.length + 1, first);
    if (is_partial() && options_.terminal_factor != 1) {
      const Number values[2] = {first, first * options_.terminal_factor};
      const Index* offsets = &index_->subtrees.child_offsets[node.start];
      for (Index b = 0; b < node.length; ++b)
        node.deltas[b] = values[node.arity == 0 || offsets[b] == offsets[b + 1]];
    }
  }

  void hand_up(Node& child) {
    if (!path_.empty()) {
      Node& parent = *path_.back();
      if (parent.length > 0) {
        begin(parent);
        work_ += is_partial() ? extend_subsequences(parent, child) : multiply_in(parent, child);
        if (work_ > kWorkBetweenChecks) {
          work_ = 0;
          checkpoint();
        }
      }
      ++parent.next_child;
    }
    if (--child.uses <= 0) release(child.deltas);
  }

  // This and the next return the work done.
  Index multiply_in(Node& parent, const Node& child) {
    if (child.length == 0 || (child.arity == 0 && options_.leaves != Leaves::kNodes)) return 0;
    const Number base = options_.kind == KernelKind::kSubsetTree ? 1 : 0;
    const SubtreeIndex& subtrees = index_->subtrees;
    const Id* ranks = &subtrees.children[subtrees.child_offsets[parent.start] + parent.next_child];
    const Number* below = child.deltas.data();
    Number* deltas = parent.deltas.data();
    const unsigned start = child.start, outside = child.length;
    for (Index b = 0, arity = parent.arity, length = parent.length; b < length; ++b)
      deltas[b] = deltas[b] * (base + below[std::min(ranks[b * arity] - start, outside)]);
    return parent.length;
  }

  Index extend_subsequences(Node& parent, const Node& child) {
    const ChildBlocks& layout = index_->children;
    const auto stretches =
        layout.stretches(parent.group, child.length > 0 ? parent.length : 0, child.group);
    const typename Subsequences<Number>::Deltas deltas{child.deltas, parent.deltas};
    if (parent.next_child + 1 == parent.arity)
      return subsequences_.conclude(layout, stretches, deltas, parent.prefixes);
    if (parent.prefixes.cells.empty()) {
      if (stretches.empty()) return 0;
      parent.prefixes.cells = take(layout.count_cells(parent.group, parent.length), Number());
    }
    return subsequences_.extend(layout, stretches, deltas, parent.prefixes);
  }

  void finish(Node& node) {
    node.is_done = true;
    if (node.length == 0) return;
    begin(node);
    node.deltas.back() = Number();
    release(node.prefixes.cells);
    work_ += node.length;
    Number* const deltas = node.deltas.data();
    const Number mu = options_.mu, count = node.count;
    if (words_.word_of(node.id) != kNone) {
      const float* alike =
          similarities_.row(item_, node.id, index_->subtrees, index_->words, n_items_);
      const Id* columns = &index_->words.columns[node.start];
      for (Index b = 0; b < node.length; ++b) deltas[b] = deltas[b] * mu * alike[columns[b]];
    } else if (is_partial()) {
      for (Index b = 0; b < node.length; ++b) deltas[b] = deltas[b] * mu;
    } else if (node.arity == 0 && options_.leaves == Leaves::kNone) {
      return;
    }
    Number* sums = &sums_[node.start];
    for (Index b = 0; b < node.length; ++b) sums[b] = sums[b] + count * deltas[b];
  }

  KernelOptions options_;
  const Forest& forest_;
  std::span<const MatchKey> keys_;
  const Words& words_;
  WordSimilarities& similarities_;
  Subsequences<Number> subsequences_;
  const KernelIndex* index_ = nullptr;
  Index item_ = 0, n_items_ = 0, work_ = 0;
  std::vector<Id> slots_, touched_;
  std::vector<Node> nodes_;
  std::vector<Node*> path_;
  std::vector<Values> pool_;
  Values sums_, row_;
};

}  // namespace pysom
