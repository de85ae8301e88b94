#pragma once
// A graph as the search for communities sees it. Its nodes are the user's vertices, whose arrays
// are borrowed, or groups of them. Every weight is positive.
//
// Node v's ties are at starts[v] .. ends[v]. Rows may have gaps between them, so that threads can
// write a contraction in place. A tie from v to itself is passed over: inside[v] holds its weight.

#include <bit>
#include <utility>

#include "common/aligned.hpp"
#include "common/views.hpp"

namespace pysom {

// Each node's group.
using Partition = std::vector<Id>;

// Numbers groups from 0 in the order of their first nodes, and returns how many there are.
// On entry a group's number is below the number of nodes.
Index renumber(Partition& groups);

Partition singletons(Index n_nodes);

// `weight` or 0, without a branch that the processor could not predict.
inline double weight_if(bool condition, double weight) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(weight) & -std::uint64_t(condition));
}

// Sums positive weights by group. Groups come out in the order they were first added.
class Tally {
 public:
  void reserve(Index n_groups) {
    sums_.resize(n_groups);
    seen_.resize(n_groups + 1);
  }
  void prefetch(Id group) const { __builtin_prefetch(sums_.data() + group); }

  // ties(add) calls add(group, weight) for each tie; then use(group, sum) is called for each group.
  template <class Ties, class Use>
  void sum(Ties ties, Use use) {
    double* const sums = sums_.data();
    Id* const seen = seen_.data();
    Index count = 0;
    ties([&](Id group, double weight) {
      const double before = sums[group];
      seen[count] = group;
      count += std::bit_cast<std::uint64_t>(before) == 0;
      sums[group] = before + weight;
    });
    for (Index at = 0; at < count; ++at) use(seen[at], std::exchange(sums[seen[at]], 0.0));
  }

 private:
  std::vector<double> sums_;
  std::vector<Id> seen_;
};

class Network {
 public:
  // Borrows a symmetric matrix. A loop on its diagonal counts twice, as it has two ends.
  Network(const SparseView<double>& adjacency, int threads);
  Network(Network&&) = default;
  Network& operator=(Network&&) = default;

  Index size() const { return std::ssize(degrees_); }
  Index n_ties() const { return n_ties_; }
  // The weight of a node's ties to others; that of the edges within it, from both their ends; and
  // the sum of the two, over all nodes.
  const std::vector<double>& degrees() const { return degrees_; }
  const std::vector<double>& inside() const { return inside_; }
  double total() const { return total_; }
  double volume(Id node) const { return volumes_[node]; }

  template <class Visit>
  void for_each_tie(Id node, Visit visit) const {
    const Index begin = starts_[node], end = ends_[node];
    const Id* const others = others_;
    if (const double* const weights = weights_) {
      for (Index at = begin; at < end; ++at)
        if (others[at] != node) visit(others[at], weights[at]);
    } else {
      for (Index at = begin; at < end; ++at)
        if (others[at] != node) visit(others[at], 1.0);
    }
  }

  // For a loop over scattered nodes that has reached nodes[at]: fetches the rows that come next.
  [[gnu::always_inline]] void prefetch(std::span<const Id> nodes, Index at) const {
    constexpr Index kAhead = 6;
    if (at + 2 * kAhead >= std::ssize(nodes)) return;
    const Id later = nodes[at + 2 * kAhead];
    __builtin_prefetch(starts_ + later);
    __builtin_prefetch(ends_ + later);
    __builtin_prefetch(volumes_.data() + later);
    const Index start = starts_[nodes[at + kAhead]];
    __builtin_prefetch(others_ + start);
    __builtin_prefetch(others_ + start + 16);
    if (!weights_) return;
    __builtin_prefetch(weights_ + start);
    __builtin_prefetch(weights_ + start + 8);
  }

  // How many nodes make a task worth handing to a thread.
  Index block() const;

  // The network whose nodes are the groups.
  Network contracted(std::span<const Id> groups, Index n_groups, int threads) const;

  // The connected sets of nodes that share a group in both partitions, numbered by first node.
  Partition connected_pieces(std::span<const Id> first, std::span<const Id> second,
                             int threads) const;

  // For each node, the weight of its ties within its group.
  std::vector<double> degrees_within(std::span<const Id> groups, int threads) const;

  // For each node, the `count` ties that are heaviest for the volume at their other ends, with
  // those within its group first. The matrix is not symmetric.
  Sparse<double> strongest_ties(std::span<const Id> groups, Index count, int threads) const;

  // The ties, with `inside` on the diagonal.
  Sparse<double> matrix() const;

 private:
  Network() = default;

  const Index* starts_ = nullptr;
  const Index* ends_ = nullptr;
  const Id* others_ = nullptr;
  const double* weights_ = nullptr;  // null if all are 1
  std::vector<double> degrees_, inside_, volumes_;
  Index n_ties_ = 0;
  double total_ = 0;

  // What a contraction's pointers point into.
  std::vector<Index> own_starts_, own_ends_;
  Buffer<Id> own_others_;
  Buffer<double> own_weights_;
};

}  // namespace pysom
