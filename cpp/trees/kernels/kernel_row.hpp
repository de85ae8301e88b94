#pragma once
// One row of a tree kernel: one tree against every indexed item at once.
//
// For a node a of the tree, Delta(a, .) is an array over a's group. It is made once for each
// distinct subtree, folded into its parents' arrays, and dropped. The arrays, summed by group,
// are then spread over the items in which each member occurs.

#include <cmath>

#include "common/parallel.hpp"
#include "trees/kernels/subtree_index.hpp"

namespace pysom {

enum class Leaves { kNodes, kWords, kNone };

struct KernelOptions {
  KernelKind kind;
  Leaves leaves;
  double decay, mu;
};

// A non-negative number held as its logarithm, for the rare trees whose values overflow.
struct LogNumber {
  double log;

  LogNumber(double value = 0) : log(std::log(value)) {}
  static LogNumber from_log(double log) {
    LogNumber number;
    return number.log = log, number;
  }
  friend LogNumber operator*(LogNumber a, LogNumber b) { return from_log(a.log + b.log); }
  friend LogNumber operator+(LogNumber a, LogNumber b) {
    const auto [low, high] = std::minmax(a.log, b.log);
    return from_log(std::isinf(low) ? high : high + std::log1p(std::exp(low - high)));
  }
};

template <class Number>
class KernelRow {
 public:
  KernelRow(const KernelOptions& options, const Forest& forest, std::span<const MatchKey> keys)
      : options_(options), forest_(forest), keys_(keys), slots_(forest.n_subtrees()) {}

  // The kernel of `item` with the first `n_items` of the index.
  std::span<const Number> compute(Index item, const SubtreeIndex& index, Index n_items) {
    index_ = &index;
    prepare(item, n_items);
    const auto enter = [&](Id node) {
      Node& own = nodes_[slots_[node]];
      if (own.is_done) return hand_up(own), false;
      return path_.push_back(&own), true;
    };
    walk(forest_, forest_.root(item), enter, [&](Id) {
      Node& own = *path_.back();
      path_.pop_back();
      finish(own);
      hand_up(own);
    });
    return spread(n_items);
  }

 private:
  using Values = std::vector<Number>;
  struct Node {
    Id group, start = 0, length = 0;  // the ranks it is compared with
    Index arity, next_child = 0, uses = 0;
    double count;
    bool is_done = false;
    Values deltas{};    // length + 1: the last is 0, for ranks outside the group
    Values prefixes{};  // partial trees: by edge, the decayed sum over subsequences so far
  };

  bool is_partial() const { return options_.kind == KernelKind::kPartialTree; }

  void prepare(Index item, Index n_items) {
    nodes_.clear(), touched_.clear();
    const double* count = forest_.counts_of(item).data();
    for (Id node : forest_.nodes_of(item)) {
      const auto children = forest_.children(node);
      Node own{
          .group = index_->find(keys_[node]), .arity = std::ssize(children), .count = *count++};
      if (own.group != kNone) {
        const auto firsts = index_->first_items.begin();
        own.start = Id(index_->group_ranks[own.group]);
        own.length = Id(std::lower_bound(firsts + own.start,
                                         firsts + index_->group_ranks[own.group + 1], n_items) -
                        firsts - own.start);
      }
      if (own.length > 0) touched_.push_back(own.group);
      slots_[node] = Id(nodes_.size());
      nodes_.push_back(std::move(own));
      for (Id child : children) ++nodes_[slots_[child]].uses;
    }
    if (sums_.size() < index_->first_items.size()) sums_.resize(index_->first_items.size());
  }

  Values take(Index size, Number fill) {
    Values values;
    if (!pool_.empty()) values = std::move(pool_.back()), pool_.pop_back();
    values.assign(size, fill);
    return values;
  }
  void release(Values& values) {
    if (values.capacity() > 0) pool_.push_back(std::move(values));
  }

  std::span<const SubtreeIndex::Edge> edges_of(const Node& node) const {
    return {index_->edges.data() + index_->edge_offsets[node.start],
            index_->edges.data() + index_->edge_offsets[node.start + node.length]};
  }

  // Arrays are made as late as possible, so a deep chain holds two at a time.
  void begin(Node& node) {
    if (!node.deltas.empty()) return;
    node.deltas =
        take(node.length + 1, is_partial() ? options_.decay * options_.decay : options_.decay);
    node.deltas.back() = 0;
    if (is_partial() && node.arity > 1) node.prefixes = take(std::ssize(edges_of(node)), 0);
  }

  void hand_up(Node& child) {
    if (!path_.empty()) {
      Node& parent = *path_.back();
      if (parent.length > 0) {
        begin(parent);
        is_partial() ? extend_subsequences(parent, child) : multiply_in(parent, child);
        if ((work_ += parent.length) > 1'000'000) work_ = 0, checkpoint();
      }
      ++parent.next_child;
    }
    if (--child.uses <= 0) release(child.deltas);
  }

  static auto delta_lookup(const Node& child) {
    return [deltas = child.deltas.data(), start = child.start, length = unsigned(child.length)](
               Id rank) { return deltas[std::min(unsigned(rank - start), length)]; };
  }

  void multiply_in(Node& parent, const Node& child) {
    if (child.length == 0 || (child.arity == 0 && options_.leaves != Leaves::kNodes)) return;
    const Number base = options_.kind == KernelKind::kSubsetTree ? 1 : 0;
    const auto delta = delta_lookup(child);
    const SubtreeIndex::Edge* edge = edges_of(parent).data() + parent.next_child;
    Number* deltas = parent.deltas.data();
    for (Index b = 0, arity = parent.arity, length = parent.length; b < length; ++b)
      deltas[b] = deltas[b] * (base + delta(edge[b * arity].child));
  }

  // With S(i, j) the sum over pairs of subsequences that end at children i and j, and P its
  // decayed prefix sum, S(i, j) = Delta(i, j) (1 + P(i - 1, j - 1)). This does one i for all j.
  void extend_subsequences(Node& parent, const Node& child) {
    const Number decay = options_.decay;
    if (child.length == 0) {
      for (Number& prefix : parent.prefixes) prefix = prefix * decay;
      return;
    }
    const auto delta = delta_lookup(child);
    Number* const deltas = parent.deltas.data();
    const Id start = parent.start;
    if (parent.arity == 1) {
      for (const auto edge : edges_of(parent))
        deltas[edge.parent - start] = deltas[edge.parent - start] + delta(edge.child);
      return;
    }
    const Number one = 1, carries[2] = {0, 1}, decays[2] = {0, decay};
    Number* prefix = parent.prefixes.data();
    Number run = 0, diagonal = 0, total = 0;
    Id last_parent = kNone;
    // No branch at the start of each member's children: it would mispredict every few steps.
    for (const auto edge : edges_of(parent)) {
      const bool goes_on = edge.parent == last_parent;
      last_parent = edge.parent;
      const Number ending = delta(edge.child) * (one + carries[goes_on] * diagonal);
      diagonal = *prefix;
      run = ending + decays[goes_on] * run;
      *prefix++ = run + decay * diagonal;
      total = ending + deltas[edge.parent - start];
      deltas[edge.parent - start] = total;
    }
  }

  void finish(Node& node) {
    node.is_done = true;
    if (node.length == 0) return;
    begin(node);
    release(node.prefixes);
    if (is_partial()) {
      const Number mu = options_.mu;
      for (Number& delta : node.deltas) delta = delta * mu;
    } else if (node.arity == 0 && options_.leaves == Leaves::kNone) {
      return;
    }
    const Number count = node.count;
    Number* sums = &sums_[node.start];
    for (Index b = 0; b < node.length; ++b) sums[b] = sums[b] + count * node.deltas[b];
  }

  std::span<const Number> spread(Index n_items) {
    row_.assign(n_items, 0);
    std::ranges::sort(touched_);
    touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());
    for (Id group : touched_) {
      const auto* at = index_->occurrences.data() + index_->occurrence_offsets[group];
      const auto* end = index_->occurrences.data() + index_->occurrence_offsets[group + 1];
      for (; at < end && at->item < n_items; ++at)
        row_[at->item] = row_[at->item] + sums_[at->rank] * at->count;
      std::fill(sums_.begin() + index_->group_ranks[group],
                sums_.begin() + index_->group_ranks[group + 1], 0);
    }
    return row_;
  }

  KernelOptions options_;
  const Forest& forest_;
  std::span<const MatchKey> keys_;
  const SubtreeIndex* index_ = nullptr;
  std::vector<Id> slots_, touched_;
  std::vector<Node> nodes_;
  std::vector<Node*> path_;
  std::vector<Values> pool_;
  Values sums_, row_;
  Index work_ = 0;
};

}  // namespace pysom
